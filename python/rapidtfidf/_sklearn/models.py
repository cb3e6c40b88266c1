"""Reads a fitted model, with any that it wraps, into linear models and the head that joins them."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.calibration import CalibratedClassifierCV
from sklearn.multiclass import OneVsRestClassifier, _ConstantPredictor
from sklearn.multioutput import MultiOutputClassifier
from sklearn.preprocessing import Binarizer
from sklearn.utils.validation import check_is_fitted

from .._predictor.spec import Calibration, Head, Output
from . import linear
from .steps import Chain, flattened, place_of, refusal, unwrapped

_LABELS, _CHANCES = Output(None, is_flat=True), Output("float64", is_flat=False)


class Leaf(NamedTuple):
    """A linear model, and all the steps before it."""

    chain: Chain
    linear: linear.Linear


@dataclass
class Leaves:
    """Until the scores are laid out, the `first` of a head is the position of its leaf here."""

    found: list[Leaf] = field(default_factory=list)
    # Models with equal thresholds can share their features.
    _binarizers: dict[float, Binarizer] = field(default_factory=dict)

    def read(self, given: Any, path: str, before: Chain) -> Head:
        *steps, (model, path) = flattened(given, path) or [(given, path)]
        before, place = before + steps, place_of(path)
        if type(model) in (CalibratedClassifierCV, MultiOutputClassifier, OneVsRestClassifier):
            check_is_fitted(model)
        inner = f"{path}estimator__"
        if type(model) is OneVsRestClassifier and (
            not before or any(len(flattened(it)) > 1 for it in model.estimators_)
        ):
            raise refusal(model, place, " that does not take its features from the steps before it")
        if type(model) is CalibratedClassifierCV:
            folds = [
                replace(
                    self._classifier(it.estimator, inner, before),
                    calibration=_calibration(it, model, place),
                )
                for it in model.calibrated_classifiers_
            ]
            return Head(["identity"] * len(model.classes_), "calibrated", members=folds)
        if type(model) is MultiOutputClassifier:
            return Head(
                [],
                "outputs",
                members=[self._classifier(it, inner, before) for it in model.estimators_],
            )
        if type(model) is OneVsRestClassifier and any(map(_is_calibrated, model.estimators_)):
            members = [self.read(each, inner, before) for each in model.estimators_]
            head = linear.one_vs_rest_head(
                model, [Head(["identity"], "binary")] * len(members), place
            )
            return replace(head, members=members)
        if not before:
            is_theirs = type(model).__module__.startswith("sklearn.")
            raise refusal(model, place, " with no vectorizer before it" if is_theirs else "")
        is_constant = type(model) is _ConstantPredictor
        found = linear.constant(model) if is_constant else linear.read(model, place)
        if found.threshold is not None:
            binarizer = self._binarizers.setdefault(
                found.threshold, Binarizer(threshold=found.threshold)
            )
            before = [*before, (binarizer, f"{path}binarize__")]
        self.found.append(Leaf(before, found))
        return replace(found.head, first=len(self.found) - 1)

    def _classifier(self, given: Any, path: str, before: Chain) -> Head:
        head = self.read(given, path, before)
        if head.rule in ("values", "multilabel", "outputs"):
            raise refusal(given, place_of(path), " that does not choose one class")
        return head


def _is_calibrated(model: Any) -> bool:
    return type(unwrapped(model, "a member")) is CalibratedClassifierCV


def _calibration(fold: Any, whole: Any, place: str) -> Calibration:
    response = (
        "decision_function" if hasattr(fold.estimator, "decision_function") else "predict_proba"
    )
    curves = fold.calibrators
    match fold.method:
        case "sigmoid":
            parameters: list[Any] = [[float(each.a_), float(each.b_)] for each in curves]
        case "isotonic":
            parameters = [
                np.column_stack([it.X_thresholds_, it.y_thresholds_]).tolist() for it in curves
            ]
        case "temperature":
            parameters = [float(curves[0].beta_)]
        case other:
            raise refusal(whole, place, f" with method={other!r}")
    # A fold may lack some classes. With two in all, the one curve is that of the second.
    classes = np.searchsorted(fold.classes, fold.estimator.classes_) + (len(fold.classes) == 2)
    return Calibration(fold.method, response, classes.tolist()[: len(curves)], parameters)


def outputs(model: Any, head: Head, dtype: np.dtype[Any]) -> dict[str, Output]:
    """Return the methods of a model, which is no pipeline, whose features have this dtype."""
    if head.rule == "calibrated":
        return {"predict": _LABELS, "predict_proba": _CHANCES}
    if head.rule == "outputs":
        found = {"predict": replace(_LABELS, is_flat=False)}
        if hasattr(model, "predict_proba"):
            *_, (first, _) = flattened(model.estimators_[0])
            found["predict_proba"] = outputs(first, head.members[0], dtype)["predict_proba"]
        return found
    # Each method is called once, since its shape and dtype vary with the model and the version.
    found, row = {}, np.zeros((1, model.n_features_in_), dtype)
    for name in "predict", "predict_proba", "decision_function":
        if not all(hasattr(each, name) for each in (model, *getattr(model, "estimators_", ()))):
            continue
        with warnings.catch_warnings(action="ignore"):
            result = getattr(model, name)(row if linear.needs_dense(model) else sp.csr_array(row))
        has_labels = name == "predict" and head.rule not in ("values", "multilabel")
        interface = "sparray" if isinstance(result, sp.sparray) else "spmatrix"
        found[name] = Output(
            None if has_labels else result.dtype.name,
            result.ndim == 1,
            interface if sp.issparse(result) else None,
        )
    return found

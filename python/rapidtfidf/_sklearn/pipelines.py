"""Reads a fitted pipeline into a predictor."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction import text
from sklearn.pipeline import FeatureUnion

from .._analysis.cleaner import Cleaner, joined
from .._core import float_dtype
from .._errors import not_fitted
from .._estimators.transformer import TfidfTransformer
from .._estimators.vectorizer import Vectorizer
from .._predictor.predictor import Predictor
from .._predictor.spec import Output, PredictorSpec, Step
from .._types import Array
from . import estimators, linear
from .steps import flattened, place_of, refusal

_VECTORIZERS = text.CountVectorizer, text.TfidfVectorizer, text.HashingVectorizer


def to_predictor(pipeline: Any) -> Predictor:
    """Return a ``Predictor`` that answers as a fitted pipeline does, from text to label in Rust.

    The pipeline has vectorizers, ours or scikit-learn's: one, or a ``FeatureUnion``, each with or
    without a ``TfidfTransformer``, and a ``Cleaner`` before it. It ends in a linear model. A fitted
    search stands for its best.

    Raises
    ------
    TypeError
        For any other step, and for a subclass. ``from_sklearn`` takes those pipelines.
    ValueError
        If the model's coefficients are not finite, as with ``MultinomialNB(alpha=0)``.
    """
    *steps, (model, path) = flattened(pipeline) or [(pipeline, "")]
    if not steps:
        is_theirs = type(model).__module__.startswith("sklearn.")
        raise refusal(model, place_of(path), " with no vectorizer before it" if is_theirs else "")
    features = _Features()
    dtype = features.add(steps, prefix="", cleaners=[])
    found = linear.read(model, place_of(path))
    arrays = linear.arrays_of(found, dtype)
    head = replace(found.head, is_single=arrays["intercepts"].dtype == np.float32)
    nothing = sp.csr_array((1, found.coefficients.shape[1]), dtype=dtype)
    outputs = _outputs(model, nothing, has_labels=head.rule not in ("values", "multilabel"))
    spec = PredictorSpec(features.prefixes, features.steps, head, outputs, features.cleaners)
    classes = None if head.rule == "values" else np.array(model.classes_)
    return Predictor._of(spec, arrays | features.arrays, features.vectorizers, classes)


@dataclass
class _Features:
    vectorizers: list[Any] = field(default_factory=list)
    prefixes: list[str] = field(default_factory=list)
    cleaners: list[Cleaner | None] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    arrays: dict[str, Array] = field(default_factory=dict)

    def add(
        self, steps: list[tuple[Any, str]], prefix: str, cleaners: list[Cleaner]
    ) -> np.dtype[Any]:
        """Add steps that go from text to rows, and return the dtype of those.

        `cleaners` are those that the text has passed through before.
        """
        ((source, path), *later), first = steps, len(self.vectorizers)
        if type(source) is Cleaner and later:
            return self.add(later, prefix, [*cleaners, source])
        if type(source) is FeatureUnion:
            dtype = self._add_union(source, path, prefix, cleaners)
        else:
            self.vectorizers.append(vectorizer := _own_vectorizer(source, place_of(path)))
            self.prefixes.append(prefix)
            self.cleaners.append(joined(cleaners) if cleaners else None)
            dtype = vectorizer.transform([]).dtype
        for step, path in later:
            if type(step) not in (TfidfTransformer, text.TfidfTransformer):
                raise refusal(step, place_of(path))
            if not any(hasattr(step, name) for name in ("idf_", "n_features_in_")):
                raise not_fitted(f"This {type(step).__name__} is not fitted yet; call fit first")
            if hasattr(step, "idf_"):
                self.arrays[f"idf.{len(self.steps)}"] = np.array(step.idf_, np.float64)
            dtype = float_dtype(dtype)
            self._add_step(first, dtype, is_sublinear=bool(step.sublinear_tf), norm=step.norm)
        return dtype

    def _add_union(
        self, union: Any, path: str, prefix: str, cleaners: list[Cleaner]
    ) -> np.dtype[Any]:
        dtypes, weights = [], union.transformer_weights or {}
        for name, branch in union.transformer_list:
            if branch == "drop":
                continue
            first, inner = len(self.vectorizers), f"{path}{name}__"
            named = f"{prefix}{name}__" if union.verbose_feature_names_out else prefix
            dtype = self.add(flattened(branch, inner) or [(branch, inner)], named, cleaners)
            if (weight := weights.get(name)) is not None:
                dtype = (np.zeros(1, dtype) * weight).dtype
                self._add_step(first, dtype, factor=float(dtype.type(weight)))
            dtypes.append(dtype)
        if not dtypes:
            raise refusal(union, place_of(path), " that drops everything")
        return np.result_type(*dtypes)

    def _add_step(self, first: int, dtype: np.dtype[Any], **what: Any) -> None:
        self.steps.append(Step(first, len(self.vectorizers), dtype == np.float32, **what))


def _own_vectorizer(step: Any, place: str) -> Any:
    if type(step) in _VECTORIZERS:
        step = estimators.from_sklearn(step)
    if not isinstance(step, Vectorizer) or type(step) is not step._library_class:
        raise refusal(step, place)
    if step.input == "file":
        raise refusal(step, place, " that reads open files")
    return step._detached_copy()


def _outputs(model: Any, row: Any, has_labels: bool) -> dict[str, Output]:
    """Call each method once, since its shape and dtype vary with the model and the version."""
    outputs = {}
    for name in "predict", "predict_proba", "decision_function":
        if not all(hasattr(each, name) for each in (model, *getattr(model, "estimators_", ()))):
            continue
        with warnings.catch_warnings(action="ignore"):
            result = getattr(model, name)(row)
        dtype = None if name == "predict" and has_labels else result.dtype.name
        interface = "sparray" if isinstance(result, sp.sparray) else "spmatrix"
        outputs[name] = Output(dtype, result.ndim == 1, interface if sp.issparse(result) else None)
    return outputs

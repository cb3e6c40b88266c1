"""Reads a fitted linear model: its coefficients, and how it turns their scores into answers."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn import linear_model, multiclass, naive_bayes, svm
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from .._predictor.spec import Head
from .._types import Array
from .blocks import Block
from .steps import VERSION, refusal, unwrapped


def _classes(names: str) -> set[type]:
    return {getattr(linear_model, name) for name in names.split() if hasattr(linear_model, name)}


_LOGISTIC = _classes("LogisticRegression LogisticRegressionCV")
_RIDGE = _classes("RidgeClassifier RidgeClassifierCV")
_MARGINS = _classes("SGDClassifier Perceptron PassiveAggressiveClassifier") | {svm.LinearSVC}
_BAYES = {naive_bayes.MultinomialNB, naive_bayes.ComplementNB, naive_bayes.BernoulliNB}
_SVC = {svm.SVC, svm.NuSVC}
_GENERALISED = _classes("PoissonRegressor GammaRegressor TweedieRegressor")
_REGRESSORS = {svm.LinearSVR} | _classes(
    """LinearRegression Ridge RidgeCV Lasso LassoCV ElasticNet ElasticNetCV SGDRegressor
    PassiveAggressiveRegressor HuberRegressor QuantileRegressor"""
)


class Linear(NamedTuple):
    # A row for each score, dense or sparse.
    coefficients: Any
    intercepts: Any
    head: Head
    # Features above this are 1 to the model, and the others 0.
    threshold: float | None = None


def read(model: Any, place: str) -> Linear:
    if type(model) is multiclass.OneVsRestClassifier:
        return _one_vs_rest(model, place)
    if (
        type(model)
        not in _LOGISTIC | _RIDGE | _MARGINS | _BAYES | _SVC | _GENERALISED | _REGRESSORS
    ):
        raise refusal(model, place)
    check_is_fitted(model)
    if type(model) in _SVC:
        linear = _svc(model, place)
    else:
        linear = _naive_bayes(model) if type(model) in _BAYES else _linear_model(model)
    _check_finite(linear, model, place)
    return linear


def _naive_bayes(model: Any) -> Linear:
    head = Head(["softmax"] * len(model.classes_), "first_greatest", takes_logs=True)
    if type(model) is naive_bayes.BernoulliNB:
        absent = np.log(1 - np.exp(model.feature_log_prob_))
        intercepts = model.class_log_prior_ + absent.sum(axis=1)
        return Linear(model.feature_log_prob_ - absent, intercepts, head, model.binarize)
    has_prior = type(model) is naive_bayes.MultinomialNB or len(model.classes_) == 1
    return Linear(model.feature_log_prob_, model.class_log_prior_ if has_prior else 0.0, head)


def _svc(model: Any, place: str) -> Linear:
    if model.kernel != "linear" or len(model.classes_) != 2:
        raise refusal(model, place, " that is not binary with a linear kernel")
    # libsvm gives a decision of zero to the second class.
    head = Head(["identity"], "binary", threshold=math.nextafter(0, -1))
    if hasattr(model, "predict_proba"):
        head = replace(head, links=["platt"], sigmoids=[[model._probA.item(), model._probB.item()]])
    return Linear(model.coef_.copy(), model.intercept_, head)


def needs_dense(model: Any) -> bool:
    """Whether it is or wraps an SVC that was fitted on an array, and so takes no sparse matrix."""
    if type(model := unwrapped(model, "a member")) in _SVC:
        return not model._sparse
    folds = (each.estimator for each in getattr(model, "calibrated_classifiers_", ()))
    return any(map(needs_dense, (*folds, *getattr(model, "estimators_", ()))))


def _linear_model(model: Any) -> Linear:
    coefficients: Any = model.coef_ if sp.issparse(model.coef_) else np.atleast_2d(model.coef_)
    return Linear(coefficients, model.intercept_, _head(model, coefficients.shape[0]))


def _check_finite(linear: Linear, model: Any, place: str) -> None:
    """Refuse numbers that can make a score NaN, for which no label is the right one."""
    coefficients, is_sparse = linear.coefficients, sp.issparse(linear.coefficients)
    values = coefficients.tocsr().data if is_sparse else coefficients
    start = f"a Predictor cannot reproduce {place}: its {type(model).__name__} has"
    if not np.isfinite(values).all():
        advice = "; fit it with an alpha above 0" if type(model) in _BAYES else ""
        raise ValueError(f"{start} coefficients that are not finite{advice}")
    # Some may be minus infinity, as for a class with a prior of zero: that class never wins.
    if not np.isfinite(np.max(linear.intercepts)):
        raise ValueError(f"{start} intercepts that are not finite")


def _head(model: Any, n_scores: int) -> Head:
    if not is_classifier(model):
        is_log = type(model) in _GENERALISED and type(model._base_loss.link).__name__ == "LogLink"
        return Head(["exponential" if is_log else "identity"] * n_scores, "values")
    if type(model) in _RIDGE and model._label_binarizer.y_type_.startswith("multilabel"):
        return Head(["identity"] * n_scores, "multilabel")
    link = _link(model, n_scores)
    # Before 1.9, logistic probabilities that had all underflowed were divided by their sum.
    if_none = 1 / n_scores if link == "huber" or VERSION >= (1, 9) else None
    return Head([link] * n_scores, "binary" if n_scores == 1 else "first_greatest", 0.0, if_none)


def _link(model: Any, n_scores: int) -> str:
    if type(model) not in _LOGISTIC:
        links = {"log_loss": "logistic", "modified_huber": "huber"}
        return links.get(getattr(model, "loss", ""), "identity")
    # 1.8 dropped `multi_class`, and with it liblinear for more than two classes.
    chosen = getattr(model, "multi_class", "auto") if VERSION < (1, 8) else "auto"
    if chosen == "multinomial":
        return "doubled_logistic" if n_scores == 1 else "softmax"
    is_apart = n_scores == 1 or (VERSION < (1, 8) and model.solver == "liblinear")
    return "logistic" if chosen == "ovr" or is_apart else "softmax"


def _one_vs_rest(model: Any, place: str) -> Linear:
    estimators = [unwrapped(each, place) for each in model.estimators_]
    members = [_member(each, place) for each in estimators]
    thresholds = {it.threshold for it in members if it.coefficients.shape[1]} or {None}
    if len(thresholds) > 1:
        raise refusal(model, place, " whose members binarize differently")
    widened = [_widened(member, model.n_features_in_) for member in members]
    head = one_vs_rest_head(model, [member.head for member in members], place)
    return Linear(
        *stacked([(it.coefficients, _each(it)) for it in widened]), head, thresholds.pop()
    )


def one_vs_rest_head(model: Any, members: list[Head], place: str) -> Head:
    first = unwrapped(model.estimators_[0], place)
    # The first decides for all, even if it is only a constant.
    has_margin = is_classifier(first) and hasattr(first, "decision_function")
    if model.label_binarizer_.y_type_ == "multiclass":
        rule = "first_greatest" if VERSION >= (1, 8) else "last_greatest"
    else:
        rule = "multilabel" if model.multilabel_ else "binary"
    return Head(
        [link for member in members for link in member.links],
        rule,
        threshold=0.0 if has_margin else 0.5,
        if_none=0.0 if VERSION >= (1, 7) else None,
        takes_logs=any(member.takes_logs for member in members),
        sigmoids=[sigmoid for member in members for sigmoid in member.sigmoids],
    )


def constant(model: Any) -> Linear:
    """Return the model of a label that never varied. It has no columns until it is widened."""
    # The narrowest float leaves the type of the sums to the other members.
    nothing = sp.csr_array((1, 0), dtype=np.float32)
    return Linear(nothing, model.y_.astype(np.float32), Head(["identity"], "binary"))


def _widened(linear: Linear, width: int) -> Linear:
    is_constant = not linear.coefficients.shape[1]
    nothing = sp.csr_array((1, width), dtype=np.float32)
    return linear._replace(coefficients=nothing) if is_constant else linear


def _member(model: Any, place: str) -> Linear:
    if type(model) is multiclass._ConstantPredictor:
        return constant(model)
    if type(model) is multiclass.OneVsRestClassifier:
        raise refusal(model, f"{place}, within another")
    linear = read(model, place)
    if type(model) in _BAYES:
        return linear._replace(head=replace(linear.head, links=["bayes"]))
    return linear


def _each(linear: Linear) -> Array:
    """Return an intercept for each score. A bare number leaves their dtype as it is."""
    dtype = np.result_type(linear.coefficients.dtype, linear.intercepts)
    return np.broadcast_to(np.asarray(linear.intercepts, dtype), linear.coefficients.shape[:1])


def over(block: Block, linear: Linear) -> tuple[Any, Array]:
    """Return the coefficients and intercepts for the row of which the block makes the features."""
    linear = _widened(linear, block.width)
    return block.folded(linear.coefficients, _each(linear))


def stacked(models: list[tuple[Any, Array]]) -> tuple[Any, Array]:
    """Return the coefficients and intercepts of one model with the scores of all these."""
    coefficients, intercepts = zip(*models, strict=True)
    if any(map(sp.issparse, coefficients)):
        return sp.vstack(list(map(sp.csr_array, coefficients))), np.concatenate(intercepts)
    return np.vstack(coefficients), np.concatenate(intercepts)


def arrays_of(coefficients: Any, intercepts: Array, dtype: np.dtype[Any]) -> dict[str, Array]:
    """Lay the coefficients out by column, for rows of this dtype."""
    is_sparse = sp.issparse(coefficients)
    summed = np.result_type(dtype, coefficients.dtype, np.float32)
    is_used = np.asarray((coefficients != 0).sum(axis=0)).ravel() > 0
    slots = np.zeros(0, np.uint32)
    if 2 * is_used.sum() < len(is_used):
        # The columns that have only zeros share the first slot.
        slots = np.where(is_used, is_used.cumsum(), 0).astype(np.uint32)
        kept = [is_used.argmin(), *np.flatnonzero(is_used)]
        coefficients = (coefficients.tocsr() if is_sparse else coefficients)[:, kept]
    dense = coefficients.toarray() if is_sparse else coefficients
    return {
        "coefficients": np.ascontiguousarray(dense.T, summed).ravel(),
        "slots": slots,
        "intercepts": intercepts.astype(np.result_type(summed, intercepts.dtype)),
    }

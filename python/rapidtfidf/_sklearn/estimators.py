"""Converts one of the four estimators to or from scikit-learn's class of the same name."""

import copy
from typing import Any

from sklearn.feature_extraction import text

from .._estimators.base import methods_overridden_on
from .._estimators.count import CountVectorizer
from .._estimators.hashing import HashingVectorizer
from .._estimators.state import from_plain
from .._estimators.tfidf import TfidfVectorizer
from .._estimators.transformer import FITTED_ATTRIBUTES, TfidfTransformer
from .._storage.migrations import state_from_sklearn

THEIRS = {
    ours: getattr(text, ours.__name__)
    for ours in (CountVectorizer, TfidfVectorizer, HashingVectorizer, TfidfTransformer)
}
OURS = {theirs: ours for ours, theirs in THEIRS.items()}


def from_sklearn(fitted: Any) -> Any:
    """Return our estimator with the parameters and fitted state of one of scikit-learn's four."""
    ours = _counterpart(fitted, OURS)
    if isinstance(ours, CountVectorizer):
        return ours._copy_with(_fit_state=from_plain(state_from_sklearn(vars(fitted))))
    _copy_attributes(fitted, ours, FITTED_ATTRIBUTES)
    return ours


def to_sklearn(fitted: Any) -> Any:
    """Return scikit-learn's estimator with the parameters and fitted state of one of our four."""
    theirs = _counterpart(fitted, THEIRS)
    if isinstance(fitted, CountVectorizer):
        _copy_attributes(fitted, theirs, ("vocabulary_", "fixed_vocabulary_"))
        if params := fitted._fitted_state().params:
            use_idf, smooth_idf = hasattr(fitted, "idf_"), theirs.smooth_idf
            theirs._tfidf = text.TfidfTransformer(use_idf=use_idf, smooth_idf=smooth_idf, **params)
            _copy_attributes(fitted, theirs._tfidf, ("idf_",))
            theirs._tfidf.n_features_in_ = len(fitted.vocabulary_)
    else:
        _copy_attributes(fitted, theirs, FITTED_ATTRIBUTES)
    return theirs


def full_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"


def _counterpart(estimator: Any, classes: dict[Any, Any]) -> Any:
    kind = type(estimator)
    if kind not in classes:
        valid = ", ".join(map(full_name, classes))
        raise TypeError(
            f"cannot convert a {full_name(kind)}, only these classes themselves "
            f"(a subclass would lose its methods): {valid}"
        )
    counterpart = classes[kind](**estimator.get_params(deep=False))
    if overridden := methods_overridden_on(estimator):
        raise TypeError(f"cannot convert an estimator whose {overridden[0]} is overridden")
    return counterpart


def _copy_attributes(source: Any, target: Any, names: tuple[str, ...]) -> None:
    for name in names:
        if hasattr(source, name):
            setattr(target, name, copy.copy(getattr(source, name)))

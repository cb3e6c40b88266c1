"""The vectorizers' patched methods. Each checks an estimator, and returns what does its work.

An estimator's settings are read into a twin, one of our drop-ins, which makes the engine's model.
"""

from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from sklearn.feature_extraction import text

from .._analysis.hooks import AnalysisHooks
from .._core import CorpusStats, Model
from .._estimators.count import CountVectorizer
from .._estimators.hashing import HashingVectorizer
from .._estimators.state import FitState
from .._estimators.term_dict import Vocabulary
from .._estimators.tfidf import TfidfVectorizer
from .._output.matrices import csr_for_sklearn
from . import cache, transformer
from .documents import run_checks
from .support import Hooks, Unsupported, check_inner_calls

Run = Callable[[list[Any]], Any]

_HOOKS = {
    ours: Hooks(getattr(text, ours.__name__))
    for ours in (CountVectorizer, TfidfVectorizer, HashingVectorizer)
}
_count_settings = attrgetter(*AnalysisHooks.__annotations__, "binary", "dtype")
_hashing_settings = attrgetter(*HashingVectorizer._param_defaults)
# What stands for the vocabulary of a HashingVectorizer.
_NO_TERMS: dict[Any, int] = {}


def count_fit_transform(estimator: Any, original: Any) -> Run:
    return _fit(CountVectorizer, estimator, original, with_matrix=True)


def tfidf_fit(estimator: Any, original: Any) -> Run:
    check_inner_calls(estimator, "fit_transform")
    return _fit(TfidfVectorizer, estimator, original, with_matrix=False)


def tfidf_fit_transform(estimator: Any, original: Any) -> Run:
    check_inner_calls(estimator, "fit_transform")
    return _fit(TfidfVectorizer, estimator, original, with_matrix=True)


def count_transform(estimator: Any, original: Any) -> Run:
    return _transform(CountVectorizer, estimator, original, _count_settings(estimator))


def tfidf_transform(estimator: Any, original: Any) -> Run:
    check_inner_calls(estimator, "transform")
    settings = _count_settings(estimator) + transformer.settings_of(estimator._tfidf)
    return _transform(TfidfVectorizer, estimator, original, settings)


def hashing_transform(estimator: Any, original: Any) -> Run:
    return _transform(HashingVectorizer, estimator, original, _hashing_settings(estimator))


def _fit(ours: Any, estimator: Any, original: Any, with_matrix: bool) -> Run:
    if isinstance(estimator.vocabulary, Iterator):
        raise Unsupported("the vocabulary is an iterator, which can be read only once")
    twin = _twin(ours, estimator)
    run_checks(original, estimator)
    is_fixed = estimator.fixed_vocabulary_
    fixed = cache.current_or_new(estimator, estimator.vocabulary_).terms() if is_fixed else None
    config = twin._plan_for(twin._params_to_freeze(), fixed, None, is_live=True).config

    def run(documents: list[Any]) -> Any:
        model, columns, matrix = config.fit_like_sklearn(documents, with_matrix=with_matrix)
        if columns is not None:
            # scikit-learn's dict is in order of first appearance, and pruning leaves numpy's ints.
            vocabulary: dict[Any, Any] = {}
            model.columns.fill(vocabulary, columns)
            if twin.max_features is not None:
                vocabulary = dict(zip(vocabulary, columns.astype(np.int_), strict=True))
            estimator.vocabulary_ = vocabulary
            cache.Entry(estimator, vocabulary, model.columns)
        if ours is TfidfVectorizer:
            estimator._tfidf.n_features_in_ = len(model.columns)
            if model.stats.idf is not None:
                estimator._tfidf.idf_ = model.stats.idf.copy()
        return estimator if matrix is None else csr_for_sklearn(*matrix)

    return run


def _transform(ours: Any, estimator: Any, original: Any, settings: tuple[Any, ...]) -> Run:
    """`settings` has all that the model depends on, but for hooks and the vocabulary."""
    has_overrides = _HOOKS[ours].overridden_on(estimator)
    entry = cache.current(estimator, _vocabulary_of(ours, estimator))
    made_for, model = entry.models.get(ours, (None, None)) if entry else (None, None)
    if model is None or made_for != settings or has_overrides:
        twin = _twin(ours, estimator)
        run_checks(original, estimator)
        entry = cache.current_or_new(estimator, _vocabulary_of(ours, estimator))
        if ours is not HashingVectorizer:
            twin._fit_state = _fit_state(ours, estimator, entry)
        model = twin._current_model()
        if not has_overrides:
            entry.keep(ours, settings, model)
    return partial(_matrix, model)


def _matrix(model: Model, documents: list[Any]) -> Any:
    return csr_for_sklearn(*model.transform(documents))


def _vocabulary_of(ours: Any, estimator: Any) -> Any:
    return _NO_TERMS if ours is HashingVectorizer else getattr(estimator, "vocabulary_", None)


def _fit_state(ours: Any, estimator: Any, entry: cache.Entry) -> FitState:
    state = FitState(Vocabulary(entry.terms()), is_fixed=False)
    if ours is CountVectorizer:
        return state
    inner = estimator._tfidf
    params = {"norm": inner.norm, "sublinear_tf": bool(inner.sublinear_tf)}
    idf = transformer.live_idf(inner, len(entry.terms()))
    return state._replace(stats=CorpusStats(idf), params=params)


def _twin(ours: Any, estimator: Any) -> Any:
    if estimator.input == "file":
        raise Unsupported("the documents are open files, which can be read only once")
    twin = ours(**{name: getattr(estimator, name) for name in ours._param_defaults})
    vars(twin).update({k: getattr(estimator, k) for k in _HOOKS[ours].overridden_on(estimator)})
    # scikit-learn has its own warning about stop words.
    twin._is_new_stop_list()
    return twin

"""The drop-in for scikit-learn's HashingVectorizer."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Self

import numpy as np

from . import _core, _documents, _parameters, _weights
from ._estimator import rules_for
from ._hooks import DEFAULT_PATTERN
from ._matrix import Matrix
from ._steps import Step
from ._threads import get_num_threads
from ._vectorizer import Cache, Route, Vectorizer
from ._weights import Array


class HashingVectorizer(Vectorizer):
    """Turn documents into a sparse matrix whose columns are hashes of terms. It needs no fit.

    It takes the analysis parameters of ``CountVectorizer``, and these.

    Parameters
    ----------
    n_features : int
        The number of columns. Terms that share one cannot be told apart.
    binary : bool
        Whether each stored value is 1 before the norm.
    norm : {"l2", "l1"} or None
        The norm in which each row is scaled to length 1.
    alternate_sign : bool
        Whether half of all terms count negatively, so that collisions tend to cancel.
    dtype : dtype
        The type of the matrix's values.

    Examples
    --------
    >>> from rapidtfidf import HashingVectorizer
    >>> HashingVectorizer(norm=None).transform_one("aa cc aa")
    (array([ 37289, 694262], dtype=int32), array([ 2., -1.]))
    """

    def __init__(
        self,
        *,
        input: str = "content",
        encoding: str = "utf-8",
        decode_error: str = "strict",
        strip_accents: str | Step | None = None,
        lowercase: bool = True,
        preprocessor: Step | None = None,
        tokenizer: Step | None = None,
        stop_words: str | list[str] | None = None,
        token_pattern: str | None = DEFAULT_PATTERN,
        ngram_range: tuple[int, int] = (1, 1),
        analyzer: str | Step = "word",
        n_features: int = 2**20,
        binary: bool = False,
        norm: str | None = "l2",
        alternate_sign: bool = True,
        dtype: Any = np.float64,
    ) -> None:
        self._store_arguments(HashingVectorizer, locals())

    _parameter_rules = rules_for(__init__)

    n_features: int
    binary: bool
    norm: str | None
    alternate_sign: bool

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Check the parameters. There is nothing to learn, so the documents are not read."""
        self._validate_params()
        _documents.check_collection(X)
        self._warn_of_unused_params()
        self._check_ngram_range()
        return self

    def partial_fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Check the parameters. There is nothing to learn, so the documents are not read."""
        self._validate_params()
        return self

    def transform(self, X: Iterable[Any]) -> Matrix:
        """Return a sparse matrix with a row for each document."""
        return self._cached_route().transform(X)

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> Matrix:
        """Check the parameters, and return a sparse matrix with a row for each document."""
        return self.fit(X, y).transform(X)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.transformer_tags = False, TransformerTags()
        return tags

    def _make_route(self, cache: Cache) -> Route:
        self._check_ngram_range()
        _parameters.check(self, ["norm"])
        _parameters.check(self, ["n_features"], {"n_features": _parameters.POSITIVE})
        plan, dtype = self._cached_plan(cache), _weights.checked_dtype(self.dtype)
        weighting, convert, _ = (
            _weights.counts(dtype, self.binary)
            if self.norm is None
            else _weights.weights(dtype, self.binary, sublinear=False, norm=self.norm)
        )
        if dtype.kind == "u":
            convert = partial(_refuse_negative, dtype, convert)
        n_columns = int(self.n_features)
        hasher = _core.Hasher(n_columns, bool(self.alternate_sign))
        engine = _core.Transformer(plan.analyzer(_as_bytes), hasher, weighting, get_num_threads)
        return Route(plan, engine, n_columns, None, convert, lambda: True)


def _as_bytes(term: Any) -> bytes:
    if isinstance(term, bytes):
        return term
    raise TypeError(f"only str and bytes can be hashed, but a term is {type(term).__name__}")


def _refuse_negative(dtype: np.dtype[Any], convert: Step | None, values: Array) -> Any:
    if (values < 0).any():
        raise OverflowError(f"{dtype} cannot hold negative counts: set alternate_sign=False")
    return values if convert is None else convert(values)

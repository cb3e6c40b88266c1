"""BM25 as two sparse matrices."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from . import _formulas, _frozen, _weights
from ._estimator import rules_for
from ._hooks import DEFAULT_PATTERN
from ._matrix import Matrix
from ._model import Model
from ._parameters import named, number
from ._steps import Step
from ._streaming import StreamingVectorizer
from ._weights import Array

_RULES = {
    "k1": number("a finite number of at least 0", Real, lambda k1: 0 <= k1 < math.inf),
    "b": number("a number from 0 to 1", Real, lambda b: 0 <= b <= 1),
    "variant": named(_formulas.BM25_IDF),
}


class BM25Vectorizer(StreamingVectorizer):
    """Weigh documents by BM25, so that the scores of queries are ``Q @ X.T``.

    It takes the parameters of ``TextVectorizer``, with these in place of its formulas and norm,
    and has the same attributes.

    Parameters
    ----------
    k1 : float
        How slowly repeats of a term stop adding to its weight.
    b : float
        How far a long document's weights are lowered, from 0 to 1.
    variant : {"lucene", "robertson", "atire"}
        Whose formulas to use.

    Examples
    --------
    >>> from rapidtfidf import BM25Vectorizer
    >>> bm25 = BM25Vectorizer()
    >>> X = bm25.fit_transform(["Red fox, red hen", "Grey fox"])
    >>> Q = bm25.transform_queries(["red fox"])
    >>> (Q @ X.T).toarray().round(2)
    array([[0.42, 0.09]])
    """

    def __init__(
        self,
        *,
        k1: float = 1.5,
        b: float = 0.75,
        variant: str = "lucene",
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
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Iterable[Any] | None = None,
        dtype: Any = np.float64,
        order: str = "sorted",
        stemmer: str | None = None,
        segmenter: str = "pattern",
        missing: str = "error",
    ) -> None:
        self._store_arguments(BM25Vectorizer, locals())

    _parameter_rules = rules_for(__init__) | _frozen.RULES | _RULES

    variant: str

    def transform_queries(self, raw_documents: Iterable[Any]) -> Matrix:
        """Return a sparse matrix of how often each query has each term."""
        return self._cached_counting_route().transform(raw_documents)

    def _idf(self, df: Array, n_documents: int) -> Array:
        formula = _formulas.BM25_IDF[self.variant]
        return _formulas.idf(lambda df: formula(df, n_documents), df, np.dtype(self.dtype))

    def _output_for(self, model: Model) -> _weights.Output:
        scheme = self._learnt(model.scheme)
        params, mean_length = scheme["params"], scheme["length"] / scheme["n_documents"]
        factor = float(params["k1"]) + 1 if params["variant"] == "atire" else 1
        tf = "bm25", (params["k1"], params["b"], mean_length, factor), None
        return _weights.without_zeros(np.dtype(params["dtype"]), tf, None, model.idf)

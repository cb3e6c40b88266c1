"""BM25 as two sparse matrices."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, get_args

from .._core import Weighting
from .._output.matrices import csr
from .._types import Matrix, StripAccents, VariantName
from . import parameters
from .parameters import named, number
from .streaming import StreamingVectorizer

_RULES = {
    "strip_accents": named(["auto"]) | parameters.RULES["strip_accents"],
    "k1": number("a finite number of at least 0", Real, lambda k1: 0 <= k1 < math.inf),
    "b": number("a number from 0 to 1", Real, lambda b: 0 <= b <= 1),
    "variant": named(get_args(VariantName)),
}


@parameters.with_constructor(_RULES)
class BM25Vectorizer(StreamingVectorizer):
    """Weight documents by BM25, so that the scores of queries are ``Q @ X.T``.

    It has the attributes of ``TextVectorizer``.

    Parameters
    ----------
    k1 : float
        How slowly repeats of a term stop adding to its weight.
    b : float
        How far a long document's weights are lowered, from 0 to 1.
    variant : {"lucene", "robertson", "atire"}
        Whose formulas to use.
    normalize, strip_accents, segmenter
        As in ``TextVectorizer``, but their default of "auto" means "fold", "unicode" and
        "script_unigrams". Accents are stripped automatically only under "fold".
    dtype, order, stemmer, stop_words, missing
        As in ``TextVectorizer``.
    input, encoding, decode_error, lowercase, preprocessor, tokenizer
        As in ``CountVectorizer``.
    token_pattern, ngram_range, analyzer, max_df, min_df, max_features, vocabulary
        As in ``CountVectorizer``.

    Examples
    --------
    >>> from rapidtfidf import BM25Vectorizer
    >>> bm25 = BM25Vectorizer()
    >>> X = bm25.fit_transform(["Red fox, red hen", "Grey fox"])
    >>> Q = bm25.transform_queries(["red fox"])
    >>> (Q @ X.T).toarray().round(2)
    array([[0.42, 0.09]])
    """

    _auto_normalize, _auto_segmenter = "fold", "script_unigrams"

    strip_accents: StripAccents = "auto"
    k1: float = 1.5
    b: float = 0.75
    variant: VariantName | str = "lucene"

    def transform_queries(self, raw_documents: Iterable[Any]) -> Matrix:
        """Return a sparse matrix of how often each query has each term."""
        return csr(*self._current_model(as_counts=True).transform(raw_documents))

    def _weighting_for(self, params: dict[str, Any]) -> Weighting:
        return Weighting.bm25(**{name: params[name] for name in ("dtype", "k1", "b", "variant")})

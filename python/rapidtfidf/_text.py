"""Any textbook TF-IDF."""

import math
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

import numpy as np

from . import _formulas, _frozen, _weights
from ._estimator import rules_for
from ._hooks import DEFAULT_PATTERN
from ._model import Model
from ._parameters import CALLABLE, NONE, named, number
from ._steps import Step
from ._streaming import StreamingVectorizer
from ._weights import Array

_BASE = number("a finite number above 1", Real, lambda base: 1 < base < math.inf)

_RULES = {
    "tf": named(_formulas.TF_NAMES),
    "idf": named(_formulas.IDF) | CALLABLE | NONE,
    "tf_base": _BASE,
    "idf_base": _BASE,
}


class TextVectorizer(StreamingVectorizer):
    """Turn documents into a sparse matrix of TF-IDF weights, by the formulas that you choose.

    With its defaults it equals ``TfidfVectorizer()``. It takes the parameters of
    ``CountVectorizer`` less ``binary``, and these. A change to any applies from the next fit.

    Parameters
    ----------
    tf : {"count", "binary", "relative", "log", "log1p", "augmented", "log_average"}
        What a term's count in a document is worth.
    idf : {"smooth", "unsmoothed", "plain", "shifted", "probabilistic"}, callable or None
        What a term's rarity is worth. A callable gets the array of df and the number of documents.
    tf_base, idf_base : float
        The bases of their logarithms.
    norm : {"l2", "l1"} or None
        The norm in which each row is scaled to length 1.
    dtype : float64 or float32
        The type of the matrix's values.
    order : {"sorted", "first_seen", "frequency"}
        The order of the columns: by term, by first appearance, or by falling total count.
    stemmer : str or None
        A Snowball language, such as "english". Applied after stop words and before n-grams.
    segmenter : {"pattern", "script"}
        Whether ``token_pattern`` finds the words, or rules that suit every script.
    missing : {"error", "empty"}
        What None, NaN and null documents are.

    Attributes
    ----------
    vocabulary_ : dict
        The column of each term.
    idf_, df_ : numpy array
        The idf of each column, and how many fitted documents hold its term.
    n_documents_ : int
        How many documents were fitted.

    Examples
    --------
    >>> from rapidtfidf import TextVectorizer
    >>> vectorizer = TextVectorizer(idf="plain", idf_base=2, norm=None, stemmer="english")
    >>> matrix = vectorizer.fit_transform(["Foxes chase hens, more hens", "A fox sleeps"])
    >>> vectorizer.top_terms(matrix, k=2)
    [[('hen', 2.0), ('chase', 1.0)], [('sleep', 1.0)]]
    """

    def __init__(
        self,
        *,
        tf: str = "count",
        idf: str | Callable[[Array, int], Any] | None = "smooth",
        tf_base: float = math.e,
        idf_base: float = math.e,
        norm: str | None = "l2",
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
        self._store_arguments(TextVectorizer, locals())

    _parameter_rules = rules_for(__init__) | _frozen.RULES | _RULES

    idf: str | Callable[[Array, int], Any] | None
    idf_base: float

    def _idf(self, df: Array, n_documents: int) -> Array:
        dtype, choice = np.dtype(self.dtype), self.idf
        if choice is None:
            return _formulas.idf(np.ones_like, df, dtype)
        if callable(choice):
            return _formulas.whole_idf(lambda df: choice(df.copy(), n_documents), df, dtype)
        formula, log = _formulas.IDF[choice], _formulas.logarithm(self.idf_base)
        # scikit-learn's two formulas are worked out in the matrix's dtype, as it does.
        working = dtype if choice in ("smooth", "unsmoothed") else np.dtype(np.float64)
        return _formulas.idf(lambda df: formula(df.astype(working), n_documents, log), df, dtype)

    def _output_for(self, model: Model) -> _weights.Output:
        params = self._learnt(model.frozen_params)
        dtype = np.dtype(params["dtype"])
        tf = _formulas.tf(params["tf"], params["tf_base"], dtype)
        return _weights.without_zeros(dtype, tf, params["norm"], model.idf)

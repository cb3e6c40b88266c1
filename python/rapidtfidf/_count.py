"""The drop-in for scikit-learn's CountVectorizer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from . import _core, _pruning, _weights
from ._estimator import rules_for
from ._fitted import VocabularyVectorizer
from ._hooks import DEFAULT_PATTERN
from ._matrix import Matrix
from ._model import Model
from ._steps import Step
from ._vectorizer import Route


class CountVectorizer(VocabularyVectorizer):
    r"""Turn documents into a sparse matrix of term counts.

    Parameters
    ----------
    input : {"content", "file", "filename"}
        Whether each document is the text itself, an object with ``read``, or a path.
    encoding, decode_error : str
        How bytes become text: the arguments of ``bytes.decode``.
    strip_accents : {"ascii", "unicode"}, callable or None
        See ``strip_accents_ascii`` and ``strip_accents_unicode``. Applied after lower-casing.
    lowercase : bool
        Whether to lower-case the text first.
    preprocessor : callable or None
        Takes the place of lower-casing and of stripping accents.
    tokenizer : callable or None
        Takes the place of ``token_pattern``.
    stop_words : "english", list or None
        Tokens to drop before n-grams are formed.
    token_pattern : str or None
        The regular expression of a token. If it has a group, the group is the token.
    ngram_range : (int, int)
        The least and the greatest n.
    analyzer : {"word", "char", "char_wb"} or callable
        What n-grams are made of: words, characters, or characters within space-padded words.
        A callable turns a decoded document into its terms by itself.
    max_df, min_df : int or float
        Keep the terms that are in at most and at least this many documents (int), or this share
        of them (float).
    max_features : int or None
        Keep only this many terms, those with the greatest total count.
    vocabulary : mapping, iterable or None
        Fixed terms, with their columns or in their order. Nothing is then pruned.
    binary : bool
        Whether a term counts once in a document, however often it occurs.
    dtype : dtype
        The type of the matrix's values.

    Attributes
    ----------
    vocabulary_ : dict
        The column of each term.
    fixed_vocabulary_ : bool
        Whether the terms came from ``vocabulary``.

    Examples
    --------
    >>> from rapidtfidf import CountVectorizer
    >>> vectorizer = CountVectorizer()
    >>> vectorizer.fit_transform(["Red fox, red hen", "Grey fox"]).toarray()
    array([[1, 0, 1, 2],
           [1, 1, 0, 0]])
    >>> vectorizer.vocabulary_
    {'fox': 0, 'grey': 1, 'hen': 2, 'red': 3}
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
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Iterable[Any] | None = None,
        binary: bool = False,
        dtype: Any = np.int64,
    ) -> None:
        self._store_arguments(CountVectorizer, locals())

    _parameter_rules = rules_for(__init__)

    binary: bool

    def fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Learn the vocabulary of the documents, which are read once. ``y`` is not used."""
        if type(self).fit_transform is CountVectorizer.fit_transform:
            self._count_and_learn(raw_documents, output_for=None)
        else:
            # Subclasses written for scikit-learn count on this call.
            self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Matrix:
        """Fit to the documents and return their matrix, reading them once. ``y`` is not used."""
        return self._count_and_learn(raw_documents, self._counts_for)

    def transform(self, raw_documents: Iterable[Any]) -> Matrix:
        """Return a sparse matrix of counts, a row for each document. Unknown terms are left out."""
        return self._counting_route().transform(raw_documents)

    def _counting_route(self) -> Route:
        return self._cached_route()

    def _count_dtype(self) -> np.dtype[Any]:
        return _weights.checked_dtype(np.intc if self.dtype is None else self.dtype)

    def _arrange_terms(self, counts: _core.Counts, n_terms: int) -> None:
        dtype, limit = self._count_dtype(), self.max_features
        if limit is not None and n_terms > limit:
            _pruning.keep_most_frequent_like_sklearn(counts, limit, dtype, self.binary)

    def _counts_for(self, model: Model) -> _weights.Output:
        return _weights.counts(self._count_dtype(), self.binary)

    def _output_for(self, model: Model) -> _weights.Output:
        return self._counts_for(model)

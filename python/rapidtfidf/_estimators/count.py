"""The drop-in for scikit-learn's CountVectorizer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .._core import Weighting
from .._output.matrices import csr
from .._types import Matrix
from . import parameters
from .vocabulary import VocabularyVectorizer


@parameters.with_constructor()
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

    binary: bool = False
    dtype: Any = np.int64

    def fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Learn the vocabulary of the documents, which are read once. ``y`` is not used."""
        if type(self).fit_transform is CountVectorizer.fit_transform:
            return super().fit(raw_documents)
        # Subclasses written for scikit-learn count on this call.
        self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Matrix:
        """Fit to the documents and return their matrix, reading them once. ``y`` is not used."""
        return self._fit_to_matrix(raw_documents, as_counts=True)

    def transform(self, raw_documents: Iterable[Any]) -> Matrix:
        """Return a sparse matrix of counts, a row for each document. Unknown terms are left out."""
        # Programs call this method on a TfidfVectorizer to get its raw counts.
        return csr(*self._current_model(as_counts=True).transform(raw_documents))

    def __sklearn_is_fitted__(self) -> bool:
        return self._stored_state().vocabulary is not None

    def _weighting_for(self, params: dict[str, Any]) -> Weighting:
        return Weighting.counts(dtype=count_dtype(params), binary=bool(params["binary"]))


def count_dtype(params: dict[str, Any]) -> Any:
    """In scikit-learn, None leaves the counts in the type that they were made in."""
    return np.intc if params["dtype"] is None else params["dtype"]

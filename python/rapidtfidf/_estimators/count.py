"""The drop-in for scikit-learn's CountVectorizer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .._analysis.settings import picked
from .._model.formulas import Counting, Formula
from .._model.model import Selection
from .._output.matrices import csr
from .._types import Matrix
from . import fitting, parameters, terms
from .learnt import Frozen
from .vectorizer import Vectorizer


@parameters.with_constructor()
class CountVectorizer(Vectorizer):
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

    max_df: float = 1.0
    min_df: float = 1
    max_features: int | None = None
    vocabulary: Iterable[Any] | None = None
    binary: bool = False
    dtype: Any = np.int64

    vocabulary_ = terms.vocabulary_
    fixed_vocabulary_ = terms.fixed_vocabulary_
    get_feature_names_out = terms.get_feature_names_out
    inverse_transform = terms.inverse_transform
    top_terms = terms.top_terms
    keywords = terms.keywords
    explain = terms.explain
    to_frame = terms.to_frame
    # Programs for scikit-learn call this by name.
    _validate_vocabulary = fitting.adopt_fixed_vocabulary
    _make_entry = fitting.make_entry
    _check_usable = fitting.check_usable

    def fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Learn the vocabulary of the documents, which are read once. ``y`` is not used."""
        if type(self).fit_transform is CountVectorizer.fit_transform:
            fitting.learn_from(raw_documents, self, keep_rows=False)
        else:
            # Subclasses written for scikit-learn count on this call.
            self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Matrix:
        """Fit to the documents and return their matrix, reading them once. ``y`` is not used."""
        return csr(*fitting.learn_from(raw_documents, self, keep_rows=True, counting=True))

    def transform(self, raw_documents: Iterable[Any]) -> Matrix:
        """Return a sparse matrix of counts, a row for each document. Unknown terms are left out."""
        # Programs call this method on a TfidfVectorizer to get its raw counts.
        return csr(*self._current_model(counting=True).engine.transform(raw_documents))

    def __sklearn_is_fitted__(self) -> bool:
        return self._stored_fit().vocabulary is not None

    def _params_to_freeze(self) -> Frozen:
        return None

    def _selection_for(self, params: dict[str, Any]) -> Selection:
        return picked(Selection, params, sklearn_ties=_counting(params))

    def _formula_for(self, params: dict[str, Any]) -> Formula:
        return _counting(params)


def _counting(params: dict[str, Any]) -> Counting:
    return Counting(np.intc if params["dtype"] is None else params["dtype"], params["binary"])

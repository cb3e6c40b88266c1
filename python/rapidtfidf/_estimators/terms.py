"""The attributes and methods of every vectorizer that has a vocabulary."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np

from .. import _core
from .._core import Terms
from .._errors import InvalidParameterError, brief
from .._model.model import in_floats
from .._model.vocabulary import Vocabulary
from .._output import frames
from .._output import keywords as listing
from .._types import Array, Table
from .fitting import assign, learnt_by, usable_fit
from .parameters import POSITIVE, most_rows
from .protocol import if_fitted


def _get_vocabulary(self: Any) -> dict[Any, int]:
    """The column of each term. Edits to it apply at the next call."""
    return if_fitted(self, learnt_by(self).vocabulary).mapping()


def _set_vocabulary(self: Any, columns: dict[Any, int] | None = None) -> None:
    assign(self, vocabulary=None if columns is None else Vocabulary(columns))


def _get_is_fixed(self: Any) -> bool:
    """Whether the terms came from the ``vocabulary`` parameter."""
    return if_fitted(self, learnt_by(self).is_fixed)


def _set_is_fixed(self: Any, is_fixed: bool | None = None) -> None:
    assign(self, is_fixed=is_fixed)


# Type checkers are told what these give, as they take no property that stands outside a class.
vocabulary_ = cast(dict[Any, int], property(_get_vocabulary, _set_vocabulary, _set_vocabulary))
fixed_vocabulary_ = cast(bool, property(_get_is_fixed, _set_is_fixed, _set_is_fixed))


def get_feature_names_out(self: Any, input_features: Any = None) -> Array:
    """Return the term of each column, as an array of objects. The argument is not used."""
    terms = _terms_of(self)
    # As in scikit-learn, tuples of one length make a second dimension.
    return terms.take() if terms.are_text else np.array(terms.take().tolist(), object)


def inverse_transform(self: Any, X: Any) -> list[Array]:
    """Return, for each row of a matrix, the terms whose value is not zero."""
    return listing.all_terms(self.get_feature_names_out(), X)


def top_terms(self: Any, matrix: Any, k: int = 10) -> list[list[tuple[Any, Any]]]:
    """Return, for each row of a matrix, up to ``k`` pairs of a term and its weight.

    The greatest weight comes first, and of equals the lower column. Zeros are left out.
    """
    terms = _terms_of(self)
    if not POSITIVE.allows(k):
        raise InvalidParameterError(f"k must be {POSITIVE.description}, not {brief(k)}")
    return listing.top_terms(terms, matrix, k)


def keywords(self: Any, documents: Iterable[Any], k: int | None = 10) -> Table:
    """Return the ``k`` terms that weigh most in each document, as ``top_terms`` chooses them.

    Returns
    -------
    dict of numpy arrays
        ``document``, ``term``, ``word`` and ``weight``. The word is the document's own text where
        the term first stands: not lower-cased, stemmed or stripped of accents.
    """
    model = in_floats(self._current_model())
    return _core.keywords(model.engine, model.columns, documents, most_rows(k))


def explain(self: Any, text: Any) -> Any:
    """Return a pandas table of how one document's terms get their weights, best first.

    It is indexed by term, and has ``count``, ``tf``, ``idf``, ``weight`` (after the norm) and,
    if the model keeps it, ``df``. Terms that are not in the vocabulary are left out.
    """
    return frames.explain(self._current_model(), text)


def to_frame(self: Any, matrix: Any, index: Any = None) -> Any:
    """Return a matrix as a sparse pandas table, a column for each term. Absent terms are 0."""
    return frames.sparse_frame(_terms_of(self), matrix, index)


def _terms_of(vectorizer: Any) -> Terms:
    return usable_fit(vectorizer)[2].terms()

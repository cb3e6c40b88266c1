"""The drop-in for scikit-learn's HashingVectorizer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .._core import Hasher, check_collection
from .._model.formulas import Counting, SklearnTfidf, Weights
from .._model.model import Model
from .._model.vocabulary import Latest
from .._output.matrices import csr
from .._types import Matrix, Norm
from . import parameters
from .vectorizer import Entry, Vectorizer


@parameters.with_constructor()
class HashingVectorizer(Vectorizer):
    """Turn documents into a sparse matrix whose columns are hashes of terms. It needs no fit.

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
    input, encoding, decode_error, strip_accents, lowercase, preprocessor, tokenizer, stop_words
        As in ``CountVectorizer``.
    token_pattern, ngram_range, analyzer
        As in ``CountVectorizer``.

    Examples
    --------
    >>> from rapidtfidf import HashingVectorizer
    >>> HashingVectorizer(norm=None).transform_one("aa cc aa")
    (array([ 37289, 694262], dtype=int32), array([ 2., -1.]))
    """

    n_features: int = 2**20
    binary: bool = False
    norm: Norm = "l2"
    alternate_sign: bool = True
    dtype: Any = np.float64

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Check the parameters. There is nothing to learn, so the documents are not read."""
        parameters.check_for_fit(self)
        check_collection(X)
        return self

    def partial_fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Check the parameters. There is nothing to learn, so the documents are not read."""
        self._validate_params()
        return self

    def transform(self, X: Iterable[Any]) -> Matrix:
        """Return a sparse matrix with a row for each document."""
        return csr(*self._current_model().engine.transform(X))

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

    def _make_entry(self, counting: bool) -> Entry:
        parameters.check_ngram_range(self)
        parameters.warn_of_unused_overrides(self)
        parameters.check(self, "norm", parameters.RULES["norm"])
        parameters.check(self, "n_features", parameters.POSITIVE)
        counts = Counting(self.dtype, self.binary)
        formula = SklearnTfidf(self.dtype, self.binary, self.norm) if self.norm else counts
        hasher = Hasher(int(self.n_features), bool(self.alternate_sign))
        model = Model(self._current_analysis(None), hasher, formula, Weights())
        return Entry(self._fit_result, Latest(hasher), model)

    def _check_usable(self) -> None:
        self._current_model()

    def _fitted_state(self) -> dict[str, Any]:
        return {}

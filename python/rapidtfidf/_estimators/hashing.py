"""The drop-in for scikit-learn's HashingVectorizer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .._core import Hasher, Model, Weighting, check_collection
from .._output.matrices import csr
from .._types import Matrix, Norm
from . import parameters
from .term_dict import EditWatch
from .vectorizer import CachedModel, Vectorizer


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
        self._check_for_fit()
        check_collection(X)
        return self

    def partial_fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Check the parameters. There is nothing to learn, so the documents are not read."""
        self._validate_params()
        return self

    def transform(self, X: Iterable[Any]) -> Matrix:
        """Return a sparse matrix with a row for each document."""
        return csr(*self._current_model().transform(X))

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

    def _model_to_cache(self, as_counts: bool) -> CachedModel:
        self._check_ngram_range()
        self._warn_of_unused_overrides()
        parameters.check(self, "norm", parameters.RULES["norm"])
        parameters.check(self, "n_features", parameters.POSITIVE)
        if self.norm:
            weighting = Weighting.sklearn(
                dtype=self.dtype, binary=bool(self.binary), norm=self.norm
            )
        else:
            weighting = Weighting.counts(dtype=self.dtype, binary=bool(self.binary))
        hasher = Hasher(int(self.n_features), bool(self.alternate_sign))
        analysis = self._current_analysis(None)
        model = Model(analysis.engine, hasher, weighting)
        return CachedModel(model, analysis, self._fit_state, EditWatch(hasher))

    def _check_usable(self) -> None:
        self._check_rules()
        self._current_model()

"""The drop-in for scikit-learn's TfidfTransformer."""

from typing import Any, Self

import numpy as np

from . import _core, _matrix, _parameters, _weights
from ._errors import warn
from ._estimator import Estimator, rules_for
from ._matrix import Matrix
from ._threads import get_num_threads
from ._weights import Array

FITTED_ATTRIBUTES = ("idf_", "n_features_in_", "feature_names_in_")


class TfidfTransformer(Estimator):
    """Turn a matrix of counts into a sparse matrix of TF-IDF weights.

    Parameters
    ----------
    norm, use_idf, smooth_idf, sublinear_tf
        As in ``TfidfVectorizer``.

    Attributes
    ----------
    idf_ : numpy array
        The idf of each column, if ``use_idf``.
    n_features_in_ : int
        The number of columns at the fit.
    feature_names_in_ : numpy array
        Their names, if the counts were a table whose names are all strings.

    Examples
    --------
    >>> from rapidtfidf import TfidfTransformer
    >>> TfidfTransformer().fit_transform([[1, 2], [1, 0]]).toarray().round(2)
    array([[0.34, 0.94],
           [1.  , 0.  ]])
    """

    def __init__(
        self,
        *,
        norm: str | None = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
    ) -> None:
        self.norm = norm
        self.use_idf = use_idf
        self.smooth_idf = smooth_idf
        self.sublinear_tf = sublinear_tf

    _parameter_rules = rules_for(__init__)

    idf_: Array
    n_features_in_: int
    feature_names_in_: Array

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the idf of a dense or sparse matrix of counts. ``y`` is not used."""
        self._validate_params()
        names, counts = _column_names(X), _matrix.as_csr(X)
        n_rows, n_columns = counts.shape
        if not (n_rows and n_columns):
            missing = "feature(s)" if n_rows else "sample(s)"
            raise ValueError(
                f"X has 0 {missing} (shape={counts.shape}) while a minimum of 1 is required."
            )
        fitted: dict[str, Any] = {"n_features_in_": n_columns}
        if names is not None:
            fitted["feature_names_in_"] = names
        if self.use_idf:
            columns = np.require(counts.indices[: counts.nnz], requirements=["C", "A"])
            df = _core.count_columns(columns, n_columns, get_num_threads)
            dtype = _weights.float_dtype(counts.dtype)
            fitted["idf_"] = _weights.idf(df, n_rows, self.smooth_idf, dtype)
        self.__dict__ = {k: v for k, v in vars(self).items() if k not in FITTED_ATTRIBUTES} | fitted
        return self

    def transform(self, X: Any, copy: bool = True) -> Matrix:
        """Return the weights. Without ``copy``, a CSR matrix of floats is edited in place."""
        if not self.__sklearn_is_fitted__():
            raise self._not_fitted()
        _parameters.check(self, ["norm"])
        self._check_names(_column_names(X))
        matrix = _matrix.as_csr(X)
        n_columns = getattr(self, "n_features_in_", matrix.shape[1])
        if matrix.shape[1] != n_columns:
            raise ValueError(
                f"X has {matrix.shape[1]} features, but {type(self).__name__} is expecting "
                f"{n_columns} features as input"
            )
        matrix = matrix.astype(_weights.float_dtype(matrix.dtype), copy=copy or matrix is not X)
        self._weigh(matrix)
        wanted = _matrix.csr_class()
        return matrix if isinstance(matrix, wanted) else wanted(matrix)

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Matrix:
        """Fit to a matrix of counts, and return its weights. ``y`` is not used."""
        return self.fit(X, y, **fit_params).transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names of the columns: those given, else those at the fit, else x0, x1..."""
        if not hasattr(self, "n_features_in_"):
            raise self._not_fitted()
        fitted = getattr(self, "feature_names_in_", None)
        if input_features is None:
            numbered = (f"x{column}" for column in range(self.n_features_in_))
            return np.array(list(numbered) if fitted is None else fitted, object)
        names = np.asarray(input_features, object)
        if fitted is not None and not np.array_equal(fitted, names):
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(names) != self.n_features_in_:
            raise ValueError(
                f"input_features should have length {self.n_features_in_}, not {len(names)}"
            )
        return names

    def __sklearn_is_fitted__(self) -> bool:
        return any(hasattr(self, name) for name in FITTED_ATTRIBUTES)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags = TransformerTags(preserves_dtype=["float64", "float32"])
        return tags

    def _weigh(self, matrix: Matrix) -> None:
        idf = _weights.as_idf(self.idf_) if hasattr(self, "idf_") else None
        if idf is not None and len(idf) != matrix.shape[1]:
            raise ValueError(f"idf_ has {len(idf)} values, but X has {matrix.shape[1]} features")
        data = matrix.data = np.require(matrix.data, requirements=["C", "A", "W"])
        if self.sublinear_tf:
            np.log(data, out=data)
            data += 1
        if idf is not None and np.may_share_memory(idf, data):
            idf = idf.copy()
        index_dtype = np.result_type(matrix.indices, matrix.indptr)
        indices, indptr = (
            np.require(a, index_dtype, ["C", "A"]) for a in (matrix.indices, matrix.indptr)
        )
        norm: Any = self.norm
        _core.weigh_in_place(data, indices, indptr, idf, norm, get_num_threads)

    def _check_names(self, names: Array | None) -> None:
        fitted, me = getattr(self, "feature_names_in_", None), type(self).__name__
        if names is None and fitted is not None:
            warn(f"X does not have valid feature names, but {me} was fitted with feature names")
        elif names is not None and fitted is None:
            warn(f"X has feature names, but {me} was fitted without feature names")
        elif names is not None and fitted is not None and not np.array_equal(names, fitted):
            raise ValueError("The feature names should match those at the fit, in the same order")


def _column_names(table: Any) -> Array | None:
    names = list(getattr(table, "column_names" if hasattr(table, "num_rows") else "columns", ()))
    are_text = [isinstance(name, str) for name in names]
    if any(are_text) and not all(are_text):
        raise TypeError("column names must all be strings, or none of them")
    return np.array(names, object) if any(are_text) else None

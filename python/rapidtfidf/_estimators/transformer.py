"""The drop-in for scikit-learn's TfidfTransformer."""

from dataclasses import field
from typing import Any, Self

import numpy as np

from .. import _core
from .._errors import warn
from .._output.matrices import as_csr, csr, inherited_interface, is_plain_csr
from .._storage.migrations import upgrade_transformer
from .._types import Array, Matrix, Norm
from . import parameters
from .base import Estimator

FITTED_ATTRIBUTES = ("idf_", "n_features_in_", "feature_names_in_")


@parameters.with_constructor()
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

    norm: Norm = "l2"
    use_idf: bool = True
    smooth_idf: bool = True
    sublinear_tf: bool = False

    idf_: Array = field(init=False)
    n_features_in_: int = field(init=False)
    feature_names_in_: Array = field(init=False)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the idf of a dense or sparse matrix of counts. ``y`` is not used."""
        self._validate_params()
        names, counts = _column_names(X), as_csr(X)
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
            fitted["idf_"] = _core.idf_of_columns(counts, bool(self.smooth_idf))
        self.__dict__ = {k: v for k, v in vars(self).items() if k not in FITTED_ATTRIBUTES} | fitted
        return self

    def transform(self, X: Any, copy: bool = True) -> Matrix:
        """Return the weights. Without ``copy``, a CSR matrix of floats is edited in place."""
        if not self.__sklearn_is_fitted__():
            raise self._not_fitted()
        parameters.check(self, "norm", parameters.RULES["norm"])
        self._check_names(_column_names(X))
        matrix = as_csr(X)
        n_columns = getattr(self, "n_features_in_", matrix.shape[1])
        if matrix.shape[1] != n_columns:
            raise ValueError(
                f"X has {matrix.shape[1]} features, but {type(self).__name__} is expecting "
                f"{n_columns} features as input"
            )
        idf, interface = self._idf_for(n_columns), inherited_interface(X)
        is_usual = copy and matrix is X and is_plain_csr(X) and not self.sublinear_tf
        if is_usual and (arrays := _core.weighted_copy(X, idf, self.norm)):
            return csr(arrays, n_columns, interface)
        dtype = _core.float_dtype(matrix.dtype) if _declares_dtype(X) else np.float64
        matrix = matrix.astype(dtype, copy=copy or matrix is not X)
        self._weigh_in_place(matrix, idf)
        result = csr((matrix.data, matrix.indices, matrix.indptr), n_columns, interface)
        return matrix if isinstance(matrix, type(result)) else result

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

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(upgrade_transformer(state))

    def _plain_state(self) -> dict[str, Any]:
        state = {name: vars(self)[name] for name in FITTED_ATTRIBUTES if name in vars(self)}
        return {"idf": _core.as_idf(state.pop("idf_"))} | state if "idf_" in state else state

    def _idf_for(self, n_columns: int) -> Array | None:
        idf = _core.as_idf(self.idf_) if hasattr(self, "idf_") else None
        if idf is not None and len(idf) != n_columns:
            raise ValueError(f"idf_ has {len(idf)} values, but X has {n_columns} features")
        return idf

    def _weigh_in_place(self, matrix: Any, idf: Array | None) -> None:
        data = matrix.data = np.require(matrix.data, requirements=["C", "A", "W"])
        if self.sublinear_tf:
            if self.norm and (least := data.min(initial=1)) <= 0:
                raise ValueError(
                    f"sublinear_tf takes the logarithm of each stored count, which for {least} is "
                    "infinity or NaN. Counts must be positive; eliminate_zeros() drops stored zeros"
                )
            np.log(data, out=data)
            data += 1
        if idf is not None and np.may_share_memory(idf, data):
            idf = idf.copy()
        _core.weigh_in_place(matrix, idf, self.norm)

    def _check_names(self, names: Array | None) -> None:
        fitted, me = getattr(self, "feature_names_in_", None), type(self).__name__
        if names is None and fitted is not None:
            warn(f"X does not have valid feature names, but {me} was fitted with feature names")
        elif names is not None and fitted is None:
            warn(f"X has feature names, but {me} was fitted without feature names")
        elif names is not None and fitted is not None and not np.array_equal(names, fitted):
            raise ValueError("The feature names should match those at the fit, in the same order")


def _declares_dtype(table: Any) -> bool:
    """Whether scikit-learn would keep its float32: only for arrays and pandas."""
    return hasattr(getattr(table, "dtype", None), "kind") or hasattr(type(table), "iloc")


def _column_names(table: Any) -> Array | None:
    # The class is asked, since a pandas table has an attribute for each of its columns.
    is_arrow = hasattr(type(table), "column_names")
    names = list(getattr(table, "column_names" if is_arrow else "columns", ()))
    are_text = [isinstance(name, str) for name in names]
    if any(are_text) and not all(are_text):
        raise TypeError("column names must all be strings, or none of them")
    return np.array(names, object) if any(are_text) else None

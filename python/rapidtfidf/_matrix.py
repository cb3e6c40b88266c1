"""scipy matrices in and out."""

import functools
import sys
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp

# A csr_matrix, or a csr_array if scikit-learn is set to give those.
Matrix: TypeAlias = Any

# Past this many entries, indices are 64 bits wide.
INDEX_LIMIT = 2**31 - 1


def csr_class() -> Any:
    get_config = getattr(sys.modules.get("sklearn"), "get_config", None)
    wants_arrays = get_config and get_config().get("sparse_interface") == "sparray"
    return sp.csr_array if wants_arrays else sp.csr_matrix


def csr(arrays: tuple[Any, Any, Any], n_columns: int) -> Matrix:
    """Wrap (data, indices, indptr), which must be valid.

    scipy's constructor checks them, which takes longer than vectorizing a short document.
    """
    cls = csr_class()
    matrix = object.__new__(cls)
    matrix.__dict__ = _state_when_empty(cls).copy()
    matrix.data, matrix.indices, matrix.indptr = arrays
    matrix._shape = len(arrays[2]) - 1, n_columns
    return matrix


@functools.cache
def _state_when_empty(cls: Any) -> dict[str, Any]:
    return dict(vars(cls((1, 1))))


def as_csr(table: Any) -> Matrix:
    """Check a table of numbers, and return it as CSR: the same object, if it is that already."""
    if not sp.issparse(table):
        table = table.sparse.to_coo() if hasattr(table, "sparse") else _as_dense(table)
    if table.ndim != 2:
        raise ValueError(
            f"Expected a 2D array of numbers, but got {table.ndim}D. Reshape your data"
        )
    matrix = sp.csr_array(table) if isinstance(table, np.ndarray) else table.tocsr()
    if matrix.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if matrix.dtype.kind == "f" and not np.isfinite(matrix.data).all():
        raise ValueError("The matrix contains NaN or infinity")
    return matrix


def as_csr_over(table: Any, n_terms: int) -> Matrix:
    """As ``as_csr``, with a column for each term, and rows that are sorted and repeat no column."""
    matrix = as_csr(table)
    if matrix.shape[1] != n_terms:
        raise ValueError(
            f"the matrix has {matrix.shape[1]} columns, but the vocabulary has {n_terms} terms"
        )
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _as_dense(table: Any) -> Any:
    if sp.issparse(getattr(table, "_meta", None)):
        raise ValueError("Expected a matrix, but got a lazy Dask array: call its compute()")
    array = np.asarray(table)
    if array.dtype.kind in "SUV":
        raise ValueError("Expected a matrix of numbers, but got text: vectorize it first")
    return array.astype(np.float64) if array.dtype in (object, np.float16) else array

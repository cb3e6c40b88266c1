"""scipy matrices in and out."""

import functools
import sys
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._types import Matrix


def csr(arrays: tuple[Any, Any, Any], n_columns: int) -> Matrix:
    """Wrap (data, indices, indptr), which must be valid, in the class that the user wants.

    scipy's constructor checks them, which takes longer than vectorizing a short document.
    """
    get_config = getattr(sys.modules.get("sklearn"), "get_config", None)
    empty = _empty_matrix(get_config and get_config().get("sparse_interface"))
    matrix = object.__new__(type(empty))
    matrix.__dict__ = empty.__dict__.copy()
    matrix.data, matrix.indices, matrix.indptr = arrays
    matrix._shape = len(arrays[2]) - 1, n_columns
    return matrix  # type: ignore[no-any-return]


@functools.cache
def _empty_matrix(interface: str | None) -> Any:
    return (sp.csr_array if interface == "sparray" else sp.csr_matrix)((1, 1))


def as_csr(table: Any) -> Any:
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


def as_csr_over(table: Any, n_terms: int) -> Any:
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

"""scipy matrices in and out."""

import functools
import sys
from typing import Any, Literal

import numpy as np

from .. import _sparse as sp
from .._errors import InvalidParameterError, brief
from .._types import Matrix

_chosen_interface: str | None = None


def set_sparse_interface(interface: Literal["sparray", "spmatrix"] | str | None) -> None:
    """Choose scipy's ``csr_array`` or ``csr_matrix`` for every result in this process.

    None restores the default: scikit-learn's setting of this name, or else ``csr_matrix``.

    Examples
    --------
    >>> from rapidtfidf import CountVectorizer, set_sparse_interface
    >>> set_sparse_interface("sparray")
    >>> type(CountVectorizer().fit_transform(["red fox"])).__name__
    'csr_array'
    >>> set_sparse_interface(None)
    """
    global _chosen_interface
    if not isinstance(interface, str | None) or interface not in ("sparray", "spmatrix", None):
        raise InvalidParameterError(
            f"the sparse interface must be 'sparray', 'spmatrix' or None, not {brief(interface)}"
        )
    if interface == "spmatrix" and not hasattr(sp, "csr_matrix"):
        raise InvalidParameterError("this scipy has no csr_matrix: the interface must be 'sparray'")
    _chosen_interface = interface


def csr(arrays: tuple[Any, Any, Any], n_columns: int, default: str | None = None) -> Matrix:
    """Wrap (data, indices, indptr), which must be valid, in the class that the user wants."""
    get_config = getattr(sys.modules.get("sklearn"), "get_config", None)
    wanted = _chosen_interface or (get_config and get_config().get("sparse_interface"))
    return _wrap(arrays, n_columns, wanted or default)


def csr_for_sklearn(
    arrays: tuple[Any, Any, Any], n_columns: int, default: str | None = None
) -> Matrix:
    """As `csr`, but only scikit-learn's own setting counts."""
    wanted = sys.modules["sklearn"].get_config().get("sparse_interface")
    return _wrap(arrays, n_columns, wanted or default)


def _wrap(arrays: tuple[Any, Any, Any], n_columns: int, interface: str | None) -> Matrix:
    """scipy's constructor checks the arrays, which takes longer than vectorizing a short text."""
    empty = _empty_matrix(interface)
    matrix = object.__new__(type(empty))
    matrix.__dict__ = empty.__dict__.copy()
    matrix.data, matrix.indices, matrix.indptr = arrays
    matrix._shape = len(arrays[2]) - 1, n_columns
    return matrix  # type: ignore[no-any-return]


@functools.cache
def _empty_matrix(interface: str | None) -> Any:
    name = "csr_array" if interface == "sparray" else "csr_matrix"
    return getattr(sp, name, sp.csr_array)((1, 1))


def inherited_interface(table: Any) -> str | None:
    """Before 1.9, scikit-learn's transformer gave a sparse array for a sparse array."""
    return "sparray" if isinstance(table, sp.sparray) and _has_older_sklearn() else None


@functools.cache
def _has_older_sklearn() -> bool:
    from importlib import metadata

    try:
        return metadata.version("scikit-learn").startswith(("1.6.", "1.7.", "1.8."))
    except metadata.PackageNotFoundError:
        return False


def is_plain_csr(table: Any) -> bool:
    """Whether it is scipy's own CSR matrix or array, and not of a subclass."""
    return type(table) in (sp.csr_array, getattr(sp, "csr_matrix", None))


def as_csr(table: Any) -> Any:
    """Check a table of numbers, and return it as CSR: the same object, if it is that already."""
    if not sp.issparse(table):
        # Where pandas has no such accessor, it offers any column of that name.
        to_coo = getattr(getattr(table, "sparse", None), "to_coo", None)
        table = to_coo() if callable(to_coo) else _as_dense(table)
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

"""The terms of each row of a matrix: all of them, or those that weigh most."""

from itertools import islice, pairwise, starmap
from typing import Any

import numpy as np

from .. import _core
from .._model.formulas import float_dtype
from .._types import Array
from .matrices import as_csr, as_csr_over


def all_terms(names: Array, matrix: Any) -> list[Array]:
    terms, matrix = np.array(names.tolist()), as_csr(matrix)
    rows = starmap(slice, pairwise(matrix.indptr))
    return [terms.take(matrix.indices[row][matrix.data[row] != 0], 0).ravel() for row in rows]


def top_terms(terms: _core.Terms, matrix: Any, k: int) -> list[list[tuple[Any, Any]]]:
    if hasattr(matrix, "columns"):
        labels, names = list(matrix.columns), terms.take().tolist()
        if labels != names and set(labels) == set(names):
            raise ValueError("the table's columns must be in the order of get_feature_names_out()")
    columns, weights, lengths = top_entries(as_csr_over(matrix, len(terms)), k)
    pairs = zip(terms.take(columns).tolist(), weights.tolist(), strict=True)
    return [list(islice(pairs, length)) for length in lengths.tolist()]


def top_entries(matrix: Any, k: int) -> tuple[Array, Array, Array]:
    """Return the columns and the values, row after row, and how many each row has."""
    data, k = (
        np.require(matrix.data, float_dtype(matrix.dtype), ["C", "A"]),
        min(k, matrix.shape[1]),
    )
    positions, lengths = _core.top_entries(data, matrix.indptr.astype(np.int64), k)
    return matrix.indices[positions], matrix.data[positions], lengths

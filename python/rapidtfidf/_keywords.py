"""The terms that weigh most in each row of a matrix."""

from itertools import islice
from typing import Any

import numpy as np

from . import _core, _matrix, _parameters
from ._errors import InvalidParameterError
from ._matrix import Matrix
from ._threads import get_num_threads
from ._vocabulary import Table
from ._weights import Array, float_dtype


def top_terms(table: Table, matrix: Any, k: int) -> list[list[tuple[Any, Any]]]:
    if not _parameters.POSITIVE.allows(k):
        raise InvalidParameterError(f"k must be {_parameters.POSITIVE.description}, not {k!r}")
    if hasattr(matrix, "columns"):
        labels, terms = list(matrix.columns), table.terms().tolist()
        if labels != terms and set(labels) == set(terms):
            raise ValueError("the table's columns must be in the order of get_feature_names_out()")
    columns, weights, lengths = top_entries(_matrix.as_csr_over(matrix, len(table.core)), k)
    pairs = zip(table.terms(columns).tolist(), weights.tolist(), strict=True)
    return [list(islice(pairs, length)) for length in lengths.tolist()]


def top_entries(matrix: Matrix, k: int) -> tuple[Array, Array, Array]:
    """Return the columns and the values, row after row, and how many each row has."""
    data = np.require(matrix.data, float_dtype(matrix.dtype), ["C", "A"])
    positions, lengths = _core.top_entries(
        data, matrix.indptr.astype(np.int64), min(k, matrix.shape[1]), get_num_threads
    )
    return matrix.indices[positions], matrix.data[positions], lengths

"""The terms of each row of a matrix: all of them, or those that weigh most."""

from itertools import pairwise, starmap
from typing import Any

import numpy as np

from .. import _core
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
    return _core.top_terms(terms, as_csr_over(matrix, len(terms)), min(k, len(terms)))

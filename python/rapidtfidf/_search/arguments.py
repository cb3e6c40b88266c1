"""Checks what a search is asked for."""

import math
import sys
from numbers import Real
from typing import Any

import numpy as np

from .._errors import InvalidParameterError, NoSuchRowError, brief, refuse_mapping
from .._types import Array


def least_score(threshold: Any) -> float:
    is_number = type(threshold) is float or isinstance(threshold, Real)
    if not is_number or isinstance(threshold, bool) or threshold != threshold:
        raise InvalidParameterError(f"threshold must be a number, not {brief(threshold)}")
    try:
        return float(max(threshold, 0))
    except OverflowError:
        return math.inf


def check_keys(keys: Any) -> None:
    """Refuse a mapping. The engine checks all else, as it reads the keys."""
    if keys is not None:
        refuse_mapping(keys, "keys, one for each text, in order,")


def mask_of(where: Any) -> Array:
    refuse_mapping(where, "where")
    mask = np.asarray(where)
    if mask.ndim != 1 or (mask.size and mask.dtype != bool):
        raise InvalidParameterError(
            f"where must be a boolean mask with a value for each row, not {brief(where)}"
        )
    return np.ascontiguousarray(mask, bool).view(np.uint8)


def row_numbers(rows: Any) -> Array:
    refuse_mapping(rows, "rows")
    has_booleans = False
    if not hasattr(rows, "__array__"):
        rows = list(rows) if np.iterable(rows) and not isinstance(rows, str | bytes) else [rows]
        if huge := [row for row in rows if type(row) is int and abs(row) > sys.maxsize]:
            raise NoSuchRowError(f"the index has no row {brief(huge[0])}")
        # Among integers, numpy would take True for 1.
        has_booleans = not {bool, np.bool_}.isdisjoint(map(type, rows))
    numbers = np.asarray(rows)
    if has_booleans or numbers.ndim > 1 or (numbers.size and numbers.dtype.kind not in "iu"):
        raise InvalidParameterError(f"rows must be the numbers of rows, not {brief(rows)}")
    return numbers.ravel()

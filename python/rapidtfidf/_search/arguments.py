"""Checks what a search is asked for."""

import math
import sys
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._errors import InvalidParameterError, NoSuchRowError, brief
from .._types import Array


def most_hits(k: Any) -> int:
    if k is None:
        return sys.maxsize
    if not (type(k) is int or _is_number(k, Integral)) or k < 1:
        raise InvalidParameterError(f"k must be an integer of at least 1 or None, not {brief(k)}")
    return min(int(k), sys.maxsize)


def least_score(threshold: Any) -> float:
    if not (type(threshold) is float or _is_number(threshold, Real)) or threshold != threshold:
        raise InvalidParameterError(f"threshold must be a number, not {brief(threshold)}")
    try:
        return float(max(threshold, 0))
    except OverflowError:
        return math.inf


def mask_of(where: Any) -> Array:
    mask = np.asarray(where)
    if mask.ndim != 1 or (mask.size and mask.dtype != bool):
        raise InvalidParameterError(
            f"where must be a boolean mask with a value for each row, not {brief(where)}"
        )
    return np.ascontiguousarray(mask, bool).view(np.uint8)


def row_numbers(rows: Any) -> Array:
    if not hasattr(rows, "__array__"):
        rows = list(rows) if np.iterable(rows) and not isinstance(rows, str | bytes) else [rows]
        if huge := [row for row in rows if type(row) is int and abs(row) > sys.maxsize]:
            raise NoSuchRowError(f"the index has no row {brief(huge[0])}")
    numbers = np.asarray(rows)
    if numbers.ndim > 1 or (numbers.size and numbers.dtype.kind not in "iu"):
        raise InvalidParameterError(f"rows must be the numbers of rows, not {brief(rows)}")
    return numbers.ravel()


def _is_number(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)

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
    return math.inf if threshold > 2**1023 else float(max(threshold, 0))


def mask_of(where: Any) -> Array:
    mask = np.asarray(where)
    if mask.ndim != 1 or (mask.size and mask.dtype != bool):
        raise InvalidParameterError(
            f"where must be a boolean mask with a value for each row, not {brief(where)}"
        )
    return np.ascontiguousarray(mask, bool).view(np.uint8)


def row_numbers(rows: Any) -> Array:
    is_one_or_array = isinstance(rows, Integral | str) or hasattr(rows, "__array__")
    numbers = np.asarray(rows if is_one_or_array or not np.iterable(rows) else list(rows))
    if numbers.ndim > 1 or (numbers.size and numbers.dtype.kind not in "iu"):
        if numbers.dtype != bool and all(isinstance(row, int) for row in numbers.flat):
            raise NoSuchRowError(f"the index has no row {brief(max(numbers.flat, key=abs))}")
        raise InvalidParameterError(f"rows must be the numbers of rows, not {brief(rows)}")
    return numbers.ravel()


def _is_number(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)

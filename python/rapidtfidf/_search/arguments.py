"""Checks the arguments of an index and of a search."""

import math
import sys
from numbers import Real
from typing import Any

import numpy as np

from .._errors import InvalidParameterError, NoSuchRowError, brief, refuse_mapping
from .._estimators.vectorizer import Vectorizer
from .._types import Array


def check_vectorizer(vectorizer: Any) -> None:
    if isinstance(vectorizer, type):
        raise InvalidParameterError(f"pass {vectorizer.__name__}(): a vectorizer, not its class")
    kind = type(vectorizer)
    if not isinstance(vectorizer, Vectorizer):
        raise InvalidParameterError(
            f"an index needs a vectorizer of rapidtfidf, not a {kind.__module__}.{kind.__name__}; "
            "rapidtfidf.sklearn.from_sklearn converts scikit-learn's"
        )
    for name in "fit", "fit_transform", "transform", "transform_queries":
        ours = getattr(vectorizer._library_class, name, None)
        if name in vars(vectorizer) or getattr(kind, name, None) is not ours:
            raise InvalidParameterError(
                f"{kind.__name__} overrides {name}, which an index would not call: "
                "pass its matrices to nearest"
            )


def checked_threshold(threshold: Any) -> float:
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


def checked_mask(where: Any) -> Array:
    refuse_mapping(where, "where")
    mask = np.asarray(where)
    if mask.ndim != 1 or (mask.size and mask.dtype != bool):
        raise InvalidParameterError(
            f"where must be a boolean mask with a value for each row, not {brief(where)}"
        )
    return np.ascontiguousarray(mask, bool).view(np.uint8)


def checked_rows(rows: Any) -> Array:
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

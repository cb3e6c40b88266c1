"""Describes weighting to the engine. Logarithms are numpy's, whose last bit is scikit-learn's."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _matrix

Array: TypeAlias = NDArray[Any]

COUNT, BINARY = ("count", (), None), ("binary", (), None)

# How many items a call into C may pass before Python looks for Ctrl-C.
SLICE = 1 << 14

_ENGINE_DTYPES = (np.float64, np.float32, np.int64)


class Output(NamedTuple):
    """What the engine computes, and what converts its values if it lacks the wanted dtype."""

    weighting: _core.Weighting
    convert: Callable[[Array], Array] | None = None
    idf: Array | None = None


def checked_dtype(dtype: Any) -> np.dtype[Any]:
    checked: np.dtype[Any] = np.dtype(dtype)
    if checked.kind not in "biufc" or checked == np.float16:
        raise ValueError(f"a scipy sparse matrix cannot hold dtype {checked}")
    return checked


def float_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return the dtype in which counts of this dtype are weighted."""
    if dtype.kind == "c":
        raise ValueError(f"Complex data not supported: cannot weight counts of dtype {dtype}")
    return dtype if dtype == np.float32 else np.dtype(np.float64)


def counts(dtype: np.dtype[Any], binary: bool) -> Output:
    computed = dtype if dtype in _ENGINE_DTYPES else np.dtype(np.int64)
    weighting = _weighting(dtype, computed, BINARY if binary else COUNT, norm=None)
    return Output(weighting, None if computed == dtype else partial(_convert, dtype))


def weights(
    count_dtype: np.dtype[Any], binary: bool, sublinear: bool, norm: Any, idf: Array | None = None
) -> Output:
    dtype = float_dtype(count_dtype)
    tf = BINARY if binary else ("table", (), partial(log_tf, dtype, np.log)) if sublinear else COUNT
    return Output(_weighting(count_dtype, dtype, tf, norm), idf=idf)


def idf(df: Array, n_documents: int, smooth: bool, dtype: np.dtype[Any]) -> Array:
    n = dtype.type(n_documents + int(smooth))
    return by_slices(df, dtype, lambda df: np.log(n / (df.astype(dtype) + int(smooth))) + 1)


def by_slices(items: Array, dtype: Any, formula: Callable[[Array], Any] = np.asarray) -> Array:
    """Apply an elementwise formula. numpy does not heed Ctrl-C within an array, however long."""
    results = np.empty(len(items), dtype)
    for start in range(0, len(items), SLICE):
        results[start : start + SLICE] = formula(items[start : start + SLICE])
    return results


def as_idf(values: Any) -> Array:
    """Return an array that the engine can read: the same one, if it can."""
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"idf_ must have one dimension, not {array.ndim}")
    return np.require(array, float_dtype(array.dtype), ["C_CONTIGUOUS", "ALIGNED"])


def without_zeros(dtype: np.dtype[Any], tf: Any, norm: Any, idf: Array | None) -> Output:
    return Output(_weighting(dtype, dtype, tf, norm, drop_zeros=True), idf=idf)


def _weighting(
    count_dtype: np.dtype[Any], dtype: Any, tf: Any, norm: Any, drop_zeros: bool = False
) -> _core.Weighting:
    is_integer = count_dtype.kind in "iu"
    return _core.Weighting(
        dtype=dtype.name,
        tf=BINARY if count_dtype.kind == "b" else tf,
        norm=norm,
        drop_zeros=drop_zeros,
        count_limit=(np.iinfo(count_dtype).max, count_dtype.name) if is_integer else None,
        index_limit=_matrix.INDEX_LIMIT,
    )


def log_tf(dtype: np.dtype[Any], log: Callable[[Array], Array], n: int) -> Array:
    counts = np.arange(n)
    return by_slices(counts, np.float64, lambda c: log(c.clip(min=1).astype(dtype)) + dtype.type(1))


def _convert(dtype: np.dtype[Any], values: Array) -> Array:
    return values.astype(dtype) if len(values) <= SLICE else by_slices(values, dtype)

"""The textbook formulas for tf and idf, and BM25's."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ._weights import Array, by_slices, log_tf

Log: TypeAlias = Callable[[Array], Array]

TF_NAMES = ("count", "binary", "relative", "log", "log1p", "augmented", "log_average")

IDF: dict[str, Callable[[Array, Any, Log], Array]] = {
    "smooth": lambda df, n, log: log((1 + n) / (1 + df)) + 1,
    "unsmoothed": lambda df, n, log: log(n / df) + 1,
    "plain": lambda df, n, log: log(n / df),
    "shifted": lambda df, n, log: log(n / (1 + df)),
    "probabilistic": lambda df, n, log: np.maximum(0, log((n - df) / df)),
}

BM25_IDF: dict[str, Callable[[Array, Any], Array]] = {
    "lucene": lambda df, n: np.log1p((n - df + 0.5) / (df + 0.5)),
    "robertson": lambda df, n: np.log(np.maximum(1, (n - df + 0.5) / (df + 0.5))),
    "atire": lambda df, n: np.log(n / df),
}


def logarithm(base: float) -> Log:
    exact: dict[float, Log] = {math.e: np.log, 2: np.log2, 10: np.log10}
    return exact.get(base, lambda values: np.log(values) / math.log(base))


def tf(name: str, base: float, dtype: np.dtype[Any]) -> Any:
    """Describe a formula to the engine."""
    log = logarithm(base)
    match name:
        case "log":
            return "table", (), partial(log_tf, dtype, log)
        case "log1p":
            return "table", (), lambda n: log(np.arange(1.0, n + 1))
        case "log_average":
            return name, (base,), partial(log_tf, np.dtype(np.float64), log)
        case _:
            return name, (), None


def idf(formula: Callable[[Array], Any], df: Array, dtype: np.dtype[Any]) -> Array:
    """Work out a formula in which each term's value depends on its own df alone."""
    return by_slices(df, dtype, partial(whole_idf, formula, dtype=dtype))


def whole_idf(formula: Callable[[Array], Any], df: Array, dtype: np.dtype[Any]) -> Array:
    """Work out any formula. A term that no document has gets 0 where it has no finite value."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        values = np.array(formula(df), dtype)
    if values.shape != df.shape:
        raise ValueError(
            f"idf must give one value for each of the {len(df)} terms, not shape {values.shape}"
        )
    undefined = np.flatnonzero(~np.isfinite(values))
    if df[undefined].any():
        raise ValueError(f"idf is not finite for a term with df {df[undefined].max()}")
    values[undefined] = 0
    return values

"""The weightings. Each says what a fit learns for it, and describes it to the engine."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._types import Array

# Past this many entries, indices are 64 bits wide.
INDEX_LIMIT = 2**31 - 1


@dataclass(frozen=True)
class Weights:
    """What a fit learns besides terms. The drop-ins keep only the idf."""

    idf: Array | None = None
    df: Array | None = None
    n_documents: int | None = None
    # How many terms the documents had, with repeats and before pruning.
    length: int | None = None


@dataclass(frozen=True)
class Counting:
    dtype: Any
    binary: bool = False

    def learn(self, counts: _core.Counts) -> Weights:
        return Weights()

    def for_engine(self, weights: Weights) -> _core.Weighting:
        tf = "binary" if self.binary else "count"
        return _core.Weighting(checked_dtype(self.dtype), tf, INDEX_LIMIT, as_floats=False)


@dataclass(frozen=True)
class SklearnTfidf:
    """Its dtype is that of the counts, which are weighted in float64 unless it is float32."""

    dtype: Any
    binary: bool
    norm: str | None
    use_idf: bool = False
    smooth_idf: bool = False
    sublinear_tf: bool = False

    def learn(self, counts: _core.Counts) -> Weights:
        dtype, _ = float_dtype(checked_dtype(self.dtype)), _n_documents(counts)
        return Weights(sklearn_idf(counts.idf, self.smooth_idf, dtype) if self.use_idf else None)

    def for_engine(self, weights: Weights) -> _core.Weighting:
        float_dtype(dtype := checked_dtype(self.dtype))
        tf = "binary" if self.binary else "log" if self.sublinear_tf else "count"
        return _core.Weighting(dtype, tf, INDEX_LIMIT, norm=self.norm)


@dataclass(frozen=True)
class Textbook:
    dtype: Any
    tf: str
    idf: Any
    tf_base: float
    idf_base: float
    norm: str | None

    def learn(self, counts: _core.Counts) -> Weights:
        n, df, dtype = _n_documents(counts), counts.df(), np.dtype(self.dtype)
        if isinstance(self.idf, str):
            return _finite(counts.idf(self.idf, dtype, self.idf_base), df, counts)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            idf = np.array(np.ones(len(df)) if self.idf is None else self.idf(df.copy(), n), dtype)
        if idf.shape != df.shape:
            raise ValueError(
                f"idf must give one value for each of the {len(df)} terms, not shape {idf.shape}"
            )
        return _finite(idf, df, counts)

    def for_engine(self, weights: Weights) -> _core.Weighting:
        dtype, base, norm = np.dtype(self.dtype), self.tf_base, self.norm
        return _core.Weighting(dtype, self.tf, INDEX_LIMIT, base=base, norm=norm, drop_zeros=True)


@dataclass(frozen=True)
class BM25:
    dtype: Any
    k1: float
    b: float
    variant: str

    def learn(self, counts: _core.Counts) -> Weights:
        _n_documents(counts)
        return _finite(counts.idf(self.variant, np.dtype(self.dtype)), counts.df(), counts)

    def for_engine(self, weights: Weights) -> _core.Weighting:
        assert weights.length is not None and weights.n_documents is not None
        factor = float(self.k1) + 1 if self.variant == "atire" else 1
        bm25 = self.k1, self.b, weights.length / weights.n_documents, factor
        return _core.Weighting(
            np.dtype(self.dtype), "bm25", INDEX_LIMIT, bm25=bm25, drop_zeros=True
        )


Formula: TypeAlias = Counting | SklearnTfidf | Textbook | BM25


def counting(formula: Formula) -> Counting:
    """Return the formula for the counts that this one weighs."""
    if isinstance(formula, Counting):
        return formula
    return Counting(formula.dtype, isinstance(formula, SklearnTfidf) and formula.binary)


def sklearn_idf(work_out: Any, smooth: bool, dtype: np.dtype[Any]) -> Array:
    idf: Array = work_out("smooth" if smooth else "unsmoothed", dtype)
    if not smooth and np.isinf(idf).any():
        # scikit-learn has divided by a df of zero, and numpy has warned of it or been told not to.
        np.divide(1.0, 0.0)
    return idf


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


def as_idf(values: Any) -> Array:
    """Return an array that the engine can read: the same one, if it can."""
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"idf_ must have one dimension, not {array.ndim}")
    return np.require(array, float_dtype(array.dtype), ["C", "A"])


def _n_documents(counts: _core.Counts) -> int:
    if not counts.n_documents:
        raise ValueError("cannot fit weights to no documents")
    return counts.n_documents


def _finite(idf: Array, df: Array, counts: _core.Counts) -> Weights:
    """A term that no document has gets 0 where its formula has no finite value."""
    undefined = np.flatnonzero(~np.isfinite(idf))
    if greatest := df[undefined].max(initial=0):
        raise ValueError(f"idf is not finite for a term with df {greatest}")
    idf[undefined] = 0
    return Weights(idf, df, counts.n_documents, counts.length)

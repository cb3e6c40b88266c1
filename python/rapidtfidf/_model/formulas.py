"""The settings of each weighting, and what a fit learns for it. The engine does the sums."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from .._core import Counts, checked_dtype
from .._types import Array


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


@dataclass(frozen=True)
class SklearnTfidf:
    """Its dtype is that of the counts, which are weighted in float64 unless it is float32."""

    dtype: Any
    binary: bool
    norm: str | None
    use_idf: bool = False
    smooth_idf: bool = False
    sublinear_tf: bool = False


@dataclass(frozen=True)
class Textbook:
    dtype: Any
    tf: str
    idf: Any
    tf_base: float
    idf_base: float
    norm: str | None


@dataclass(frozen=True)
class BM25:
    dtype: Any
    k1: float
    b: float
    variant: str


# The engine knows these by the names of the classes and of their fields.
Formula: TypeAlias = Counting | SklearnTfidf | Textbook | BM25


def counting(formula: Formula) -> Counting:
    """Return the formula for the counts that this one weighs."""
    return Counting(formula.dtype, getattr(formula, "binary", False))


def learn(formula: Formula, counts: Counts) -> Weights:
    if isinstance(formula, Counting):
        return Weights()
    dtype, n_documents = checked_dtype(formula.dtype), counts.n_documents
    if not n_documents:
        raise ValueError("cannot fit weights to no documents")
    if isinstance(formula, SklearnTfidf):
        idf = counts.sklearn_idf(bool(formula.smooth_idf), dtype) if formula.use_idf else None
        return Weights(idf)
    df = counts.df()
    match formula:
        case BM25(variant=variant):
            idf = counts.idf(variant, dtype)
        case Textbook(idf=str(name), idf_base=base):
            idf = counts.idf(name, dtype, base)
        case Textbook(idf=given):
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                values = np.ones(len(df)) if given is None else given(df.copy(), n_documents)
                idf = np.array(values, dtype)
    return Weights(_finite(idf, df), df, n_documents, counts.length)


def rarest_idf(formula: Formula, learnt: Weights, counts: Counts) -> float:
    """Return the idf that a term of one document would have, or 0 if that is not finite."""
    dtype = checked_dtype(formula.dtype)
    match formula:
        case SklearnTfidf(use_idf=use_idf, smooth_idf=is_smooth) if use_idf:
            idf = counts.rarest_idf("smooth" if is_smooth else "unsmoothed", dtype)[0]
        case Textbook(idf=str(name), idf_base=base):
            idf = counts.rarest_idf(name, dtype, base)[0]
        case Textbook(idf=given) if given is not None and learnt.df is not None:
            # The function may look at every df, as for the greatest, so it gets them all.
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                idf = np.array(given(np.append(learnt.df, 1), counts.n_documents), dtype)[-1]
        case _:
            idf = 1
    return float(idf) if np.isfinite(idf) else 0.0


def _finite(idf: Array, df: Array) -> Array:
    """A term that no document has gets 0 where its formula has no finite value."""
    if idf.shape != df.shape:
        raise ValueError(
            f"idf must give one value for each of the {len(df)} terms, not shape {idf.shape}"
        )
    undefined = np.flatnonzero(~np.isfinite(idf))
    if greatest := df[undefined].max(initial=0):
        raise ValueError(f"idf is not finite for a term with df {greatest}")
    idf[undefined] = 0
    return idf

"""Chooses the columns from the counted terms."""

import math
from numbers import Integral
from typing import Any

import numpy as np

from . import _core
from ._vocabulary import ForeignTerms
from ._weights import Array

_ABOVE_ANY_DF = 2**63


def apply_df_limits(counts: _core.Counts, foreign: ForeignTerms, min_df: Any, max_df: Any) -> int:
    """Choose the terms within the limits, sorted. Return how many there are."""
    if not counts.n_documents:
        raise ValueError("empty vocabulary: there are no documents")
    if not counts.length:
        raise ValueError(
            "empty vocabulary: the documents have no terms. They may hold only stop words, or "
            "nothing that token_pattern matches"
        )
    least, most = (
        int(limit) if isinstance(limit, Integral) else limit * counts.n_documents
        for limit in (min_df, max_df)
    )
    if most < least:
        message = f"max_df corresponds to {most} documents, fewer than min_df's {least}"
        if least > counts.n_documents:
            message += f": min_df is more than the {counts.n_documents} documents"
        raise ValueError(message)
    kept = counts.prune(min(math.ceil(least), _ABOVE_ANY_DF), min(math.floor(most), _ABOVE_ANY_DF))
    if not kept:
        raise ValueError("After pruning, no terms remain: lower min_df or raise max_df")
    if foreign.numbers:
        terms = foreign.restore(counts.vocabulary().terms()).tolist()
        counts.select(np.array(sorted(range(kept), key=terms.__getitem__), np.int64))
    return kept


def put_in_order(counts: _core.Counts, order: str) -> None:
    """Rearrange terms that are sorted."""
    if order == "first_seen":
        counts.order_by_first_place()
    elif order == "frequency":
        counts.order_by_falling_total()


def keep_most_frequent_like_sklearn(
    counts: _core.Counts, limit: int, dtype: np.dtype[Any], binary: bool
) -> None:
    """Keep the terms with the greatest totals, in their present order.

    Ties fall as numpy's sort kernel for this CPU and dtype leaves them, so it must get the very
    array that scikit-learn would give it.
    """
    totals: Array = counts.df() if binary or dtype.kind == "b" else counts.totals()
    summed = np.empty(0, dtype).sum().dtype
    if summed in (np.float32, np.complex64) and totals.max() > 2**24:
        summed = np.dtype(np.float64)
    # Peak memory falls here, so no array outlives its use.
    totals = totals.astype(summed, copy=False)
    np.negative(totals, out=totals)
    counts.select(np.sort(totals.argsort()[:limit]).astype(np.int64, copy=False))

"""Chooses the columns from the counted terms."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from .. import _core
from .formulas import Counting, checked_dtype

_ABOVE_ANY_DF = 2**63


@dataclass(frozen=True)
class Selection:
    min_df: Any
    max_df: Any
    max_features: int | None
    order: str = "sorted"
    # If given, ties at `max_features` fall as they do for such counts in scikit-learn.
    sklearn_ties: Counting | None = None

    def choose(self, counts: _core.Counts) -> _core.Terms:
        n_terms, limit = self._apply_df_limits(counts), self.max_features
        if limit is not None and n_terms > limit:
            if self.sklearn_ties:
                _keep_most_frequent_like_sklearn(counts, limit, self.sklearn_ties)
            else:
                counts.keep_most_frequent(int(limit))
        counts.put_in_order(self.order)
        return counts.terms()

    def _apply_df_limits(self, counts: _core.Counts) -> int:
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
            for limit in (self.min_df, self.max_df)
        )
        if most < least:
            message = f"max_df corresponds to {most} documents, fewer than min_df's {least}"
            if least > counts.n_documents:
                message += f": min_df is more than the {counts.n_documents} documents"
            raise ValueError(message)
        limits = min(math.ceil(least), _ABOVE_ANY_DF), min(math.floor(most), _ABOVE_ANY_DF)
        if not (kept := counts.prune(*limits)):
            raise ValueError("After pruning, no terms remain: lower min_df or raise max_df")
        return kept


def _keep_most_frequent_like_sklearn(counts: _core.Counts, limit: int, counting: Counting) -> None:
    """Keep the terms with the greatest totals, in their present order.

    Ties fall as numpy's sort kernel for this CPU and dtype leaves them, so it must get the very
    array that scikit-learn would give it.
    """
    dtype = checked_dtype(counting.dtype)
    totals: Any = counts.df() if counting.binary or dtype.kind == "b" else counts.totals()
    summed = np.empty(0, dtype).sum().dtype
    if summed in (np.float32, np.complex64) and totals.max() > 2**24:
        summed = np.dtype(np.float64)
    # Peak memory falls here, so no array outlives its use.
    totals = totals.astype(summed, copy=False)
    np.negative(totals, out=totals)
    counts.select(np.sort(totals.argsort()[:limit]).astype(np.int64, copy=False))

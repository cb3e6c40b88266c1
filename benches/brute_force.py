"""Checks search results against scipy's matrix product, for a seeded sample of the queries."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

Table: TypeAlias = dict[str, np.ndarray]

K = 10
CHECKED = 100


def sample(size: int, among: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(among, min(size, among), replace=False))


def all_scores(queries: Any, rows: Any, is_cosine: bool) -> Iterator[tuple[int, np.ndarray]]:
    by_term = rows.T.tocsr()
    for query in sample(CHECKED, queries.shape[0]).tolist():
        scores = (queries[[query]] @ by_term).toarray()[0]
        if is_cosine:
            # An index scores rows that equal the query as 1, and all others below 1.
            one, close = scores.dtype.type(1), np.flatnonzero(scores > 0.999)
            gaps = abs(rows[close] - queries[np.full(len(close), query)]).sum(axis=1)
            scores = np.minimum(scores, np.nextafter(one, 0 * one))
            scores[close[np.ravel(gaps) < 64 * np.finfo(one).eps]] = 1
        yield query, scores.astype(np.float64)


def best(scores: np.ndarray, k: int, threshold: float) -> np.ndarray:
    hits = np.flatnonzero((scores > 0) & (scores >= threshold))
    if len(hits) > k:
        hits = hits[scores[hits] >= np.partition(scores[hits], -k)[-k]]
    return hits[np.argsort(-scores[hits], kind="stable")[:k]]


def as_table(matrix: Any) -> Table:
    queries = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    return {"query": queries, "document": matrix.indices, "score": matrix.data}


def matches_top_k(
    found: Table,
    queries: Any,
    rows: Any = None,
    threshold: float = 0,
    keys: Any = None,
    is_cosine: bool = False,
) -> bool:
    """Check the hits, their order and their scores. Without `rows`, this is a self-join."""
    if np.any(found["query"][1:] < found["query"][:-1]):
        return False
    for query, scores in all_scores(queries, queries if rows is None else rows, is_cosine):
        if rows is None:
            scores[query] = 0
        if keys is not None:
            scores[keys != keys[query]] = 0
        hits = best(scores, K, threshold)
        own = found["query"] == query
        if not (
            np.array_equal(found["document"][own], hits)
            and np.array_equal(found["score"][own], scores[hits])
        ):
            return False
    return True


def matches_representatives(found: np.ndarray, rows: Any, threshold: float) -> bool:
    """Check the representative of each sampled row, given those of the rows before it."""
    is_representative = found == np.arange(rows.shape[0])
    for row, scores in all_scores(rows, rows, is_cosine=True):
        earlier = best(scores[:row] * is_representative[:row], 1, threshold)
        if found[row] != (earlier[0] if len(earlier) else row):
            return False
    return True

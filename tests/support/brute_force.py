"""Search with nothing skipped: scipy's whole product, sorted."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy import sparse

from .comparison import SKLEARN_IS_EXACT

COLUMNS = ["query", "document", "score"]


def product(queries, documents):
    """Where scipy may fuse a multiply and an add, which moves ties, multiply first and then add.

    scipy's own product must then be within the tolerance that the docs state.
    """
    scipys = (queries @ documents.T).toarray()
    if SKLEARN_IS_EXACT:
        return scipys
    queries, dtype = queries.tocsr(), scipys.dtype
    terms = documents.T.tocsr()[queries.indices].astype(dtype)
    terms.data *= np.repeat(queries.data.astype(dtype), np.diff(terms.indptr))
    entries = np.ones(queries.nnz, dtype), np.arange(queries.nnz), queries.indptr
    sums = (sparse.csr_array(entries, (queries.shape[0], queries.nnz)) @ terms).toarray()
    tolerance = 1e-12 if dtype == np.float64 else 1e-6
    np.testing.assert_allclose(sums, scipys, rtol=tolerance, atol=tolerance)
    return sums


def entries_of(rows):
    """Each row's columns and values, as bytes."""
    spans = [slice(*ends) for ends in pairwise(rows.indptr)]
    columns = rows.indices.astype(np.int64)
    return [(columns[at].tobytes(), rows.data[at].astype(np.float64).tobytes()) for at in spans]


@lru_cache(maxsize=1000)
def are_close(ours, theirs, tolerance):
    return np.allclose(np.frombuffer(ours), np.frombuffer(theirs), rtol=tolerance, atol=0)


class Ranking:
    """Every hit of each query. Without documents, the queries are matched with each other."""

    def __init__(self, queries, documents=None, is_cosine=False):
        others = queries if documents is None else documents
        if "f" not in (queries.dtype.kind, others.dtype.kind):
            queries = queries.astype(np.float64)
        self.scores = product(queries, others)
        if is_cosine:
            self.score_equal_rows_as_one(queries.tocsr(), others.tocsr())
        if documents is None:
            np.fill_diagonal(self.scores, 0)
        order = np.argsort(-self.scores, axis=1, kind="stable")
        ranked = np.take_along_axis(self.scores, order, axis=1)
        is_hit = ranked > 0
        self.query, self.document, self.score = is_hit.nonzero()[0], order[is_hit], ranked[is_hit]

    def score_equal_rows_as_one(self, queries, documents):
        one = self.scores.dtype.type(1)
        np.minimum(self.scores, np.nextafter(one, 0 * one), out=self.scores)
        tolerance = 16 * float(np.finfo(one).eps)
        queries, documents = entries_of(queries), entries_of(documents)
        for query, document in np.argwhere(self.scores > 0.999).tolist():
            (columns, ours), (their_columns, theirs) = queries[query], documents[document]
            if columns == their_columns and are_close(ours, theirs, tolerance):
                self.scores[query, document] = 1

    def table(self, k=10, threshold=0.0, allowed=True):
        """`allowed` is a mask of documents, or one such mask for each query."""
        kept = np.flatnonzero(self.score.astype(np.float64) >= threshold)
        allowed = np.broadcast_to(allowed, self.scores.shape)
        kept = kept[allowed[self.query[kept], self.document[kept]]]
        if k is not None:
            query = self.query[kept]
            kept = kept[np.arange(len(kept)) - np.searchsorted(query, query) < k]
        return {name: getattr(self, name)[kept] for name in COLUMNS}

    def duplicates(self, threshold, allowed=True):
        scores = self.scores.astype(np.float64)
        scores[~(allowed & (scores > 0) & (scores >= threshold))] = 0
        stands_for = np.arange(len(scores))
        is_representative = np.zeros(len(scores), bool)
        for row, its_scores in enumerate(scores):
            offers = np.where(is_representative, its_scores, 0)
            if offers.any():
                stands_for[row] = offers.argmax()
            else:
                is_representative[row] = True
        return stands_for

    def edges(self, *shares):
        """Thresholds at, just below and just above the scores at these shares of the best tens."""
        scores = np.unique(self.table()["score"]).astype(np.float64)
        chosen = [scores[int(share * (len(scores) - 1))] for share in shares if len(scores)]
        return [float(np.nextafter(at, to)) for at in chosen for to in (0, at, np.inf)]


def ranking_of(fitted, documents, queries=None):
    rows, is_cosine = fitted.transform(documents), getattr(fitted, "norm", None) == "l2"
    if queries is None:
        return Ranking(rows, is_cosine=is_cosine)
    transform = getattr(fitted, "transform_queries", fitted.transform)
    return Ranking(transform(queries), rows, is_cosine)


def without_unknown_terms(queries, fitted, documents):
    """Empty the queries that have a term of no document, which an index may weigh otherwise."""
    analyze = fitted.build_analyzer()
    held = {term for document in documents for term in analyze(document)}
    return [query if held.issuperset(analyze(query)) else "" for query in queries]


def equal_keys(of_queries, of_documents):
    return np.array(of_queries, object)[:, None] == np.array(of_documents, object)


def table_of(matrix):
    """The entries of a result of `nearest`, in their stored order."""
    assert sparse.issparse(matrix)
    assert matrix.format == "csr"
    query = np.repeat(np.arange(matrix.shape[0], dtype=np.int64), np.diff(matrix.indptr))
    return {"query": query, "document": matrix.indices.astype(np.int64), "score": matrix.data}


def assert_same_table(found, expected, case=""):
    assert type(found) is dict
    assert list(found) == COLUMNS
    for name in COLUMNS:
        np.testing.assert_array_equal(found[name], expected[name], f"{name} {case}", strict=True)

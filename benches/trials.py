"""The timed calls of the search cases. Each function does its setup, and returns a `Trial`."""

import atexit
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import rapidtfidf
from rapidtfidf import BM25Vectorizer, TextVectorizer

from .brute_force import K, Table, as_table, matches_representatives, matches_top_k, sample

JOIN_LIBRARIES = "sp_matmul_rs", "sparse_dot_topn"
WORDS: dict[str, Any] = {"dtype": np.float32}
TRIGRAMS = WORDS | {"analyzer": "char", "ngram_range": (3, 3)}
CHAR_WB = WORDS | {"analyzer": "char_wb", "ngram_range": (2, 4)}
GROUPS = 100


@dataclass(frozen=True)
class Trial:
    """Our call, the check of its output, and the baseline calls to time it against."""

    ours: Callable[[], Any]
    is_correct: Callable[[Any], bool]
    # By label; a library that is not installed is left out.
    baselines: dict[str, Callable[[], Any]] = field(default_factory=dict)
    # How many calls each side makes in one run.
    calls: int = 1


def vectorize(documents: list[str], params: dict[str, Any]) -> Any:
    return TextVectorizer(**params).fit_transform(documents)


def matches_bm25(documents: list[str], queries: list[str], found: Table) -> bool:
    model = BM25Vectorizer()
    rows = model.fit_transform(documents)
    return matches_top_k(found, model.transform_queries(queries), rows)


def join(
    documents: list[str], params: dict[str, Any], threshold: float, sampled: int | None
) -> Trial:
    rows = vectorize(documents, params)
    queries, others = (rows[sample(sampled, len(documents))], rows) if sampled else (rows, None)

    def with_library(library: Any) -> Any:
        # These libraries cannot exclude the row itself, so they need one more hit.
        return library.sp_matmul_topn(
            queries,
            rows.T.tocsr(),
            top_n=K + (others is None),
            threshold=threshold or None,
            sort=True,
            n_threads=rapidtfidf.get_num_threads(),
        )

    return Trial(
        lambda: rapidtfidf.nearest(queries, others, K, threshold=threshold),
        lambda found: matches_top_k(as_table(found), queries, others, threshold),
        {
            name: partial(with_library, import_module(name))
            for name in JOIN_LIBRARIES
            if find_spec(name)
        },
    )


def with_bm25s(documents: list[str], threads: int) -> Callable[[list[str]], Any]:
    import bm25s

    tokenize = partial(bm25s.tokenize, stopwords=None, show_progress=False)
    model = bm25s.BM25(backend="numba")
    model.index(tokenize(documents), show_progress=False)
    return lambda queries: model.retrieve(
        tokenize(queries, return_ids=False), k=K, n_threads=threads, show_progress=False
    )


def bm25_batch(documents: list[str], queries: list[str]) -> Trial:
    index, baselines = rapidtfidf.Index(documents), {}
    index.search(queries, K)
    if find_spec("numba"):
        retrieve = with_bm25s(documents, rapidtfidf.get_num_threads())
        retrieve(queries[:1])  # Compiles.
        baselines["bm25s with numba"] = partial(retrieve, queries)
    return Trial(
        partial(index.search, queries, K), partial(matches_bm25, documents, queries), baselines
    )


def bm25_one_at_a_time(documents: list[str], queries: list[str]) -> Trial:
    index, baselines = rapidtfidf.Index(documents), {}
    index.search(queries, K)
    if find_spec("numba"):
        # One query cannot be split among threads, so more would only slow bm25s down.
        retrieve = with_bm25s(documents, threads=1)
        retrieve(queries[:1])  # Compiles.
        baselines["bm25s with numba"] = lambda: [retrieve([query]) for query in queries]

    def is_correct(tables: list[Table]) -> bool:
        found = {name: np.concatenate([each[name] for each in tables]) for name in tables[0]}
        found["query"] = np.repeat(range(len(tables)), [len(each["query"]) for each in tables])
        return matches_bm25(documents, queries, found)

    return Trial(
        lambda: [index.search(query, K) for query in queries], is_correct, baselines, len(queries)
    )


def pairs(
    documents: list[str], params: dict[str, Any], threshold: float = 0, keys: Any = None
) -> Trial:
    def run() -> Table:
        index = rapidtfidf.Index(documents, TextVectorizer(**params), keys=keys)
        return index.pairs(K, threshold=threshold)

    def is_correct(found: Table) -> bool:
        rows = vectorize(documents, params)
        return matches_top_k(found, rows, None, threshold, keys, is_cosine=True)

    return Trial(run, is_correct)


def keyed_pairs(names: list[str]) -> Trial:
    keyed = pairs(names, TRIGRAMS, keys=np.arange(len(names)) % GROUPS)
    return Trial(keyed.ours, keyed.is_correct, {"without keys": pairs(names, TRIGRAMS).ours})


def duplicates(names: list[str], threshold: float = 0.8) -> Trial:
    return Trial(
        lambda: rapidtfidf.Index(names, TextVectorizer(**TRIGRAMS)).duplicates(threshold),
        lambda found: matches_representatives(found, vectorize(names, TRIGRAMS), threshold),
    )


def index_trial(documents: list[str], make: Callable[[], Any], searched: bool = True) -> Trial:
    """Time `make`, which returns a BM25 index, with or without the slow first search."""
    queries = [" ".join(documents[row].split()[:8]) for row in sample(K, len(documents))]

    def run() -> Any:
        index = make()
        if searched:
            index.search(queries[0], K)
        return index

    return Trial(run, lambda index: matches_bm25(documents, queries, index.search(queries, K)))


def indexing(documents: list[str], searched: bool = True) -> Trial:
    return index_trial(documents, lambda: rapidtfidf.Index(documents), searched)


def adding(documents: list[str]) -> Trial:
    def make() -> Any:
        index = rapidtfidf.Index([])
        for document in documents:
            index.add([document])
        return index

    return index_trial(documents, make)


def loading(documents: list[str], searched: bool) -> Trial:
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    rapidtfidf.Index(documents).save(path := Path(folder.name, "index"))
    loaded = index_trial(documents, partial(rapidtfidf.load, path), searched)
    again = indexing(documents, searched)
    return Trial(loaded.ours, loaded.is_correct, {"indexing again": again.ours})

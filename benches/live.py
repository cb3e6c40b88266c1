"""Times a BM25 index that changes while it is searched, against tantivy's index in memory."""

import atexit
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import rapidtfidf

from . import memory
from .brute_force import K
from .corpora import load
from .oracles import SKLEARN_TOKENS
from .trials import matches_bm25

ROUNDS, CHANGES_A_SECOND = 2000, 100
# tantivy commits each change, which takes far longer.
TANTIVY_ROUNDS = 100


@dataclass(frozen=True)
class LiveCase:
    name: str
    description: str
    size: int


CASES = [LiveCase(f"live-{size}", f"{size:,} passages", size) for size in (100_000, 1_000_000)]


class Ours:
    def __init__(self, passages: list[str]) -> None:
        self.index = rapidtfidf.Index(passages, ids=range(len(passages)))

    def put(self, id_: int, passage: str) -> None:
        self.index.add([passage], ids=[id_])

    def search(self, query: str) -> Any:
        return self.index.search(query, K)


class Tantivy:
    def __init__(self, passages: list[str]) -> None:
        import tantivy

        schema = tantivy.SchemaBuilder()
        schema.add_integer_field("id", indexed=True)
        schema.add_text_field("text", index_option="freq")
        self.index, self.document = tantivy.Index(schema.build()), tantivy.Document
        self.writer = self.index.writer()
        for id_, passage in enumerate(passages):
            self.writer.add_document(self.document(id=id_, text=passage))
        self.writer.commit()
        self.writer.wait_merging_threads()
        self.writer = self.index.writer(num_threads=1)
        self.index.reload()

    def put(self, id_: int, passage: str) -> None:
        self.writer.delete_documents_by_term("id", id_)
        self.writer.add_document(self.document(id=id_, text=passage))
        self.writer.commit()
        self.index.reload()

    def search(self, query: str) -> Any:
        return self.index.searcher().search(self.index.parse_query(query, ["text"]), K, count=False)


def mean_seconds(rounds: int, step: Callable[[int], object]) -> float:
    start = perf_counter()
    for nth in range(rounds):
        step(nth)
    return (perf_counter() - start) / rounds


def beside_a_writer(change: Callable[[int], object], timed: Callable[[], float]) -> float:
    is_done = threading.Event()

    def write() -> None:
        start = perf_counter()
        for nth in count():
            if is_done.wait(start + nth / CHANGES_A_SECOND - perf_counter()):
                return
            change(nth)

    (writer := threading.Thread(target=write)).start()
    try:
        return timed()
    finally:
        is_done.set()
        writer.join()


def measure_side(kind: Any, size: int, directory: Path | None) -> dict[str, Any]:
    """Runs in a process of its own, for the sake of its memory."""
    passages, queries = (
        load(f"passages:{size + ROUNDS}", directory),
        load("short_queries", directory),
    )
    passages, later = passages[:size], passages[size:]
    before = memory.reset_peak()
    side = kind(passages)
    side.search(queries[0])
    row = {"bytes": memory.reset_peak() - before}

    def search(nth: int) -> None:
        side.search(queries[nth % len(queries)])

    def put(id_: int, nth: int) -> None:
        side.put(id_, later[nth % len(later)])
        passages.append(later[nth % len(later)])
        rows[id_] = len(passages) - 1

    rows, rounds = dict(enumerate(range(size))), ROUNDS if kind is Ours else TANTIVY_ROUNDS
    row["search"] = mean_seconds(ROUNDS, search)
    row["add"] = mean_seconds(rounds, lambda nth: (put(size + nth, nth), search(nth)))
    row["replace"] = mean_seconds(rounds, lambda nth: (put(37 * nth % size, nth), search(nth)))
    searches = partial(mean_seconds, max(ROUNDS, int(1 / row["search"])), search)
    row["beside"] = searches() / beside_a_writer(lambda nth: put(41 * nth % size, nth), searches)
    if kind is Ours:
        live, found = sorted(rows.values()), side.index.search(queries, K)
        places = {at: nth for nth, at in enumerate(live)}
        found["document"][:] = [places[at] for at in found["document"].tolist()]
        row["same"] = matches_bm25([passages[at] for at in live], queries, found)
    return row


def measure(case: LiveCase, directory: Path | None) -> dict[str, Any]:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        ours, theirs = (
            pool.submit(measure_side, kind, case.size, directory).result()
            for kind in (Ours, Tantivy)
        )
    return {"same": ours.pop("same"), "ours": ours, "tantivy": theirs}


def paired(call: str, corpus: str, directory: Path | None) -> Callable[[], Any]:
    """A call for `--against`, with the terms that every build finds."""
    documents, queries = load(corpus, directory), load("short_queries", directory)
    vectorizer = rapidtfidf.BM25Vectorizer(**SKLEARN_TOKENS)
    if call == "build":
        return lambda: rapidtfidf.Index(documents, vectorizer).search(queries[0], K)
    index = rapidtfidf.Index(documents, vectorizer)
    if call == "load":
        atexit.register((folder := TemporaryDirectory()).cleanup)
        index.save(path := Path(folder.name, "index"))
        return lambda: rapidtfidf.load(path).search(queries[0], K)
    if call == "one":
        return lambda: [index.search(query, K) for query in queries][-1]
    return partial(index.search, queries, K)

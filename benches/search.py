"""Times search and matching: against baselines, and on a corpus ten times as large."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from . import memory, trials
from .cases import NEWS
from .corpora import load
from .trials import CHAR_WB, TRIGRAMS, WORDS, Trial

# A side skips the remaining rounds once it has been timed for this many seconds.
BUDGET = 1.5
EDGAR, PLACES = "edgar_names", "all_place_names"


@dataclass(frozen=True)
class SearchCase:
    """A search that is timed against other libraries, or another way to do it."""

    name: str
    description: str
    # These are loaded and passed to `prepare`.
    corpora: tuple[str, ...]
    prepare: Callable[..., Trial]


@dataclass(frozen=True)
class GrowthCase:
    """A search whose time and memory are measured at two corpus sizes."""

    name: str
    description: str
    # The second is ten times the first.
    corpora: tuple[str, str]
    prepare: Callable[[list[str]], Trial]


def join(
    name: str, text: tuple[str, str, dict[str, Any]], threshold: float, sampled: int | None = None
) -> SearchCase:
    label, corpus, params = text
    description = f"Join of {label}, " + (f"threshold {threshold}" if threshold else "no threshold")
    if sampled:
        description += f"; a sample of {sampled:,} queries"
    prepare = partial(trials.join, params=params, threshold=threshold, sampled=sampled)
    return SearchCase(f"join-{name}", description, (corpus,), prepare)


COMPANIES = "company names", EDGAR, TRIGRAMS
PLACE_NAMES = "place names", PLACES, TRIGRAMS
POSTS = "posts", NEWS, WORDS

CASES = [
    join("companies-0.8", COMPANIES, 0.8),
    join("places-0.8", PLACE_NAMES, 0.8, sampled=150_000),
    join(
        "char-wb-0.8", ("company names by `char_wb` 2-4-grams", EDGAR, CHAR_WB), 0.8, sampled=20_000
    ),
    join("tweets-0.8", ("tweets", "tweets", WORDS), 0.8),
    join("companies-0.5", COMPANIES, 0.5),
    join("places-0.5", PLACE_NAMES, 0.5, sampled=50_000),
    join("companies", COMPANIES, 0, sampled=50_000),
    join("places", PLACE_NAMES, 0, sampled=50_000),
    join("posts-0.8", POSTS, 0.8),
    join("posts", POSTS, 0),
    SearchCase(
        "bm25-posts", "BM25, a batch of queries on posts", (NEWS, "queries"), trials.bm25_batch
    ),
    SearchCase(
        "bm25-mixed",
        "BM25, a batch of queries on posts and tweets",
        ("posts_and_tweets", "queries"),
        trials.bm25_batch,
    ),
    SearchCase(
        "bm25-one", "BM25, one query on posts", (NEWS, "queries:1000"), trials.bm25_one_at_a_time
    ),
    SearchCase("keys", "`pairs` of company names with 100 keys", (EDGAR,), trials.keyed_pairs),
    SearchCase(
        "load-index",
        "`load` of an index of posts",
        (NEWS,),
        partial(trials.loading, searched=False),
    ),
    SearchCase(
        "load-search",
        "`load` of an index of posts, and the first search",
        (NEWS,),
        partial(trials.loading, searched=True),
    ),
]

COPIES = "copies:100000", "copies:1000000"
COMMON = "common_term:10000", "common_term:100000"

GROWTH_CASES = [
    GrowthCase(
        "duplicates",
        "`duplicates(0.8)` of all place names",
        ("a_tenth_of_places", PLACES),
        trials.duplicates,
    ),
    GrowthCase(
        "indexing", "Indexing posts, and the first search", ("a_tenth", NEWS), trials.indexing
    ),
    GrowthCase(
        "copies-duplicates", "`duplicates(0.8)` of copies of one name", COPIES, trials.duplicates
    ),
    GrowthCase(
        "copies-pairs",
        "`pairs` of copies of one name",
        COPIES,
        partial(trials.pairs, params=TRIGRAMS),
    ),
    GrowthCase(
        "common-term-0.5",
        "`pairs` with a term in every document, threshold 0.5",
        COMMON,
        partial(trials.pairs, params=WORDS, threshold=0.5),
    ),
    GrowthCase(
        "common-term",
        "`pairs` with a term in every document, no threshold",
        COMMON,
        partial(trials.pairs, params=WORDS),
    ),
    GrowthCase(
        "single-adds",
        "An `add` for each tweet, then one search",
        ("tweets:10000", "tweets:100000"),
        trials.adding,
    ),
]


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = perf_counter()
    output = call()
    return perf_counter() - start, output


def measure(case: SearchCase, directory: Path | None, repeats: int) -> dict[str, Any]:
    trial = case.prepare(*(load(corpus, directory) for corpus in case.corpora))
    first, output = timed(trial.ours)
    same = trial.is_correct(output)
    del output
    times: dict[str, list[float]] = {"ours": [first]} | {label: [] for label in trial.baselines}
    order = [*trial.baselines.items(), ("ours", trial.ours)]
    for _ in range(repeats):
        for side, call in order:
            if len(times[side]) < repeats and sum(times[side]) < BUDGET:
                times[side].append(timed(call)[0])
        order.reverse()
    sides = {
        side: {"seconds": min(seconds) / trial.calls, "runs": len(seconds)}
        for side, seconds in times.items()
    }
    ours = sides.pop("ours")
    return {"same": same, "ours": ours, "others": sides}


def measure_one_size(
    case: GrowthCase, corpus: str, directory: Path | None, repeats: int
) -> dict[str, Any]:
    """Return the growth of peak RSS in the first call, and the best time of all calls."""
    documents = load(corpus, directory)
    trial = case.prepare(documents)
    before = memory.reset_peak()
    first, output = timed(trial.ours)
    peak = memory.peak_bytes() - before
    same = trial.is_correct(output)
    del output
    times = [first]
    while len(times) < repeats and sum(times) < BUDGET:
        times.append(timed(trial.ours)[0])
    return {"documents": len(documents), "seconds": min(times), "bytes": peak, "same": same}


def measure_growth(case: GrowthCase, directory: Path | None, repeats: int) -> dict[str, Any]:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        small, large = (
            pool.submit(measure_one_size, case, corpus, directory, repeats).result()
            for corpus in case.corpora
        )
    return {
        "same": small.pop("same") & large.pop("same"),
        "small": small,
        "large": large,
    }

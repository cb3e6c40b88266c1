"""Times search and matching: beside a baseline, and at one and ten times the size."""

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

# A side sits out the remaining rounds once it has been timed for this many seconds.
BUDGET = 1.5
EDGAR, PLACES = "edgar_names", "all_place_names"


@dataclass(frozen=True)
class Race:
    name: str
    work: str
    # `prepare` takes these, loaded.
    corpora: tuple[str, ...]
    prepare: Callable[..., Trial]
    # The least speed-up over the baseline, or over the fastest join.
    target: float | None = None


@dataclass(frozen=True)
class Growth:
    name: str
    work: str
    # The second is ten times the first.
    corpora: tuple[str, str]
    prepare: Callable[[list[str]], Trial]
    factor_target: float | None = 12
    # For the larger corpus.
    seconds_target: float | None = None
    bytes_target: float | None = None


def join(
    name: str,
    text: tuple[str, str, dict[str, Any]],
    threshold: float,
    target: float,
    sampled: int | None = None,
) -> Race:
    label, corpus, params = text
    work = f"{label}, " + (f"threshold {threshold}" if threshold else "no threshold")
    if sampled:
        work += f"; a sample of {sampled:,} queries"
    prepare = partial(trials.join, params=params, threshold=threshold, sampled=sampled)
    return Race(f"join-{name}", work, (corpus,), prepare, target)


COMPANIES = "company names", EDGAR, TRIGRAMS
TOWNS = "place names", PLACES, TRIGRAMS
POSTS = "posts", NEWS, WORDS

RACES = [
    join("companies-0.8", COMPANIES, 0.8, target=20),
    join("places-0.8", TOWNS, 0.8, target=20, sampled=150_000),
    join("char-wb-0.8", ("company names by `char_wb` 2-4", EDGAR, CHAR_WB), 0.8, 20, 20_000),
    join("tweets-0.8", ("tweets", "tweets", WORDS), 0.8, target=20),
    join("companies-0.5", COMPANIES, 0.5, target=3),
    join("places-0.5", TOWNS, 0.5, target=3, sampled=50_000),
    join("companies", COMPANIES, 0, target=2, sampled=50_000),
    join("places", TOWNS, 0, target=2, sampled=50_000),
    join("posts-0.8", POSTS, 0.8, target=8),
    join("posts", POSTS, 0, target=1),
    Race("bm25-posts", "a batch of queries, on posts", (NEWS, "queries"), trials.bm25_batch, 5),
    Race(
        "bm25-mixed",
        "a batch of queries, on posts and tweets",
        ("posts_and_tweets", "queries"),
        trials.bm25_batch,
        target=5,
    ),
    Race("bm25-one", "one query, on posts", (NEWS, "queries:1000"), trials.bm25_singly, 5),
    Race("keys", "`pairs` of company names with 100 keys", (EDGAR,), trials.keyed_pairs, 5),
    Race("load-index", "`load` of the posts", (NEWS,), partial(trials.loading, searched=False)),
    Race(
        "load-search",
        "`load` of the posts, and the first search",
        (NEWS,),
        partial(trials.loading, searched=True),
    ),
]

COPIES = "copies:100000", "copies:1000000"
COMMON = "common_term:10000", "common_term:100000"

GROWTHS = [
    Growth(
        "duplicates",
        "`duplicates(0.8)` of all place names",
        ("a_tenth_of_places", PLACES),
        trials.duplicates,
        factor_target=None,
        seconds_target=10,
        bytes_target=1e9,
    ),
    Growth("indexing", "indexing posts, and the first search", ("a_tenth", NEWS), trials.indexing),
    Growth("copies-duplicates", "`duplicates(0.8)` of one name", COPIES, trials.duplicates),
    Growth("copies-pairs", "`pairs` of one name", COPIES, partial(trials.pairs, params=TRIGRAMS)),
    Growth(
        "common-term-0.5",
        "`pairs` with a term in every document, threshold 0.5",
        COMMON,
        partial(trials.pairs, params=WORDS, threshold=0.5),
    ),
    Growth(
        "common-term",
        "`pairs` with a term in every document, no threshold",
        COMMON,
        partial(trials.pairs, params=WORDS),
    ),
    Growth(
        "single-adds",
        "an `add` for each tweet, then one search",
        ("tweets:10000", "tweets:100000"),
        trials.adding,
    ),
]


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = perf_counter()
    output = call()
    return perf_counter() - start, output


def measure(race: Race, directory: Path | None, repeats: int) -> dict[str, Any]:
    trial = race.prepare(*(load(corpus, directory) for corpus in race.corpora))
    first, output = timed(trial.ours)
    same = trial.is_right(output)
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
    return {"work": race.work, "target": race.target, "same": same, "ours": ours, "others": sides}


def probe(growth: Growth, corpus: str, directory: Path | None, repeats: int) -> dict[str, Any]:
    """Return the growth of peak RSS in the first call, and the best time of all."""
    documents = load(corpus, directory)
    trial = growth.prepare(documents)
    before = memory.reset_peak()
    first, output = timed(trial.ours)
    peak = memory.peak_bytes() - before
    same = trial.is_right(output)
    del output
    times = [first]
    while len(times) < repeats and sum(times) < BUDGET:
        times.append(timed(trial.ours)[0])
    return {"documents": len(documents), "seconds": min(times), "bytes": peak, "same": same}


def measure_growth(growth: Growth, directory: Path | None, repeats: int) -> dict[str, Any]:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        small, large = (
            pool.submit(probe, growth, corpus, directory, repeats).result()
            for corpus in growth.corpora
        )
    return {
        "work": growth.work,
        "same": small.pop("same") & large.pop("same"),
        "small": small,
        "large": large,
        "factor_target": growth.factor_target,
        "seconds_target": growth.seconds_target,
        "bytes_target": growth.bytes_target,
    }

"""Fits that come in parts: batches, Dask partitions, and a stream that no memory would hold."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter
from typing import Any

import numpy as np
import rapidtfidf

from . import memory

BATCH = 1000
PARTITIONS = 4
STREAM_BYTES = 2_000_000_000
STREAM_TERMS = 1_000_000


def in_batches(documents: list[str]) -> Callable[[], Any]:
    def run() -> Any:
        model = rapidtfidf.TextVectorizer()
        for start in range(0, len(documents), BATCH):
            model.partial_fit(documents[start : start + BATCH])
        # The first use prunes and sorts, which is part of a fit.
        model.transform([])
        return model

    return run


def on_dask(fit: Callable[[Any], Any], documents: list[str]) -> Callable[[], Any]:
    import dask.bag

    bag = dask.bag.from_sequence(documents, npartitions=PARTITIONS)

    def run() -> Any:
        with dask.config.set(scheduler="threads"):
            return fit(bag)

    return run


def fit_ours(bag: Any) -> Any:
    import rapidtfidf.dask

    return rapidtfidf.dask.fit(rapidtfidf.CountVectorizer(), bag)


def fit_dask_ml(bag: Any) -> Any:
    from dask_ml.feature_extraction.text import CountVectorizer

    return CountVectorizer().fit(bag)


def zipf_stream(size: int, n_terms: int) -> Iterator[str]:
    """Make seeded documents of 1,000 words as they are asked for, until they come to the size."""
    rng, width = np.random.default_rng(0), 8
    while True:
        ranks = (n_terms ** rng.random(100_000)).astype(np.uint32)
        letters = ranks[:, None] >> np.arange(0, 4 * width, 4, dtype=np.uint32) & 15
        letters += ord("a")
        letters[:, -1] = ord(" ")
        for row in letters.astype(np.uint8).reshape(100, -1):
            if (size := size - len(row)) < 0:
                return
            yield row.tobytes().decode()


def probe(method: str, size: int, n_terms: int) -> dict[str, Any]:
    before, start = memory.reset_peak(), perf_counter()
    model = getattr(rapidtfidf.TextVectorizer(), method)(zipf_stream(size, n_terms))
    terms = len(model.df_)
    peak = memory.peak_bytes()
    return {
        "text": size,
        "terms": terms,
        "seconds": perf_counter() - start,
        "peak": peak,
        "growth": peak - before,
    }


STREAMS = {"stream-fit": "fit", "stream-partial-fit": "partial_fit"}


def measure_stream(name: str) -> dict[str, Any]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(probe, STREAMS[name], STREAM_BYTES, STREAM_TERMS).result() | {
            "target": 400e6
        }

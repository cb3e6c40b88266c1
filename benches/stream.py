"""Measures the time and memory of a fit on a stream of generated text."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter
from typing import Any

import numpy as np
import rapidtfidf

from . import memory

STREAM_BYTES = 2_000_000_000
STREAM_TERMS = 1_000_000


def zipf_stream(size: int, n_terms: int) -> Iterator[str]:
    """Yield seeded documents of 1,000 words, up to `size` bytes in total."""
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


def measure_fit(method: str, size: int, n_terms: int) -> dict[str, Any]:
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
        return pool.submit(measure_fit, STREAMS[name], STREAM_BYTES, STREAM_TERMS).result()

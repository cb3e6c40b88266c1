"""Measures the serial part of a call, which more threads cannot shorten (Amdahl's law)."""

from pathlib import Path
from time import perf_counter
from typing import Any

import rapidtfidf
from rapidtfidf import _core

from .cases import Case
from .corpora import load
from .speed import BUDGET, timed_call


def time_call(case: Case, documents: list[str], threads: int) -> tuple[float, float]:
    """Return the time of one call, and the part of it spent outside parallel sections."""
    call = timed_call(case, getattr(rapidtfidf, case.estimator)(**case.params), documents)
    with rapidtfidf.threads(threads):
        shared, start = _core.shared_nanoseconds(), perf_counter()
        _output = call()  # Freed after the clock is read.
        seconds = perf_counter() - start
    return seconds, seconds - (_core.shared_nanoseconds() - shared) / 1e9


def measure(case: Case, directory: Path | None, repeats: int) -> dict[str, Any]:
    documents = load(case.corpus, directory)
    runs: dict[int, list[tuple[float, float]]] = {1: [], 2: []}
    order, end = [1, 2], perf_counter() + BUDGET
    while len(runs[1]) < repeats or perf_counter() < end:
        for threads in order:
            runs[threads].append(time_call(case, documents, threads))
        order.reverse()
    return {
        "call": case.as_code(),
        "corpus": case.corpus,
        "runs": len(runs[1]),
        "one_thread": min(seconds for seconds, _ in runs[1]),
        "two_threads": min(seconds for seconds, _ in runs[2]),
        "serial": min(serial for _, serial in runs[2]),
    }

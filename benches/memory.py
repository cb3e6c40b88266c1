"""Measures peak memory, and growth with the corpus, in fresh processes. Needs Linux and glibc."""

import ctypes
import gc
import platform
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

import rapidtfidf

from .cases import Case, ScaleCase
from .corpora import load

AVAILABLE = platform.libc_ver()[0] == "glibc"
OURS, SKLEARN = "rapidtfidf", "sklearn.feature_extraction.text"


def peak_bytes() -> int:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024


def reset_peak() -> int:
    """Reset peak RSS to the current RSS, and return it."""
    gc.collect()
    # Pages that loading freed would otherwise be reused without counting as growth.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    return peak_bytes()


def measure_call(
    case: Case, directory: Path | None, library: str, threads: int, repeats: int = 1
) -> dict[str, float]:
    """Return the growth of peak RSS in the first call, and the best time of all calls."""
    estimator = getattr(import_module(library), case.estimator)
    documents = load(case.corpus, directory)
    rapidtfidf.set_num_threads(threads)

    def run() -> float:
        call = getattr(estimator(**case.params), case.call)
        start = perf_counter()
        _output = call(documents)  # Freed after the clock is read.
        return perf_counter() - start

    before = reset_peak()
    first = run()
    growth = peak_bytes() - before
    return {"bytes": growth, "seconds": min([first, *(run() for _ in range(repeats - 1))])}


def measure_peaks(
    cases: list[Case], directory: Path | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    runs = {"sklearn": (SKLEARN, 1), "two_threads": (OURS, 2), "sixteen_threads": (OURS, 16)}
    # These times are not used, so two processes may run at once.
    with ProcessPoolExecutor(2, max_tasks_per_child=1) as pool:
        pending = [
            {name: pool.submit(measure_call, case, directory, *run) for name, run in runs.items()}
            for case in cases
        ]
        for case, futures in zip(cases, pending, strict=True):
            row = {name: future.result()["bytes"] for name, future in futures.items()}
            yield case.name, {"call": case.as_code()} | row


def measure_growth(scale: ScaleCase, directory: Path | None, repeats: int) -> dict[str, Any]:
    cases = scale.case, replace(scale.case, corpus=scale.tenfold_corpus)
    threads = rapidtfidf.get_num_threads()
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        small, large = (
            pool.submit(measure_call, case, directory, OURS, threads, repeats).result()
            for case in cases
        )
    return {
        "call": scale.case.as_code(),
        "corpus": f"{scale.case.corpus} to {scale.tenfold_corpus}",
        "small": small,
        "large": large,
    }

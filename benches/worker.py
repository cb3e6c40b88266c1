"""The subprocess that times one build for `--against`. Requests and replies are JSON lines."""

import json
import signal
import sys
import traceback
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import rapidtfidf

from .workloads import WORKLOADS, Workload, digest


def sample(workload: Workload, calls: int, check: bool) -> dict[str, Any]:
    """Return the median time of the calls and, if asked, the digest of the last one's result."""
    times = []
    for _ in range(calls):
        output = call = None  # Otherwise freeing them would be timed.
        call = workload.next_call()
        start = perf_counter()
        output = call()
        times.append(perf_counter() - start)
    return {"seconds": median(times), "digest": digest(workload.result(output)) if check else None}


def verify_origin(folder: Path) -> None:
    """Exit if any module of rapidtfidf was imported from outside the build under test."""
    for name, module in list(sys.modules.items()):
        origin = getattr(module, "__file__", None) if name.split(".")[0] == "rapidtfidf" else None
        if origin and not Path(origin).resolve().is_relative_to((folder / "rapidtfidf").resolve()):
            sys.exit(f"{name} was imported from {origin}, and not from {folder}")


def serve(folder: Path, directory: Path | None = None) -> None:
    # The parent reports Ctrl-C, and then closes our input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers, sys.stdout = sys.stdout, sys.stderr
    verify_origin(folder)
    print(json.dumps({"threads": rapidtfidf.get_num_threads()}), file=answers, flush=True)
    prepared: dict[str, Workload] = {}
    for name, calls, check in map(json.loads, sys.stdin):
        try:
            if name not in prepared:
                prepared.clear()
                prepared[name] = WORKLOADS[name](directory)
            answer = sample(prepared[name], calls, check)
        except Exception as error:
            answer = {"error": type(error).__name__, "traceback": traceback.format_exc()}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve(*map(Path, sys.argv[1:]))

"""Compares two builds: times them alternately, and checks that their outputs are equal."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from . import tables
from .builds import ROOT, Build

# Even, so that each build goes first as often as the other.
ROUNDS = 16
# A short call is repeated until a sample has this many seconds of timed calls,
SAMPLE = 0.1
# or until the sample takes this many seconds, untimed setup included.
LONGEST_SAMPLE = 0.5


class Sample(NamedTuple):
    seconds: float
    digest: str | None


class CallError(Exception):
    """A build raised an exception. The note is its traceback."""


class Worker:
    """A client of the worker.py process that runs one build."""

    def __init__(self, label: str, process: subprocess.Popen[str]) -> None:
        self.label, self.process = label, process
        self.threads: int = self._answer()["threads"]

    def sample(self, name: str, calls: int = 1, check: bool = False) -> Sample:
        # If the process has ended, the missing answer says so.
        with suppress(BrokenPipeError):
            print(json.dumps([name, calls, check]), file=self.process.stdin, flush=True)
        if "error" in (answer := self._answer()):
            error = CallError(f"{self.label} raised {answer['error']}")
            error.add_note(answer["traceback"])
            raise error
        return Sample(**answer)

    def _answer(self) -> dict[str, Any]:
        if not (line := self.process.stdout.readline()):
            sys.exit(f"The process of build {self.label} ended with status {self.process.wait()}")
        return json.loads(line)


@contextmanager
def start_worker(build: Build, directory: Path | None, threads: int | None) -> Iterator[Worker]:
    paths = [build.folder, *([directory] if directory else [])]
    command = [sys.executable, "-m", "benches.worker", *(path.resolve() for path in paths)]
    search = filter(None, [str(build.folder.resolve()), os.environ.get("PYTHONPATH")])
    # One seed gives both processes the same collisions in their dicts and sets.
    env = os.environ | {"PYTHONPATH": os.pathsep.join(search), "PYTHONHASHSEED": "0"}
    if threads:
        env["RAPIDTFIDF_NUM_THREADS"] = str(threads)
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, cwd=ROOT, env=env, stdin=pipe, stdout=pipe, text=True)
    try:
        yield Worker(build.label, process)
    finally:
        # At the end of its input, the process removes its files and exits.
        process.communicate()


def calls_per_sample(name: str, worker: Worker) -> int:
    start = perf_counter()
    seconds = worker.sample(name).seconds
    return max(1, int(min(SAMPLE / seconds, LONGEST_SAMPLE / (perf_counter() - start))))


def time_alternately(name: str, old: Worker, new: Worker, rounds: int) -> tables.Row:
    # The first call, which is not counted, warms each process.
    digests = {new.sample(name, check=True).digest}
    try:
        digests.add(old.sample(name, check=True).digest)
    except CallError as error:
        return {"unsupported": str(error)}
    calls = max(calls_per_sample(name, worker) for worker in (old, new))
    samples: dict[Worker, list[Sample]] = {old: [], new: []}
    order = [old, new]
    for round_ in range(1, rounds + 1):
        for worker in order:
            samples[worker].append(worker.sample(name, calls, check=round_ == rounds))
        order.reverse()
    if len(digests | {taken[-1].digest for taken in samples.values()}) > 1:
        return {"failure": "OUTPUTS DIFFER"}
    return {
        "old": [each.seconds for each in samples[old]],
        "new": [each.seconds for each in samples[new]],
    }


def measure(name: str, old: Worker, new: Worker, rounds: int) -> tables.Row:
    """Return each build's time in each round, or why the case has none."""
    try:
        return time_alternately(name, old, new, rounds)
    except CallError as error:
        print(*error.__notes__, file=sys.stderr)
        return {"failure": str(error)}


def compare(
    old: Build,
    new: Build,
    names: list[str],
    directory: Path | None,
    rounds: int,
    threads: int | None,
) -> None:
    """Print a table of the cases, and end the run with an error if any of them fails."""
    rows = {}
    with (
        start_worker(old, directory, threads) as first,
        start_worker(new, directory, threads) as second,
    ):
        for side, build, worker in ("old", old, first), ("new", new, second):
            print(f"{side}: {build.label}, threads: {worker.threads}, from {build.folder}")
        print(f"rounds: {rounds}; a ratio is old time over new, so above 1 is faster", flush=True)
        for name in names:
            rows[name] = measure(name, first, second, rounds)
            print(tables.line(name, tables.paired_cells(rows[name])), file=sys.stderr)
    print(f"\n{tables.table(rows, tables.paired_cells)}")
    if failed := [name for name, row in rows.items() if "failure" in row]:
        sys.exit(f"The builds do not give the same output in: {', '.join(failed)}")

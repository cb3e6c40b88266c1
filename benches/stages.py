"""Splits the one-thread time of a default fit_transform into stages. Needs cargo."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import rapidtfidf

from .cases import NEWS, Case
from .corpora import load
from .serial import time_call

COMMAND = ["cargo", "bench", "--quiet", "--bench", "stages"]
# The same number as in stages.rs.
ROUNDS = 30
CORPORA = {"posts": NEWS, "tweets": "tweets", "multilingual": "multilingual_news"}

LOWER_BOUNDS = {"read": "read every byte", "scan": "bare scan for word edges"}
ENGINE = {
    "split": "normalise and split",
    "look-up": "give each token its id",
    "count": "count into rows",
    "merge": "merge into the statistics",
    "sort": "sort the terms",
    "index": "vocabulary and its index",
    "csr": "sort, weight and write rows",
}
WORK = (
    LOWER_BOUNDS | ENGINE | {"rest": "Python, numpy and the bindings", "whole": "the public call"}
)


def time_engine(documents: list[str]) -> dict[str, float]:
    """Run stages.rs, and return the time of each stage and the size of its matrix."""
    encoded = b"".join(
        len(text).to_bytes(4, "little") + text.encode("utf-32-le", "surrogatepass")
        for text in documents
    )
    output = subprocess.check_output(
        COMMAND,
        input=encoded,
        cwd=Path(__file__).parent.parent,
        env={"PYO3_PYTHON": sys.executable, **os.environ},
    )
    return {name: float(value) for name, value in map(str.split, output.decode().splitlines())}


def time_stages(documents: list[str]) -> dict[str, float]:
    found = time_engine(documents)
    matrix = rapidtfidf.TfidfVectorizer().fit_transform(documents)
    if (found["columns"], found["stored"]) != (matrix.shape[1], matrix.nnz):
        sys.exit("stages.rs and fit_transform make matrices of different sizes")

    # These two times are cumulative: each includes the stages before it.
    found["count"] -= found["look-up"]
    found["look-up"] -= found["split"]
    whole = min(time_call(Case("default"), documents, 1)[0] for _ in range(ROUNDS))
    return found | {"rest": whole - sum(found[name] for name in ENGINE), "whole": whole}


def measure(directory: Path | None) -> dict[str, dict[str, Any]]:
    times = {label: time_stages(load(corpus, directory)) for label, corpus in CORPORA.items()}
    return {
        name: {
            "work": WORK[name],
            "times": {label: [each[name], each["whole"]] for label, each in times.items()},
        }
        for name in WORK
    }

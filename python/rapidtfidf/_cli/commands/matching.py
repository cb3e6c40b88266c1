"""The commands match and dedupe, which both print pairs of similar rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..._matching import functions
from ..._matching.comparison import PROGRESS
from ..._types import Array
from .. import output, vectorizers
from ..errors import UsageError
from ..options import Comparison, Inputs, Settings
from ..readers import records
from ..readers.records import Records
from ..terminal import progress

_ROWS_AT_A_TIME = 4096


def match(one: Inputs, other: Inputs, settings: Settings, how: Comparison, form: str) -> None:
    if one.files == other.files == ["-"]:
        raise UsageError("standard input can be read only once")
    if bool(one.key_column) != bool(other.key_column):
        raise UsageError("keys are needed on both sides or neither; see --key-column")
    options: dict[str, Any] = vars(how) | {"vectorizer": vectorizers.for_names(settings)}
    left, right = records.whole(one), records.whole(other)
    with _showing_progress("matching", len(left)):
        found = functions.match(
            left.texts, right.texts, by=left.keys, right_by=right.keys, **options
        )
    pairs = _pairs(left, found["left"], right, found["right"], found["score"])
    output.write(form, ["left", "right", "score", "left_text", "right_text"], pairs, ["score"])


def dedupe(inputs: Inputs, settings: Settings, how: Comparison, form: str) -> None:
    vectorizer, rows = vectorizers.for_names(settings), records.whole(inputs)
    with _showing_progress("comparing", len(rows)):
        found = functions.dedupe(
            rows.texts,
            by=rows.keys,
            threshold=how.threshold,
            numbers=how.numbers,
            vectorizer=vectorizer,
        )
    later = np.flatnonzero(found["representative"] != np.arange(len(rows)))
    pairs = _pairs(rows, later, rows, found["representative"][later], found["score"][later])
    names = ["row", "representative", "score", "text", "representative_text"]
    output.write(form, names, pairs, ["score"])


@contextmanager
def _showing_progress(name: str, total: int) -> Iterator[None]:
    with progress(name, total) as reach:
        token = PROGRESS.set(reach)
        try:
            yield
        finally:
            PROGRESS.reset(token)


def _pairs(
    one: Records, rows: Array, other: Records, found: Array, scores: Array
) -> Iterator[output.Batch]:
    for start in range(0, len(rows), _ROWS_AT_A_TIME):
        part = slice(start, start + _ROWS_AT_A_TIME)
        ours, theirs = one.take(rows[part].tolist()), other.take(found[part].tolist())
        yield ours.ids, theirs.ids, scores[part].tolist(), ours.texts, theirs.texts

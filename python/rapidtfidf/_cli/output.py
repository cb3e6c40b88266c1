"""Prints rows of any columns, a batch at a time: as a table, JSON Lines or CSV.

A column is formatted as a whole where its cells allow, since a call for each would take most of
the run.
"""

import io
import json
import re
import sys
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np

from .._types import Array
from .terminal import printable, show

FORMATS = ("table", "jsonl", "csv")

# A longer cell is shown whole, but does not widen its column.
_WIDEST_COLUMN = 40
_FORMULA = re.compile(r"\s*[-=+@\t\r]")
_LATER_FORMULA = re.compile(r"\n" + _FORMULA.pattern)

# For each column, a sequence of JSON's scalars or of lists of them.
Batch = Sequence[Sequence[Any]]


def write(
    form: str, names: Sequence[str], batches: Iterable[Batch], rounded: Collection[str] = ()
) -> None:
    """A table shows the `rounded` columns to three places.

    Nothing is printed before the first rows are ready, so an early error leaves no header.
    """
    if sys.stdout is None:
        raise OSError("standard output is closed")
    batches = (batch for batch in batches if len(batch[0]))
    if form == "table":
        blocks = _table(names, batches, rounded)
    elif form == "jsonl":
        blocks = _json_lines(names, batches)
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # CSV has no escapes for the characters that a locale lacks.
            sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
        blocks = _csv(names, batches)
        if sys.stdout.isatty():
            # A terminal would act on control characters. A file or a pipe needs the exact cells.
            blocks = (list(map(printable, lines)) for lines in blocks)
    for lines in blocks:
        if lines:
            show("\n".join(lines))


def to_three_places(numbers: Array) -> list[str]:
    """Return each number as the format `.3f` writes it. The usual ones are looked up."""
    thousandths = numbers.astype(np.float64).clip(-1, 100) * 1000
    nearest = np.rint(thousandths)
    # Near a tie, the product's own rounding could decide.
    is_usual = (abs(thousandths - nearest) < 0.4999) & (nearest <= 20_000) & ~np.signbit(numbers)
    cells = _usual_numbers()[np.where(is_usual, nearest, 0).astype(np.intp)]
    cells[~is_usual] = [f"{number:.3f}" for number in numbers[~is_usual].tolist()]
    return cells.tolist()  # type: ignore[no-any-return]


@cache
def _usual_numbers() -> Array:
    return np.array([f"{n / 1000:.3f}" for n in range(20_001)], object)


def _json_lines(names: Sequence[str], batches: Iterable[Batch]) -> Iterator[list[str]]:
    line = "{" + ", ".join(json.dumps(name).replace("%", "%%") + ": %s" for name in names) + "}"
    for batch in batches:
        yield list(map(line.__mod__, zip(*map(_json_column, batch), strict=True)))


def _json_column(values: Sequence[Any]) -> list[str]:
    # JSON has neither a line feed nor a NUL within a value.
    text = json.dumps(list(values), separators=("\n", ": "))[1:-1]
    if isinstance(values[0], list):
        return text.replace("]\n[", "]\0[").replace("\n", ", ").split("\0")
    return text.split("\n")


def _csv(names: Sequence[str], batches: Iterable[Batch]) -> Iterator[list[str]]:
    header = [",".join(map(_csv_cell, names))]
    for batch in batches:
        yield header + list(map(",".join, zip(*map(_csv_column, batch), strict=True)))
        header = []
    yield header


def _csv_column(values: Sequence[Any]) -> Iterable[str]:
    kinds = set(map(type, values))
    if kinds <= {int, float}:
        return map(repr, values)
    if kinds == {str}:
        text = "\n".join(values)
        if text.count("\n") < len(values) and not _LATER_FORMULA.search("\n" + text):
            return ('"' + text.replace('"', '""').replace("\n", '"\n"') + '"').split("\n")
    return map(_csv_cell, values)


def _csv_cell(value: object) -> str:
    if not isinstance(value, str | list):
        return _plain(value)
    text = _plain(value)
    guard = "'" if _FORMULA.match(text) else ""
    return '"' + guard + text.replace('"', '""') + '"'


def _plain(value: object) -> str:
    if isinstance(value, bool | list):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _table(
    names: Sequence[str], batches: Iterable[Batch], rounded: Collection[str]
) -> Iterator[list[str]]:
    """A column widens when a later batch needs it, and never narrows."""
    widths, is_first = [0] * len(names), True
    for batch in batches:
        columns = []
        for at, (name, values) in enumerate(zip(names, batch, strict=True)):
            kinds = set(map(type, values))
            cells = to_three_places(np.array(values)) if name in rounded else _shown(values, kinds)
            cells = [printable(name)] * is_first + cells
            pad = str.ljust if kinds & {str, list} else str.rjust
            if pad is str.rjust or at < len(names) - 1:
                cells, widths[at] = _padded(cells, pad, widths[at])
            columns.append(cells)
        yield list(map(str.rstrip, map("  ".join, zip(*columns, strict=True))))
        is_first = False
    if is_first:
        yield ["  ".join(map(printable, names))]


def _shown(values: Sequence[Any], kinds: set[type]) -> list[str]:
    cells = list(map(str if kinds <= {int, float, str} else _plain, values))
    return cells if "".join(cells).isprintable() else list(map(printable, cells))


def _padded(cells: list[str], pad: Callable[[str, int], str], least: int) -> tuple[list[str], int]:
    """Return the cells at one width, and that width."""
    is_ascii = "".join(cells).isascii()
    sizes = list(map(len if is_ascii else _width, cells))
    width = min(max(least, *sizes), _WIDEST_COLUMN)
    lengths = (width + len(cell) - size for cell, size in zip(cells, sizes, strict=True))
    return list(map(pad, cells, repeat(width) if is_ascii else lengths)), width


def _width(text: str) -> int:
    """On a terminal, where a mark takes no room and a Han character takes double."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
        if unicodedata.category(c) not in ("Mn", "Me", "Cf")
    )

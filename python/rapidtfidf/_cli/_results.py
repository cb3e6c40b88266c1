"""Prints rows of any columns, a batch at a time: as a table, JSON Lines or CSV."""

import io
import json
import re
import sys
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from ._terminal import printable, show

FORMATS = ("table", "jsonl", "csv")

# A longer cell is shown whole, but does not widen its column.
_WIDEST_COLUMN = 40
_FORMULA = re.compile(r"\s*[-=+@\t\r]")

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


def _json_lines(names: Sequence[str], batches: Iterable[Batch]) -> Iterator[list[str]]:
    for batch in batches:
        yield [json.dumps(dict(zip(names, row, strict=True))) for row in zip(*batch, strict=True)]


def _csv(names: Sequence[str], batches: Iterable[Batch]) -> Iterator[list[str]]:
    header = [",".join(map(_csv_cell, names))]
    for batch in batches:
        yield header + [",".join(map(_csv_cell, row)) for row in zip(*batch, strict=True)]
        header = []
    yield header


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
            cells = [printable(name)] if is_first else []
            cells += (f"{v:.3f}" if name in rounded else printable(_plain(v)) for v in values)
            sizes = list(map(_width, cells))
            widths[at] = min(max(widths[at], *sizes), _WIDEST_COLUMN)
            pad = str.ljust if any(isinstance(value, str | list) for value in values) else str.rjust
            columns.append(
                [pad(c, widths[at] + len(c) - size) for c, size in zip(cells, sizes, strict=True)]
            )
        yield ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
        is_first = False
    if is_first:
        yield ["  ".join(map(printable, names))]


def _width(text: str) -> int:
    """On a terminal, where a mark takes no room and a Han character takes double."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
        if unicodedata.category(c) not in ("Mn", "Me", "Cf")
    )

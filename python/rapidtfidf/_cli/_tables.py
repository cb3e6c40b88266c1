"""Reads one column of CSV or TSV. Whatever could be read in two ways is an error."""

import csv
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from ._records import find, listed

# The delimiter and the header are looked for in this many lines.
_SAMPLE_LINES = 100
_DELIMITERS = ",;\t|"
_LONGEST_CELL = 2**31 - 1
_MEND = "check --delimiter and --quote"


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


class Layout(NamedTuple):
    delimiter: str
    column: int
    header: Row | None = None


def column_of(lines: Iterator[str], usual_delimiter: str, args: Namespace) -> Iterator[str]:
    csv.field_size_limit(_LONGEST_CELL)
    if args.delimiter == args.quote:
        raise ValueError("--delimiter and --quote must differ")
    sample = list(islice(lines, _SAMPLE_LINES))
    delimiters = args.delimiter or dict.fromkeys(usual_delimiter + _DELIMITERS)
    readings = {each: _readable(sample, each, args) for each in delimiters if each != args.quote}
    if args.no_header:
        layout = _by_number(readings, args.column or "")
    else:
        layout = _by_name(readings, args.column or "text", sample)
    return _cells(_rows(chain(sample, lines), layout.delimiter, args), layout)


def _rows(lines: Iterable[str], delimiter: str, args: Namespace) -> Iterator[Row]:
    """Leave out blank rows, but not `""`, which is how a table of one column has an empty cell."""
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quotechar=args.quote or None,
        quoting=csv.QUOTE_MINIMAL if args.quote else csv.QUOTE_NONE,
        skipinitialspace=delimiter != " ",
        strict=True,
    )
    line = args.skip_lines + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) or cells == [""]:
                yield Row(line, cells)
            line = args.skip_lines + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"the row at line {line} has a stray or unclosed quote ({error}); "
            f"{_MEND}, which may be 'none'"
        ) from None


def _readable(sample: list[str], delimiter: str, args: Namespace) -> list[Row]:
    """The rows before any error. The sample's end may be one, if it falls within a cell."""
    rows: list[Row] = []
    with suppress(ValueError):
        rows.extend(_rows(sample, delimiter, args))
    return [row for row in rows if row.filled]


def _by_name(readings: dict[str, list[Row]], name: str, sample: list[str]) -> Layout:
    if name.isdecimal():
        raise ValueError(
            "a --column that is a number needs --no-header; if there is a header, name the "
            "column, or add --skip-lines 1"
        )
    headers = [
        (row, column, delimiter)
        for delimiter, rows in readings.items()
        for row, column in _headers(rows, name)
    ]
    if not headers:
        first_rows = [rows[0].cells for rows in readings.values() if rows]
        if not any(map(str.strip, sample)):
            raise ValueError("it is empty, and a table needs a header")
        found = f"its first row has {listed(max(first_rows, key=len))}" if first_rows else _MEND
        raise ValueError(
            f"no column {name!r}; {found}. "
            "See --column, --no-header, --delimiter and --input-format"
        )
    header, column, delimiter = min(headers, key=lambda each: (each[0].line, -each[0].filled))
    # What stands above a header is a title only if it cannot be a record.
    if any(row.line < header.line and row.filled >= header.filled for row in readings[delimiter]):
        raise ValueError(
            f"line {header.line} names the column {name!r}, but the lines above it could be "
            f"records; pass --skip-lines {header.line - 1} for a title, or --no-header"
        )
    return Layout(delimiter, column, header)


def _headers(rows: list[Row], name: str) -> Iterator[tuple[Row, int]]:
    """The first row that names the column, unless that is a title of just this word."""
    named = (
        (at, column) for at, row in enumerate(rows) if (column := find(name, row.cells)) is not None
    )
    for at, column in named:
        below = rows[at + 1 : at + 2]
        if not (
            rows[at].filled == 1
            and below
            and below[0].filled > 1
            and find(name, below[0].cells) is not None
        ):
            yield rows[at], column
            return


def _by_number(readings: dict[str, list[Row]], number: str) -> Layout:
    if not number.isdecimal() or int(number) < 1:
        raise ValueError("with --no-header, --column must be a number, counting from 1")
    usual = next(iter(readings))
    widths = {delimiter: {len(row.cells) for row in rows} for delimiter, rows in readings.items()}
    even = [each for each, found in widths.items() if len(found) == 1 and found != {1}]
    if len(even) > 1 or (even and even != [usual] and int(number) == 1):
        choices = dict.fromkeys([usual, *even])
        raise ValueError(
            f"its cells could be parted by any of {listed(list(choices))}; give the --delimiter"
        )
    return Layout(even[0] if even else usual, int(number) - 1)


def _cells(rows: Iterator[Row], layout: Layout) -> Iterator[str]:
    header, model = layout.header, layout.header
    for row in rows:
        if (header and row.line <= header.line) or (
            row.cells == [""] and (layout.column or (model and len(model.cells) > 1))
        ):
            continue
        model = model or row
        if len(row.cells) != len(model.cells):
            _check_width(row, model)
        if layout.column >= len(row.cells):
            raise ValueError(
                f"line {row.line} has no column {layout.column + 1}; {_MEND}, and --column"
            )
        if header and row.cells == header.cells and header.filled > 1:
            raise ValueError(
                f"line {row.line} repeats the header; pass joined tables as separate files"
            )
        yield row.cells[layout.column]


def _check_width(row: Row, model: Row) -> None:
    """Rows may differ only by empty cells at their ends."""
    shorter, longer = sorted((row.cells, model.cells), key=len)
    if any(map(str.strip, longer[len(shorter) :])):
        raise ValueError(
            f"line {row.line} has {len(row.cells)} cells, but line {model.line} has "
            f"{len(model.cells)}; {_MEND}, or --skip-lines for a title"
        )

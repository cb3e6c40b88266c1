"""Reads one column of CSV or TSV. A row that could be read in two ways is an error."""

import csv
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from .._errors import warn
from . import _layout
from ._layout import Layout, Row

# The delimiter and the header are looked for in this many lines.
_SAMPLE_LINES = 100
_DELIMITERS = ",;\t|"
_LONGEST_CELL = 2**31 - 1
_MEND = "check --delimiter and --quote"


def column_of(lines: Iterator[str], usual_delimiter: str, args: Namespace) -> Iterator[str]:
    csv.field_size_limit(_LONGEST_CELL)
    if args.delimiter == _quote(args):
        raise ValueError("--delimiter and --quote must differ")
    sample = list(islice(lines, _SAMPLE_LINES))
    delimiters = args.delimiter or dict.fromkeys(usual_delimiter + _DELIMITERS)
    readings = {each: _readable(sample, each, args) for each in delimiters if each != args.quote}
    if args.no_header:
        layout = _layout.by_number(readings, args.column or "")
    elif any(map(str.strip, sample)):
        layout = _layout.by_name(readings, args.column or "text")
    else:
        raise ValueError("it is empty, and a table needs a header")
    rows = _rows(chain(sample, lines), layout.delimiter, args)
    rows = _below_header(_without_empty_rows(rows, layout), layout)
    if layout.delimiter == "\t" and args.quote is None:
        rows = map(_check_no_rows_within, rows)
    return (row.cells[layout.column] for row in rows)


def _quote(args: Namespace) -> str:
    return '"' if args.quote is None else str(args.quote)


def _rows(lines: Iterable[str], delimiter: str, args: Namespace) -> Iterator[Row]:
    """Leave out blank lines, but not `""`, which is how a table of one column has an empty cell."""
    latest = ""
    reader = csv.reader(
        (latest := line for line in lines),
        delimiter=delimiter,
        quotechar=_quote(args) or None,
        quoting=csv.QUOTE_MINIMAL if _quote(args) else csv.QUOTE_NONE,
        skipinitialspace=delimiter != " ",
        strict=True,
    )
    number = args.skip_lines + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) or latest.strip() or len(cells) > 1:
                yield Row(number, cells)
            number = args.skip_lines + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"the row at line {number} has a stray or unclosed quote ({error}); "
            f"{_MEND}, which may be 'none'"
        ) from None


def _readable(sample: list[str], delimiter: str, args: Namespace) -> list[Row]:
    """The rows before any error. The sample's end may be one, if it falls within a cell."""
    rows: list[Row] = []
    with suppress(ValueError):
        rows.extend(_rows(sample, delimiter, args))
    return [row for row in rows if row.filled]


def _without_empty_rows(rows: Iterator[Row], layout: Layout) -> Iterator[Row]:
    """A spreadsheet saves a gap as bare delimiters, but so does pandas a record of nulls."""
    top, gap, is_told = layout.header.line if layout.header else 0, None, False
    for row in rows:
        if len(row.cells) > 1 and not any(map(str.strip, row.cells)):
            gap = gap or (row.line if row.line > top else None)
            continue
        if gap and not is_told:
            warn(f"line {gap} has only empty cells; such rows are left out, so later ones move up")
            is_told = True
        yield row


def _below_header(rows: Iterator[Row], layout: Layout) -> Iterator[Row]:
    header, first = layout.header, None
    for row in rows:
        model = header or first or row
        if header and row.line <= header.line:
            continue
        if len(row.cells) == 1 and (layout.column or len(model.cells) > 1) and not row.filled:
            continue
        first = first or row
        if not len(row.cells) == len(model.cells) == len(first.cells):
            _check_width(row, model, first)
        if layout.column >= len(row.cells):
            raise ValueError(
                f"line {row.line} has no column {layout.column + 1}; {_MEND}, and --column"
            )
        if header and row.cells == header.cells and header.filled > 1:
            raise ValueError(
                f"line {row.line} repeats the header; pass joined tables as separate files"
            )
        yield row


def _check_width(row: Row, model: Row, first: Row) -> None:
    """Empty cells at the end may be left out, or added to every record alike."""
    shorter, longer = sorted((row.cells, model.cells), key=len)
    is_cut = any(map(str.strip, longer[len(shorter) :]))
    is_uneven = len(row.cells) != len(first.cells) and max(len(row.cells), len(first.cells)) > len(
        model.cells
    )
    if is_cut or is_uneven:
        other = model if is_cut else first
        raise ValueError(
            f"line {row.line} has {len(row.cells)} cells, but line {other.line} has "
            f"{len(other.cells)}; {_MEND}, or --skip-lines for a title"
        )


def _check_no_rows_within(row: Row) -> Row:
    """Many TSV files take quotes for text, and then two of them can enclose whole rows."""
    for cell in row.cells:
        if "\n" in cell and 0 < cell.count("\t") == cell.count("\n") * (len(row.cells) - 1):
            raise ValueError(
                f"a quoted cell at line {row.line} seems to hold whole rows; pass --quote none if "
                "quotes are text, or --quote '\"' if they are not"
            )
    return row

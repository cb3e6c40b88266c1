"""Reads some columns of CSV or TSV. A row that could be read in two ways is an error."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter

from . import _layout
from ._columns import Record, blank
from ._layout import Layout
from ._rows import Row, rows_of
from ._source import Source

# The delimiter and the header are looked for in this many lines.
_SAMPLE_LINES = 100
_DELIMITERS = ",;\t|"
_MEND = "check --delimiter, --quote and --escape"
_BLANK_LINE = (
    "line {line} is blank and is left out, so later rows move up; pass --blank-lines keep if "
    "such lines are nulls, else --blank-lines skip"
)
_EMPTY_ROW = (
    "line {line} has only empty cells and is left out, so later rows move up; pass --blank-lines "
    "keep if such rows are nulls, else --blank-lines skip"
)


class Table:
    """One file, or parts in turn. The first part that has a row settles the layout."""

    def __init__(self) -> None:
        self._layout: Layout | None = None

    def records_of(self, lines: Iterator[str], usual: str, source: Source) -> Iterator[Record]:
        """`usual` is the delimiter that the format leads one to expect."""
        args = source.args
        if args.delimiter and args.delimiter in (source.quote, args.escape):
            raise ValueError("--delimiter must differ from --quote and --escape")
        sample = list(islice(lines, _SAMPLE_LINES))
        if self._layout:
            rows = _readable(sample, self._layout.delimiter, source)
            layout = _layout.continued(self._layout, rows, source)
        elif any(map(str.strip, sample)):
            layout = self._layout = _first_layout(sample, usual, source)
        elif args.no_header:
            layout = _first_layout(sample, usual, source)
        elif source.is_part and not any(map(str.strip, lines)):
            return iter(())
        else:
            raise ValueError("it is empty, and a table needs a header")
        rows_below = rows_of(chain(sample, lines), layout.delimiter, source)
        if layout.delimiter == "\t" and args.quote is None:
            rows_below = map(_check_no_rows_within, rows_below)
        records = _chosen_cells(_records(rows_below, layout, source), layout, source)
        if args.escape == "\\":
            return (["" if cell == r"\N" else cell for cell in record] for record in records)
        return records


def _first_layout(sample: list[str], usual: str, source: Source) -> Layout:
    args = source.args
    readings = {
        each: _readable(sample, each, source)
        for each in args.delimiter or dict.fromkeys(usual + _DELIMITERS)
        if each not in (args.quote, args.escape)
    }
    if args.no_header:
        return _layout.by_number(readings, source)
    return _layout.by_name(readings, source.columns)


def _readable(sample: list[str], delimiter: str, source: Source) -> list[Row]:
    """The rows before any error. The sample's end may be one, if it falls within a cell."""
    rows: list[Row] = []
    with suppress(ValueError):
        rows.extend(rows_of(sample, delimiter, source))
    return [row for row in rows if row.filled]


def _records(rows: Iterator[Row], layout: Layout, source: Source) -> Iterator[Row]:
    """The rows below the header. A blank one that is kept has no cells.

    A gap in a spreadsheet and a record of nulls are saved alike, so only the user can tell.
    """
    top, gap, choice = layout.header.line if layout.header else 0, 0, source.args.blank_lines
    for row in rows:
        if row.line <= top:
            continue
        if any(map(str.strip, row.cells)) or len(row.cells) == layout.width == 1:
            if gap:
                source.warn(_EMPTY_ROW, gap)
                gap = 0
            yield row
        elif choice == "keep":
            yield Row(row.line, [])
        elif choice is None and len(row.cells) > 1:
            gap = gap or row.line
        elif choice is None and layout.width == 1:
            source.warn(_BLANK_LINE, row.line)
    if gap and (source.is_part or source.name != source.args.files[-1]):
        source.warn(_EMPTY_ROW, gap)


def _chosen_cells(records: Iterator[Row], layout: Layout, source: Source) -> Iterator[Record]:
    furthest = max(places := layout.places)
    # Given one place, itemgetter would return the bare cell.
    choose = itemgetter(*places) if len(places) > 1 else itemgetter(slice(furthest, furthest + 1))
    header, first, last, before_last = layout.header, None, None, None
    for row in records:
        line, cells = row
        if not cells:
            yield blank(source.columns)
            continue
        if last is first and header and first:
            _layout.check_edge(first, row, layout, source)
        first, before_last, last = first or row, last, row
        model = header or first
        if not len(cells) == len(model.cells) == len(first.cells):
            _check_width(row, model, first)
        if furthest >= len(cells):
            flag = source.columns[places.index(furthest)].flag
            raise ValueError(f"line {line} has no column {furthest + 1}; {_MEND}, and {flag}")
        if header and cells == header.cells and header.filled > 1:
            raise ValueError(
                f"line {line} repeats the header; pass joined tables as separate files"
            )
        yield choose(cells)
    if last and before_last:
        _layout.check_edge(last, before_last, layout, source)


def _check_width(row: Row, model: Row, first: Row) -> None:
    """Empty cells at the end may be left out, or added to every record alike."""
    shorter, longer = sorted((row.cells, model.cells), key=len)
    is_cut = any(map(str.strip, longer[len(shorter) :]))
    is_uneven = len(row.cells) != len(first.cells) and max(len(row.cells), len(first.cells)) > len(
        model.cells
    )
    if is_cut or is_uneven:
        other = model if is_cut else first
        where = f"line {other.line}" if other.line else "the header of an earlier part"
        raise ValueError(
            f"line {row.line} has {len(row.cells)} cells, but {where} has "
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

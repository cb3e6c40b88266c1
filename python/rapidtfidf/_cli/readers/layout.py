"""Finds a table's delimiter, header and columns from its first rows, unless that is ambiguous."""

import re
from typing import NamedTuple

from .columns import Column, folded, listed
from .source import Source

_DIGIT = re.compile(r"\d")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def is_padded(self) -> bool:
        return all(cell.startswith(" ") for cell in self.cells[1:])

    def without_padding(self) -> list[str]:
        return self.cells[:1] + [cell[1:] for cell in self.cells[1:]]

    def could_be_title_of(self, below: "Row") -> bool:
        return bool(self.cells[0].strip()) and self.filled < below.filled


class Layout(NamedTuple):
    delimiter: str
    # The places of the cells of text, and of the other columns.
    texts: list[int]
    others: list[int]
    width: int
    # A header at line 0 is that of an earlier part.
    header: Row | None = None


# The first rows as each delimiter gives them. The usual delimiter comes first.
Readings = dict[str, list[Row]]


def by_name(readings: Readings, source: Source) -> Layout:
    first = source.columns[0]
    name, flag = first.name, first.flag
    if name.isdecimal():
        raise ValueError(
            f"a {flag} that is a number needs --no-header; if there is a header, pass "
            "--no-header --skip-lines 1 and the column's position"
        )
    headers = [(row, each) for each, rows in readings.items() if (row := _header(rows, first))]
    if not headers:
        widest = max(
            (row.cells for rows in readings.values() for row in rows[:3]), key=len, default=[]
        )
        raise ValueError(
            f"no column {name!r} among {listed(widest) or 'its cells'}. "
            f"See {flag}, --no-header, --delimiter, --quote and --input-format"
        )
    header, delimiter = min(headers, key=lambda each: (each[0].line, -each[0].filled))
    if not all(
        row.could_be_title_of(header) for row in readings[delimiter] if row.line < header.line
    ):
        raise ValueError(
            f"line {header.line} names the column {name!r}, but the lines above it may be no "
            f"title; pass --skip-lines {header.line - 1} if they are, else {flag} or --no-header"
        )
    texts, others = (
        [place for column in columns for place in column.places_among(header.cells)]
        for columns in (source.texts, source.others)
    )
    return Layout(delimiter, texts, others, len(header.cells), header)


def _header(rows: list[Row], column: Column) -> Row | None:
    """The first row that names the column, unless that is a title of just this word."""
    title = None
    for row, below in zip(rows, rows[1:] + rows[-1:], strict=True):
        if not column.find(row.cells):
            continue
        is_wide = len(row.cells) > 1 or (below is not row and column.find(below.cells))
        if not (row.filled == 1 and is_wide and row.could_be_title_of(below)):
            return row
        title = title or row
    if title:
        raise ValueError(
            f"line {title.line} names only {column.name!r}, and may be a title; if it is the "
            f"header, name every column there, else see {column.flag}"
        )
    return None


def by_number(readings: Readings, source: Source) -> Layout:
    for column in source.columns:
        if not column.name.isdecimal() or int(column.name) < 1:
            raise ValueError(f"with --no-header, {column.flag} must be a number, counting from 1")
    places = [int(column.name) - 1 for column in source.columns]
    usual = next(iter(readings))
    widths = {each: [len(row.cells) for row in rows] for each, rows in readings.items()}
    even = [each for each, found in widths.items() if len(set(found)) == 1 and found[0] > 1]
    likely = [each for each, found in widths.items() if 2 * found.count(1) < len(found)]
    delimiter = even[0] if even and any(places) else usual
    if rivals := [each for each in likely if each != delimiter and (each != usual or each in even)]:
        choices = list(dict.fromkeys([usual, delimiter, *rivals]))
        raise ValueError(
            f"its cells could be parted by any of {listed(choices)}; give the --delimiter"
        )
    first, *later = readings[delimiter] or [Row(0, [""])]
    if later and first.filled == 1 and all(first.could_be_title_of(row) for row in later):
        source.warn(
            "line {line} is read as a record; for a title, pass --skip-lines {line}", first.line
        )
    texts, others = places[: len(source.texts)], places[len(source.texts) :]
    return Layout(delimiter, texts, others, max(len(first.cells), max(places) + 1))


def continued(earlier: Layout, rows: list[Row], source: Source) -> Layout:
    """The layout of a later part. Some writers repeat the header there, and some do not."""
    if earlier.header is None:
        return earlier
    names = set(map(folded, earlier.header.cells))
    for row in rows[: earlier.header.line]:
        if 2 * len(names.intersection(map(folded, row.cells))) > len(names):
            return by_name({earlier.delimiter: rows}, source)
    if rows and (names - {""}).intersection(map(folded, rows[0].cells)):
        raise ValueError(
            f"line {rows[0].line} has {listed(rows[0].cells)}, but the first part's header has "
            f"{listed(earlier.header.cells)}; pass different tables as separate files"
        )
    if rows:
        source.warn(
            "line {line} is not the first part's header, so it is read as a record", rows[0].line
        )
    return earlier._replace(header=earlier.header._replace(line=0))


def check_edge(edge: Row, neighbour: Row, layout: Layout, source: Source) -> None:
    """A spreadsheet may have units in its first row, and totals in its last."""
    is_total = edge.filled < len(edge.cells) and _TOTAL.fullmatch(folded(edge.cells[0]))
    has_word_for_number = any(
        cell.strip() and not _DIGIT.search(cell) and _DIGIT.search(beside)
        for cell, beside in zip(edge.cells, neighbour.cells, strict=False)
    )
    has_text = any(edge.cells[at].strip() for at in layout.texts)
    if is_total or (has_word_for_number and not has_text):
        source.warn(
            "line {line} is read as a record; if it holds units or totals, remove it", edge.line
        )

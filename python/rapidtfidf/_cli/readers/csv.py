"""Reads CSV and TSV: finds the layout from the first rows, and leaves the rest to the engine."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ... import _core
from . import layout
from .columns import folded
from .layout import Layout, Readings, Row
from .source import Batch, Source

# The delimiter and the header are looked for in this many lines.
_SAMPLE_LINES = 100
_DELIMITERS = ",;\t|"
_LIKE_A_NAME = re.compile(r"[^\W\d][\w .:()/#%-]{0,40}|")


class Dialect(NamedTuple):
    delimiter: str
    quote: str | None = '"'
    escape: str | None = None
    # Whether a space follows each delimiter, and belongs to no cell.
    is_padded: bool = False


class Table:
    """One file, or parts in turn. The first part that has a row settles the layout."""

    def __init__(self) -> None:
        self._layout: Layout | None = None

    def rows(self, reader: _core.RecordReader, usual: str, source: Source) -> Iterator[Batch]:
        """`usual` is the delimiter that the format leads one to expect."""
        inputs, sample = source.inputs, reader.head(_SAMPLE_LINES)
        quote = '"' if inputs.quote is None else inputs.quote or None
        escape = None if inputs.escape == quote else inputs.escape
        if inputs.delimiter and inputs.delimiter in (quote, escape):
            raise ValueError("--delimiter must differ from --quote and --escape")
        if not (sample.strip() or inputs.no_header):
            if source.is_part and not reader.whole().strip():
                return
            raise ValueError("it is empty, and a table needs a header")
        delimiters = inputs.delimiter or dict.fromkeys(usual + _DELIMITERS)
        dialects = [Dialect(it, quote, escape) for it in delimiters if it not in (quote, escape)]
        readings = _readings(reader, dialects)
        if self._layout:
            found = layout.continued(self._layout, readings[self._layout.delimiter], source)
        else:
            found = (layout.by_number if inputs.no_header else layout.by_name)(readings, source)
            self._layout = found if sample.strip() else None
        header, rows = found.header, readings[found.delimiter]
        models = [header] if header else rows
        is_padded = found.width > 1 and all(row.is_padded for row in models)
        reader.set_table(
            Dialect(found.delimiter, quote, escape, is_padded),
            header=header
            and (header.line, header.without_padding() if is_padded else header.cells),
            texts=found.texts,
            others=found.others,
            is_one_column=found.width == 1,
            doubts_quotes=found.delimiter == "\t" and inputs.quote is None,
        )
        yield from reader
        records = [row for row in rows if not header or row.line > header.line]
        if len(records) > 1:
            if header:
                layout.check_edge(records[0], records[1], found, source)
            line, cells = reader.last_row()
            layout.check_edge(Row(line, list(cells)), records[-2], found, source)


def header_of(reader: _core.RecordReader, is_named_as_text: bool) -> list[str] | None:
    """Return the first row, if it looks more like a table's header than like a line of text."""
    for rows in _readings(reader, list(map(Dialect, _DELIMITERS))).values():
        # A title may come before it.
        for line, cells in rows[: 1 if is_named_as_text else 3]:
            is_wide = len(cells) > 1 or (line == rows[0].line and not is_named_as_text)
            if is_wide and "text" in map(folded, cells):
                return cells
        cells = rows[0].cells if rows else []
        is_even = len(rows) > 1 and all(len(row.cells) == len(cells) > 1 for row in rows)
        if is_even and not is_named_as_text and all(map(_LIKE_A_NAME.fullmatch, cells)):
            return cells
    return None


def _readings(reader: _core.RecordReader, dialects: list[Dialect]) -> Readings:
    def rows(dialect: Dialect) -> list[Row]:
        found = (Row(line, list(cells)) for line, cells in reader.head_rows(_SAMPLE_LINES, dialect))
        return [row for row in found if row.filled]

    return {dialect.delimiter: rows(dialect) for dialect in dialects}

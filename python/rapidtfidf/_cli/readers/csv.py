"""Reads CSV and TSV. The engine finds the delimiter, the header and the columns."""

from collections.abc import Iterator

from ... import _core
from .source import Batch, Source


class Table:
    """One file, or parts in turn. The first part that has a row settles the layout."""

    _layout: _core.Layout | None = None

    def rows(self, reader: _core.RecordReader, usual: str, source: Source) -> Iterator[Batch]:
        """`usual` is the delimiter that the format leads one to expect."""
        inputs, has_rows = source.inputs, bool(reader.head().strip())
        if not (has_rows or inputs.no_header):
            if source.is_part and not reader.whole().strip():
                return
            raise ValueError("it is empty, and a table needs a header")
        layout, doubt = reader.set_table(inputs, source.columns, usual=usual, earlier=self._layout)
        if has_rows and not self._layout:
            self._layout = layout
        source.warn(doubt)
        yield from reader
        source.warn(reader.doubt())

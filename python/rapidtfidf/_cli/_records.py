"""Reads the formats whose records need no layout: plain text, JSON Lines and Parquet."""

import io
import json
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

from ._columns import Column, Record, blank, listed
from ._source import Source

_ROWS_AT_A_TIME = 1024


def plain_text(lines: Iterable[str], source: Source) -> Iterator[Record]:
    for column in source.columns[1:]:
        raise ValueError(
            f"it is read as plain text, which has no column {column.name!r}; pass --column or "
            f"--input-format if it is a table, else {column.flag} ''"
        )
    return zip(_documents_among(lines, source))


def _documents_among(lines: Iterable[str], source: Source) -> Iterator[str]:
    if source.args.blank_lines:
        yield from lines if source.args.blank_lines == "keep" else filter(str.strip, lines)
        return
    number = last_filled = source.args.skip_lines
    for number, line in enumerate(lines, source.args.skip_lines + 1):
        if line and not line.isspace():
            last_filled = number
        yield line
    if number > last_filled:
        source.warn(
            "line {line} to the end is blank, and each blank line is an empty document, which "
            "changes every idf; pass --blank-lines skip or --blank-lines keep",
            last_filled + 1,
        )


def json_lines(lines: Iterable[str], source: Source) -> Iterator[Record]:
    for number, line in enumerate(lines, source.args.skip_lines + 1):
        if line.strip():
            try:
                yield _cells_of(_json_object(line), source.columns)
            except ValueError as error:
                raise ValueError(f"line {number} {error}") from None
        elif source.args.blank_lines == "keep":
            yield blank(source.columns)


def _json_object(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large")
        raise ValueError(
            f"is not JSON ({reason}); JSON Lines has one object a line, "
            "and --input-format names other formats"
        ) from None
    if not isinstance(record, dict):
        raise ValueError("is not a JSON object; JSON Lines has one object a line")
    return record


def _cells_of(record: dict[str, Any], columns: Sequence[Column]) -> Record:
    cells = []
    for column in columns:
        if (name := column.name) not in record:
            if (at := column.find(keys := list(record))) is None:
                raise ValueError(
                    f"has no key {name!r}; {column.flag} can be {listed(keys) or 'nothing there'}"
                )
            name = keys[at]
        value = record[name]
        try:
            cells.append(value if type(value) is str else column.cell(value))
        except TypeError as kind:
            raise ValueError(
                f"has {reprlib.repr(value)} for {name!r}, which is not {kind}; see {column.flag}"
            ) from None
    return cells


def parquet(file: BinaryIO, columns: Sequence[Column]) -> tuple[int, Iterator[Record]]:
    """Return the number of rows, and their records."""
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise ValueError(
            "Parquet needs pyarrow: install it, or the extra rapidtfidf[cli]"
        ) from None

    def damaged(error: Exception) -> ValueError:
        return ValueError(
            f"not a whole Parquet file ({error}); if it was compressed afterwards, unpack it; "
            "--input-format names other formats"
        )

    try:
        # Given an open file, pyarrow cannot take its name for an address. It reads the end first.
        source = file if file.seekable() else io.BytesIO(file.read())
        table = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
        names = table.schema_arrow.names
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged(error) from None
    found = {column: names[column.place_among(names)] for column in columns}

    def cells(batch: Any, column: Column) -> list[Any]:
        values = batch.column(found[column])
        try:
            return [each if type(each) is str else column.cell(each) for each in values.to_pylist()]
        except TypeError as kind:
            raise ValueError(
                f"{found[column]!r} holds {values.type}, not {kind}; see {column.flag}"
            ) from None

    def records() -> Iterator[Record]:
        try:
            for batch in table.iter_batches(_ROWS_AT_A_TIME, columns=list({*found.values()})):
                yield from zip(*(cells(batch, column) for column in columns), strict=True)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise damaged(error) from None

    return table.metadata.num_rows, records()

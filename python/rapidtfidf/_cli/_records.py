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
    for column in source.other_columns:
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
        try:
            value = column.value_in(record)
            cells.append(value if type(value) is str else column.cell(value))
        except KeyError:
            keys = listed(list(_dotted_keys(record, column.name.count("."))))
            raise ValueError(
                f"has no key {column.name!r}; {column.flag} can be {keys or 'nothing there'}"
            ) from None
        except TypeError as kind:
            raise ValueError(
                f"has {reprlib.repr(value)} for {column.name!r}, which is not {kind}; "
                f"see {column.flag}"
            ) from None
    return cells


def _dotted_keys(record: dict[str, Any], depth: int) -> Iterator[str]:
    for key, value in record.items():
        if depth and isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in _dotted_keys(value, depth - 1))
        else:
            yield key


def parquet(file: BinaryIO, columns: Sequence[Column]) -> tuple[int, Iterator[Record]]:
    """Return the number of rows, and their records."""
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise ValueError("Parquet needs pyarrow: install it, or the cli extra") from None

    def damaged(error: Exception) -> ValueError:
        return ValueError(
            f"not a whole Parquet file ({error}); if it was compressed afterwards, unpack it; "
            "--input-format names other formats"
        )

    try:
        # Given an open file, pyarrow cannot take its name for an address. It reads the end first.
        source = file if file.seekable() else io.BytesIO(file.read())
        table = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
        fields = list(table.schema_arrow)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged(error) from None
    found = {column: _name_and_depth(column, fields) for column in columns}
    names = list({name for name, _ in found.values()})

    def cells(batch: Any, column: Column) -> list[Any]:
        (name, depth), part = found[column], pa.Table.from_batches([batch])
        for _ in range(depth):
            part = part.flatten()
        values = part.column(name)
        try:
            return [each if type(each) is str else column.cell(each) for each in values.to_pylist()]
        except TypeError as kind:
            raise ValueError(
                f"{name!r} holds {values.type}, not {kind}; see {column.flag}"
            ) from None

    def records() -> Iterator[Record]:
        try:
            for batch in table.iter_batches(_ROWS_AT_A_TIME, columns=names):
                yield from zip(*(cells(batch, column) for column in columns), strict=True)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise damaged(error) from None

    return table.metadata.num_rows, records()


def _name_and_depth(column: Column, fields: list[Any]) -> tuple[str, int]:
    """Where no column has the name, a dot leads into a struct."""
    depth = 0
    while column.find(names := [field.name for field in fields]) is None:
        if depth == column.name.count("."):
            break
        fields, depth = [inner for field in fields for inner in field.flatten()], depth + 1
    return names[column.place_among(names)], depth

"""Reads Parquet, with pyarrow."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from ... import _core
from ..._core import Column
from ..._types import Array
from .cells import cell_of
from .source import Batch, Source

_BYTES_AT_A_TIME, _MOST_ROWS = 1 << 20, 8192


def rows(file: BinaryIO, source: Source) -> Iterator[Batch]:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise ValueError("Parquet needs pyarrow: install it, or the cli extra") from None
    try:
        # Given an open file, pyarrow cannot take its name for an address. It reads the end first.
        whole = file if file.seekable() else io.BytesIO(file.read())
        options = {"buffer_size": 1 << 20, "pre_buffer": False, "page_checksum_verification": True}
        yield from _batches(pq.ParquetFile(whole, **options), source)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise ValueError(
            f"not a whole Parquet file ({error}); if it was compressed afterwards, unpack it; "
            "--input-format names other formats"
        ) from None


def _batches(table: Any, source: Source) -> Iterator[Batch]:
    import pyarrow as pa

    found = {column: _name_and_depth(column, list(table.schema_arrow)) for column in source.columns}

    def values_of(part: Any, column: Column) -> Any:
        name, depth = found[column]
        for _ in range(depth):
            part = part.flatten()
        return part.column(name).chunk(0)

    def text_of(part: Any, column: Column) -> Any:
        values = values_of(part, column)
        return values if _is_text(values) else pa.array(_cells(values, column), pa.large_string())

    for group in range(table.num_row_groups):
        start, is_blank = 0, None
        for part in _parts(table, group, list({name for name, _ in found.values()})):
            texts = _core.Texts.joined([text_of(part, column) for column in source.texts])
            if blank := texts.blank_rows():
                is_blank = _blank_rows(table, group) if is_blank is None else is_blank
                blank = [row for row in blank if is_blank[start + row]]
            yield texts, [_cells(values_of(part, each), each) for each in source.others], blank
            start += len(texts)


def _parts(table: Any, group: int, names: list[str]) -> Iterator[Any]:
    """Yield tables of one chunk. pyarrow 15 exports a chunk to the engine, but not a column."""
    import pyarrow as pa

    facts = table.metadata.row_group(group)
    size = min(_BYTES_AT_A_TIME * facts.num_rows // (facts.total_byte_size + 1) + 1, _MOST_ROWS)
    # The engine's threads have the other cores.
    for batch in table.iter_batches(size, [group], names, use_threads=False):
        yield pa.Table.from_batches([batch])


def _is_text(values: Any) -> bool:
    kind = values.type.value_type if hasattr(values.type, "index_type") else values.type
    return str(kind) in ("string", "large_string", "string_view")


def _cells(values: Any, column: Column) -> list[Any]:
    try:
        return [cell_of(column, value) for value in values.to_pylist()]
    except TypeError as kind:
        raise ValueError(
            f"{column.name!r} holds {values.type}, not {kind}; see {column.flag}"
        ) from None


def _blank_rows(table: Any, group: int) -> Array:
    """Return whether each row is blank in every column. Most often one column settles that."""
    is_blank = np.ones(table.metadata.row_group(group).num_rows, bool)
    for name in table.schema_arrow.names:
        start = 0
        for part in _parts(table, group, [name]) if is_blank.any() else ():
            for values in (column.chunk(0) for column in part.columns):
                is_empty = np.array(values.is_null(nan_is_null=True), bool)
                is_empty[_core.Texts.joined([values]).blank_rows() if _is_text(values) else []] = 1
                is_blank[start : start + len(part)] &= is_empty
            start += len(part)
    return is_blank


def _name_and_depth(column: Column, fields: list[Any]) -> tuple[str, int]:
    """Where no column has the name, a dot leads into a struct."""
    depth = 0
    while not column.find(names := [it.name for it in fields]) and depth < column.name.count("."):
        fields, depth = [inner for field in fields for inner in field.flatten()], depth + 1
    place, *more = column.places_among(names)
    if more:
        raise ValueError(f"it has several columns called {names[place]!r}")
    return names[place], depth

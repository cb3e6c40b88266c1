"""Reads JSON Lines, or one array of objects. The engine hands over the records that it cannot."""

import json
import math
import reprlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from ..._core import Column, RecordReader, listed
from .cells import cell_of
from .source import Batch, Source


def objects(reader: RecordReader, source: Source) -> Iterator[Batch]:
    reader.set_json(
        partial(_read_record, source.columns),
        is_array=reader.head().lstrip().startswith("["),
        texts=len(source.texts),
        others=len(source.others),
    )
    for texts, others, blank in reader:
        yield texts, list(map(_values, others)), blank


def _values(cells: Sequence[str]) -> list[Any]:
    values = json.loads(f"[{','.join([cell or 'null' for cell in cells])}]")
    return [None if value in (math.inf, -math.inf) else value for value in values]


def _read_record(columns: list[Column], text: str) -> tuple[list[bytes], list[Any]]:
    """Return the cells, and the keys that lead to each."""
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"is not JSON ({getattr(error, 'msg', 'too large')}); a file has one object a line or "
            "one array of objects, and --input-format names other formats"
        ) from None
    if not isinstance(record, dict):
        raise ValueError("is not a JSON object; a file has one object a line or one array of them")
    cells, paths = [], []
    for column in columns:
        path, value = _find(column, dict(_flattened(record, column.name.count("."))))
        try:
            cell = cell_of(column, value)
        except TypeError as kind:
            raise ValueError(
                f"has {reprlib.repr(value)} for {column.name!r}, which is not {kind}; "
                f"see {column.flag}"
            ) from None
        written = cell if column.is_text else json.dumps(cell)
        cells.append(written.encode("utf-8", "surrogatepass"))
        paths.append(path)
    return cells, paths


def _find(column: Column, found: dict[tuple[str, ...], Any]) -> tuple[Sequence[str], Any]:
    """Return the keys that lead to the column, and its value. A null on the way gives no keys."""
    for _, group in groupby(sorted(found, key=len), len):
        paths = list(group)
        for at in column.find(list(map(".".join, paths)))[:1]:
            return paths[at], found[paths[at]]
    nulls = (".".join(path).strip().casefold() + "." for path, it in found.items() if it is None)
    if found and not column.name.strip().casefold().startswith(tuple(nulls)):
        keys = [".".join(path) for path, value in found.items() if not isinstance(value, dict)]
        raise ValueError(f"has no key {column.name!r}; {column.flag} can be {listed(keys)}")
    return (), None


def _flattened(record: dict[str, Any], depth: int) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in record.items():
        yield (key,), value
        if depth and isinstance(value, dict):
            yield from (((key, *path), inner) for path, inner in _flattened(value, depth - 1))

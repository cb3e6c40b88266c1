"""Reads JSON Lines, or one array of objects. The engine hands over the records that it cannot."""

import json
import math
import reprlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ... import _core
from .columns import Column, listed
from .source import Batch, Source


def objects(reader: _core.RecordReader, source: Source) -> Iterator[Batch]:
    reader.set_json(
        partial(_read_record, source.columns),
        is_array=reader.head(100).lstrip().startswith("["),
        texts=len(source.texts),
        others=len(source.others),
    )
    for texts, others, blank in reader:
        yield texts, list(map(_values, others)), blank


def _values(cells: Sequence[str]) -> list[Any]:
    values = json.loads(f"[{','.join([cell or 'null' for cell in cells])}]")
    return [None if value in (math.inf, -math.inf) else value for value in values]


def _read_record(columns: list[Column], text: str) -> tuple[list[bytes], list[list[str]], bool]:
    """Return the cells, the keys that lead to each, and whether the whole record is blank."""
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"is not JSON ({getattr(error, 'msg', 'too large')}); a file has one object a line or "
            "one array of objects, and --input-format names other formats"
        ) from None
    if not isinstance(record, dict):
        raise ValueError("is not a JSON object; a file has one object a line or one array of them")
    is_blank = all(not it.strip() if isinstance(it, str) else it is None for it in record.values())
    cells, paths = [], []
    for column in columns:
        try:
            path, value = _find(column, record) if record else ([], None)
            cell = column.cell(value) if column.is_text else json.dumps(column.cell(value))
        except KeyError:
            keys = listed(list(_dotted_keys(record, column.name.count("."))))
            raise ValueError(f"has no key {column.name!r}; {column.flag} can be {keys}") from None
        except TypeError as kind:
            raise ValueError(
                f"has {reprlib.repr(value)} for {column.name!r}, which is not {kind}; "
                f"see {column.flag}"
            ) from None
        cells.append(cell.encode("utf-8", "surrogatepass"))
        paths.append(path)
    return cells, paths, is_blank


def _find(column: Column, record: dict[str, Any]) -> tuple[list[str], Any]:
    """Where no key has the name, a dot leads into an inner object. A null ends the way."""
    keys, name = list(record), column.name
    for at in column.find(keys):
        return [keys[at]], record[keys[at]]
    for dot in (at for at, character in enumerate(name) if character == "."):
        for at in replace(column, name=name[:dot]).find(keys):
            if (within := record[keys[at]]) is None:
                return [], None
            if isinstance(within, dict):
                with suppress(KeyError):
                    path, value = _find(replace(column, name=name[dot + 1 :]), within)
                    return path and [keys[at], *path], value
    raise KeyError(name)


def _dotted_keys(record: dict[str, Any], depth: int) -> Iterator[str]:
    for key, value in record.items():
        if depth and isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in _dotted_keys(value, depth - 1))
        else:
            yield key

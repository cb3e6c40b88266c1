"""Reads a sheet of a workbook, with python-calamine, as CSV of its cells' values."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from ..._core import Column, listed
from .source import Source

_ROWS_AT_A_TIME = 4096


def as_csv(file: BinaryIO, source: Source) -> Iterator[bytes]:
    try:
        import python_calamine as calamine
    except ImportError:
        raise ValueError("a workbook needs python-calamine: install it, or the cli extra") from None
    content = io.BytesIO(file.read())
    try:
        sheet = _sheet(calamine.CalamineWorkbook.from_filelike(content), source.inputs.sheet)
        rows = sheet.to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        raise ValueError(f"not a workbook that can be read ({error})") from None
    # A row is skipped as one line, whatever its cells hold.
    skipped = min(source.inputs.skip_lines, len(rows))
    yield b"\n" * skipped
    lines = (",".join(map(_cell, row)) + "\n" for row in rows[skipped:])
    while text := "".join(islice(lines, _ROWS_AT_A_TIME)):
        yield text.encode()


def _sheet(workbook: Any, name: str | None) -> Any:
    names, read = workbook.sheet_names, partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if name is not None:
        if not (found := Column("--sheet", name).find(names)):
            raise ValueError(f"no sheet {name!r}; --sheet can be {listed(names)}")
        return read(names[found[0]])
    sheets = list(map(read, names))
    filled = [sheet for sheet in sheets if sheet.height]
    if len(filled) > 1:
        raise ValueError(f"choose its --sheet among {listed([sheet.name for sheet in filled])}")
    return (filled or sheets)[0]


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    # A workbook has no integers.
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return '"' + text.replace('"', '""') + '"' if text.strip() else ""

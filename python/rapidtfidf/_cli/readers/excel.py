"""Reads a sheet of a workbook, with python-calamine, as the CSV that it would be saved as."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from .columns import Column, listed
from .source import Source

_ROWS_AT_A_TIME = 4096
# calamine holds a sheet's whole rectangle, at 32 bytes a cell, and aborts if that is too much.
_MOST_CELLS = 100_000_000
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')


def as_csv(file: BinaryIO, source: Source) -> Iterator[bytes]:
    try:
        import python_calamine as calamine
    except ImportError:
        raise ValueError("a workbook needs python-calamine: install it, or the cli extra") from None
    content = io.BytesIO(file.read())
    try:
        _check_size(content)
        content.seek(0)
        sheet = _sheet(calamine.CalamineWorkbook.from_filelike(content), source.inputs.sheet)
        rows = sheet.to_python(skip_empty_area=False)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(f"not a whole workbook, or one with a password ({error})") from None
    # A row is skipped as one line, whatever its cells hold.
    skipped = min(source.inputs.skip_lines, len(rows))
    yield b"\n" * skipped
    lines = (",".join(map(_cell, row)) + "\n" for row in rows[skipped:])
    while text := "".join(islice(lines, _ROWS_AT_A_TIME)):
        yield text.encode()


def _check_size(content: BinaryIO) -> None:
    if not zipfile.is_zipfile(content):
        return
    archive = zipfile.ZipFile(content)
    for name in filter(lambda name: name.startswith("xl/worksheets/"), archive.namelist()):
        with archive.open(name) as sheet:
            last = _LAST_CELL.search(sheet.read(4096))
        width = sum((c - 64) * 26**at for at, c in enumerate(last[1][::-1])) if last else 0
        if last and width * int(last[2]) > _MOST_CELLS:
            raise ValueError(
                f"a sheet reaches to the cell {(last[1] + last[2]).decode()}, past the limit of "
                f"{_MOST_CELLS:,} cells; delete stray cells, or save it as CSV"
            )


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
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return '"' + text.replace('"', '""') + '"' if text.strip() else ""

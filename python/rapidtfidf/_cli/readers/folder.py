"""Tells a folder of documents from the parts of one table, and puts the files of each in order."""

import os
import re
import stat
import sys
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from .formats import format_of
from .source import Source

# As Hadoop and Spark, Hive, and Dask name them. `part-1.txt` is more likely a book's.
_PART = re.compile(
    r"part-([mr]-)?\d{5,}([-_.].*)?|\d{6}_\d+(_copy_\d+)?(\.(?!txt|md)\w+)?|\d+\.part(\.\w+)?"
)
_PART_IF_TABLE = re.compile(r"part[-_.]\d")
_MARKER = re.compile(r"_(SUCCESS(\.crc)?|(common_)?metadata|(started|committed)_\w+)")


class Parts(NamedTuple):
    paths: list[Path]
    form: str | None
    # Only files that were cut from one table can do without a header of their own.
    are_one_table: bool


def files_in(name: str) -> list[Path]:
    """The visible files of a folder, in the same order on every system."""

    def fail(error: OSError) -> None:
        raise error

    paths = []
    for folder, folders, files in os.walk(name, onerror=fail):
        folders[:] = (inner for inner in folders if _is_visible(folder, inner))
        paths += [Path(folder, file) for file in files if _is_visible(folder, file)]
    return sorted((path for path in paths if not path.is_fifo()), key=lambda path: path.parts)


def _is_visible(folder: str, name: str) -> bool:
    """Windows hides `Thumbs.db` by an attribute. `~$a.xlsx` is the lock of an open workbook."""
    if sys.platform == "win32":
        attributes = os.lstat(os.path.join(folder, name)).st_file_attributes
        if attributes & stat.FILE_ATTRIBUTE_HIDDEN:
            return False
    return not name.startswith((".", "~$"))


def without_markers(names: Sequence[str]) -> list[str]:
    """The shell puts a folder's markers among its parts, for `folder/*`."""
    paths = [PurePath(name) for name in names]
    folders = {path.parent for path in paths if _is_part(path) or "=" in path.name}
    return [
        name
        for name, path in zip(names, paths, strict=True)
        if not (path.parent in folders and _MARKER.fullmatch(path.name))
    ]


def parts_among(files: list[Path], folder: Source, any_is_table: bool) -> Parts | None:
    """Return None if each file is a document. Flags may be meant for another input's table."""
    inputs, depth = folder.inputs, len(Path(folder.name).parts)
    paths = [path for path in files if not any(map(_is_bookkeeping, path.parts[depth:]))]
    is_marked = any(_MARKER.fullmatch(path.name) for path in files)
    are_parts = all(map(_is_part, paths)) and (bool(paths) or is_marked)
    paths = paths if is_marked or are_parts else files
    forms = {format_of(path.name) for path in paths}
    own_form = format_of(os.path.abspath(folder.name))
    is_table = bool(own_form or forms - {None} or (inputs.has_table_flags and not any_is_table))
    if inputs.input_format:
        is_table = inputs.input_format != "text"
    if not (inputs.folder or is_table or are_parts == is_marked):
        raise ValueError(
            "its files may be parts of a table; pass --folder parts or --folder documents"
        )
    if not (inputs.folder == "parts" if inputs.folder else is_marked or is_table):
        return None
    _check_alike(paths, folder.name)
    return Parts(
        sorted((path for path in paths if path.stat().st_size), key=_by_numbers),
        next(iter(forms), None) or own_form,
        are_parts or is_marked or bool(own_form) or inputs.folder == "parts",
    )


def _is_part(path: PurePath) -> bool:
    return bool(
        _PART.fullmatch(path.name) or (_PART_IF_TABLE.match(path.name) and format_of(path.name))
    )


def _is_bookkeeping(name: str) -> bool:
    """`_year=2020` is a partition, whose column happens to begin as markers do."""
    return (name.startswith("_") and "=" not in name) or name.endswith((".crc", "_$folder$"))


def _check_alike(paths: list[Path], folder: str) -> None:
    if any(Path(folder, log).is_dir() for log in ("_delta_log", ".hoodie")):
        raise ValueError("a Delta or Hudi table keeps the files of deleted rows; export it first")
    kinds = {format_of(path.name) or _is_part(path): path for path in paths}
    if len(kinds) > 1:
        one, other, *_ = (path.relative_to(folder) for path in kinds.values())
        raise ValueError(
            f"{one} and {other} are not parts of one table; name the files to read, "
            f"as in {os.path.join(folder, '*.csv')}, or pass --folder documents"
        )


def _by_numbers(path: Path) -> list[list[int | str]]:
    """Put `2.part` before `10.part`, and `month=2` before `month=10`."""
    return [
        [int(piece) if at % 2 else piece for at, piece in enumerate(re.split(r"(\d+)", name))]
        for name in path.parts
    ]

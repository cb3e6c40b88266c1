"""Opens what the user named, and streams its records."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from . import _folders, _lines, _records
from ._columns import Column, Record, joined
from ._formats import format_of, unpacked
from ._source import InputError, Source
from ._tables import Table
from ._terminal import with_progress

_SAMPLE_LINES = 10


def text_columns(args: Namespace, prefix: str = "--") -> list[Column]:
    names = args.columns or ["text"]
    return [Column(prefix + ("columns" if len(names) > 1 else "column"), name) for name in names]


def documents(args: Namespace) -> Iterator[str]:
    return map(itemgetter(0), records(args, text_columns(args)))


def records(
    args: Namespace, columns: Sequence[Column], beside: Sequence[str] = ()
) -> Iterator[Record]:
    """The text of each record, then its other cells. `beside` are the command's other inputs."""
    return chain.from_iterable(_files(args, columns, beside))


def can_be_read_twice(args: Namespace) -> bool:
    """On some systems, /dev/stdin goes on from where it was even if it is a file."""
    return all(
        name != "-"
        and not name.startswith("/dev/")
        and (os.path.isfile(name) or os.path.isdir(name))
        for name in args.files
    )


def _files(
    args: Namespace, columns: Sequence[Column], beside: Sequence[str]
) -> Iterator[Iterator[Record]]:
    names = _folders.without_markers(args.files)
    if names.count("-") > 1:
        raise InputError("standard input can be read only once")
    if "-" in names and sys.stdin is None:
        raise InputError("standard input is closed")
    for name in names:
        if name != "-":
            os.stat(name)
    any_is_table = any(format_of(os.path.normpath(name)) for name in (*names, *beside))
    warned: set[str] = set()
    for name in names:
        source = Source(name, args, columns, warned)
        if name != "-" and os.path.isdir(name):
            yield _folder(source, any_is_table)
        else:
            yield _Reader(args.input_format or format_of(name), any_is_table).read(source)


def _folder(folder: Source, any_is_table: bool) -> Iterator[Record]:
    files = _folders.files_in(folder.name)
    with folder.named_in_errors():
        parts = _folders.parts_among(files, folder)
    if parts is None:
        for column in folder.other_columns:
            if column.name != "path":
                raise InputError(
                    f"{folder.name}: each file is a document, so {column.flag} can only be 'path'"
                )
        yield from with_progress((_whole(path, folder) for path in files), folder.name, len(files))
        return
    reader = _Reader(folder.args.input_format or parts.form, any_is_table)
    for path in parts.paths:
        yield from reader.read(replace(folder, name=str(path), is_part=True))
        if not parts.are_one_table:
            reader.table = Table()


def _whole(path: Path, folder: Source) -> Record:
    source = Source(str(path), folder.args, folder.columns, folder.warned)
    with source.named_in_errors(), open(path, "rb") as file, unpacked(file, path.name) as stream:
        return [_lines.whole(stream, source), *(path.as_posix() for _ in folder.other_columns)]


@dataclass
class _Reader:
    """Reads one file, or parts in turn. The first that is not empty settles the format."""

    form: str | None
    any_is_table: bool
    table: Table = field(default_factory=Table)

    def read(self, source: Source) -> Iterator[Record]:
        is_piped = source.name == "-" and not source.is_part
        with (
            source.named_in_errors(),
            nullcontext(sys.stdin.buffer) if is_piped else open(source.name, "rb") as file,
        ):
            if self.form == "parquet":
                n_rows, found = _records.parquet(file, source.columns)
                yield from with_progress(joined(found, source.columns), source.label, n_rows)
                return
            may_be_table = self.form in ("csv", "tsv") if self.form else source.has_table_options
            with unpacked(file, source.name) as stream:
                lines = _lines.lines_of(stream, source, source.quote if may_be_table else "")
                found = self._parse(lines, source)
                if file.seekable():
                    size = os.fstat(file.fileno()).st_size
                    yield from with_progress(found, source.label, size, file.tell)
                else:
                    yield from with_progress(found, source.label, None)

    def _parse(self, lines: Iterator[str], source: Source) -> Iterator[Record]:
        form = self.form
        if form is None:
            sample = list(islice(lines, _SAMPLE_LINES))
            form, lines = self._format_by_options("\n".join(sample), source), chain(sample, lines)
            self.form = form if any(sample) else None
        if form == "text":
            return _records.plain_text(lines, source)
        if form == "jsonl":
            return joined(_records.json_lines(lines, source), source.columns)
        usual = "\t" if form == "tsv" else ","
        return joined(self.table.records_of(lines, usual, source), source.columns)

    def _format_by_options(self, start: str, source: Source) -> str:
        if not source.has_table_options:
            return "text"
        if source.args.delimiter or source.args.no_header:
            return "csv"
        # The --column may be meant for other files, unless this one has it too.
        names = (each for name in source.args.columns for each in (name, name.partition(".")[0]))
        column = "|".join(map(re.escape, filter(None, names)))
        is_named = re.search(rf'(?im)(^|[,;\t|"]) *({column}) *($|[,;\t|"])', start)
        if not is_named and self.any_is_table and not source.is_part:
            return "text"
        return "jsonl" if start.lstrip().startswith("{") else "csv"

"""Opens what the user named, and hands each file to the reader of its format."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from ..._core import Column, RecordReader
from ..errors import InputError
from ..options import Inputs
from ..terminal import progress
from . import csv, excel, folder, parquet, text
from .formats import BLOCK, format_of
from .json import objects
from .source import Batch, Source

_JSON_START = re.compile(r"\s*(\[\s*)?\{")


def batches(inputs: Inputs, texts: list[Column], others: list[Column]) -> Iterator[Batch]:
    names = folder.without_markers(inputs.files)
    if names.count("-") > 1:
        raise InputError("standard input can be read only once")
    if "-" in names and sys.stdin is None:
        raise InputError("standard input is closed")
    for name in names:
        if name != "-":
            os.stat(name)
    any_is_table = any(format_of(os.path.normpath(name)) for name in (*names, *inputs.beside))
    warned: set[str] = set()
    for name in names:
        source = Source(name, inputs, texts, others, warned)
        if name != "-" and os.path.isdir(name):
            yield from _folder(source, any_is_table)
        else:
            yield from _Reader(inputs.input_format or format_of(name), any_is_table).read(source)


def can_be_read_twice(inputs: Inputs) -> bool:
    """On some systems, /dev/stdin goes on from where it was even if it is a file."""
    return all(
        name != "-"
        and not name.startswith("/dev/")
        and (os.path.isfile(name) or os.path.isdir(name))
        for name in inputs.files
    )


def _folder(source: Source, any_is_table: bool) -> Iterator[Batch]:
    files = folder.files_in(source.name)
    with source.named_in_errors():
        parts = folder.parts_among(files, source, any_is_table)
    if parts is None:
        yield from _documents(files, source)
        return
    reader = _Reader(source.inputs.input_format or parts.form, any_is_table)
    for path in parts.paths:
        yield from reader.read(replace(source, name=str(path), is_part=True))
        if not parts.are_one_table:
            reader.table = csv.Table()


def _documents(files: list[Path], source: Source) -> Iterator[Batch]:
    for column in source.others:
        if column.name != "path":
            raise InputError(
                f"{source.name}: each file is a document, so {column.flag} can only be 'path'"
            )
    texts, paths, size = [], [], 0
    with progress(source.name, len(files)) as reach:
        for done, path in enumerate(files, 1):
            each = replace(source, name=str(path))
            with each.named_in_errors(), open(path, "rb") as file:
                texts.append(text.opened(file, each).whole())
            paths.append(path.as_posix())
            if (size := size + len(texts[-1])) >= BLOCK or done == len(files):
                yield texts, [paths] * len(source.others), []
                texts, paths, size = [], [], 0
                reach(done)


@dataclass
class _Reader:
    """Reads one file, or parts in turn. The first that is not empty settles the format."""

    form: str | None
    any_is_table: bool
    table: csv.Table = field(default_factory=csv.Table)

    def read(self, source: Source) -> Iterator[Batch]:
        is_piped = source.name == "-" and not source.is_part
        with (
            source.named_in_errors(),
            nullcontext(sys.stdin.buffer) if is_piped else open(source.name, "rb") as file,
        ):
            size, rows = os.fstat(file.fileno()).st_size if file.seekable() else None, 0
            with progress(source.label, size, " documents" if size is None else "B") as reach:
                for batch in self._parse(file, source):
                    rows += len(batch[0])
                    # pyarrow closes a file that it has unpacked.
                    reach(rows if size is None else size if file.closed else file.tell())
                    yield batch

    def _parse(self, file: BinaryIO, source: Source) -> Iterator[Batch]:
        if self.form == "parquet":
            return parquet.rows(file, source)
        if self.form == "excel":
            inputs = replace(source.inputs, delimiter=",", quote=None, escape=None)
            reader = text.reader_of(excel.as_csv(file, source), source)
            return self.table.rows(reader, ",", replace(source, inputs=inputs))
        reader = text.opened(file, source)
        if (form := self.form) is None:
            form = self._format_by_content(reader, source)
            self.form = form if reader.head(10).strip() else None
        if form == "text":
            return text.lines(reader, source)
        if form == "jsonl":
            return objects(reader, source)
        return self.table.rows(reader, "\t" if form == "tsv" else ",", source)

    def _format_by_content(self, reader: RecordReader, source: Source) -> str:
        inputs, start = source.inputs, reader.head(10)
        if inputs.delimiter or inputs.no_header:
            return "csv"
        # The --column may be meant for other files, unless this one has it too.
        names = (each for name in inputs.columns for each in (name, name.partition(".")[0]))
        column = "|".join(map(re.escape, filter(None, names)))
        is_named = re.search(rf'(?im)(^|[,;\t|"]) *({column}) *($|[,;\t|"])', start)
        if inputs.columns and (is_named or source.is_part or not self.any_is_table):
            return "jsonl" if _JSON_START.match(start) else "csv"
        advice = "pass --column to read that column, or --input-format text to read each line"
        if _is_json(start):
            raise ValueError(f"it begins as JSON does; {advice}")
        if header := reader.likely_header(".txt" in Path(source.name.lower()).suffixes):
            raise ValueError(f"it begins as a table does, with {header}; {advice}")
        return "text"


def _is_json(start: str) -> bool:
    with suppress(ValueError, RecursionError):
        if found := _JSON_START.match(start):
            return bool(json.JSONDecoder().raw_decode(start, found.end() - 1))
    return bool(re.match(r'\s*\[\s*\{\s*"', start))

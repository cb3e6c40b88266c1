"""Opens what the user named, and streams its documents."""

import gzip
import io
import os
import re
import sys
import zlib
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from . import _records, _tables
from ._terminal import with_progress

_SAMPLE_LINES = 10
_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
}


class InputError(ValueError):
    """Its message names the file."""


def documents(args: Namespace) -> Iterator[str]:
    if args.files.count("-") > 1:
        raise InputError("standard input can be read only once")
    for name in args.files:
        if name != "-":
            os.stat(name)
    any_is_table = any(map(_format_by_name, args.files))
    for name in args.files:
        is_folder = name != "-" and os.path.isdir(name)
        yield from _folder(name, args) if is_folder else _file(name, args, any_is_table)


def _has_table_options(args: Namespace) -> bool:
    return bool(args.column or args.delimiter or args.no_header)


def _format_by_name(name: str) -> str | None:
    return _FORMATS.get(Path(name.lower().removesuffix(".gz")).suffix)


def files_in(name: str) -> list[Path]:
    """The files of a folder that are documents, in the same order on every system."""

    def fail(error: OSError) -> None:
        raise error

    paths = []
    for folder, folders, files in os.walk(name, onerror=fail):
        folders[:] = (inner for inner in folders if not inner.startswith("."))
        paths += [Path(folder, file) for file in files if not file.startswith(".")]
    return sorted((path for path in paths if not path.is_fifo()), key=lambda path: path.parts)


def _folder(name: str, args: Namespace) -> Iterator[str]:
    paths = files_in(name)
    formats = {_format_by_name(path.name) for path in paths} - {None}
    if (
        "parquet" in formats
        or (formats and _has_table_options(args))
        or args.input_format not in (None, "text")
    ):
        raise InputError(
            f"{name}: each file of a folder is one document; name tables, as in {name}/*"
        )

    def read(path: Path) -> str:
        with (
            _naming(str(path)),
            open(path, "rb") as file,
            _decoded(file, path.name, args.encoding) as text,
        ):
            return "".join(islice(_lines(text), args.skip_lines, None))

    return with_progress(map(read, paths), name, len(paths))


def _file(name: str, args: Namespace, any_is_table: bool) -> Iterator[str]:
    form = args.input_format or _format_by_name(name)
    label = "standard input" if name == "-" else name
    with _naming(label), nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
        if form == "parquet":
            n_rows, texts = _records.parquet(file, args.column or "text")
            yield from with_progress(texts, label, n_rows)
            return
        with _decoded(file, name, args.encoding) as text:
            texts = _parse(islice(_lines(text), args.skip_lines, None), form, args, any_is_table)
            if file.seekable():
                yield from with_progress(texts, label, os.fstat(file.fileno()).st_size, file.tell)
            else:
                yield from with_progress(texts, label, None)


def _parse(
    lines: Iterator[str], form: str | None, args: Namespace, any_is_table: bool
) -> Iterator[str]:
    if form is None:
        sample = list(islice(lines, _SAMPLE_LINES))
        form, lines = _format_by_options("".join(sample), args, any_is_table), chain(sample, lines)
    if form == "text":
        return (line.removesuffix("\n") for line in lines)
    if form == "jsonl":
        return _records.json_lines(lines, args.column or "text", args.skip_lines)
    return _tables.column_of(lines, "\t" if form == "tsv" else ",", args)


def _format_by_options(start: str, args: Namespace, any_is_table: bool) -> str:
    if not _has_table_options(args):
        return "text"
    if args.delimiter or args.no_header:
        return "csv"
    # The --column may be meant for other files, unless this one has it too.
    is_named = re.search(rf'(?im)(^|[,;\t|"]) *{re.escape(args.column)} *($|[,;\t|"])', start)
    if not is_named and any_is_table:
        return "text"
    return "jsonl" if start.lstrip().startswith("{") else "csv"


def _decoded(file: BinaryIO, name: str, encoding: str) -> io.TextIOWrapper:
    """Every kind of line break will come as a newline."""
    source: Any = gzip.GzipFile(fileobj=file, mode="rb") if name.lower().endswith(".gz") else file
    return io.TextIOWrapper(source, encoding)


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    for number, line in enumerate(text, 1):
        if number == 1 and "\0" in line:
            raise ValueError("it begins with NULs; if it is text, try --encoding utf-16-le")
        yield line.removeprefix("\ufeff")


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{name}: cannot be decoded; if it is text, give its --encoding, such as cp1252, "
            "latin-1 or utf-16; if it is compressed and not named .gz, unpack it"
        ) from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{name}: not a whole gzip file ({error})") from None
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None

"""What a file's name says of its format and its compression."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from os.path import splitext
from typing import Any, BinaryIO, NoReturn

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".parq": "parquet",
    ".pq": "parquet",
}


def format_of(name: str) -> str | None:
    stem, suffix = splitext(name.lower())
    if suffix in _COMPRESSIONS:
        return _FORMATS.get(splitext(stem)[1])
    # Parquet is compressed within, and a last suffix may say how.
    if suffix in (".br", ".brotli", ".lzo") and format_of(stem) == "parquet":
        return "parquet"
    return _FORMATS.get(suffix)


@contextmanager
def unpacked(file: BinaryIO, name: str) -> Iterator[BinaryIO]:
    if (compression := _COMPRESSIONS.get(splitext(name)[1].lower())) is None:
        yield file
        return
    kind, opened = compression
    try:
        with opened(file) as stream:
            yield stream
    except ImportError as error:
        raise ValueError(f"{kind} needs the module {error.name}: install it, or unpack") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise ValueError(f"not a whole {kind} file ({error})") from None


# Python may be built without bz2 and lzma, and pyarrow is optional.
def _bzip2(file: BinaryIO) -> Any:
    import bz2

    return bz2.open(file)


@contextmanager
def _xz(file: BinaryIO) -> Iterator[Any]:
    import lzma

    try:
        with lzma.open(file) as stream:
            yield stream
    except lzma.LZMAError as error:
        raise OSError(error) from None


def _by_arrow(codec: str, file: BinaryIO) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(file, codec)


def _only_member(file: BinaryIO) -> Any:
    try:
        archive = zipfile.ZipFile(file)
        members = [
            each
            for each in archive.namelist()
            if not each.endswith("/") and not each.startswith("__MACOSX/")
        ]
        if len(members) != 1:
            raise ValueError(f"it holds {len(members)} files, not one; unpack it")
        return archive.open(members[0])
    except RuntimeError as error:
        raise ValueError(f"{error}; unpack it") from None


def _refuse(file: BinaryIO) -> NoReturn:
    raise ValueError("Snappy can be read only within Parquet; unpack it")


_COMPRESSIONS: dict[str, tuple[str, Callable[[BinaryIO], Any]]] = {
    ".gz": ("gzip", gzip.open),
    ".gzip": ("gzip", gzip.open),
    ".bz2": ("bzip2", _bzip2),
    ".xz": ("xz", _xz),
    ".zip": ("zip", _only_member),
    ".zst": ("zstd", partial(_by_arrow, "zstd")),
    ".zstd": ("zstd", partial(_by_arrow, "zstd")),
    ".lz4": ("LZ4 frame", partial(_by_arrow, "lz4")),
    # Hadoop's default is a zlib stream, which Arrow's gzip also reads.
    ".deflate": ("zlib", partial(_by_arrow, "gzip")),
    ".snappy": ("Snappy", _refuse),
}

"""What a file's name says of its format and its compression."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from os.path import splitext
from typing import Any, BinaryIO, NoReturn

BLOCK = 1 << 20

_SUFFIXES = {
    "csv": ".csv",
    "tsv": ".tsv .tab",
    "jsonl": ".jsonl .ndjson .json",
    "parquet": ".parquet .parq .pq",
    "excel": ".xlsx .xlsm .xlsb .xls .ods",
}
_FORMATS = {suffix: form for form, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
NAMES = [*_SUFFIXES, "text"]


def format_of(name: str) -> str | None:
    stem, suffix = splitext(name.lower())
    if suffix in _COMPRESSIONS:
        return _FORMATS.get(splitext(stem)[1])
    # Parquet is compressed within, and a last suffix may say how.
    if suffix in (".br", ".brotli", ".lzo") and format_of(stem) == "parquet":
        return "parquet"
    return _FORMATS.get(suffix)


def unpacked(file: BinaryIO, name: str) -> Iterator[bytes]:
    """Return the file's contents, in blocks."""
    if (compression := _COMPRESSIONS.get(splitext(name)[1].lower())) is None:
        # From a pipe, this takes what has come, and waits for no more.
        yield from iter(partial(file.read1, BLOCK), b"")  # type: ignore[attr-defined]
        return
    kind, blocks_of = compression
    try:
        yield from blocks_of(file)
    except ImportError as error:
        raise ValueError(f"{kind} needs the module {error.name}: install it, or unpack") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise ValueError(f"not a whole {kind} file ({error})") from None


def _blocks(stream: Any) -> Iterator[bytes]:
    with stream:
        yield from iter(partial(stream.read, BLOCK), b"")


def _streams(file: BinaryIO, new_decompressor: Callable[[], Any]) -> Iterator[bytes]:
    """`lzma.open` and `bz2.open` stop in silence at padding, or at a damaged later stream."""
    packed = b""
    while True:
        decompressor = new_decompressor()
        while not decompressor.eof:
            if decompressor.needs_input and not (packed := packed or file.read(BLOCK)):
                raise EOFError("it is cut short")
            yield decompressor.decompress(packed, BLOCK)
            packed = b""
        packed = decompressor.unused_data
        while not (packed := packed.lstrip(b"\0")):
            if not (packed := file.read(BLOCK)):
                return


# Python may be built without bz2 and lzma, and pyarrow is optional.
def _bzip2(file: BinaryIO) -> Iterator[bytes]:
    import bz2

    return _streams(file, bz2.BZ2Decompressor)


def _xz(file: BinaryIO) -> Iterator[bytes]:
    import lzma

    try:
        yield from _streams(file, partial(lzma.LZMADecompressor, lzma.FORMAT_XZ))
    except lzma.LZMAError as error:
        raise OSError(error) from None


def _by_arrow(codec: str, file: BinaryIO) -> Iterator[bytes]:
    import pyarrow as pa

    return _blocks(pa.CompressedInputStream(file, codec))


def _only_member(file: BinaryIO) -> Iterator[bytes]:
    try:
        archive = zipfile.ZipFile(file)
        members = [
            each
            for each in archive.namelist()
            if not each.endswith("/") and not each.startswith("__MACOSX/")
        ]
        if len(members) != 1:
            raise ValueError(f"it holds {len(members)} files, not one; unpack it")
        return _blocks(archive.open(members[0]))
    except RuntimeError as error:
        raise ValueError(f"{error}; unpack it") from None


def _refuse(file: BinaryIO) -> NoReturn:
    raise ValueError("Snappy can be read only within Parquet; unpack it")


_COMPRESSIONS: dict[str, tuple[str, Callable[[BinaryIO], Iterator[bytes]]]] = {
    ".gz": ("gzip", lambda file: _blocks(gzip.GzipFile(fileobj=file))),
    ".gzip": ("gzip", lambda file: _blocks(gzip.GzipFile(fileobj=file))),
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

"""Opens any format of text for the engine's parser, and reads plain text."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO

from ... import _core
from .formats import unpacked
from .source import Batch, Source

# A bad byte becomes a lone surrogate, which the parser refuses with the number of its line.
_BAD_BYTE, _MARKING = "\udfff", "rapidtfidf.mark"
codecs.register_error(_MARKING, lambda error: (_BAD_BYTE, error.end))

_SIGNATURES = {
    b"PAR1": "if it is Parquet, pass --input-format parquet",
    b"PK\x03\x04": "if it is a workbook, pass --input-format excel; unpack an archive",
    b"\xd0\xcf\x11\xe0": "if it is a workbook, pass --input-format excel",
}


def opened(file: BinaryIO, source: Source) -> _core.RecordReader:
    blocks = unpacked(file, source.name)
    if codecs.lookup(source.inputs.encoding).name not in ("utf-8", "utf-8-sig"):
        blocks = _as_utf8(blocks, source.inputs.encoding)
    return reader_of(_unless_binary(blocks), source)


def reader_of(blocks: Iterator[bytes], source: Source) -> _core.RecordReader:
    inputs = source.inputs
    return _core.RecordReader(
        blocks,
        skip_lines=inputs.skip_lines,
        line_ends=inputs.line_ends,
        blank_lines=inputs.blank_lines,
    )


def lines(reader: _core.RecordReader, source: Source) -> Iterator[Batch]:
    for column in source.others:
        raise ValueError(
            f"it is read as plain text, which has no column {column.name!r}; pass --column or "
            f"--input-format if it is a table, else {column.flag} ''"
        )
    return reader


def _as_utf8(blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(blocks, encoding, _MARKING):
            yield text.encode("utf-8", "surrogatepass")
    except UnicodeError:
        # Some decoders raise in spite of a handler, as UTF-16 does without a byte order mark.
        yield _BAD_BYTE.encode("utf-8", "surrogatepass")


def _unless_binary(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Text may have a stray NUL. UTF-16 and binary files have several, from their first line on."""
    first = next(filter(None, blocks), b"")
    start = first[:4096]
    advice = _SIGNATURES.get(start[:4])
    if start.count(0) > 1 and (advice or b"\n" not in start[: start.index(0)].removesuffix(b"\n")):
        usual = "if it is text, give its --encoding, such as utf-16; unpack an archive"
        raise ValueError(f"it has NULs from its start; {advice or usual}")
    yield first
    yield from blocks

"""Turns bytes into lines. A newline ends a line; in a file that has none, a carriage return."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO

from ._source import Source

# The decoder puts this lone surrogate for bad bytes, so that their line can be counted. No line
# that leaves this module has one.
NOT_TEXT = "\udfff"
_MARK = "rapidtfidf.mark"
codecs.register_error(_MARK, lambda error: (NOT_TEXT, error.end))

_BLOCK = 1 << 16
_MOST_HELD = 1 << 22
_BYTE_ORDER_MARK = "\ufeff"
_IF_NOT_TEXT = "if it is an archive, unpack it; if it is Parquet, pass --input-format parquet"


def lines_of(file: BinaryIO, source: Source, quote: str = "") -> Iterator[str]:
    """The lines after --skip-lines, without their ends. `quote` is that of a table's cells."""
    lines = chain.from_iterable(_batches(_blocks(file, source), source, quote))
    return islice(lines, source.args.skip_lines, None)


def whole(file: BinaryIO, source: Source) -> str:
    """The text after --skip-lines, with a newline for every kind of line break."""
    text = "".join(_blocks(file, source))
    end = "\n" if "\n" in text else "\r"
    _check(text, end, 1)
    *skipped, text = text.split(end, source.args.skip_lines)
    if len(skipped) < source.args.skip_lines:
        return ""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(f"(?m)^{_BYTE_ORDER_MARK}", "", text) if _BYTE_ORDER_MARK in text else text


def _blocks(file: BinaryIO, source: Source) -> Iterator[str]:
    """The text, as far as the block with the first bad byte."""
    chunks = iter(partial(file.read, _BLOCK), b"")
    try:
        for block in codecs.iterdecode(chunks, source.args.encoding, _MARK):
            yield block
            if NOT_TEXT in block:
                return
    except UnicodeError:
        # Some decoders raise in spite of a handler, as UTF-16 does without a byte order mark.
        yield NOT_TEXT


def _batches(blocks: Iterator[str], source: Source, quote: str) -> Iterator[list[str]]:
    # Only its end shows that a file has no newline, and a pipe cannot be read again.
    with SpooledTemporaryFile(
        _MOST_HELD, "w+", encoding="utf-8", errors="surrogatepass", newline=""
    ) as seen:
        end = _line_end(_copied(blocks, seen), quote)
        seen.seek(0)
        number, lines = 1, []
        for text in _whole_lines(chain(iter(partial(seen.read, _BLOCK), ""), blocks), end):
            _check(text, end, number)
            lines = text.split(end)
            if _BYTE_ORDER_MARK in text:
                lines = [line.removeprefix(_BYTE_ORDER_MARK) for line in lines]
            if "\r" in text or end == "\r":
                lines = [line.strip("\r\n") for line in lines]
            number += len(lines)
            yield lines
    if number == 2 and "\r" in lines[0]:
        source.warn("it is one line: carriage returns end lines only in a file without a newline")


def _copied(blocks: Iterable[str], copy: IO[str]) -> Iterator[str]:
    for block in blocks:
        copy.write(block)
        yield block


def _line_end(blocks: Iterable[str], quote: str) -> str:
    """Excel for Mac ends rows with carriage returns, yet has newlines in quoted cells."""
    is_quoted = has_return = False
    for block in blocks:
        pieces = block.split(quote) if quote else [block]
        unquoted = "".join(pieces[is_quoted::2])
        has_return = has_return or "\r" in unquoted
        if "\n" in (unquoted if has_return else block):
            return "\n"
        is_quoted ^= len(pieces) % 2 == 0
    return "\r"


def _whole_lines(blocks: Iterable[str], end: str) -> Iterator[str]:
    """Cut the text again, at line ends, and leave out the one at each cut."""
    begun: list[str] = []
    for block in blocks:
        before, found, after = block.rpartition(end)
        if found:
            text, begun = "".join([*begun, before]), []
            yield text
        begun.append(after)
    if (last := "".join(begun)).strip("\r" + _BYTE_ORDER_MARK):
        yield last


def _check(text: str, end: str, number: int) -> None:
    """`number` is that of the text's first line."""
    if (at := text.find(NOT_TEXT)) >= 0:
        raise ValueError(
            f"line {number + text.count(end, 0, at)} cannot be decoded; if it is text, give its "
            f"--encoding, such as cp1252, latin-1 or utf-16; {_IF_NOT_TEXT}"
        )
    if number == 1 and (at := text.find("\0")) >= 0 and text.find(end, 0, at) < 0:
        raise ValueError(
            f"it begins with NULs; if it is text, try --encoding utf-16-le; {_IF_NOT_TEXT}"
        )

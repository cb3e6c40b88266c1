"""Reads the formats whose records need no layout: plain text, JSON Lines and Parquet."""

import io
import json
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

from ._source import Source

_ROWS_AT_A_TIME = 1024


def folded(name: str) -> str:
    return name.strip().casefold()


def find(column: str, names: Sequence[str]) -> int | None:
    """Return where the column is: by its exact name, else without regard to case and spaces."""
    for fold in (str, folded):
        found = [at for at, name in enumerate(names) if fold(name) == fold(column)]
        if len(found) > 1:
            raise ValueError(
                f"--column {column} could be any of {listed([names[at] for at in found])}"
            )
        if found:
            return found[0]
    return None


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(reprlib.repr, names[:12])) + (", ..." if len(names) > 12 else "")


def plain_text(lines: Iterable[str], source: Source) -> Iterator[str]:
    if source.args.blank_lines:
        yield from lines if source.args.blank_lines == "keep" else filter(str.strip, lines)
        return
    number = last_filled = source.args.skip_lines
    for number, line in enumerate(lines, source.args.skip_lines + 1):
        if line and not line.isspace():
            last_filled = number
        yield line
    if number > last_filled:
        source.warn(
            "line {line} to the end is blank, and each blank line is an empty document, which "
            "changes every idf; pass --blank-lines skip or --blank-lines keep",
            last_filled + 1,
        )


def json_lines(lines: Iterable[str], source: Source) -> Iterator[str]:
    column = source.args.column or "text"
    for number, line in enumerate(lines, source.args.skip_lines + 1):
        if line.strip():
            try:
                yield _text_of(_json_object(line), column)
            except ValueError as error:
                raise ValueError(f"line {number} {error}") from None
        elif source.args.blank_lines == "keep":
            yield ""


def _json_object(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large")
        raise ValueError(
            f"is not JSON ({reason}); JSON Lines has one object a line, "
            "and --input-format names other formats"
        ) from None
    if not isinstance(record, dict):
        raise ValueError("is not a JSON object; JSON Lines has one object a line")
    return record


def _text_of(record: dict[str, Any], column: str) -> str:
    if column not in record:
        if (at := find(column, keys := list(record))) is None:
            raise ValueError(
                f"has no key {column!r}; --column can be {listed(keys) or 'nothing there'}"
            )
        column = keys[at]
    if not isinstance(text := record[column], str | None):
        raise ValueError(
            f"has {reprlib.repr(text)} for {column!r}, which is not text; see --column"
        )
    return text or ""


def parquet(file: BinaryIO, column: str) -> tuple[int, Iterator[str]]:
    """Return the number of rows, and their documents."""
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise ValueError(
            "Parquet needs pyarrow: install it, or the extra rapidtfidf[cli]"
        ) from None

    def damaged(error: Exception) -> ValueError:
        return ValueError(
            f"not a whole Parquet file ({error}); if it was compressed afterwards, unpack it; "
            "--input-format names other formats"
        )

    try:
        # Given an open file, pyarrow cannot take its name for an address. It reads the end first.
        source = file if file.seekable() else io.BytesIO(file.read())
        table = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
        names = table.schema_arrow.names
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged(error) from None
    if (at := find(column, names)) is None:
        raise ValueError(f"no column {column!r}; --column can be {listed(names)}")

    def texts() -> Iterator[str]:
        try:
            for batch in table.iter_batches(_ROWS_AT_A_TIME, columns=[names[at]]):
                for text in batch.column(0).to_pylist():
                    if not isinstance(text, str | None):
                        raise ValueError(
                            f"{names[at]!r} holds {batch.column(0).type}, not text; see --column"
                        )
                    yield text or ""
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise damaged(error) from None

    return table.metadata.num_rows, texts()

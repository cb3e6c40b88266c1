"""Prints results as a table, JSON Lines or CSV. Standard output may be closed, or full."""

import errno
import io
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .. import _core
from .terminal import abandon, clear_of_bars

FORMATS = ("table", "jsonl", "csv")

# For each column, a sequence of JSON's scalars or of lists of them.
Batch = Sequence[Sequence[Any]]


def prepare() -> None:
    """Write the same bytes on every platform, unless the user has chosen an encoding.

    The C locale, which cron and containers have, names ASCII for want of any choice. Windows names
    a code page such as cp1252 for a pipe or a file, whatever the text.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        is_default = sys.stdout.encoding == "ascii" or sys.platform == "win32"
        encoding = "utf-8" if is_default and not os.environ.get("PYTHONIOENCODING") else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="")


def write(
    form: str, names: Sequence[str], batches: Iterable[Batch], rounded: Collection[str] = ()
) -> None:
    """A table shows the `rounded` columns to three places.

    Nothing is printed before the first rows are ready, so an early error leaves no header.
    """
    if sys.stdout is None:
        raise OSError("standard output is closed")
    if form == "csv" and isinstance(sys.stdout, io.TextIOWrapper):
        # CSV has no escapes for the characters that a locale lacks.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    is_rounded = [name in rounded for name in names]
    printer = _core.Printer(form, names, rounded=is_rounded, is_terminal=sys.stdout.isatty())
    for batch in batches:
        if len(batch[0]):
            _show(printer.lines(batch))
    # This is the header, if no rows have come.
    _show(printer.lines([[] for _ in names]))


def flush() -> None:
    if sys.stdout is not None:
        with _writing():
            sys.stdout.flush()


def _show(lines: str) -> None:
    with clear_of_bars(), _writing():
        # An unbuffered stream ignores a write that is cut short. The one after it does fail.
        sys.stdout.writelines([lines[:-1], lines[-1:]])


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        abandon(sys.stdout)
        if sys.platform == "win32" and error.errno == errno.EINVAL:
            raise BrokenPipeError from None
        raise

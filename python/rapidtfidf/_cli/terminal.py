"""What is shown besides results. Standard output and error may each be closed or full."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TextIO

_LONGEST_MESSAGE = 1000
# They are part of how Persian and Indic words are spelt.
_JOINERS = "\u200c\u200d"


def printable(text: str) -> str:
    """Write control characters as escapes, so that they can neither end a line nor act."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or c in _JOINERS else c.encode("unicode_escape").decode() for c in text
    )


def say(message: str) -> None:
    """Write one line to standard error. If that cannot be done, the work goes on without it."""
    message = printable(message)
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[: _LONGEST_MESSAGE // 2]}...{message[-_LONGEST_MESSAGE // 2 :]}"
    if sys.stderr is not None:
        try:
            print(f"rapidtfidf: {message}", file=sys.stderr, flush=True)
        except OSError:
            _abandon(sys.stderr)


def prepare_results() -> None:
    """Write the same bytes on every platform, unless the user has chosen an encoding.

    The C locale, which cron and containers have, names ASCII for want of any choice. Windows names
    a code page such as cp1252 for a pipe or a file, whatever the text.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        is_default = sys.stdout.encoding == "ascii" or sys.platform == "win32"
        encoding = "utf-8" if is_default and not os.environ.get("PYTHONIOENCODING") else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="")


def flush_results() -> None:
    if sys.stdout is not None:
        try:
            with _noticing_a_broken_pipe():
                sys.stdout.flush()
        except OSError:
            _abandon(sys.stdout)
            raise


@contextmanager
def _noticing_a_broken_pipe() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL:
            raise BrokenPipeError from None
        raise


def _abandon(stream: TextIO) -> None:
    """Python's own last flush would fail again, complain, and change the exit status."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _has_bars() -> bool:
    return sys.stderr is not None and sys.stderr.isatty() and bool(find_spec("tqdm"))


def show(results: str) -> None:
    """Print lines to standard output, clear of any bar on the same screen."""
    if _has_bars() and sys.stdout.isatty():
        from tqdm import tqdm

        tqdm.write(results)
    else:
        with _noticing_a_broken_pipe():
            print(results)


@contextmanager
def progress(
    name: str, total: int | None, unit: str = " documents"
) -> Iterator[Callable[[int], object]]:
    """Show a bar, if there is a terminal. Gives a function to call with how much is done."""
    if not _has_bars():
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(desc=printable(name), total=total, unit=unit, unit_scale=True, leave=False) as bar:
        yield lambda done: bar.update(done - bar.n)

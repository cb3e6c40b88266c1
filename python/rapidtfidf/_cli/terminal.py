"""Shows messages and progress. Standard error may be closed, or full."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from typing import TextIO

from .._core import printable

_LONGEST_MESSAGE = 1000


def say(message: str) -> None:
    """Write one line to standard error. If that cannot be done, the work goes on without it."""
    message = printable(message)
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[: _LONGEST_MESSAGE // 2]}...{message[-_LONGEST_MESSAGE // 2 :]}"
    if sys.stderr is not None:
        try:
            print(f"rapidtfidf: {message}", file=sys.stderr, flush=True)
        except OSError:
            abandon(sys.stderr)


def abandon(stream: TextIO) -> None:
    """Python's own last flush would fail again, complain, and change the exit status."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _has_bars() -> bool:
    return sys.stderr is not None and sys.stderr.isatty() and bool(find_spec("tqdm"))


def clear_of_bars() -> AbstractContextManager[None]:
    """Within this, results can be printed on the screen that has a bar."""
    if not (_has_bars() and sys.stdout.isatty()):
        return nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode()  # type: ignore[no-any-return]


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

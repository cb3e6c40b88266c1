"""How many threads a call may use. The number is never part of a model, and changes no result."""

from collections.abc import Iterator
from contextlib import contextmanager

from . import _core


def set_num_threads(n: int | None) -> None:
    """Set the most threads that any call in this process may use. None restores the default."""
    _core.set_threads(n)


@contextmanager
def threads(n: int) -> Iterator[None]:
    """Use at most ``n`` threads for the calls that this thread or task makes inside the block.

    Examples
    --------
    >>> from rapidtfidf import get_num_threads, threads
    >>> with threads(3):
    ...     get_num_threads()
    3
    """
    token = _core.THREADS_HERE.set(_core.checked_threads(n))
    try:
        yield
    finally:
        _core.THREADS_HERE.reset(token)


def get_num_threads() -> int:
    """Return the most threads that a call made here would use.

    Unless it has been set, that is ``RAPIDTFIDF_NUM_THREADS``, else ``OMP_NUM_THREADS``, else the
    number of cores that this process may use.
    """
    return _core.thread_count()

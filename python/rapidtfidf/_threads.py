"""How many threads a call may use. The number is never part of a model, and changes no result."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral

from . import _core
from ._errors import InvalidParameterError

MAX_THREADS = 4096

_for_process: int | None = None
_for_context: ContextVar[int | None] = ContextVar("rapidtfidf_threads", default=None)

# Finding a container's CPU quota means reading several files.
_cores_at_first_use = functools.cache(_core.available_cores)


def set_num_threads(n: int | None) -> None:
    """Set the most threads that any call in this process may use. None restores the default."""
    global _for_process
    _for_process = None if n is None else _checked(n, "the number of threads")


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
    token = _for_context.set(_checked(n, "the number of threads"))
    try:
        yield
    finally:
        _for_context.reset(token)


def get_num_threads() -> int:
    """Return the most threads that a call made here would use.

    Unless it has been set, that is ``RAPIDTFIDF_NUM_THREADS``, else ``OMP_NUM_THREADS``, else the
    number of cores that this process may use.
    """
    return _for_context.get() or _for_process or _from_environment() or _cores()


def _from_environment() -> int | None:
    if ours := os.environ.get("RAPIDTFIDF_NUM_THREADS", "").strip():
        return _checked(int(ours) if ours.isdecimal() else ours, "RAPIDTFIDF_NUM_THREADS")
    # OpenMP allows a list, one number for each level of nesting. A bad value is not our error.
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(int(outermost), MAX_THREADS) if outermost.isdecimal() else None


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return min(_cores_at_first_use(), len(os.sched_getaffinity(0)))
    return _cores_at_first_use()


def _checked(n: object, name: str) -> int:
    if isinstance(n, Integral) and not isinstance(n, bool) and 1 <= int(n) <= MAX_THREADS:
        return int(n)
    raise InvalidParameterError(f"{name} must be an integer from 1 to {MAX_THREADS}, not {n!r}")

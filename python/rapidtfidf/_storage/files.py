"""Opens what `save` and `load` are given: a path, or a binary file object.

The engine checks file objects, and retries their short reads and writes.
"""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from .._errors import InvalidParameterError
from . import atomic

_LONGEST_PATH = 4096
_LONGEST_NAME_SHOWN = 300


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


Destination = str | os.PathLike[str] | Writable


class FileObjectError(Exception):
    """Wraps a file object's own ValueError, so that `load` does not blame it on the model."""


@contextmanager
def reading(source: Any) -> Iterator[Any]:
    """Yield a file for `_core.read_file`. A path is opened; a file object is left open."""
    # Every model has a zero among its first bytes, and no path has.
    is_named_in_bytes = (
        isinstance(source, bytes) and 0 < len(source) < _LONGEST_PATH and 0 not in source
    )
    try:
        if is_named_in_bytes or _is_path(source):
            with _short_names(), open(_checked(source), "rb") as file:
                yield file
        else:
            yield source
    except FileObjectError as wrapper:
        raise wrapper.args[0] from None


@contextmanager
def writing(destination: Any) -> Iterator[Any]:
    """Yield a file for `_core.write_file`. A path is replaced atomically."""
    if _is_path(destination):
        with _short_names(), atomic.replacing(_checked(destination)) as file:
            yield file
    else:
        yield destination


def name_of(file: Any) -> str:
    """Return the name of a path or file object, for error messages."""
    name = file if isinstance(file, bytes) or _is_path(file) else getattr(file, "name", None)
    if isinstance(name, bytes):
        return _shortened(name.decode(errors="replace"))
    return _shortened(os.fsdecode(name)) if _is_path(name) else "the file"  # type: ignore[arg-type]


def _is_path(given: Any) -> bool:
    # Some open files can say where they are, and some paths have `read` and `write`.
    return isinstance(given, str | os.PathLike) and not isinstance(given, io.IOBase)


def _checked(path: Any) -> Any:
    if "\0" in os.fsdecode(path):
        raise InvalidParameterError(f"{name_of(path)!r:.80} is no path: it has a null character")
    return path


def _shortened(name: str) -> str:
    half = _LONGEST_NAME_SHOWN // 2
    return name if len(name) <= _LONGEST_NAME_SHOWN else f"{name[:half]}...{name[-half:]}"


@contextmanager
def _short_names() -> Iterator[None]:
    """Shorten an overlong path in an OSError."""
    try:
        yield
    except OSError as error:
        # Windows has no one error for it, and takes a long path only if it is set up to.
        is_long = sys.platform == "win32" and len(str(error.filename)) > _LONGEST_NAME_SHOWN
        if is_long or error.errno == errno.ENAMETOOLONG:
            error.filename = name_of(error.filename)
        raise

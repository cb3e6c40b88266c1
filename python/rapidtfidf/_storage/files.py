"""Opens what `save` and `load` are given: a path, or a binary file object."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from .._errors import InvalidParameterError
from . import atomic

_PIECE = 1 << 20
_LONGEST_PATH = 4096
_LONGEST_NAME_SHOWN = 300


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class _CarriedError(Exception):
    """Takes a file object's own ValueError past the block, where one is a fault of the model."""


@contextmanager
def reading(source: Any) -> Iterator[Any]:
    """Give a file whose `read` returns all that it is asked for, unless the file ends."""
    # Every model has a zero among its first bytes, and no path has.
    is_named_in_bytes = (
        isinstance(source, bytes) and 0 < len(source) < _LONGEST_PATH and 0 not in source
    )
    if is_named_in_bytes or _is_path(source):
        with _short_names(), open(_checked(source), "rb") as file:
            yield file
        return
    try:
        yield _WholeReads(_with_method(source, "read"))
    except _CarriedError as carrier:
        raise carrier.args[0] from None


@contextmanager
def writing(destination: Any) -> Iterator[Any]:
    """Give a file whose `write` takes all that it is given."""
    if _is_path(destination):
        with _short_names(), atomic.replacing(_checked(destination)) as file:
            yield file
    else:
        yield _WholeWrites(_with_method(destination, "write"))


def name_of(file: Any) -> str:
    """Return what to call it in a message."""
    name = file if isinstance(file, bytes) or _is_path(file) else getattr(file, "name", None)
    is_named = isinstance(name, bytes) or _is_path(name)
    return _shortened(os.fsdecode(name)) if is_named else "the file"  # type: ignore[arg-type]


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
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG or len(str(error.filename)) > _LONGEST_PATH:
            error.filename = name_of(error.filename)
        raise


def _with_method(file: Any, method: str) -> Any:
    if not hasattr(file, method):
        is_data = isinstance(file, bytes | bytearray | memoryview)
        raise InvalidParameterError(
            f"expected a path or a binary file object, not {type(file).__name__:.80}"
            + (": for a model in memory, use io.BytesIO" if is_data else "")
        )
    if isinstance(file, io.TextIOBase):
        raise _not_binary(file)
    return file


def _not_binary(file: Any) -> Exception:
    return InvalidParameterError(
        f"{name_of(file)} is in text mode, but a model is binary: open it with 'rb' or 'wb', "
        "or use io.BytesIO"
    )


def _not_blocking(file: Any) -> Exception:
    return BlockingIOError(errno.EAGAIN, f"{name_of(file)} is not ready: make it a blocking file")


class _WholeReads:
    def __init__(self, file: Readable) -> None:
        self.file = file

    def read(self, size: int = sys.maxsize) -> bytes:
        whole = io.BytesIO()
        while (wanted := size - whole.tell()) > 0 and (piece := self._piece(min(wanted, _PIECE))):
            whole.write(piece)
        return whole.getvalue()

    def _piece(self, size: int) -> bytes:
        try:
            piece = self.file.read(size)
        except UnicodeDecodeError:
            raise _CarriedError(_not_binary(self.file)) from None
        except io.UnsupportedOperation:
            closed = io.UnsupportedOperation(f"{name_of(self.file)} is not open for reading")
            raise _CarriedError(closed) from None
        except ValueError as error:
            raise _CarriedError(error) from None
        if isinstance(piece, str):
            raise _CarriedError(_not_binary(self.file))
        if piece is None:
            raise _not_blocking(self.file)
        return piece


class _WholeWrites:
    def __init__(self, file: Any) -> None:
        self.file = file

    def write(self, data: bytes) -> None:
        rest: Any = data
        while rest:
            rest = memoryview(rest)[self._taken(rest) :]

    def _taken(self, data: bytes) -> int:
        try:
            taken = self.file.write(data)
        except TypeError as error:
            raise _not_binary(self.file) from error
        except io.UnsupportedOperation:
            raise io.UnsupportedOperation(f"{name_of(self.file)} is not open for writing") from None
        if taken is None and isinstance(self.file, io.RawIOBase):
            raise _not_blocking(self.file)
        if type(taken) is not int:
            # It does not say how much it took, so it takes everything.
            return len(data)
        if taken <= 0:
            raise OSError(f"{name_of(self.file)} takes no more bytes")
        return taken


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


Destination = str | os.PathLike[str] | Writable

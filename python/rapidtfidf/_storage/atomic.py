"""Writes a file whole or not at all, and otherwise as writing into it would."""

import errno
import io
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from . import permissions

# Where /dev/stdout and its like lead.
_DESCRIPTOR = re.compile(r"/(?:dev|proc/(?P<process>\d+)(?:/task/\d+)?)/fd/(?P<number>\d+)")
# Of the target's name in a draft's, which must fit wherever the target's does.
_MOST_NAME_BYTES = 100
_TRIES, _PAUSE_SECONDS = 200, 0.01


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a draft, which takes the place of the file only if the block ends without an error.

    A pipe, a device or an open descriptor cannot be replaced, and is written as it stands.
    """
    name, old = os.fsdecode(path), None
    with suppress(FileNotFoundError):
        old = os.stat(name)
    target = _behind_links(name)
    if old and (descriptor := _DESCRIPTOR.fullmatch(target)):
        with io.BufferedWriter(_shared(descriptor)) as stream:
            yield stream
    elif os.path.basename(target) in ("", ".", "..") or (old and not stat.S_ISREG(old.st_mode)):
        # A folder fails here.
        with open(name, "wb") as stream:
            yield stream
    else:
        with _draft_of(target, name, old) as file:
            yield file


def would_replace(path: str) -> bool:
    """Return whether `replacing` would put a new file in the place of an existing one."""
    return os.path.isfile(path) and not _DESCRIPTOR.fullmatch(_behind_links(path))


def _behind_links(path: str) -> str:
    """Unlike `realpath`, stop at a descriptor. `stat` must have ruled out a circle of links."""
    while True:
        folder, name = os.path.split(path)
        path = os.path.join(folder := os.path.realpath(folder), name)
        if _DESCRIPTOR.fullmatch(path) or not os.path.islink(path):
            return path
        path = os.path.join(folder, os.readlink(path))


class _Onward(io.FileIO):
    """Denies having a position: a writer that went back to mend a header would append instead."""

    def seekable(self) -> bool:
        return False

    def tell(self) -> int:
        raise io.UnsupportedOperation("tell")


def _shared(descriptor: re.Match[str]) -> _Onward:
    """To open our own by its name would start anew in the file behind it, even under `>>`."""
    if descriptor["process"] in (None, str(os.getpid())):
        return _Onward(int(descriptor["number"]), "w", closefd=False)
    return _Onward(descriptor[0], "a")


@contextmanager
def _draft_of(target: str, name: str, old: os.stat_result | None) -> Iterator[BinaryIO]:
    if old:
        # Rename ignores the file's permissions, so check them first.
        _once_closed(name, lambda: os.close(os.open(name, os.O_WRONLY)))
        folder = os.stat(os.path.dirname(target))
        if folder.st_mode & stat.S_ISVTX and not _may_replace(old, folder):
            cause = "its folder is sticky, and lets only its owner replace it"
            raise PermissionError(errno.EPERM, cause, name)
    draft = _draft_path(target)
    mode = 0o600 if old else 0o666
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            if old:
                permissions.copy(target, old, draft)
            yield file
            file.flush()
            _flush_drive(file.fileno())
        _once_closed(name, lambda: os.replace(draft, target))
    except OSError as error:
        if error.filename != draft:
            raise
        why = ": its folder does not let a new file take its place" if old else ""
        cause = f"{error.strerror}{why if isinstance(error, PermissionError) else ''}"
        raise OSError(error.errno, cause, name) from None
    finally:
        with suppress(OSError):
            os.unlink(draft)
    _sync(os.path.dirname(target))


def _may_replace(file: os.stat_result, sticky_folder: os.stat_result) -> bool:
    """The rename would tell, but only after all the work."""
    return sys.platform == "win32" or os.geteuid() in (0, file.st_uid, sticky_folder.st_uid)


def _once_closed(name: str, action: Callable[[], None]) -> None:
    """Windows replaces no file that is open. A load or a virus scanner soon closes it."""
    if sys.platform != "win32":
        return action()
    if os.path.exists(name) and not os.access(name, os.W_OK):
        raise PermissionError(errno.EACCES, "It is read-only", name)
    for _ in range(_TRIES):
        with suppress(PermissionError):
            return action()
        time.sleep(_PAUSE_SECONDS)
    raise PermissionError(errno.EACCES, "It is open in a program, or may not be changed", name)


def _flush_drive(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # There, `fsync` leaves the data in the drive's cache. A network drive may offer no more.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _draft_path(target: str) -> str:
    """Name a draft after its target, so that one left by a killed process is seen and known."""
    folder, name = os.path.split(target)
    start = os.fsencode(name)[:_MOST_NAME_BYTES].decode(sys.getfilesystemencoding(), "ignore")
    return os.path.join(folder, f"{start}.{os.urandom(8).hex()}.draft")


def _sync(folder: str) -> None:
    """Make the rename outlast a power cut."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _flush_drive(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        # Windows, some network drives and a folder that we may not list offer no way to.
        if error.errno not in (errno.EACCES, errno.EBADF, errno.EINVAL, errno.ENOTSUP):
            raise

"""Writes a file whole or not at all, and otherwise as writing into it would."""

import errno
import io
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

# Where /dev/stdout and its like lead.
_DESCRIPTOR = re.compile(r"/(?:dev|proc/(?P<process>\d+)(?:/task/\d+)?)/fd/(?P<number>\d+)")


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
        # A rename asks only the folder for leave, so the file is asked here.
        os.close(os.open(name, os.O_WRONLY))
    folder, mode = os.path.dirname(target), 0o600 if old else 0o666
    draft = os.path.join(folder, f".rapidtfidf-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            if old:
                _inherit(draft, target, old)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        if error.filename != draft:
            raise
        why = ": its folder does not let a new file take its place" if old else ""
        cause = f"{error.strerror}{why if isinstance(error, PermissionError) else ''}"
        raise OSError(error.errno, cause, name) from None
    finally:
        with suppress(OSError):
            os.unlink(draft)
    _sync(folder)


def _inherit(draft: str, target: str, old: os.stat_result) -> None:
    """The group comes before the rights that it gets, and the owner when they have been set."""
    _give(draft, -1, old.st_gid)
    with suppress(FileNotFoundError):
        # This brings extended attributes, and with them the access control list.
        shutil.copystat(target, draft)
        os.utime(draft)
    _give(draft, old.st_uid, -1)


def _give(draft: str, owner: int, group: int) -> None:
    if sys.platform != "win32":
        # Only root may give a file away, and others only to a group of their own.
        with suppress(OSError):
            os.chown(draft, owner, group, follow_symlinks=False)


def _sync(folder: str) -> None:
    """Make the rename outlast a power cut."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        # Windows, some network drives and a folder that we may not list offer no way to.
        if error.errno not in (errno.EACCES, errno.EBADF, errno.EINVAL, errno.ENOTSUP):
            raise

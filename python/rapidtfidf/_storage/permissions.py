"""Copies a file's permissions to its replacement, so that no other user gains access."""

import errno
import os
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from . import native_acl

# Linux keeps a POSIX ACL in this attribute: a version, then a tag, rights and an id for each entry.
_ACL = "system.posix_acl_access"
_ACL_VERSION_SIZE = 4
_ACL_ENTRY = struct.Struct("<HHI")
_OWNING_GROUP, _NAMED_GROUP, _MASK, _OTHERS = 0x04, 0x08, 0x10, 0x20


def copy(source: str, status: os.stat_result, draft: str) -> None:
    """Give a private draft the owner, group, mode, ACL and extended attributes of the source.

    Where the group cannot be kept, users move between it and the others, so both get only the
    rights that both had. Rights are granted in one step, since an open file outlasts any change.
    """
    _chown(draft, -1, status.st_gid)
    is_same_group = os.stat(draft).st_gid == status.st_gid
    _copy_attributes(source, draft)
    if acl := _acl_of(source):
        _set_acl(draft, acl if is_same_group else _acl_for_another_group(acl))
    else:
        # An ACL from the folder's default is masked now, but the mode would bring it into force.
        if _acl_of(draft):
            _set_acl(draft, None)
        mode = stat.S_IMODE(status.st_mode)
        os.chmod(draft, mode if is_same_group else _mode_for_another_group(mode))
    if sys.platform in ("win32", "darwin"):
        with _keeping_acl(draft):
            native_acl.copy_acl(source, draft)
    # Last, because only the owner may set the rest.
    _chown(draft, status.st_uid, -1)


def _mode_for_another_group(mode: int) -> int:
    common = mode >> 3 & mode & 0o7
    return mode & ~0o77 | common << 3 | common


def _acl_for_another_group(acl: bytes) -> bytes:
    entries = list(_ACL_ENTRY.iter_unpack(acl[_ACL_VERSION_SIZE:]))
    common = 0o7
    for tag, rights, _ in entries:
        if tag in (_OWNING_GROUP, _NAMED_GROUP, _MASK, _OTHERS):
            common &= rights
    return acl[:_ACL_VERSION_SIZE] + b"".join(
        _ACL_ENTRY.pack(tag, common if tag in (_OWNING_GROUP, _OTHERS) else rights, id_)
        for tag, rights, id_ in entries
    )


def _chown(path: str, owner: int, group: int) -> None:
    if sys.platform != "win32":
        # Only root may give a file away, and others only to a group of their own.
        with suppress(OSError):
            os.chown(path, owner, group, follow_symlinks=False)


def _copy_attributes(source: str, draft: str) -> None:
    """Copy the extended attributes that the user may read and set, apart from the ACL."""
    if sys.platform == "linux":
        with suppress(OSError):
            for name in set(os.listxattr(source)) - {_ACL}:
                with suppress(OSError):
                    os.setxattr(draft, name, os.getxattr(source, name))


def _acl_of(path: str) -> bytes | None:
    if sys.platform == "linux":
        try:
            return os.getxattr(path, _ACL)
        except OSError as error:
            if error.errno not in (errno.ENODATA, errno.ENOTSUP, errno.ENOENT):
                raise
    return None


def _set_acl(path: str, acl: bytes | None) -> None:
    """Set the ACL, which also sets the mode, or with None remove it."""
    if sys.platform == "linux":
        with _keeping_acl(path):
            if acl is None:
                os.removexattr(path, _ACL)
            else:
                os.setxattr(path, _ACL, acl)


@contextmanager
def _keeping_acl(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"its access control list cannot be kept ({error.strerror})"
        raise OSError(error.errno, cause, path) from None

"""Copies an access control list on Windows and macOS, where `os` has no way to."""

import ctypes
import errno
import os
import sys

if sys.platform == "win32":
    _DACL_SECURITY_INFORMATION = 0x4
    # ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED, from a drive that has no such lists.
    _UNSUPPORTED = (1, 50)
    _MOST_DESCRIPTOR_BYTES = 2**17

    def copy_acl(source: str, draft: str) -> None:
        system = ctypes.WinDLL("advapi32", use_last_error=True)
        descriptor = ctypes.create_string_buffer(_MOST_DESCRIPTOR_BYTES)
        part, needed = _DACL_SECURITY_INFORMATION, ctypes.byref(ctypes.c_ulong())
        is_read = system.GetFileSecurityW(source, part, descriptor, len(descriptor), needed)
        is_copied = is_read and system.SetFileSecurityW(draft, part, descriptor)
        if not is_copied and (code := ctypes.get_last_error()) not in _UNSUPPORTED:
            raise ctypes.WinError(code)

else:
    _COPYFILE_ACL = 0x1

    def copy_acl(source: str, draft: str) -> None:
        system = ctypes.CDLL(None, use_errno=True)
        failed = system.copyfile(os.fsencode(source), os.fsencode(draft), None, _COPYFILE_ACL)
        if failed and (code := ctypes.get_errno()) != errno.ENOTSUP:
            raise OSError(code, os.strerror(code))

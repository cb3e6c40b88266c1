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
    _ACL_TYPE_EXTENDED = 0x100
    # The file has no list, or its drive has no such lists.
    _WITHOUT_LIST = (errno.ENOENT, errno.ENOTSUP, errno.EOPNOTSUPP)

    def copy_acl(source: str, draft: str) -> None:
        system = ctypes.CDLL(None, use_errno=True)
        system.acl_get_file.restype = system.acl_init.restype = ctypes.c_void_p
        found = system.acl_get_file(os.fsencode(source), _ACL_TYPE_EXTENDED)
        if not found:
            _check_errno()
        # An empty list removes what the draft has inherited from its folder.
        acl = ctypes.c_void_p(found or system.acl_init(0))
        try:
            if system.acl_set_file(os.fsencode(draft), _ACL_TYPE_EXTENDED, acl):
                _check_errno()
        finally:
            system.acl_free(acl)

    def _check_errno() -> None:
        if (code := ctypes.get_errno()) not in _WITHOUT_LIST:
            raise OSError(code, os.strerror(code))

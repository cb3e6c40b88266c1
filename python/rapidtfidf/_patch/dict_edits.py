"""Notices edits to a plain dict, as `vocabulary_` must remain."""

import ctypes
import functools
import sys
from typing import Any

from .._core import dict_watcher


def edit_counter(mapping: dict[Any, Any]) -> ctypes.c_uint64:
    """Return a number that changes whenever the dict does. The dict must outlive it."""
    if sys.version_info < (3, 12):
        # A dict's version (PEP 509) follows the object's header and the number of items.
        offset = object.__basicsize__ + ctypes.sizeof(ctypes.c_ssize_t)
        return ctypes.c_uint64.from_address(id(mapping) + offset)
    watcher, counter = _watcher()
    ctypes.pythonapi.PyDict_Watch(watcher, ctypes.py_object(mapping))
    return counter


@functools.cache
def _watcher() -> tuple[int, ctypes.c_uint64]:
    """An interpreter has few watchers, so all dicts share one, and its counter."""
    callback, counter = dict_watcher()
    watcher = ctypes.pythonapi.PyDict_AddWatcher(ctypes.c_void_p(callback))
    return watcher, ctypes.c_uint64.from_address(counter)

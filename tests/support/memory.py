"""Caps on the memory of a process, on Linux."""

import ctypes
import itertools
import mmap
import os
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path

# OpenBLAS would take address space, and processor time, for a thread on each core.
QUIET = {"OPENBLAS_NUM_THREADS": "1"}
# glibc then maps each large block afresh, and cannot meet a call from memory that it has kept.
NOTHING_KEPT = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "4096", "MALLOC_TOP_PAD_": "0"}

RIGHT, WRONG, REFUSED = range(3)


@contextmanager
def address_space(limit):
    import resource

    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def address_space_in_use():
    return int(Path("/proc/self/status").read_text().split("VmSize:")[1].split()[0]) << 10


def under_rising_caps(call, after_a_refusal=lambda: None):
    for refusals, spare in enumerate(range(1 << 18, 1 << 30, 1 << 18)):
        print(spare, file=sys.stderr)
        try:
            with address_space(address_space_in_use() + spare):
                result = call()
        except MemoryError:
            after_a_refusal()
        else:
            assert refusals
            return result
    raise AssertionError("no cap was high enough")


def outcome_in_a_fork(call, is_right, limit):
    """Return how the call ends under a cap. A negative number is the signal that killed it."""
    if os.fork() == 0:
        outcome = WRONG
        try:
            with address_space(limit):
                found = call()
            outcome = RIGHT if is_right(found) else WRONG
        except MemoryError:
            outcome = REFUSED
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(outcome)
    return os.waitstatus_to_exitcode(os.wait()[1])


def fill_the_heap():
    """Leak every free block that malloc has, and return the address space in use."""
    malloc, in_use = ctypes.CDLL(None).malloc, address_space_in_use()
    malloc.restype = ctypes.c_void_p
    with address_space(in_use):
        # glibc keeps small blocks apart by their exact size.
        for size in range(2048, 0, -16):
            while malloc(size):
                pass
    return in_use


def assert_survives_every_cap(call, is_right):
    """Raise the cap a page at a time, so that each new page is once the first to be refused."""
    assert is_right(call())
    in_use = fill_the_heap()
    for pages in itertools.count():
        outcome = outcome_in_a_fork(call, is_right, in_use + pages * mmap.PAGESIZE)
        if outcome != REFUSED:
            break
    assert outcome == RIGHT, (pages, outcome)
    assert pages

"""Caps on the memory of a process, on Linux."""

import sys
from contextlib import contextmanager
from pathlib import Path

# OpenBLAS would take address space, and processor time, for a thread on each core.
QUIET = {"OPENBLAS_NUM_THREADS": "1"}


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

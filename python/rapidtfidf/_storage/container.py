"""The layout of a model file: a JSON header, raw arrays and a checksum. See docs/model-files.md."""

import json
import os
import zlib
from typing import Any, BinaryIO

import numpy as np

from .._types import Array

MAX_HEADER = 100_000_000

_START = b'{"__metadata__":{"format":"rapidtfidf",'
_END = b"rapidtfidf\0\0"
_TRAILER = 4 + len(_END)
_DTYPES = {"F64": "<f8", "I64": "<i8", "F32": "<f4", "U32": "<u4", "U8": "|u1"}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}


def write(file: BinaryIO, metadata: dict[str, str], arrays: dict[str, Array]) -> None:
    # With the widest items first, every array is aligned and there are no gaps.
    names = sorted(arrays, key=lambda name: (-arrays[name].itemsize, name))
    stored = {n: np.ascontiguousarray(arrays[n], arrays[n].dtype.newbyteorder("<")) for n in names}
    entries: dict[str, Any] = {"__metadata__": {"format": "rapidtfidf", **metadata}}
    end = 0
    for name, array in (stored | {"trailer": np.empty(_TRAILER, np.uint8)}).items():
        start, end = end, end + array.nbytes
        entries[name] = _entry(_CODES[array.dtype.str], len(array), start)
    header = json.dumps(entries, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    if len(header) > MAX_HEADER:
        raise ValueError(f"the parameters take more than {MAX_HEADER:,} bytes: use pickle")

    checksum, lead = 0, memoryview(len(header).to_bytes(8, "little") + header)
    for part in (lead, *(array.data for array in stored.values())):
        file.write(part)
        checksum = zlib.crc32(part, checksum)
    file.write(checksum.to_bytes(4, "little") + _END)


def read(path: str | os.PathLike[str]) -> tuple[bytes, memoryview]:
    """Return the header and the arrays' bytes, if the file is as it was written."""
    with open(path, "rb") as file:
        lead = file.read(8 + len(_START))
        if not _START.startswith(lead[8:]) or (len(lead) <= 8 and any(lead[4:])):
            raise ValueError("is not a rapidtfidf model, or its start was altered")
        size = int.from_bytes(lead[:8], "little")
        if size > MAX_HEADER and len(lead) > 8:
            raise ValueError(f"was altered: its header claims more than {MAX_HEADER:,} bytes")
        data = lead + file.read()
    header, view = data[8 : 8 + size], memoryview(data)
    if not data.endswith(_END) and len(data) < 8 + size + _declared_size(header):
        raise ValueError(f"is truncated: it ends after {len(data):,} bytes")
    if data[-_TRAILER:] != zlib.crc32(view[:-_TRAILER]).to_bytes(4, "little") + _END:
        raise ValueError("was altered: it does not match its checksum")
    return header, view[8 + size :]


def arrays_in(entries: dict[str, Any], body: memoryview) -> dict[str, Array]:
    """Copy out the arrays, which must fill the body exactly: so none is larger than the file."""
    arrays, end = {}, 0
    for name, entry in entries.items():
        code, (length,) = entry["dtype"], entry["shape"]
        start, end = end, entry["data_offsets"][1]
        if length < 0 or entry != _entry(code, length, start) or end > len(body):
            raise ValueError(f"the array {name!r} does not lie where it should")
        array = np.frombuffer(body[start:end], _DTYPES[code])
        arrays[name] = array.astype(array.dtype.newbyteorder("="))
    if end != len(body):
        raise ValueError("the arrays do not fill the file")
    return arrays


def _entry(code: str, length: int, start: int) -> dict[str, Any]:
    end = start + int(length) * np.dtype(_DTYPES[code]).itemsize
    return {"dtype": code, "shape": [length], "data_offsets": [start, end]}


def _declared_size(header: bytes) -> int:
    try:
        return int(json.loads(header)["trailer"]["data_offsets"][1])
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return 0

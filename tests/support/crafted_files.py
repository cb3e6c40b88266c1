"""Model files in memory, and files that are altered behind a right checksum."""

import io
import json
import zlib

import numpy as np
import rapidtfidf
import safetensors.numpy


def sealed(header, body):
    """A file with a right checksum, whatever it holds."""
    data = len(header).to_bytes(8, "little") + header + body[:-16]
    return data + zlib.crc32(data).to_bytes(4, "little") + body[-12:]


def edited(data, edit):
    end = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:end])
    edit(header)
    return sealed(json.dumps(header, separators=(",", ":")).encode(), data[end:])


def saved(index, **options):
    index.save(file := io.BytesIO(), **options)
    return file.getvalue()


def loaded(data):
    return rapidtfidf.load(io.BytesIO(data))


def metadata_of(data):
    return json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]


def with_arrays(data, arrays):
    """The file with other arrays, of any size, and a right checksum."""
    header, body = {"__metadata__": metadata_of(data)}, b""
    for name, array in arrays.items():
        dtype = f"{array.dtype.kind.upper()}{array.itemsize * 8}"
        offsets = [len(body), len(body) + array.nbytes]
        header[name] = {"dtype": dtype, "shape": [len(array)], "data_offsets": offsets}
        body += array.tobytes()
    return sealed(json.dumps(header, separators=(",", ":")).encode(), body[:-16] + data[-16:])


def arrays_of(data):
    arrays, header = safetensors.numpy.load(data), data[8 : 8 + int.from_bytes(data[:8], "little")]
    places = {name: entry.get("data_offsets") for name, entry in json.loads(header).items()}
    return {name: arrays[name] for name in sorted(arrays, key=places.get)}


def spoilt(array):
    yield from (array[:0], array[1:], array[::-1], np.tile(array, 2), np.zeros_like(array))
    yield array.astype(np.int64 if array.dtype.kind == "f" else np.float64)
    limits = np.finfo(array.dtype) if array.dtype.kind == "f" else np.iinfo(array.dtype)
    for value in 0, 99, limits.min, limits.max, *[np.nan] * (array.dtype.kind == "f"):
        for at in {0, len(array) // 2, len(array) - 1}:
            yield np.where(np.arange(len(array)) == at, array.dtype.type(value), array)

"""Tells what a file holds by its contents, since any file may have any name."""

import zipfile
from contextlib import suppress
from typing import BinaryIO, Literal

from .. import _core
from .save import VERSION

Kind = Literal["a model", "an index", "a predictor", "a matrix"]

_KINDS_BY_CLASS: dict[str, Kind] = {"Index": "an index", "Predictor": "a predictor"}
_ZIP_START = b"PK\x03\x04"
# What `scipy.sparse.save_npz` writes for every sparse format, and for some.
_MATRIX_ARRAYS = {"format", "shape", "data"}
_OPTIONAL_ARRAYS = {"indices", "indptr", "row", "col", "coords", "offsets", "_is_array"}


def kind_of(file: BinaryIO) -> Kind | None:
    is_zip = file.read(len(_ZIP_START)) == _ZIP_START
    file.seek(0)
    with suppress(ValueError, KeyError):
        metadata, _ = _core.read_file(file, VERSION)
        return _KINDS_BY_CLASS.get(metadata["class"], "a model")
    return "a matrix" if is_zip and _is_matrix(file) else None


def _is_matrix(file: BinaryIO) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            arrays = {name.removesuffix(".npy") for name in archive.namelist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False
    return arrays - _OPTIONAL_ARRAYS == _MATRIX_ARRAYS

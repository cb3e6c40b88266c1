"""Decides whether -o may replace the file that is there."""

import os
import stat
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, Literal

from .. import _core
from .._storage import atomic
from .._storage.save import VERSION
from .errors import UsageError
from .readers.folder import files_in

Kind = Literal["a model", "an index", "a predictor", "a matrix"]

_KINDS_BY_CLASS: dict[str, Kind] = {"Index": "an index", "Predictor": "a predictor"}
_ZIP_START = b"PK\x03\x04"
# What `scipy.sparse.save_npz` writes for every sparse format, and for some.
_MATRIX_ARRAYS = {"format", "shape", "data"}
_OPTIONAL_ARRAYS = {"indices", "indptr", "row", "col", "coords", "offsets", "_is_array"}


def refuse_input(output: str, inputs: list[str]) -> None:
    """Raise if the output is an input under any name, or a file within an input folder."""
    try:
        status = os.stat(output)
    except OSError:
        return
    if any(os.path.samestat(status, each) for each in _statuses(inputs)):
        raise UsageError(f"-o {output} would overwrite an input")


def refuse_other_kind(output: str, kind: Kind) -> None:
    """Raise if writing would replace a file that is neither empty nor of this kind."""
    if not atomic.would_replace(output) or not os.path.getsize(output):
        return
    try:
        with open(output, "rb") as file:
            found = _kind_of(file)
    except OSError as error:
        what = f"a file that cannot be read ({error.strerror})"
    else:
        if found == kind:
            return
        what = f"{found} with {kind}" if found else f"a file that is not {kind}"
    raise UsageError(f"-o {output} would replace {what}; choose another name, or pass --force")


def _statuses(inputs: list[str]) -> Iterator[os.stat_result]:
    """An input that is missing or closed is left out: reading it will report that."""
    for name in inputs:
        # A stop list or a model may be in a file named "-", so that is looked for too.
        for path in files_in(name) if name != "-" and os.path.isdir(name) else [name]:
            with suppress(OSError):
                yield os.stat(path)
    if "-" in inputs and sys.stdin is not None:
        with suppress(OSError):
            # One terminal or socket may well be both standard input and the output.
            if stat.S_ISREG((status := os.fstat(sys.stdin.fileno())).st_mode):
                yield status


def _kind_of(file: BinaryIO) -> Kind | None:
    """Judge by the contents, since any file may have any name."""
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

"""Writes the matrix of documents."""

import sys
import traceback
from typing import Any, BinaryIO

from ... import _sparse as sp
from ..._storage import atomic
from .. import destination, vectorizers
from ..options import Destination, Inputs
from ..readers import records


def run(model: str, inputs: Inputs, to: Destination) -> None:
    destination.check(to, [model, *inputs.files], "a matrix")
    matrix = vectorizers.saved_in(model).transform(records.documents(records.batches(inputs)))
    with destination.writing(to), atomic.replacing(to.output) as file:
        _write_matrix(matrix, file)


def _write_matrix(matrix: Any, file: BinaryIO) -> None:
    try:
        sp.save_npz(file, matrix, compressed=False)
    except BaseException as error:
        # An older numpy leaves its archive open, which prints a second error when it is freed.
        hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
        while error:
            traceback.clear_frames(error.__traceback__)
            error = error.__context__  # type: ignore[assignment]
        sys.unraisablehook = hook
        raise

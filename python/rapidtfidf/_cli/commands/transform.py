"""Writes the matrix of documents."""

import sys

from ... import _sparse as sp
from ..._storage import atomic
from .. import destination, vectorizers
from ..options import Destination, Inputs
from ..readers import records


def run(model: str, inputs: Inputs, to: Destination) -> None:
    destination.check(to, [model, *inputs.files], "a matrix")
    matrix = vectorizers.saved_in(model).transform(records.documents(records.batches(inputs)))
    with destination.writing(to), atomic.replacing(to.output) as file:
        try:
            sp.save_npz(file, matrix, compressed=False)
        except BaseException:
            # An older numpy leaves its archive open, which prints a second error as it is freed.
            sys.unraisablehook = lambda _: None
            raise

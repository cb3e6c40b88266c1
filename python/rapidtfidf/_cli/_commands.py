"""The commands that make models and matrices."""

import sys
import traceback
from argparse import Namespace
from typing import Any, BinaryIO

from .. import _sparse as sp
from .._storage import atomic
from . import _output, _stop_words, _vectorizers
from ._inputs import documents


def fit(args: Namespace) -> None:
    inputs = [*args.files, *_stop_words.files_of(args)]
    _output.check(args.output, inputs, "a model", force=args.force)
    model = _vectorizers.from_flags(args).fit(documents(args))
    with _output.writing(args.output):
        model.save(args.output, statistics=False)


def transform(args: Namespace) -> None:
    _output.check(args.output, [args.model, *args.files], "a matrix", force=args.force)
    matrix = _vectorizers.saved_in(args.model).transform(documents(args))
    with _output.writing(args.output), atomic.replacing(args.output) as file:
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

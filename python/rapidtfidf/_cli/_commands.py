"""The commands that make models, matrices and keywords."""

import json
import sys
import traceback
from argparse import Namespace
from typing import Any, BinaryIO

import scipy.sparse as sp

from .._estimators.transformer import TfidfTransformer
from .._predictor.predictor import Predictor
from .._search.index import Index
from .._storage import atomic
from .._storage.reader import load
from . import _output, _vectorizers
from ._inputs import documents
from ._terminal import printable

_ROWS_AT_A_TIME = 4096


def fit(args: Namespace) -> None:
    _output.check(args.output, args.files)
    with _vectorizers.in_terms_of_flags():
        model = _vectorizers.from_flags(args).fit(documents(args))
    with _output.writing(args.output):
        model.save(args.output)


def transform(args: Namespace) -> None:
    _output.check(args.output, [args.model, *args.files])
    model = load(args.model)
    if isinstance(model, TfidfTransformer):
        raise ValueError(f"{args.model} is a TfidfTransformer, which takes counts and not text")
    if isinstance(model, Index):
        raise ValueError(f"{args.model} is an index, not a model; rapidtfidf search reads it")
    if isinstance(model, Predictor):
        raise ValueError(f"{args.model} is a predictor; rapidtfidf predict reads it")
    matrix = model.transform(documents(args))
    with _output.writing(args.output), atomic.replacing(args.output) as file:
        _write_matrix(matrix, file)


def _write_matrix(matrix: Any, file: BinaryIO) -> None:
    try:
        sp.save_npz(file, matrix, compressed=False)
    except BaseException as error:
        # An older numpy leaves its archive open, which fails again, aloud, when it is freed.
        hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
        while error:
            traceback.clear_frames(error.__traceback__)
            error = error.__context__  # type: ignore[assignment]
        sys.unraisablehook = hook
        raise


def keywords(args: Namespace) -> None:
    if sys.stdout is None:
        raise OSError("standard output is closed")
    vectorizer = _vectorizers.from_flags(args)
    with _vectorizers.in_terms_of_flags():
        matrix = vectorizer.fit_transform(documents(args))
    width = max(len("row"), len(str(matrix.shape[0])))
    if args.format == "table":
        print(f"{'row':>{width}}  keywords")
    for start in range(0, matrix.shape[0], _ROWS_AT_A_TIME):
        rows = vectorizer.top_terms(matrix[start : start + _ROWS_AT_A_TIME], args.k)
        for number, best in enumerate(rows, start + 1):
            print(
                _as_json(best)
                if args.format == "jsonl"
                else f"{number:>{width}}  {_as_text(best)}".rstrip()
            )


def _as_json(best: list[tuple[str, float]]) -> str:
    return json.dumps(
        {"terms": [term for term, _ in best], "weights": [weight for _, weight in best]}
    )


def _as_text(best: list[tuple[str, float]]) -> str:
    return ", ".join(f"{printable(term)} {weight:.3f}" for term, weight in best)

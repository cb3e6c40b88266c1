"""What each command does."""

import json
import sys
import traceback
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import scipy.sparse as sp

from .._estimators.bm25 import BM25Vectorizer
from .._estimators.text import TextVectorizer
from .._estimators.transformer import TfidfTransformer
from .._storage import atomic
from .._storage.reader import load
from . import _arguments, _output
from ._arguments import UsageError
from ._inputs import documents
from ._source import InputError
from ._terminal import printable

_ROWS_AT_A_TIME = 4096


def fit(args: Namespace) -> None:
    _output.check(args.output, args.files)
    with _in_terms_of_flags():
        model = _vectorizer(args).fit(documents(args))
    with _output.writing(args.output):
        model.save(args.output)


def transform(args: Namespace) -> None:
    _output.check(args.output, [args.model, *args.files])
    model = load(args.model)
    if isinstance(model, TfidfTransformer):
        raise ValueError(f"{args.model} is a TfidfTransformer, which takes counts and not text")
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
    vectorizer = _vectorizer(args)
    with _in_terms_of_flags():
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


COMMANDS = {"fit": fit, "transform": transform, "keywords": keywords}


def _as_json(best: list[tuple[str, float]]) -> str:
    return json.dumps(
        {"terms": [term for term, _ in best], "weights": [weight for _, weight in best]}
    )


def _as_text(best: list[tuple[str, float]]) -> str:
    return ", ".join(f"{printable(term)} {weight:.3f}" for term, weight in best)


def _vectorizer(args: Namespace) -> TextVectorizer | BM25Vectorizer:
    params: dict[str, Any] = {k: v for k, v in vars(args).items() if k in _arguments.VECTORIZER}
    if "ngram_range" in params:
        params["ngram_range"] = tuple(params["ngram_range"])
    vectorizer = BM25Vectorizer() if args.bm25 else TextVectorizer()
    if foreign := params.keys() - vectorizer.get_params():
        relation = "does not go with" if args.bm25 else "needs"
        raise UsageError(f"{_arguments.flag(min(foreign))} {relation} --bm25")
    return vectorizer.set_params(**params)


@contextmanager
def _in_terms_of_flags() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise ValueError(_arguments.in_terms_of_flags(str(error))) from None

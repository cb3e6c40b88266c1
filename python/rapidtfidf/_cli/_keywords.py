"""The command that lists each document's weightiest words: keywords."""

import pickle
import re
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np

from .._types import Table
from . import _corpus, _results, _vectorizers
from ._arguments import UsageError
from ._corpus import Corpus
from ._inputs import can_be_read_twice
from ._parameters import flag
from ._results import Batch
from ._source import InputError, InputWarning

_ROWS_AT_A_TIME = 512
_MOST_HELD = 1 << 22
_WHITE_SPACE = re.compile(r"\s+")


def keywords(args: Namespace) -> None:
    batches = _corpus.batches(args, _ROWS_AT_A_TIME)
    if args.model is not None:
        _write(args, _saved(args), batches)
        return
    # The words are in the text, so that is read again after the fit: a pipe from a copy.
    vectorizer, is_copied = _vectorizers.from_flags(args), not can_be_read_twice(args)
    with SpooledTemporaryFile(_MOST_HELD) as copy:
        batches = _copied(batches, copy) if is_copied else batches
        n_rows = vectorizer.fit(text for each in batches for text in each.texts).n_documents_
        _write(args, vectorizer, _copies_in(copy) if is_copied else _again(args, n_rows), n_rows)


def _saved(args: Namespace) -> Any:
    if names := ["bm25"] if args.other_weighting else list(_vectorizers.given(args)):
        raise UsageError(f"{flag(names[0])} does not go with --model, which has its own settings")
    vectorizer = _vectorizers.saved_in(args.model)
    if not hasattr(vectorizer, "keywords"):
        raise ValueError(f"{args.model} is a {type(vectorizer).__name__}, which keeps no terms")
    return vectorizer


def _copied(batches: Iterable[Corpus], copy: IO[bytes]) -> Iterator[Corpus]:
    for batch in batches:
        pickle.dump(batch, copy)
        yield batch
    pickle.dump(None, copy)


def _copies_in(copy: IO[bytes]) -> Iterator[Corpus]:
    copy.seek(0)
    return iter(lambda: pickle.load(copy), None)


def _again(args: Namespace, n_documents: int) -> Iterator[Corpus]:
    # The first reading has given every warning.
    warnings.simplefilter("ignore", InputWarning)
    for batch in _corpus.batches(args, _ROWS_AT_A_TIME):
        if (n_documents := n_documents - len(batch)) < 0:
            break
        yield batch
    if n_documents:
        raise InputError("the input changed between the fit and its second reading")


def _write(args: Namespace, vectorizer: Any, batches: Iterable[Corpus], n_rows: int = 0) -> None:
    if args.format == "table":
        names, columns = (
            ["row".rjust(0 if args.id_column else len(str(n_rows))), "keywords"],
            _as_text,
        )
    elif args.format == "csv":
        names, columns = ["row", "term", "word", "weight"], _a_row_for_each_term
    else:
        names, columns = ["row", "terms", "weights", "words"], _as_lists
    # A line's place gives its number.
    first = int(args.format == "jsonl" and not args.id_column)
    results = (columns(each, vectorizer.keywords(each.texts, args.k))[first:] for each in batches)
    _results.write(args.format, names[first:], results)


def _a_row_for_each_term(batch: Corpus, found: Table) -> Batch:
    columns = (found[name].tolist() for name in ("term", "word", "weight"))
    return [batch.ids_of(found["document"].tolist()), *columns]


def _as_lists(batch: Corpus, found: Table) -> Batch:
    spans = list(pairwise(np.searchsorted(found["document"], np.arange(len(batch) + 1)).tolist()))
    columns = (found[name].tolist() for name in ("term", "weight", "word"))
    return [batch.ids, *([column[start:end] for start, end in spans] for column in columns)]


def _as_text(batch: Corpus, found: Table) -> Batch:
    ids, _, weights, words = _as_lists(batch, found)
    return [ids, list(map(_line, words, weights))]


def _line(words: list[Any], weights: list[float]) -> str:
    line = ", ".join(f"{word} {weight:.3f}" for word, weight in zip(words, weights, strict=True))
    return _WHITE_SPACE.sub(" ", line)

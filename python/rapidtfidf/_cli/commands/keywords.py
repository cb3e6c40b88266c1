"""Prints the words that weigh most in each document."""

import pickle
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, starmap
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np

from ... import _core
from ..._types import Table
from .. import output, vectorizers
from ..errors import InputError, InputWarning, UsageError
from ..flags import flag
from ..options import Inputs, Settings
from ..readers import files, records
from ..readers.records import Records

_MOST_HELD = 1 << 22


def run(inputs: Inputs, settings: Settings, model: str | None, k: int, form: str) -> None:
    batches, has_ids = records.batches(inputs), bool(inputs.id_column)
    if model is not None:
        _write(_saved(model, settings), batches, k, form, has_ids)
        return
    # The words are in the text, so that is read again after the fit: a pipe from a copy.
    vectorizer, sizes = vectorizers.from_flags(settings), []
    is_copied = not files.can_be_read_twice(inputs)

    def noted(copy: IO[bytes]) -> Iterator[Records]:
        for batch in batches:
            sizes.append(len(batch))
            if is_copied:
                pickle.dump(replace(batch, texts=list(batch.texts)), copy)
            yield batch

    with SpooledTemporaryFile(_MOST_HELD) as copy:
        vectorizer.fit(records.documents_to_fit(noted(copy), inputs))
        copy.seek(0)
        again = (pickle.load(copy) for _ in sizes) if is_copied else _again(inputs, sum(sizes))
        _write(vectorizer, again, k, form, has_ids, sum(sizes))


def _saved(model: str, settings: Settings) -> Any:
    if names := ["bm25"] if settings.other_weighting else list(settings.params):
        raise UsageError(f"{flag(names[0])} does not go with --model, which has its own settings")
    vectorizer = vectorizers.saved_in(model)
    if not hasattr(vectorizer, "keywords"):
        raise ValueError(f"{model} is a {type(vectorizer).__name__}, which keeps no terms")
    return vectorizer


def _again(inputs: Inputs, n_rows: int) -> Iterator[Records]:
    # The first reading has given every warning.
    warnings.simplefilter("ignore", InputWarning)
    for batch in records.batches(inputs):
        if (n_rows := n_rows - len(batch)) < 0:
            break
        yield batch
    if n_rows:
        raise InputError("the input changed between the fit and its second reading")


def _write(
    vectorizer: Any, batches: Iterable[Records], k: int, form: str, has_ids: bool, n_rows: int = 0
) -> None:
    names, columns = {
        "table": (["row".rjust(0 if has_ids else len(str(n_rows))), "keywords"], _as_text),
        "csv": (["row", "term", "word", "weight"], _a_row_for_each_term),
        "jsonl": (["row", "terms", "weights", "words"], _as_lists),
    }[form]
    # A line's place gives its number.
    first = int(form == "jsonl" and not has_ids)
    results = (columns(each, vectorizer.keywords(each.texts, k))[first:] for each in batches)
    output.write(form, names[first:], results)


def _a_row_for_each_term(batch: Records, found: Table) -> output.Batch:
    columns = (found[name].tolist() for name in ("term", "word", "weight"))
    return [records.take(list(batch.ids), found["document"].tolist()), *columns]


def _as_lists(batch: Records, found: Table) -> output.Batch:
    starts = np.searchsorted(found["document"], np.arange(len(batch) + 1)).tolist()
    rows = list(starmap(slice, pairwise(starts)))
    columns = (found[name].tolist() for name in ("term", "weight", "word"))
    return [batch.ids, *(list(map(column.__getitem__, rows)) for column in columns)]


def _as_text(batch: Records, found: Table) -> output.Batch:
    return [batch.ids, _core.keywords_as_text(found, len(batch))]

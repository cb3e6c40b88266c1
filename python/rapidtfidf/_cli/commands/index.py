"""Stores documents for searching."""

import json
import unicodedata
from collections.abc import Iterator
from typing import Any

from ..._matching.keys import warn_of_near_keys
from ..._search.index import Index
from .. import destination, vectorizers
from ..options import Destination, Inputs, Settings
from ..readers import records
from ..readers.records import Records


def run(inputs: Inputs, settings: Settings, to: Destination) -> None:
    destination.check(to, [*inputs.files, *vectorizers.files_of(settings)], "an index")
    vectorizer = vectorizers.from_flags(settings)
    ids: list[Any] = []
    keys: list[str] = []
    blank: list[int] = []

    def noted() -> Iterator[Records]:
        start = 0
        for batch in records.with_some_text(records.batches(inputs), inputs):
            ids.extend(batch.ids if inputs.id_column else ())
            keys.extend(map(as_key, batch.keys or ()))
            blank.extend(start + row for row in batch.blank)
            start += len(batch)
            yield batch

    if inputs.key_column:
        documents = records.documents(list(noted()))
        warn_of_near_keys(dict.fromkeys(keys))
        built = Index(documents, vectorizer, keys=keys)
    else:
        built = Index(records.documents(noted()), vectorizer)
    built.remove(blank)
    built._require_terms()
    built._ids = ids or None
    with destination.writing(to):
        # Statistics let the index learn new terms later, but they would hold the pruned ones.
        built.save(to.output, statistics=not built._collection.can_prune)


def as_key(cell: object) -> str:
    """As text, so that a key is the same in every format."""
    if isinstance(cell, str | None):
        return unicodedata.normalize("NFC", cell or "").strip()
    # A single null makes floats of a column of integers, in pandas.
    return json.dumps(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)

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
    ids, keys, blank = list[Any](), list[str](), list[int]()

    def noted() -> Iterator[Records]:
        start = 0
        for batch in records.with_some_text(records.batches(inputs), inputs):
            ids.extend(batch.ids if inputs.id_column else ())
            keys.extend(map(as_key, batch.keys or ()))
            blank.extend(start + row for row in batch.blank)
            start += len(batch)
            yield batch

    index = Index([], vectorizers.from_flags(settings), keys=[] if inputs.key_column else None)
    labels = keys if inputs.key_column else None, ids if inputs.id_column else None
    index._collection.add(records.documents(noted()), *labels, as_cells=True)
    warn_of_near_keys(dict.fromkeys(keys))
    index.remove(blank)
    index._collection.require_terms()
    with destination.writing(to):
        # Statistics let the index learn new terms later, but they would hold the pruned ones.
        index.save(to.output, statistics=not index._collection.can_prune)


def as_key(cell: object) -> str:
    """As text, so that a key is the same in every format. Stored indexes hold this spelling."""
    if isinstance(cell, str | None):
        return unicodedata.normalize("NFC", cell or "").strip()
    # A single null makes floats of a column of integers, in pandas.
    return json.dumps(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)

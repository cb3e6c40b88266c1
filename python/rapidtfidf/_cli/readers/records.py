"""The records of all the inputs, with their numbers, ids and keys: what the commands read."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from ... import _core
from ..._core import Column
from ..errors import InputError, InputWarning
from ..options import Inputs
from . import files


@dataclass(frozen=True)
class Records:
    texts: Sequence[str]
    # The user's own, or the rows' numbers from 1.
    ids: Sequence[Any]
    keys: Sequence[Any] | None = None
    # The rows that are wholly blank: they keep their place, but count in no fit.
    blank: Sequence[int] = field(default_factory=list)
    features: Sequence[Sequence[Any]] = field(default_factory=list)
    # Whether those are of a format that has only text.
    is_untyped: bool = False

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Sequence[int]) -> "Records":
        keys = None if self.keys is None else take(self.keys, rows)
        features = [take(column, rows) for column in self.features]
        return Records(
            take(self.texts, rows), take(self.ids, rows), keys, [], features, self.is_untyped
        )

    def filled(self) -> "Records":
        """Return them without the blank ones."""
        if not (blank := set(self.blank)):
            return self
        return self.take([row for row in range(len(self)) if row not in blank])


def take(cells: Sequence[Any], rows: Sequence[int]) -> Sequence[Any]:
    if isinstance(cells, _core.Texts):
        return cells.take(rows)
    return list(map(cells.__getitem__, rows))


def batches(inputs: Inputs) -> Iterator[Records]:
    names, prefix = inputs.columns or ["text"], inputs.prefix
    flag = prefix + ("columns" if len(names) > 1 else "column")
    texts = [Column(flag, name) for name in names]
    flags = {"id-column": inputs.id_column, "key-column": inputs.key_column}
    others = [Column(prefix + it, name, is_text=False) for it, name in flags.items() if name]
    n_named, n_rows, n_blank = len(others), 0, 0
    others += [Column("a column", name, is_text=False) for name in inputs.features]
    for documents, cells, blank in files.batches(inputs, texts, others):
        columns, is_untyped = list(map(list, cells)), any(type(it) is _core.Texts for it in cells)
        for row in blank:
            for column in columns:
                column[row] = None
        numbers = range(n_rows + 1, (n_rows := n_rows + len(documents)) + 1)
        ids = columns[0] if inputs.id_column else numbers
        blank = [] if inputs.blank_lines == "keep" else blank
        n_blank += len(blank)
        keys = columns[n_named - 1] if inputs.key_column else None
        yield Records(documents, ids, keys, blank, columns[n_named:], is_untyped)
    if n_blank and not inputs.blank_lines:
        warnings.warn(
            f"{n_blank:,} of {n_rows:,} records {'is' if n_blank == 1 else 'are'} blank: each "
            "keeps its number and counts in no fit; see --blank-lines",
            InputWarning,
            stacklevel=2,
        )


def at_most(size: int, records: Iterable[Records]) -> Iterator[Records]:
    """Cut up the batches that have more rows."""
    for batch in records:
        rows = range(len(batch))
        parts = (batch.take(rows[start : start + size]) for start in rows[::size])
        yield from parts if len(batch) > size else [batch]


def whole(inputs: Inputs) -> Records:
    """Return all the records that are not blank, as one batch."""
    parts = [batch.filled() for batch in batches(inputs)]
    texts, ids, keys = (
        list(chain.from_iterable(getattr(part, name) or () for part in parts))
        for name in ("texts", "ids", "keys")
    )
    return Records(texts, ids, keys if inputs.key_column else None)


def with_some_text(records: Iterable[Records], inputs: Inputs) -> Iterator[Records]:
    """For a fit, which would otherwise blame its settings for finding no terms."""
    has_rows = has_text = False
    for batch in records:
        has_rows, has_text = True, has_text or any(map(str.strip, batch.texts))
        yield batch
    if not has_text:
        flag = f"{inputs.prefix}column"
        cause = f"every document is empty; see {flag}" if has_rows else "there are no documents"
        raise InputError(f"{', '.join(inputs.files)}: {cause}")


def documents(records: Iterable[Records]) -> Iterable[str]:
    """Return the texts, in the form that the engine reads fastest."""
    return _core.TextStream(batch.texts for batch in records)


def documents_to_fit(records: Iterable[Records], inputs: Inputs) -> Iterable[str]:
    return documents(map(Records.filled, with_some_text(records, inputs)))

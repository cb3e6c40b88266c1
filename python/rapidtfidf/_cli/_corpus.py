"""Documents together with the ids and keys that the flags name."""

import json
import unicodedata
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ._columns import Column
from ._inputs import records, text_columns


@dataclass(frozen=True)
class Corpus:
    texts: list[str]
    # The user's own, or the rows' numbers from 1.
    ids: Sequence[Any]
    keys: list[str] | None

    def __len__(self) -> int:
        return len(self.texts)

    def ids_of(self, rows: list[int]) -> list[Any]:
        return [self.ids[row] for row in rows]

    def texts_of(self, rows: list[int]) -> list[str]:
        return [self.texts[row] for row in rows]


def batches(
    args: Namespace, size: int, prefix: str = "--", beside: Sequence[str] = ()
) -> Iterator[Corpus]:
    """Errors name the columns' flags with `prefix`. `beside` are the command's other inputs."""
    columns = text_columns(args, prefix)
    if args.id_column:
        columns.append(Column(f"{prefix}id-column", args.id_column, is_text=False))
    if args.key_column:
        columns.append(Column(f"{prefix}key-column", args.key_column, is_text=False))
    stream, first = records(args, columns, beside), 1
    while batch := list(islice(stream, size)):
        yield Corpus(
            [record[0] for record in batch],
            [record[1] for record in batch] if args.id_column else range(first, first + len(batch)),
            [as_key(record[-1]) for record in batch] if args.key_column else None,
        )
        first += len(batch)


def whole(args: Namespace, prefix: str = "--", beside: Sequence[str] = ()) -> Corpus:
    texts: list[str] = []
    ids: list[Any] = []
    keys: list[str] = []
    for batch in batches(args, 512, prefix, beside):
        texts += batch.texts
        ids += batch.ids if args.id_column else ()
        keys += batch.keys or ()
    return Corpus(texts, ids or range(1, len(texts) + 1), keys if args.key_column else None)


def as_key(cell: object) -> str:
    """As text, so that a key is the same in every format."""
    if isinstance(cell, str | None):
        return unicodedata.normalize("NFC", cell or "").strip()
    # A single null makes floats of a column of integers, in pandas.
    return json.dumps(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)

"""Finds the similar rows among columns of text."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from .._analysis.cleaner import Cleaner
from .._core import Collection
from .._errors import InvalidDocumentError, InvalidParameterError
from .._estimators.state import FitState
from .._search.index import Index, check_vectorizer
from .._types import Array, Table
from . import keys, names

# The command sets this to what it wants called with the number of rows done.
PROGRESS = ContextVar[Callable[[int], object]]("progress", default=lambda done: None)

# So many rows of the left side are searched for at a time.
BATCH = 1 << 15
_NO_ROWS = np.zeros(0, np.int64)


class Side(NamedTuple):
    # By what messages call each column. The cells of a row are joined by spaces.
    texts: dict[str, Iterable[Any]]
    keys: list[Iterable[Any]]


class Comparison:
    """The rows of one side or two, end to end, ready to be compared."""

    def __init__(
        self, sides: list[Side], numbers: str, transliterate: bool, vectorizer: Any
    ) -> None:
        columns = list(map(_read, sides))
        self.lengths = list(map(len, columns))
        self.texts = list(chain.from_iterable(columns))

        blocks = [
            keys.numbered(list(columns), self.lengths)
            for columns in zip(*(side.keys for side in sides), strict=True)
        ]
        if numbers == "must_match":
            blocks.append(keys.first_positions(names.numbers(transliterate).transform(self.texts)))
        self.keys = np.zeros(len(self.texts), np.int64)
        for block in blocks:
            self.keys = keys.combined(self.keys, block)
        self._is_keyed = bool(self.keys.any())
        # With no terms, such a row matches nothing.
        for row in np.flatnonzero(self.keys == keys.MISSING).tolist():
            self.texts[row] = ""

        self._is_default = vectorizer is None
        if self._is_default:
            self.vectorizer = names.vectorizer(numbers)
            self.documents = names.cleaner(transliterate).transform(self.texts)
        else:
            self.vectorizer = _checked(vectorizer)
            cleaner = names.transliterator() if transliterate else None
            self.documents = cleaner.transform(self.texts) if cleaner else self.texts

    def matches(self, k: int, threshold: float) -> Table:
        """Return the best rows of the second side for each row of the first."""
        n_left = self.lengths[0]
        rows = np.flatnonzero(np.fromiter(map(bool, self.documents), bool, n_left))
        # They score 1, and win a tie: first those with the same text, then the same clean text.
        spellings = [self.texts] if self.documents is self.texts else [self.texts, self.documents]
        equal = _first([self._equal_rows(it, rows, k) for it in spellings], k)
        if self._is_default:
            found = self._search(
                rows[np.bincount(equal["left"], None, n_left)[rows] < k], k, threshold
            )
        else:
            found = self._search(rows, k, threshold)
            # A user's vectorizer may find no terms in a text.
            equal = _rows_of(equal, np.isin(equal["left"], found["left"]))
        return _first([equal, found], k)

    def duplicates(self, threshold: float) -> Table:
        rows = np.arange(len(self.documents), dtype=np.int64)
        representatives, scores = rows, np.ones(len(rows))
        if any(self.documents):
            searcher = self._searcher(slice(None), self.vectorizer)
            representatives, found = searcher.duplicates(threshold, PROGRESS.get())
            scores = np.where(representatives == rows, scores, found)
        return {"representative": representatives, "score": scores}

    def _keys(self, rows: Array | slice) -> list[int] | None:
        return self.keys[rows].tolist() if self._is_keyed else None

    def _searcher(self, rows: slice, vectorizer: Any) -> Collection:
        collection = Index(self.documents[rows], vectorizer, keys=self._keys(rows))._collection
        collection.require_terms()
        return collection

    def _search(self, rows: Array, k: int, threshold: float) -> Table:
        """The best hits of these rows of the left side."""
        found = [{"left": _NO_ROWS, "right": _NO_ROWS, "score": np.zeros(0)}]
        right, vectorizer = slice(self.lengths[0], None), self.vectorizer
        if not len(rows) or not any(self.documents[right]):
            return found[0]
        if not vectorizer.__sklearn_is_fitted__():
            # Fitted on the right alone, it would not count what a left text has besides.
            vectorizer = vectorizer._detached_copy(FitState()).fit(self.documents)
        searcher = self._searcher(right, vectorizer)
        for batch in np.split(rows, range(BATCH, len(rows), BATCH)):
            PROGRESS.get()(int(batch[0]))
            queries = [self.documents[row] for row in batch.tolist()]
            hits = searcher.search(queries, k, threshold, self._keys(batch))
            found.append(
                {"left": batch[hits["query"]], "right": hits["document"], "score": hits["score"]}
            )
        return _concatenated(found)

    def _equal_rows(self, texts: list[str], rows: Array, k: int) -> Table:
        """For these rows of the left side, the first `k` of the right with that key and text."""
        ids = keys.combined(self.keys, keys.first_positions(texts))
        right = ids[self.lengths[0] :]
        order = np.argsort(right, kind="stable")
        first, end = (np.searchsorted(right[order], ids[rows], side) for side in ("left", "right"))
        counts = np.minimum(end - first, min(k, len(right)))
        left = np.repeat(rows, counts).astype(np.int64)
        right = order[np.repeat(first, counts) + _ranks(left)]
        return {"left": left, "right": right, "score": np.ones(len(left))}


def _read(side: Side) -> list[str]:
    """A missing text, or one of only white space, is empty."""
    columns = []
    for name, column in side.texts.items():
        try:
            columns.append(Cleaner().replace(r"\A\s+\Z", "")._transform(column, missing="empty"))
        except InvalidDocumentError as error:
            found, row, _ = error.args
            raise InvalidParameterError(f"{name} is not text: row {row} has {found}") from None
    if len(columns) == 1:
        return columns[0]
    return [" ".join(filter(None, cells)) for cells in zip(*columns, strict=True)]


def _checked(vectorizer: Any) -> Any:
    check_vectorizer(vectorizer)
    if getattr(vectorizer, "norm", None) != "l2":
        raise InvalidParameterError(
            f"scores are cosines, so the vectorizer needs norm='l2', which {vectorizer!r} lacks"
        )
    return vectorizer


def _concatenated(tables: list[Table]) -> Table:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def _rows_of(table: Table, rows: Array) -> Table:
    return {name: column[rows] for name, column in table.items()}


def _first(tables: list[Table], k: int) -> Table:
    """For each left row, its first `k` distinct hits in the order of the tables."""
    hits = _concatenated(tables)
    pairs = keys.combined(hits["left"], hits["right"])
    order = np.sort(np.unique(pairs, return_index=True)[1])
    order = order[np.argsort(hits["left"][order], kind="stable")]
    return _rows_of(hits, order[_ranks(hits["left"][order]) < k])


def _ranks(values: Array) -> Array:
    """For sorted values, how many equal ones come before each."""
    return np.arange(len(values)) - np.searchsorted(values, values)

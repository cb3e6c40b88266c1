"""A model's terms: a table in the engine, and a dict only once somebody asks for one."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import numpy as np

from . import _core
from ._weights import SLICE, Array

_FOREIGN = b"\xf8"


class ForeignTerms:
    """Gives each term that is not a str the bytes that stand for it in the engine."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}

    def add(self, term: Any) -> bytes:
        return b"%s%d" % (_FOREIGN, self.numbers.setdefault(term, len(self.numbers)))

    def find(self, term: Any) -> bytes:
        return b"%s%d" % (_FOREIGN, self.numbers.get(term, -1))

    def restore(self, terms: Array) -> Array:
        """Put the terms back in place of the bytes that stand for them."""
        if originals := list(self.numbers):
            for column, term in enumerate(terms):
                if isinstance(term, bytes):
                    terms[column] = originals[int(term[1:])]
        return terms


class Table:
    """Terms in column order. Immutable."""

    def __init__(self, core: _core.Vocabulary, foreign: ForeignTerms | None = None) -> None:
        self.core, self.foreign = core, foreign or ForeignTerms()

    @classmethod
    def of_terms(cls, terms: Iterable[Any]) -> Self:
        foreign = ForeignTerms()
        return cls(_core.Vocabulary(terms, foreign.add), foreign)

    @classmethod
    def of_mapping(cls, columns: Mapping[Any, Any]) -> Self:
        by_column = {column: term for term, column in columns.items()}
        if len(by_column) != len(columns):
            raise ValueError("The vocabulary has repeated indices: each term needs its own column")
        try:
            terms = [by_column[column] for column in range(len(columns))]
        except KeyError as column:
            raise ValueError(
                f"The vocabulary doesn't contain index {column}: "
                f"its {len(columns)} terms must fill the columns from 0"
            ) from None
        return cls.of_terms(terms)

    def terms(self, columns: Array | None = None) -> Array:
        wanted = None if columns is None else columns.astype(np.int64)
        return self.foreign.restore(self.core.terms(wanted))


def _edit(method: Any) -> Callable[..., Any]:
    @functools.wraps(method)
    def edit(self: "WatchedDict", /, *args: Any, **kwargs: Any) -> Any:
        try:
            return method(self, *args, **kwargs)
        finally:
            self.table = None

    return edit


class WatchedDict(dict[Any, int]):
    """A dict that forgets its table when it is edited. Its copies are plain dicts."""

    table: Table | None = None

    __setitem__ = _edit(dict.__setitem__)
    __delitem__ = _edit(dict.__delitem__)
    __ior__ = _edit(dict.__ior__)
    clear = _edit(dict.clear)
    pop = _edit(dict.pop)
    popitem = _edit(dict.popitem)
    setdefault = _edit(dict.setdefault)
    update = _edit(dict.update)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (), None, None, iter(self.items())


class Vocabulary:
    """Begins as a table or as a dict. Once there is a dict, it is the truth."""

    def __init__(self, source: Table | Mapping[Any, int]) -> None:
        self._source = source if isinstance(source, Table) else WatchedDict(source)

    @classmethod
    def fixed(cls, given: Iterable[Any]) -> Self:
        """Check and take the `vocabulary` parameter."""
        if isinstance(given, Mapping):
            table = Table.of_mapping(given)
        else:
            table = Table.of_terms(sorted(given) if isinstance(given, set | frozenset) else given)
        if not len(table.core):
            raise ValueError("empty vocabulary: the vocabulary parameter has no terms")
        return cls(table)

    def __len__(self) -> int:
        source = self._source
        return len(source.core if isinstance(source, Table) else source)

    def table(self) -> Table:
        source = self._source
        if isinstance(source, Table):
            return source
        table = source.table = source.table or Table.of_mapping(source.copy())
        return table

    def mapping(self) -> WatchedDict:
        if isinstance(table := self._source, Table):
            terms, mapping = table.terms(), WatchedDict()
            for start in range(0, len(terms), SLICE):
                mapping.update(zip(terms[start : start + SLICE].tolist(), itertools.count(start)))
            mapping.table = table
            # Another thread may have made one meanwhile, and all must get the same.
            self._source = vars(self).setdefault("_mapping", mapping)
        assert isinstance(self._source, WatchedDict)
        return self._source

    def state(self) -> dict[str, Any]:
        """Return the terms as builtins and numpy arrays."""
        try:
            table = self.table()
        except ValueError:
            # Edits that are only half done must survive too.
            return {"columns": dict(self.mapping())}
        if table.foreign.numbers:
            return {"columns": dict(self.mapping())}
        text, lengths = table.core.pack()
        return {"text": text, "lengths": lengths}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        if "columns" in state:
            return cls(state["columns"])
        text = np.require(state["text"], np.uint8, ["C", "A"])
        return cls(
            Table(
                _core.Vocabulary.unpack(text, np.require(state["lengths"], np.uint32, ["C", "A"]))
            )
        )

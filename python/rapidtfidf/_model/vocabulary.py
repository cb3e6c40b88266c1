"""A vocabulary that users may edit: terms in the engine, and a dict once somebody asks for one."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from .._core import Terms

# How many items a call into C may pass before Python looks for Ctrl-C.
_SLICE = 1 << 14


@dataclass(slots=True)
class Latest:
    """The engine's form of a vocabulary, or None from an edit until it is next needed."""

    columns: Any


def _edit(method: Any) -> Callable[..., Any]:
    @functools.wraps(method)
    def edit(self: "WatchedDict", /, *args: Any, **kwargs: Any) -> Any:
        try:
            return method(self, *args, **kwargs)
        finally:
            self.latest.columns = None

    return edit


class WatchedDict(dict[Any, int]):
    """A dict that makes its edits known. Its copies are plain dicts."""

    latest = Latest(None)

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
    """Begins as terms or as a dict. Once there is a dict, it is the truth."""

    def __init__(self, source: Terms | Mapping[Any, int]) -> None:
        self.latest = Latest(source if isinstance(source, Terms) else None)
        if not isinstance(source, Terms):
            self._adopt(WatchedDict(source))

    def __len__(self) -> int:
        return len(self.latest.columns or self.mapping())

    def terms(self) -> Terms:
        terms: Terms | None = self.latest.columns
        if terms is None:
            terms = self.latest.columns = _in_column_order(self.mapping().copy())
        return terms

    def mapping(self) -> dict[Any, int]:
        # Only an edit clears this, so it is read before any other thread can have the dict.
        terms = self.latest.columns
        if "_mapping" not in vars(self):
            names, mapping = terms.take(), WatchedDict()
            for start in range(0, len(names), _SLICE):
                mapping.update(zip(names[start : start + _SLICE].tolist(), itertools.count(start)))
            self._adopt(mapping)
        return vars(self)["_mapping"]  # type: ignore[no-any-return]

    def _adopt(self, mapping: WatchedDict) -> None:
        """Another thread may have made one meanwhile, and all must get the same."""
        mapping.latest = self.latest
        vars(self).setdefault("_mapping", mapping)

    def state(self) -> dict[str, Any]:
        """Return the terms as builtins and numpy arrays."""
        try:
            if (terms := self.terms()).are_text:
                return dict(zip(("text", "lengths"), terms.pack(), strict=True))
        except ValueError:
            pass  # Edits that are only half done must survive too.
        return {"columns": dict(self.mapping())}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        is_packed = "columns" not in state
        return cls(Terms.unpack(state["text"], state["lengths"]) if is_packed else state["columns"])


def fixed_terms(given: Iterable[Any]) -> Terms:
    """Check and take the `vocabulary` parameter."""
    if isinstance(given, Mapping):
        terms = _in_column_order(given)
    else:
        terms = Terms(sorted(given) if isinstance(given, set | frozenset) else given)
    if not terms:
        raise ValueError("empty vocabulary: the vocabulary parameter has no terms")
    return terms


def _in_column_order(columns: Mapping[Any, Any]) -> Terms:
    by_column = {column: term for term, column in columns.items()}
    if len(by_column) != len(columns):
        raise ValueError("The vocabulary has repeated indices: each term needs its own column")
    try:
        return Terms([by_column[column] for column in range(len(columns))])
    except KeyError as column:
        raise ValueError(
            f"The vocabulary doesn't contain index {column}: "
            f"its {len(columns)} terms must fill the columns from 0"
        ) from None

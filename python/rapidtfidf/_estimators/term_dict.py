"""A vocabulary that users may edit: terms in the engine, and a dict once somebody asks for one."""

from collections.abc import Callable, Mapping
from typing import Any, Self

from .._core import Terms


class EditWatch:
    """Holds the engine's form of a vocabulary, which is None from an edit until it is next needed.

    An edit drops the box and never empties it, so a thread that is still filling it does no harm.
    """

    __slots__ = ("box", "is_edited")

    def __init__(self, columns: Any) -> None:
        self.box = [columns]
        self.is_edited = False


def _edit(method: Any) -> Callable[..., Any]:
    def edit(self: "WatchedDict", /, *args: Any, **kwargs: Any) -> Any:
        try:
            return method(self, *args, **kwargs)
        finally:
            self.watch.box = [None]
            self.watch.is_edited = True

    # Not `functools.wraps`: doctest fails on a function that wraps a builtin.
    edit.__name__, edit.__doc__ = method.__name__, method.__doc__
    return edit


class WatchedDict(dict[Any, int]):
    """A dict that tells its `EditWatch` of every edit. Its copies are plain dicts."""

    watch = EditWatch(None)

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
    """The engine's `Terms`, or `vocabulary_`. Once there is that dict, the terms follow it."""

    def __init__(self, source: Terms | Mapping[Any, int]) -> None:
        self.watch = EditWatch(source if isinstance(source, Terms) else None)
        if not isinstance(source, Terms):
            self._adopt(WatchedDict(source))

    def __len__(self) -> int:
        return len(self.watch.box[0] or self.mapping())

    def terms(self) -> Terms:
        box = self.watch.box
        terms: Terms | None = box[0]
        if terms is None:
            box[0] = terms = Terms.in_column_order(self.mapping().copy())
        return terms

    def mapping(self) -> dict[Any, int]:
        # Only an edit clears this, so it is read before any other thread can have the dict.
        terms = self.watch.box[0]
        if "_mapping" not in vars(self):
            terms.fill(mapping := WatchedDict())
            self._adopt(mapping)
        return vars(self)["_mapping"]  # type: ignore[no-any-return]

    def _adopt(self, mapping: WatchedDict) -> None:
        """Another thread may have made one meanwhile, and all must get the same."""
        mapping.watch = self.watch
        vars(self).setdefault("_mapping", mapping)

    def to_plain(self) -> dict[str, Any]:
        """Return the terms as builtins and numpy arrays."""
        try:
            if (terms := self.terms()).are_text:
                return dict(zip(("text", "lengths"), terms.pack(), strict=True))
        except ValueError:
            pass  # Edits that are only half done must survive too.
        return {"columns": dict(self.mapping())}

    @classmethod
    def from_plain(cls, state: Mapping[str, Any]) -> Self:
        is_packed = "columns" not in state
        return cls(Terms.unpack(state["text"], state["lengths"]) if is_packed else state["columns"])

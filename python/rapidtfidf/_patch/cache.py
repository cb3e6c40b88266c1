"""The engine's models for scikit-learn's objects. They are kept beside those, never in them."""

import weakref
from contextlib import suppress
from types import FunctionType, NoneType
from typing import Any

import numpy as np

from .._analysis.cleaner import Cleaner
from .._analysis.patterns import pattern_of
from .._core import Model, Terms
from .dict_edits import edit_counter
from .support import Unsupported

_PLAIN = NoneType, str, int, float, np.generic, np.dtype, type, tuple, frozenset, list, set


class Entry:
    """Holds until its estimator's `vocabulary_` is replaced or edited."""

    def __init__(self, estimator: Any, vocabulary: Any, terms: Terms | None = None) -> None:
        self._vocabulary, self._edits = vocabulary, edit_counter(vocabulary)
        self._edits_seen, self._terms = self._edits.value, terms
        if terms is None:
            with suppress(ValueError):
                self._terms = Terms.in_column_order(vocabulary)
        # For each method, the settings that its model was made for.
        self.models: dict[Any, tuple[tuple[Any, ...], Model]] = {}
        key, forget = id(estimator), _entries.pop
        self._owner = weakref.ref(estimator, lambda _: forget(key, None))
        _entries[key] = self

    def terms(self) -> Terms:
        if self._terms is None:
            raise Unsupported("the columns in vocabulary_ have gaps or repeats")
        return self._terms

    def keep(self, method: Any, settings: tuple[Any, ...], model: Model) -> None:
        if all(map(_is_safe_to_keep, settings)):
            copies = (it.copy() if isinstance(it, list | set) else it for it in settings)
            self.models[method] = tuple(copies), model


_entries: dict[int, Entry] = {}


def current(estimator: Any, vocabulary: Any) -> Entry | None:
    entry = _entries.get(id(estimator))
    if entry and entry._vocabulary is vocabulary and entry._edits.value == entry._edits_seen:
        return entry
    return None


def current_or_new(estimator: Any, vocabulary: Any) -> Entry:
    if type(vocabulary) is not dict:
        raise Unsupported(f"vocabulary_ is a {type(vocabulary).__name__}, and not a plain dict")
    return current(estimator, vocabulary) or Entry(estimator, vocabulary)


def clear() -> None:
    _entries.clear()


def _is_safe_to_keep(setting: Any) -> bool:
    """Whether edits to it would be noticed, and it cannot keep its estimator alive."""
    if type(setting) is Cleaner:
        return not setting._compiled().reasons
    if isinstance(setting, FunctionType):
        return not (setting.__closure__ or setting.__defaults__ or setting.__kwdefaults__)
    return isinstance(setting, _PLAIN) or pattern_of(setting) is not None

"""Finds the vectorizers inside a model of any kind, and copies it with them converted."""

import copy
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from .._analysis.cleaner import Cleaner
from .._errors import brief, warn
from .._estimators.transformer import TfidfTransformer
from .._estimators.vectorizer import Vectorizer
from . import estimators

_OUR_KINDS = Vectorizer, TfidfTransformer
_THEIR_KINDS = tuple(estimators.OURS)
_ALL_KINDS = _OUR_KINDS + _THEIR_KINDS
# A deep copy shares these with the original, so nothing in them could be replaced.
_SHARED = str, bytes, int, float, np.generic, type, FunctionType, ModuleType, Cleaner


def from_sklearn(fitted: Any) -> Any:
    """Return a copy of a model, with our classes in place of scikit-learn's four.

    Parameters
    ----------
    fitted : estimator
        One of the four, or a model that holds them at any depth, such as a pipeline or a search.
        It need not be fitted, and is left as it is.

    Raises
    ------
    TypeError
        If nothing can be converted. Otherwise a subclass, or an instance with an overridden
        method, stays in the copy with a warning.
    """
    return _converted(fitted, estimators.from_sklearn, _THEIR_KINDS, estimators.OURS)


def to_sklearn(fitted: Any) -> Any:
    """Return a copy of a model, with scikit-learn's classes in place of our four drop-ins.

    It is the reverse of ``from_sklearn``, and takes whole models in the same way.
    """
    return _converted(fitted, estimators.to_sklearn, _OUR_KINDS, estimators.THEIRS)


def _converted(
    model: Any, convert: Callable[[Any], Any], kinds: tuple[type, ...], exact: Collection[type]
) -> Any:
    if isinstance(model, _ALL_KINDS):
        return convert(model)
    parts = list(_parts_of(model))
    twins: dict[int, Any] = {}
    refused: defaultdict[str, list[str]] = defaultdict(list)
    for place, part in parts:
        if isinstance(part, kinds):
            try:
                twins[id(part)] = convert(part)
            except TypeError as error:
                refused[str(error)].append(place)
    remarks = [f"{_first_of(places)} stays as it is: {why}" for why, places in refused.items()]
    if not twins:
        absence = f"it neither is nor holds one of {', '.join(map(estimators.full_name, exact))}"
        name = estimators.full_name(type(model))
        raise TypeError(f"cannot convert a {name}: {'; '.join(remarks) or absence}")
    for remark in remarks:
        warn(remark)
    return _copy(model, [part for _, part in parts], twins)


def _copy(model: Any, parts: list[Any], twins: dict[int, Any]) -> Any:
    """Copy the model deeply. `twins` is the memo, so objects that were shared stay shared."""
    for part in parts:
        # A deep copy would bind the old class's function to the new instance.
        if isinstance(part, MethodType) and id(part.__self__) in twins:
            twins[id(part)] = getattr(twins[id(part.__self__)], part.__name__, part)
    for part in reversed(parts):
        # A search keeps its candidates in these, and their own deep copy ignores the memo.
        if isinstance(part, np.ma.MaskedArray) and part.dtype == object:
            data = copy.deepcopy(part.data, twins)
            twins[id(part)] = np.ma.MaskedArray(data, part.mask.copy(), fill_value=part.fill_value)
    return copy.deepcopy(model, twins)


def _first_of(places: list[str]) -> str:
    first, *others = places
    return f"{first}, with {len(others)} more like it," if others else first


def _parts_of(model: Any) -> Iterator[tuple[str, Any]]:
    """Yield each object within the model once, with the shortest path to it.

    `get_params` would not do: what a meta-estimator has fitted is in attributes of any name.
    """
    waiting, seen = deque([(type(model).__name__, model)]), {id(model): model}
    while waiting:
        place, whole = waiting.popleft()
        yield place, whole
        template, members = _members(whole)
        for key, part in members:
            if not isinstance(part, _SHARED) and id(part) not in seen:
                seen[id(part)] = part
                step = template.format(key=key, brief=brief(part[0] if _is_step(part) else key))
                waiting.append((place + step, part))


def _members(whole: Any) -> tuple[str, Iterable[tuple[Any, Any]]]:
    """Return a template for a member's path, and the members by key."""
    if isinstance(whole, _ALL_KINDS):
        return "", ()
    if _is_step(whole):
        return "", enumerate(whole)
    if isinstance(whole, dict):
        return "[{brief}]", whole.items()
    if isinstance(whole, list | tuple):
        return "[{brief}]", enumerate(whole)
    if isinstance(whole, np.ndarray):
        return "[{brief}]", enumerate(np.asarray(whole).flat if whole.dtype == object else ())
    if isinstance(whole, MethodType):
        return ".{key}", [("__self__", whole.__self__)]
    return ".{key}", getattr(whole, "__dict__", {}).items()


def _is_step(part: Any) -> bool:
    """Whether it is a named step, as in a pipeline or a union."""
    return isinstance(part, tuple) and len(part) > 1 and isinstance(part[0], str)

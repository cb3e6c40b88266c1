"""Parameters as JSON. What JSON lacks is an object of one member, whose name gives the type."""

from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

_BUILTIN_TYPES = {kind.__name__: kind for kind in (bool, int, float, complex)}


def _dtype(name: str) -> np.dtype[Any]:
    # A dtype that numpy is given as text can ask for any amount of memory.
    if name not in {np.dtype(code).name for code in "?bBhHiIlLqQefdgFDG"}:
        raise ValueError(f"{name!r} is not a type of number")
    return np.dtype(name)


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "array": lambda terms: np.fromiter(terms, object),
    "dtype": _dtype,
    "numpy": lambda name: _dtype(name).type,
    "builtin": lambda name: _BUILTIN_TYPES[name],
}


def encode(value: Any) -> Any:
    """Raise a TypeError for what is not plain data."""
    match value:
        case None | str():
            return value
        case bool() | np.bool_():
            return bool(value)
        case Integral():
            return int(value)
        case Real():
            return float(value)
        case np.dtype():
            return {"dtype": value.name}
        case type() if issubclass(value, np.number | np.bool_):
            return {"numpy": np.dtype(value).name}
        case type() if value in _BUILTIN_TYPES.values():
            return {"builtin": value.__name__}
        case Mapping():
            return {"dict": [[_term(term), encode(column)] for term, column in value.items()]}
        case set() | frozenset():
            return {"set" if isinstance(value, set) else "frozenset": sorted(map(_term, value))}
        case tuple():
            return {"tuple": list(map(_size_or_term, value))}
        case Collection():
            terms = list(map(_term, value))
            return {"array": terms} if isinstance(value, np.ndarray) else terms
    raise TypeError(f"is a {type(value).__name__}")


def decode(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    ((kind, contents),) = value.items()
    return _DECODERS[kind](contents)


def _term(term: Any) -> str:
    if isinstance(term, str):
        return term
    raise TypeError(f"has a term that is not a string, {term!r}")


def _size_or_term(item: Any) -> Any:
    return int(item) if isinstance(item, Integral) else _term(item)

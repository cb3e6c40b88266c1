"""Parameters as JSON. What JSON lacks is an object of one member, whose name gives the type."""

import re
import reprlib
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np

from .._analysis import patterns
from .._analysis.cleaner import Cleaner

_BUILTIN_TYPES = {kind.__name__: kind for kind in (bool, int, float, complex)}
# Its name on every platform, though on Windows and Apple silicon it has 64 bits.
_LONG_DOUBLE = "float128"
_NUMBER_DTYPES = {
    name: np.dtype(name)
    for dtype in map(np.dtype, "?bBhHiIlLqQefdgFDG")
    for name in (dtype.name, dtype.str, dtype.newbyteorder().str)
} | {_LONG_DOUBLE: np.dtype(np.longdouble)}

# JSON reads two such surrogates as the one character that they stand for in UTF-16.
_WITHIN_PAIR = re.compile("(?<=[\ud800-\udbff])(?=[\udc00-\udfff])")


def number_dtype(name: str) -> np.dtype[Any]:
    # A dtype that numpy is given as text can ask for any amount of memory.
    if name not in _NUMBER_DTYPES:
        raise TypeError(f"is {name!r:.80}, which is not a type of number")
    return _NUMBER_DTYPES[name]


def encode(value: Any) -> Any:
    """Raise a TypeError for what is not plain data."""
    match value:
        case None | str() | int() | float():
            return _scalar(value)
        case np.dtype():
            number_dtype(name := value.name if value.isnative else value.str)
            return {"dtype": name}
        case type() if issubclass(value, np.number | np.bool_):
            return {"numpy": number_dtype(np.dtype(value).name).name}
        case type() if value in _BUILTIN_TYPES.values():
            return {"builtin": value.__name__}
        case _ if callable(value):
            return _function(value)
        case Mapping():
            pairs = zip(_terms(list(value)), map(_scalar, value.values()), strict=True)
            return {"dict": list(map(list, pairs))}
        case set() | frozenset():
            terms = _terms(sorted(_only_text(list(value))))
            return {"set" if isinstance(value, set) else "frozenset": terms}
        case tuple():
            return {"tuple": list(value if _is_plain_text(value) else map(_scalar, value))}
        case np.ndarray() if value.ndim:
            return {"array": _terms(value.tolist())}
        case _ if hasattr(value, "to_pylist"):
            # Arrow's arrays would give their own scalars.
            return _terms(value.to_pylist())
        case Collection():
            return _terms(list(value))
    return _scalar(value)


def _function(function: Any) -> dict[str, Any]:
    """Encode one of the callables that are data to the engine."""
    if type(function) is Cleaner:
        steps = function._plain()
        if not any(callable(argument) for step in steps for argument in step):
            return {"cleaner": [list(map(_scalar, step)) for step in steps]}
        raise TypeError("is a Cleaner that holds a callable")
    if function is str.split:
        return {"method": "str.split"}
    if (pattern := patterns.pattern_of(function)) and isinstance(pattern.pattern, str):
        return {"findall": list(map(_scalar, patterns.to_plain(pattern)))}
    raise TypeError("is a callable")


def _scalar(value: Any) -> Any:
    if value is None or type(value) is int:
        return value
    if isinstance(value, np.integer):
        # A vocabulary may have millions, and the abstract classes below are slow to ask.
        return int(value)
    match value:
        case str():
            return _text(value)
        case bool() | np.bool_():
            return bool(value)
        case Integral():
            return int(value)
        # `exact_numbers` keeps what a float loses of the first two.
        case Real() if isinstance(value, np.floating | Rational | float) or float(value) == value:
            return float(value)
    raise TypeError(f"holds a {type(value).__name__:.80}")


def _only_text(terms: list[Any]) -> list[str]:
    for term in terms:
        if not isinstance(term, str):
            raise TypeError(f"has a term that is not a string, {reprlib.repr(term):.80}")
    return terms


def _is_plain_text(items: Collection[Any]) -> bool:
    """Whether all are strings, and none has a surrogate."""
    try:
        "".join(items).encode()
    except (TypeError, UnicodeEncodeError):
        return False
    return True


def _terms(terms: list[Any]) -> list[Any]:
    return terms if _is_plain_text(terms) else list(map(_text, _only_text(terms)))


def _text(text: str) -> Any:
    pieces = _WITHIN_PAIR.split(text)
    return text if len(pieces) == 1 else {"str": pieces}


def _joined(item: Any) -> Any:
    return "".join(item["str"]) if type(item) is dict else item


def _items(items: list[Any]) -> list[Any]:
    return list(map(_joined, items)) if dict in set(map(type, items)) else items


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "str": "".join,
    "tuple": lambda items: tuple(_items(items)),
    "set": lambda terms: set(_items(terms)),
    "frozenset": lambda terms: frozenset(_items(terms)),
    "dict": lambda pairs: {_joined(term): _joined(column) for term, column in pairs},
    "array": lambda terms: np.fromiter(_items(terms), object),
    "dtype": number_dtype,
    "numpy": lambda name: number_dtype(name).type,
    "builtin": lambda name: _BUILTIN_TYPES[name],
    "cleaner": lambda steps: Cleaner._from_plain(map(_items, steps)),
    "method": lambda name: {"str.split": str.split}[name],
    "findall": lambda pattern: patterns.from_plain(*_items(pattern)).findall,
}


def decode(value: Any) -> Any:
    if isinstance(value, dict):
        ((kind, contents),) = value.items()
        return _DECODERS[kind](contents)
    return _items(value) if isinstance(value, list) else value


def exact_numbers(params: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return the type and exact value of each number whose type JSON would lose.

    The type matters, since `min_df * n` is rounded in it.
    """
    return {name: pair for name, value in params.items() if (pair := _described(value))}


def restore_numbers(described: Mapping[str, list[str]]) -> dict[str, Any]:
    return {name: _restored(*pair) for name, pair in described.items()}


def _described(value: Any) -> list[str] | None:
    if isinstance(value, np.floating):
        name = _LONG_DOUBLE if isinstance(value, np.longdouble) else value.dtype.name
        # The shortest digits of a narrow type can be read back as its neighbour.
        return [name, np.format_float_scientific(np.longdouble(value))]
    if isinstance(value, np.generic) and value.dtype.kind in "biu":
        return [value.dtype.name, str(int(value.item()))]
    if isinstance(value, Rational) and not isinstance(value, Integral):
        return ["Fraction", f"{value.numerator}/{value.denominator}"]
    return None


def _restored(kind: str, digits: str) -> Any:
    if kind == "Fraction":
        # Fraction's own parser would work out any power of ten that a file asks for.
        numerator, denominator = map(int, digits.split("/"))
        return Fraction(numerator, denominator)
    dtype = number_dtype(kind)
    with np.errstate(over="raise"):
        return dtype.type(np.longdouble(digits) if dtype.kind == "f" else int(digits))

"""Numbers whose type JSON would lose. The type matters: `min_df * n` is rounded in it."""

from collections.abc import Mapping
from fractions import Fraction
from numbers import Integral, Rational
from typing import Any

import numpy as np

from . import plain


def describe(params: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return the type and the exact value of each parameter that is such a number."""
    return {name: pair for name, value in params.items() if (pair := _described(value))}


def restore(described: Mapping[str, list[str]]) -> dict[str, Any]:
    return {name: _restored(*pair) for name, pair in described.items()}


def _described(value: Any) -> list[str] | None:
    if isinstance(value, np.floating):
        # The shortest digits of a narrow type can be read back as its neighbour.
        return [value.dtype.name, np.format_float_scientific(np.longdouble(value))]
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
    dtype = plain.number_dtype(kind)
    with np.errstate(over="raise"):
        return dtype.type(np.longdouble(digits) if dtype.kind == "f" else int(digits))

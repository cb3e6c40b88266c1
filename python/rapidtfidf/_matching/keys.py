"""Blocking keys: only rows with equal keys are compared."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Set
from datetime import datetime
from decimal import Decimal
from itertools import chain, count
from typing import Any

import numpy as np

from .. import _core
from .._errors import InvalidParameterError, brief, warn
from .._types import Array

MISSING = -1

# As pandas writes a column of integers that has a gap.
_INTEGER_AS_FLOAT = re.compile(r"(-?\d+)\.0+")
# As a decimal below a millionth prints: 0E-8.
_TINY_DECIMAL = re.compile(r"-?\d(\.\d+)?E-([7-9]|[1-9]\d)")
_DECIMAL = re.compile(r"-?\d+\.\d+")


def first_positions(values: Iterable[Hashable]) -> Array:
    """Return, for each value, the position of the first that equals it."""
    return np.fromiter(map(dict[Hashable, int]().setdefault, values, count()), np.int64)


def factorize(values: list[Hashable]) -> tuple[Array, list[Any]]:
    """Return a number for each value, and the distinct values in the order of their numbers."""
    firsts, ids = np.unique(first_positions(values), return_inverse=True)
    return ids, [values[at] for at in firsts.tolist()]


def combined(first: Array, second: Array) -> Array:
    """Number the distinct pairs. A pair is missing if either part is."""
    if not first.any():
        return second
    pairs = first * (second.max(initial=0) + 1) + second
    ids = np.unique(pairs, return_inverse=True)[1]
    # Out of memory, `np.where` may raise a SystemError.
    ids[(first == MISSING) | (second == MISSING)] = MISSING
    return ids


def numbered(columns: list[Iterable[Any]], lengths: list[int]) -> Array:
    """Number the keys in the columns, one of each side, as if those were joined end to end."""
    sides = list(map(_values, columns, lengths))
    try:
        rows, values = factorize(list(chain.from_iterable(sides)))
    except TypeError as error:
        raise InvalidParameterError(f"a key must be a single value: {error}") from None
    ids, keys = factorize([None, *map(_spelling, values)])
    rows = (ids[1:] - 1)[rows]
    warn_of_near_keys(key for key in keys if isinstance(key, str))
    if len(sides) == 1:
        return rows
    ids, values = factorize(list(map(_without_final_zeros, keys)))
    merged = ids[rows + 1] - 1
    # Where one side has both 1.1 and 1.10, they are codes and not numbers.
    before, after = (np.split(it, lengths[:1]) for it in (rows, merged))
    if all(len(np.unique(a)) == len(np.unique(b)) for a, b in zip(before, after, strict=True)):
        rows, keys = merged, values
    _warn_if_disjoint(keys[1:], *np.split(rows, lengths[:1]))
    return rows


def warn_of_near_keys(keys: Iterable[str]) -> None:
    """`US` and `us` may be one country or two tenants, and only the user can tell."""
    spellings: dict[str, str] = {}
    for key in keys:
        other = spellings.setdefault(unicodedata.normalize("NFKC", key).casefold().rstrip("."), key)
        if other != key:
            message = f"the keys {other!r} and {key!r} differ, so their rows never match"
            warn(f"{message}; if they are one key, spell it one way")
            return


def _warn_if_disjoint(keys: list[Any], left: Array, right: Array) -> None:
    left, right = left[left != MISSING], right[right != MISSING]
    if len(left) and len(right) and not np.isin(left, right).any():
        warn(
            "the two sides have no key in common, so no rows match: the left has "
            f"{brief(keys[left[0]])}, and the right {brief(keys[right[0]])}"
        )


def _values(column: Iterable[Any], length: int) -> list[Any]:
    if isinstance(column, str | bytes | Mapping | Set) or not isinstance(column, Iterable):
        raise InvalidParameterError(
            f"beside a column of text, keys must be a column too, not {brief(column)}"
        )
    _core.check_collection(column)
    if len(values := _core.list_of_terms(column)) != length:
        raise ValueError(f"there are {len(values):,} keys for {length:,} texts")
    return values


def _spelling(key: Any) -> Hashable:
    """Return the key as text, which is the same in every format, or None if it is missing."""
    if isinstance(key, tuple):
        return None if None in (parts := tuple(map(_spelling, key))) else parts
    if isinstance(key, str):
        text = unicodedata.normalize("NFC", key).strip()
        if _TINY_DECIMAL.fullmatch(text):
            return _spelling(Decimal(text))
        return found[1] if (found := _INTEGER_AS_FLOAT.fullmatch(text)) else text or None
    # NaN and NaT differ from themselves, and pandas's NA does not say.
    if key is None or ((key == key) is not True and (key == key) is not np.True_):
        return None
    if isinstance(key, float | np.floating | Decimal):
        return _without_final_zeros(f"{Decimal(str(key)) if key else 0:f}")
    if isinstance(key, datetime):
        return str(key).removesuffix(" 00:00:00")
    return key.hex() if isinstance(key, bytes) else str(key)


def _without_final_zeros(key: Hashable) -> Hashable:
    is_decimal = isinstance(key, str) and _DECIMAL.fullmatch(key)
    return str(key).rstrip("0").removesuffix(".") if is_decimal else key

"""The values that each parameter may take."""

import reprlib
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from ._errors import InvalidParameterError


class Rule(NamedTuple):
    description: str
    allows: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.description} or {other.description}",
            lambda value: self.allows(value) or other.allows(value),
        )


def named(names: Iterable[str]) -> Rule:
    valid = tuple(names)
    return Rule(
        ", ".join(map(repr, valid)), lambda value: isinstance(value, str) and value in valid
    )


def typed(description: str, *types: type) -> Rule:
    return Rule(description, lambda value: isinstance(value, types))


def number(description: str, kind: type, allows: Callable[[Any], bool]) -> Rule:
    return Rule(description, lambda value: isinstance(value, kind) and allows(value))


NONE = Rule("None", lambda value: value is None)
CALLABLE = Rule("a callable", callable)
FLAG = typed("True or False", bool, np.bool_)
POSITIVE = number("an integer of at least 1", Integral, lambda n: n >= 1)
SHARE = number("a float from 0 to 1", Real, lambda x: not isinstance(x, Integral) and 0 <= x <= 1)

RULES = {
    "input": named(["content", "file", "filename"]),
    "encoding": typed("a str", str),
    "decode_error": named(["strict", "ignore", "replace"]),
    "strip_accents": named(["ascii", "unicode"]) | CALLABLE | NONE,
    "lowercase": FLAG,
    "preprocessor": CALLABLE | NONE,
    "tokenizer": CALLABLE | NONE,
    "stop_words": named(["english"]) | typed("a list", list) | NONE,
    "token_pattern": typed("a str", str) | NONE,
    "ngram_range": typed("a tuple", tuple),
    "analyzer": named(["word", "char", "char_wb"]) | CALLABLE,
    "max_df": SHARE | POSITIVE,
    "min_df": SHARE | POSITIVE,
    "max_features": POSITIVE | NONE,
    "vocabulary": typed("a mapping, an iterable of terms", Iterable) | NONE,
    "binary": FLAG,
    "n_features": number("an integer from 1 to 2**31 - 2", Integral, lambda n: 0 < n < 2**31 - 1),
    "alternate_sign": FLAG,
    "norm": named(["l1", "l2"]) | NONE,
    "use_idf": FLAG,
    "smooth_idf": FLAG,
    "sublinear_tf": FLAG,
}


def check(estimator: object, names: Iterable[str], rules: Mapping[str, Rule] = RULES) -> None:
    for name in names:
        if name in rules and not rules[name].allows(value := getattr(estimator, name)):
            raise InvalidParameterError(
                f"The {name!r} parameter of {type(estimator).__name__} must be "
                f"{rules[name].description}, not {reprlib.repr(value)}"
            )

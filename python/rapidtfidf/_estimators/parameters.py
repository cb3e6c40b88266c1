"""The values that each parameter may take."""

import functools
import inspect
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import Field, field, make_dataclass
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, dataclass_transform

import numpy as np

from .._analysis.hooks import DEFAULT_PATTERN
from .._core import list_of_terms
from .._errors import InvalidParameterError, brief, warn

T = TypeVar("T")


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


ANYTHING = Rule("anything", lambda value: True)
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


@functools.lru_cache(maxsize=128)
def defaults(constructor: Any) -> dict[str, Any]:
    """Return the default of each named parameter, in order of name."""
    _, *parameters = inspect.signature(constructor).parameters.values()
    listed = (p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
    return {p.name: p.default for p in sorted(listed, key=lambda p: p.name)}


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
def with_constructor(
    rules: Mapping[str, Rule] = {}, ahead: tuple[str, ...] = ()
) -> Callable[[T], T]:
    """Make the constructor of an estimator from the parameters that it and its bases declare.

    As in scikit-learn, that stores each argument unchecked. `rules` add to the common ones, and
    `ahead` names parameters that come first. A `field` declares a fitted attribute. The class
    does not become a dataclass.
    """

    def complete(cls: Any) -> Any:
        declared = dict(getattr(cls, "_own_fields", {}))
        for name, kind in inspect.get_annotations(cls).items():
            if not name.startswith("_"):
                if not isinstance(default := vars(cls)[name], Field):
                    declared[name] = name, kind, default
                delattr(cls, name)
        cls._own_fields = {name: declared[name] for name in (*ahead, *declared)}
        made = make_dataclass(cls.__name__, cls._own_fields.values(), kw_only=True, eq=False)
        cls.__init__ = vars(made)["__init__"]
        inherited = RULES | getattr(cls, "_parameter_rules", {}) | dict(rules)
        cls._parameter_rules = {name: inherited.get(name, ANYTHING) for name in sorted(declared)}
        cls._read_parameters = attrgetter(*cls._parameter_rules)
        return cls

    return complete


def most_rows(k: Any) -> int:
    """Check a `k` for which None means all."""
    if k is None:
        return sys.maxsize
    if not (type(k) is int or (isinstance(k, Integral) and not isinstance(k, bool))) or k < 1:
        raise InvalidParameterError(f"k must be an integer of at least 1 or None, not {brief(k)}")
    return min(int(k), sys.maxsize)


def snapshot(value: Any) -> Any:
    return value.copy() if isinstance(value, list) else value


def own_stop_words(given: Any, earlier: Any = None) -> Any:
    """Return any collection as a list that is safe from edits: `earlier`, if that is the same."""
    if isinstance(given, list):
        return earlier if given == earlier else given.copy()
    is_column = isinstance(given, Collection) and not isinstance(given, str | frozenset)
    return list_of_terms(given) if is_column else given


def check(estimator: object, name: str, rule: Rule) -> None:
    if not rule.allows(value := getattr(estimator, name)):
        raise InvalidParameterError(
            f"The {name!r} parameter of {type(estimator).__name__} must be "
            f"{rule.description}, not {brief(value)}"
        )


def check_all(self: Any) -> None:
    own = self._own_fields
    for name in defaults(type(self).__init__):
        # Our own defaults need no check, and most parameters have them.
        if name in own and getattr(self, name) is not own[name][2]:
            check(self, name, self._parameter_rules[name])


def check_ngram_range(vectorizer: Any) -> None:
    least, most = sizes = vectorizer.ngram_range
    if least > most:
        raise ValueError(f"Invalid value for ngram_range={brief(sizes)}: the least n comes first")


# scikit-learn's vectorizers use these, so subclasses that were written for them may override them.
_UNUSED_PRIVATES = (
    *("_check_params", "_check_stop_words_consistency", "_check_vocabulary", "_count_vocab"),
    *("_get_hasher", "_limit_features", "_sort_features", "_validate_ngram_range"),
    *("_validate_vocabulary", "_warn_for_unused_params", "_white_spaces"),
)


def warn_of_unused_overrides(vectorizer: Any) -> None:
    if "_parameter_rules" in vars(type(vectorizer)) and vars(vectorizer).keys().isdisjoint(
        _UNUSED_PRIVATES
    ):
        return
    theirs = [kind for kind in type(vectorizer).__mro__ if "_parameter_rules" not in vars(kind)]
    defined = set(vars(vectorizer)).union(*map(vars, theirs))
    if names := ", ".join(sorted(defined.intersection(_UNUSED_PRIVATES))):
        warn(
            f"{type(vectorizer).__name__} overrides {names}, which scikit-learn would use here but "
            "rapidtfidf does not: the result may differ"
        )


def check_for_fit(vectorizer: Any) -> None:
    def unused(name: str, reason: str) -> None:
        warn(f"The parameter {name!r} will not be used since {reason}")

    vectorizer._validate_params()
    check_ngram_range(vectorizer)
    if "_fit_result" not in vars(vectorizer):
        warn_of_unused_overrides(vectorizer)
    if vectorizer.tokenizer is not None and vectorizer.token_pattern is not None:
        unused("token_pattern", "'tokenizer' is not None")
    if callable(vectorizer.analyzer):
        for name, default in [("preprocessor", None), ("ngram_range", (1, 1))]:
            if getattr(vectorizer, name) != default:
                unused(name, "'analyzer' is callable")
    if vectorizer.analyzer != "word":
        for name in ["stop_words", "token_pattern", "tokenizer"]:
            if (value := getattr(vectorizer, name)) is not None and value != DEFAULT_PATTERN:
                unused(name, "'analyzer' != 'word'")

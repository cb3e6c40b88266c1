"""How estimators declare their parameters, and the values that each may take."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import Field, field
from inspect import Parameter
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, dataclass_transform

import numpy as np

from .._core import list_of_terms
from .._errors import InvalidParameterError, brief, naming

T = TypeVar("T")

_KEYWORD = Parameter.KEYWORD_ONLY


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
def with_constructor(rules: Mapping[str, Rule] = {}, first: Iterable[str] = ()) -> Callable[[T], T]:
    """Make the constructor of an estimator from the parameters that it and its bases declare.

    As in scikit-learn, that stores each argument unchecked. `rules` add to the common ones, and
    `first` names parameters that lead the signature. A `field` declares a fitted attribute. The
    class does not become a dataclass, which Dask and others would take apart.
    """

    def complete(cls: Any) -> Any:
        declared = dict(inspect.signature(cls).parameters) if hasattr(cls, "_param_rules") else {}
        for name, kind in inspect.get_annotations(cls).items():
            if not name.startswith("_"):
                if not isinstance(default := vars(cls)[name], Field):
                    declared[name] = Parameter(name, _KEYWORD, default=default, annotation=kind)
                delattr(cls, name)
        cls._param_defaults = {name: declared[name].default for name in (*first, *declared)}
        cls.__init__ = _constructor(cls, [declared[name] for name in cls._param_defaults])
        inherited = RULES | getattr(cls, "_param_rules", {}) | dict(rules)
        cls._param_rules = {name: inherited.get(name, ANYTHING) for name in declared}
        cls._library_class, cls._read_params = cls, attrgetter(*cls._param_defaults)
        return cls

    return complete


def _constructor(cls: Any, declared: list[Parameter]) -> Callable[..., None]:
    def __init__(self: object, **given: Any) -> None:
        if len(params := cls._param_defaults | given) != len(declared):
            unknown = min(given.keys() - cls._param_defaults.keys())
            raise TypeError(f"{cls.__name__}() got an unexpected keyword argument {unknown!r}")
        if type(self) is cls and not vars(self):
            # This is much faster, and there is neither a cache to drop nor a subclass's property.
            vars(self).update(params)
        else:
            for name, value in params.items():
                setattr(self, name, value)

    signature = inspect.Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *declared])
    vars(__init__)["__signature__"] = signature.replace(return_annotation=None)
    __init__.__annotations__ = {each.name: each.annotation for each in declared} | {"return": None}
    __init__.__qualname__ = f"{cls.__name__}.__init__"
    return __init__


def snapshot(value: Any) -> Any:
    return value.copy() if isinstance(value, list) else value


def copy_stop_words(given: Any, earlier: Any = None) -> Any:
    """Copy any collection but a frozenset to a list. Return `earlier` if that is equal."""
    if isinstance(given, list):
        return earlier if given == earlier else given.copy()
    needs_list = isinstance(given, Collection) and not isinstance(given, str | frozenset)
    return list_of_terms(given) if needs_list else given


def check(estimator: object, name: str, rule: Rule) -> None:
    if not rule.allows(value := getattr(estimator, name)):
        phrase = f"The {name!r} parameter of {type(estimator).__name__}"
        error = InvalidParameterError(f"{phrase} must be {rule.description}, not {brief(value)}")
        raise naming(error, **{name: phrase})

"""Decides whether the engine can stand in for this scikit-learn, and for one of its objects."""

import logging
import os
import re
from collections.abc import Iterable
from operator import attrgetter
from types import FunctionType
from typing import Any

import sklearn
from sklearn.feature_extraction import text

from .._analysis.hooks import BUILDERS
from .._core import ENGLISH_STOP_WORDS
from .._estimators.count import CountVectorizer
from .._estimators.hashing import HashingVectorizer
from .._estimators.tfidf import TfidfVectorizer
from .._estimators.transformer import TfidfTransformer

_LOGGER = logging.getLogger("rapidtfidf")
_PUBLIC_HOOKS = frozenset(["decode", *BUILDERS])
_FITTED = {"_stop_words_id", "_tfidf", "fixed_vocabulary_", "vocabulary_"}

# Our wrapper of each method of each class, while the patch is on.
installed: dict[tuple[type, str], Any] = {}
_reported: set[str] = set()


class Unsupported(Exception):
    """The engine cannot do this exactly as scikit-learn would, for a cause that will persist."""


def log_fallback(error: Exception) -> None:
    """Warn once of each lasting cause. Other refusals concern one call, and are only noted."""
    is_news = isinstance(error, Unsupported) and str(error) not in _reported
    if is_news:
        _reported.add(str(error))
    level = logging.WARNING if is_news else logging.INFO
    _LOGGER.log(level, "rapidtfidf leaves the work to scikit-learn: %s", str(error))


def why_unknown(methods: Iterable[tuple[type, str]]) -> str | None:
    """Say how this scikit-learn differs from those whose state we know, if it does."""
    version = tuple(map(int, re.findall(r"\d+", sklearn.__version__)[:2]))
    if not (1, 6) <= version < (2,):
        return f"its version is {sklearn.__version__}"
    for kind, name in methods:
        if not _is_sklearns(vars(kind).get(name)):
            return f"something else has replaced {kind.__name__}.{name}"
    for ours in CountVectorizer, HashingVectorizer, TfidfTransformer, TfidfVectorizer:
        if vars(getattr(text, ours.__name__)()).keys() != ours._param_defaults.keys():
            return f"the parameters of its {ours.__name__} are not those that we know"
    fitted = text.TfidfVectorizer().fit(["red fox"])
    is_known = (
        vars(fitted).keys() == TfidfVectorizer._param_defaults.keys() | _FITTED
        and vars(fitted._tfidf).keys() - TfidfTransformer._param_defaults.keys()
        == {"idf_", "n_features_in_"}
        and text.ENGLISH_STOP_WORDS == ENGLISH_STOP_WORDS
    )
    return None if is_known else "its fitted state is not that which we know"


def _is_sklearns(member: Any) -> bool:
    folder = os.path.dirname(sklearn.__file__) + os.sep
    return isinstance(member, FunctionType) and member.__code__.co_filename.startswith(folder)


class Hooks:
    """The methods that one of scikit-learn's vectorizers calls on itself."""

    def __init__(self, kind: type) -> None:
        own = (vars(base) for base in kind.__mro__ if base.__module__ == text.__name__)
        private = {k for members in own for k, v in members.items() if callable(v) and k[0] == "_"}
        self._names = sorted({k for k in private if not k.endswith("__")} | _PUBLIC_HOOKS)
        self._read = attrgetter("_white_spaces", *self._names)
        # One that was replaced before now must count as overridden.
        white_spaces, *methods = self._read(kind)
        self._originals = (
            white_spaces if white_spaces == re.compile(r"\s\s+") else None,
            *(method if _is_sklearns(method) else None for method in methods),
        )
        self._all = frozenset(["_white_spaces", *self._names])

    def overridden_on(self, estimator: Any) -> list[str]:
        """Return the public hooks that are overridden. Raise `Unsupported` if a private one is."""
        found = self._read(type(estimator))
        if found == self._originals and self._all.isdisjoint(vars(estimator)):
            return []
        triples = zip(["_white_spaces", *self._names], found, self._originals, strict=True)
        names = [name for name, it, usual in triples if it != usual or name in vars(estimator)]
        if private := sorted(set(names) - _PUBLIC_HOOKS):
            raise Unsupported(f"{type(estimator).__name__} overrides {', '.join(private)}")
        return names


def check_inner_calls(estimator: Any, count_method: str) -> None:
    """Check that a TfidfVectorizer would call only the methods that the engine stands in for."""
    count, transformer = text.CountVectorizer, text.TfidfTransformer
    inner = getattr(super(text.TfidfVectorizer, type(estimator)), count_method)
    if (
        inner is not installed.get((count, count_method))
        or transformer.fit is not installed.get((transformer, "fit"))
        or transformer.transform is not installed.get((transformer, "transform"))
    ):
        raise Unsupported(f"a method that {type(estimator).__name__} relies on is overridden")

"""The steps of a `Cleaner`.

`of` checks the user's arguments. `compiled` gives the step to the engine, or is None if only Python
can run it. `plain` gives its name and arguments as builtins, for pickles and model files.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from .. import _core
from .._errors import InvalidParameterError, brief
from . import patterns, stemmers, stop_words
from .spelling import Spelling

EngineStep: TypeAlias = tuple[str, Any]


class Lower(NamedTuple):
    def __repr__(self) -> str:
        return "lower()"

    def compiled(self) -> EngineStep:
        return "normalize", Spelling(lowercase=True)

    def plain(self) -> tuple[Any, ...]:
        return ("lower",)


class Replace(NamedTuple):
    pattern: re.Pattern[str]
    new: str | Callable[[re.Match[str]], str]

    @classmethod
    def of(cls, pattern: Any, new: Any) -> "Replace":
        if not isinstance(pattern.pattern if isinstance(pattern, re.Pattern) else pattern, str):
            raise _invalid("pattern", "a str, compiled or not", pattern)
        if not (isinstance(new, str) or callable(new)):
            raise _invalid("new", "a str or a callable", new)
        step = cls(re.compile(pattern), new)
        if isinstance(new, str):
            # A bad escape or group is an error now, and not at the first text.
            patterns.template_of(step.pattern, new)
        return step

    def __repr__(self) -> str:
        has_flags = self.pattern != re.compile(source := self.pattern.pattern)
        return f"replace({self.pattern if has_flags else source!r}, {self.new!r})"

    def compiled(self) -> EngineStep | None:
        if callable(self.new) or isinstance(pattern := patterns.translate(self.pattern), str):
            return None
        return "replace", (pattern, patterns.template_of(self.pattern, self.new))

    def why_in_python(self) -> str:
        cause = "a callable" if callable(self.new) else patterns.translate(self.pattern)
        return f"replace({brief(self.pattern.pattern)}) has {cause}, so Python's re runs it"

    def plain(self) -> tuple[Any, ...]:
        return "replace", *patterns.to_plain(self.pattern), self.new


class RemoveWords(NamedTuple):
    words: frozenset[str]

    @classmethod
    def of(cls, words: Any) -> "RemoveWords":
        if isinstance(words, str) and words in stop_words.LANGUAGES:
            return cls(stop_words.stop_list(words))
        if isinstance(words, str | bytes) or not isinstance(words, Iterable):
            languages = ", ".join(map(repr, stop_words.LANGUAGES))
            raise _invalid("words", f"a collection of words or one of {languages}", words)
        # Nothing else can equal a word.
        return cls(frozenset(str(w) for w in _core.list_of_terms(words) if isinstance(w, str)))

    def __repr__(self) -> str:
        languages = (it for it in stop_words.LANGUAGES if stop_words.stop_list(it) == self.words)
        return f"remove_words({brief(next(languages, None) or sorted(self.words))})"

    def compiled(self) -> EngineStep:
        return "remove_words", self.words

    def plain(self) -> tuple[Any, ...]:
        return "remove_words", *sorted(self.words)


class Stem(NamedTuple):
    stemmer: str | stemmers.CachedStemmer
    # That of the release which made the step.
    snowball_version: str

    @classmethod
    def of(cls, stemmer: Any, snowball_version: str = _core.SNOWBALL_VERSION) -> "Stem":
        if isinstance(stemmer, str) and stemmer in stemmers.LANGUAGES:
            stemmers.warn_if_unavailable(snowball_version)
        elif not callable(stemmer):
            languages = ", ".join(map(repr, stemmers.LANGUAGES))
            raise _invalid("stemmer", f"a callable or one of {languages}", stemmer)
        return cls(stemmers.cached(stemmer), snowball_version)

    def __repr__(self) -> str:
        return f"stem({stemmers.uncached(self.stemmer)!r})"

    def compiled(self) -> EngineStep:
        return "stem", self.stemmer

    def plain(self) -> tuple[Any, ...]:
        return "stem", stemmers.uncached(self.stemmer), self.snowball_version


class Internal(NamedTuple):
    """A step of the engine that users cannot ask for. It is never stored."""

    name: str
    argument: Any = None

    def compiled(self) -> EngineStep:
        return self

    def plain(self) -> tuple[Any, ...]:
        return self


CleaningStep: TypeAlias = Lower | Replace | RemoveWords | Stem | Internal


def from_plain(name: str, *arguments: Any) -> CleaningStep:
    match name, arguments:
        case "lower", ():
            return Lower()
        case "replace", (source, flags, new):
            return Replace.of(patterns.from_plain(source, flags), new)
        case "remove_words", words:
            return RemoveWords.of(words)
        case "stem", (stemmer, snowball_version):
            return Stem.of(stemmer, snowball_version)
    raise ValueError(f"a Cleaner has no step {brief(name)} with these arguments")


def _invalid(name: str, expected: str, given: Any) -> InvalidParameterError:
    return InvalidParameterError(f"{name} must be {expected}, not {brief(given)}")

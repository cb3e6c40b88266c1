"""Stemmers: Snowball's languages, and the user's own callables."""

from collections.abc import Callable
from typing import Any

from .. import _core
from .._errors import brief, warn

# Later releases must stem as earlier ones did, so only Snowball's released languages are offered.
LANGUAGES = sorted(set(_core.STEMMERS) - {"earlymodernenglish", "lovins"})

# In about bytes. It is enough for a million words.
_MAX_CACHE_SIZE = 2**27
_ENTRY_SIZE = 100


class CachedStemmer:
    """Calls the user's stemmer once for each distinct word. When it is full, it starts afresh."""

    def __init__(self, stemmer: Callable[[str], str]) -> None:
        self.stemmer, self._size = stemmer, 0
        self._stems: dict[str, str] = {}

    def __call__(self, word: str) -> str:
        if (stem := self._stems.get(word)) is None:
            if not isinstance(stem := self.stemmer(word), str):
                raise TypeError(f"the stemmer gave {brief(stem)} for {brief(word)}, and not a str")
            if self._size > _MAX_CACHE_SIZE:
                self._stems, self._size = {}, 0
            self._stems[word] = stem
            self._size += _ENTRY_SIZE + len(word) + len(stem)
        return stem

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CachedStemmer) and self.stemmer == other.stemmer

    def __hash__(self) -> int:
        return hash(self.stemmer)


def cached(stemmer: Any) -> Any:
    """Wrap a callable. A language needs no cache in Python."""
    return CachedStemmer(stemmer) if callable(stemmer) else stemmer


def uncached(stemmer: Any) -> Any:
    return stemmer.stemmer if isinstance(stemmer, CachedStemmer) else stemmer


def warn_if_unavailable(snowball_version: str) -> None:
    if snowball_version != _core.SNOWBALL_VERSION:
        warn(
            f"the model was stemmed by Snowball {snowball_version!r:.40}, but this release "
            f"has {_core.SNOWBALL_VERSION!r}: a few words may no longer find their terms"
        )

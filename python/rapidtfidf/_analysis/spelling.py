"""Normalization and stemming, of the text and of a fixed vocabulary."""

from typing import Any, NamedTuple

from .. import _core
from .._errors import brief
from .._types import StripAccents
from .stemmers import CachedStemmer
from .versions import Versions


class Options(NamedTuple):
    """The parameters of analysis that the drop-ins lack, and `strip_accents`, without "auto"."""

    strip_accents: StripAccents
    normalize: str | None = None
    segmenter: str | None = None
    stemmer: str | CachedStemmer | None = None
    missing: str | None = None
    versions: Versions | None = None


class Spelling(NamedTuple):
    """The engine's settings for one way to normalise and stem. The default changes nothing."""

    # "nfc", "fold" or "turkish".
    form: str | None = None
    lowercase: bool = False
    # "unicode" or "ascii"; or "loose", for only those that compose with no letter.
    accents: str | None = None
    stemmer: str | CachedStemmer | None = None
    # Whether accents go after stemming, and not with the rest of the spelling.
    strips_stems: bool = False
    # As in `Versions.analysis`. The drop-ins, which normalize no word list, stay at 1.
    version: int = 1

    def of_word(self, word: Any) -> Any:
        """Return a listed word in the normal form, if there is one."""
        if self.form is None or not isinstance(word, str):
            return word
        return _core.normalize(word, self if self.folds else Spelling("nfc"))

    def stem(self, token: Any) -> Any:
        return _core.stem(token, self) if isinstance(token, str) else token

    def of_term(self, term: Any) -> Any:
        """Return the name of a fixed vocabulary's column."""
        term = self.of_word(term)
        # A stem would be stemmed again. The engine finds an entry by its stem instead.
        is_final = not self.folds or (self.stemmer and self.version >= 2)
        if is_final or not isinstance(term, str):
            return term
        return " ".join(map(self.stem, term.split(" ")))

    @property
    def folds(self) -> bool:
        return self.form in ("fold", "turkish")


def normalized_terms(given: _core.Terms, spelling: Spelling) -> _core.Terms:
    """Return a fixed vocabulary in the normal form. Two terms must not become one."""
    originals: dict[Any, Any] = {}
    for term in given.take().tolist():
        spelt = spelling.of_term(term)
        if (earlier := originals.setdefault(spelt, term)) is not term:
            raise ValueError(
                f"Duplicate term in the vocabulary: {brief(earlier)} and {brief(term)} both "
                f"become {brief(spelt)}"
            )
    return _core.Terms(list(originals))

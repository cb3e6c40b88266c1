"""What `normalize` does to the text, and likewise to the words that a user lists."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

from .. import _core
from .._errors import brief, warn

LANGUAGES = sorted(["english", *_core.STOP_LISTS])


class Spelling(NamedTuple):
    """In the engine's words."""

    form: str | None
    lowercase: bool
    accents: str | None
    stemmer: str | None
    # Whether accents go after stemming, and not with the rest of the spelling.
    strips_stems: bool

    def of_word(self, word: Any) -> Any:
        """Return a stop word as the text would have it."""
        if self.form is None or not isinstance(word, str):
            return word
        if self.form == "nfc":
            return _core.normalize(word, False, None, "nfc")
        return _core.normalize(word, self.lowercase, self.accents, self.form)

    def stem(self, token: Any) -> Any:
        is_text = isinstance(token, str)
        return _core.stem(self.stemmer, token, self.strips_stems) if is_text else token

    def of_term(self, term: Any) -> Any:
        """Return what the text would make of a term. An n-gram's words are stemmed one by one."""
        if not isinstance(term := self.of_word(term), str):
            return term
        return " ".join(map(self.stem, term.split(" ")))

    @property
    def folds(self) -> bool:
        return self.form in ("fold", "turkish")


def spelling_of(hooks: Any) -> Spelling:
    form, stemmer = hooks._extra_setting("normalize"), hooks._extra_setting("stemmer")
    accents = None if callable(hooks.strip_accents) else hooks.strip_accents or None
    strips_stems = form == "fold" and accents is not None and hooks.analyzer == "word"
    form = "turkish" if (form, stemmer) == ("fold", "turkish") else form
    accents = "loose" if strips_stems else accents
    return Spelling(form, bool(hooks.lowercase), accents, stemmer, strips_stems)


@functools.cache
def stop_list(language: str) -> frozenset[str]:
    is_english = language == "english"
    return _core.ENGLISH_STOP_WORDS if is_english else frozenset(_core.stop_list(language))


def fixed_terms(given: _core.Terms, spelling: Spelling, are_fitted: bool) -> _core.Terms:
    """Return a fixed vocabulary as the text would have it, or else warn if a stemmer defeats it.

    `are_fitted` says that it is the `vocabulary_` of some vectorizer.
    """
    if spelling.form is None and spelling.stemmer is None:
        return given
    terms = given.take().tolist()
    if spelling.stemmer and spelling.folds and are_fitted:
        warn(
            'Under normalize="fold" the vocabulary is stemmed, and a stem of a stem may match '
            "nothing: in place of a fitted vocabulary_, give words, or use that vectorizer itself"
        )
    elif spelling.stemmer and not spelling.folds and not are_fitted:
        _warn_of_unstemmed(terms, spelling)
    made: dict[Any, Any] = {}
    for term in terms:
        spelt = spelling.of_term(term) if spelling.folds else spelling.of_word(term)
        if (earlier := made.setdefault(spelt, term)) is not term:
            raise ValueError(
                f"Duplicate term in the vocabulary: {brief(earlier)} and {brief(term)} both "
                f"become {brief(spelt)}"
            )
    return _core.Terms(list(made))


def _warn_of_unstemmed(terms: Iterable[Any], spelling: Spelling) -> None:
    as_given = spelling._replace(form=None)
    if stray := next((term for term in terms if as_given.of_term(term) != term), None):
        warn(
            f"The vocabulary has terms that the stemmer changes, such as {brief(stray)} to "
            f"{brief(as_given.of_term(stray))}, and they may never match: give stems, or pass "
            'normalize="fold"'
        )

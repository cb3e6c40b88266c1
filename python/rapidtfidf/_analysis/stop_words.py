"""Stop lists: the built-in ones, and how any list is made to match the tokens of the text."""

import functools
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from .. import _core
from .._errors import warn
from .._types import Step

LANGUAGES = sorted(["english", *_core.STOP_LISTS])


@functools.cache
def stop_list(language: str) -> frozenset[str]:
    is_english = language == "english"
    return _core.ENGLISH_STOP_WORDS if is_english else frozenset(_core.stop_list(language))


def for_storage(given: Any) -> Any:
    """Return what a fit stores: a language's words, since later lists may differ."""
    if isinstance(given, str):
        return sorted(stop_list(given)) if given in LANGUAGES and given != "english" else given
    return sorted(given, key=str) if isinstance(given, set) else given


def preprocessed(words: Iterable[Any], preprocess: Step) -> frozenset[Any]:
    """Return the words as the text has them after preprocessing."""

    def spelt(word: Any) -> Any:
        # A user's preprocessor need not take text at all.
        with suppress(Exception):
            if isinstance(word, str) and isinstance(result := preprocess(word), str):
                return result.strip() or word
        return word

    return frozenset(map(spelt, words))


def warn_of_strays(
    listed: Iterable[str], words: Collection[str], analyze: Step, segmenter: str | None
) -> None:
    """Warn of listed words that cannot match, since analysis makes other tokens of them."""
    strays: list[str] = []
    # A user's hooks need not take text at all.
    with suppress(Exception):
        strays = sorted({token for word in listed for token in analyze(word) if token not in words})
    if strays:
        warn(
            "Your stop_words may be inconsistent with your preprocessing: analysing them "
            f"gives {strays!s:.500}, which are not stop words",
            "stop_words",
        )
    if segmenter == "script" and (lone := _core.lone_han(words)):
        warn(
            f"The stop words {lone!s:.200} match only where they stand alone, since segmenter "
            '"script" gives pairs of Han characters: use "script_unigrams"',
            "segmenter",
        )

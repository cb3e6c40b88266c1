"""Stop lists: the built-in ones, and how any list is made to match the tokens of the text."""

import functools
import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from .. import _core
from .._errors import warn
from .._types import Step
from .steps import script_words

LANGUAGES = sorted(["english", *_core.STOP_LISTS])

_APOSTROPHE = re.compile("['’]")

# The English list has none of these, nor the pieces into which a tokenizer cuts them.
_CONTRACTIONS = """
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't isn't mightn't mustn't needn't
    shan't shouldn't wasn't weren't wouldn't could've should've would've i've we've you've they've
    i'll he'll she'll it'll we'll you'll they'll we're you're they're he's she's it's that's there's
    what's who's
"""
# These leave a word or a letter that can have a meaning of its own, so they go only whole.
_WHOLE_CONTRACTIONS = "won't haven't i'm i'd he'd she'd we'd you'd they'd"


@functools.cache
def stop_list(language: str) -> frozenset[str]:
    is_english = language == "english"
    return _core.ENGLISH_STOP_WORDS if is_english else frozenset(_core.stop_list(language))


def for_storage(given: Any) -> Any:
    """A fit keeps a language's words, and not its name. The English list never changes."""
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


def with_pieces(words: Collection[Any], is_by_script: bool) -> frozenset[Any]:
    """Add the tokens into which listed words are cut: at an apostrophe, or into pairs by script."""
    whole = frozenset(words)
    to_cut = [word for word in whole if isinstance(word, str) and not _is_plain(word)]
    if whole >= _core.ENGLISH_STOP_WORDS:
        to_cut += _CONTRACTIONS.split()
        whole |= {*_CONTRACTIONS.split(), *_WHOLE_CONTRACTIONS.split()}
    pieces = [piece for word in filter(_is_one_word, to_cut) for piece in _APOSTROPHE.split(word)]
    if is_by_script:
        pieces += [token for piece in pieces for token in script_words(piece)]
    curly = (word.replace("'", "’") for word in whole if isinstance(word, str) and "'" in word)
    return whole.union(filter(None, pieces), curly)


def lone_han(words: Iterable[Any]) -> list[str]:
    """Return the words of one Han character: those that also come alone when they are doubled."""
    single = (word for word in words if isinstance(word, str) and len(word) == 1)
    return sorted(word for word in single if len(script_words(2 * word, True)) == 3)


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
    if segmenter == "script" and (lone := lone_han(words)):
        warn(
            f"The stop words {lone!s:.200} match only where they stand alone, since segmenter "
            '"script" gives pairs of Han characters: use "script_unigrams"',
            "segmenter",
        )


def _is_plain(word: str) -> bool:
    return word.isascii() and word.isalnum()


def _is_one_word(entry: str) -> bool:
    """The pieces of "new york" or "e-mail" are words of their own, which must not be dropped."""
    kinds = map(unicodedata.category, _APOSTROPHE.sub("", entry))
    return not any(kind[0] in "PSZ" or kind == "Cc" for kind in kinds)

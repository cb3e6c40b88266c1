"""The methods through which users borrow or replace a stage of analysis."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._errors import InvalidParameterError, brief, invalid_document, warn
from .._types import Step
from . import steps
from .spelling import spelling_of
from .stop_words import LANGUAGES, lone_han, preprocessed, stop_list, strays, with_pieces

DEFAULT_PATTERN = r"(?u)\b\w\w+\b"

BUILDERS = ("build_analyzer", "build_preprocessor", "build_tokenizer", "get_stop_words")
NGRAM_HOOKS = ("_word_ngrams", "_char_ngrams", "_char_wb_ngrams")

_ACCENT_STRIPPERS = {"ascii": steps.strip_accents_ascii, "unicode": steps.strip_accents_unicode}


class Segmenter(NamedTuple):
    """The engine's settings for finding words by script."""

    # Whether each Han character also comes alone.
    has_unigrams: bool
    # Whether one character is a word in scripts that have spaces.
    has_single_letters: bool


class Hooks:
    """`self` is a vectorizer, or the `Settings` read from one that overrides none of these."""

    def decode(self: Any, doc: Any) -> Any:
        """Read a document as ``input`` says, and decode it if it is bytes."""
        if self.input == "filename":
            with open(doc, "rb") as file:
                doc = file.read()
        elif self.input == "file":
            doc = doc.read()
        if doc is np.nan:
            raise invalid_document(doc)
        return doc.decode(self.encoding, self.decode_error) if isinstance(doc, bytes) else doc

    def build_preprocessor(self: Any) -> Step:
        """Return the function that lower-cases a text and strips its accents."""
        given: Step | None = self.preprocessor
        if given is not None:
            return given
        strip = self._extra_setting("strip_accents") or None
        if strip is not None and not callable(strip):
            if strip not in _ACCENT_STRIPPERS:
                raise InvalidParameterError(
                    "strip_accents must be 'ascii', 'unicode', a callable or None, "
                    f"not {brief(strip)}"
                )
            strip = _ACCENT_STRIPPERS[strip]
        if self._extra_setting("normalize") is None:
            return partial(steps.preprocess, self.lowercase, strip)
        form, lowercase, accents, *_, version = spelling_of(self)
        in_form = partial(steps.in_form, str(form), lowercase, accents, version=version)
        is_own = callable(self.strip_accents)
        return partial(steps.run_all, (in_form, self.strip_accents)) if is_own else in_form

    def build_tokenizer(self: Any) -> Step:
        """Return the function that splits a text into tokens."""
        given: Step | None = self.tokenizer
        if given is not None:
            return given
        if segmenter := segmenter_of(self):
            return partial(steps.script_words, **segmenter._asdict())
        if self.token_pattern is None:
            raise InvalidParameterError("token_pattern may be None only beside a tokenizer")
        pattern: re.Pattern[str] = re.compile(self.token_pattern)
        if pattern.groups > 1:
            raise ValueError(
                "More than 1 capturing group in token pattern; write the others as (?:...)"
            )
        return pattern.findall

    def get_stop_words(self: Any) -> Collection[str] | None:
        """Return the set of stop words, or None."""
        if self.stop_words is None:
            return None
        if not isinstance(self.stop_words, str):
            words: Collection[str] = _core.list_of_terms(self.stop_words)
        elif self.stop_words == "english" or (self.stop_words in LANGUAGES and _is_ours(self)):
            words = stop_list(self.stop_words)
        else:
            raise ValueError(f"{brief(self.stop_words)} is not a built-in stop list; 'english' is")
        if (spelling := spelling_of(self)).version >= 2:
            return preprocessed(words, self.build_preprocessor())
        is_as_given = not spelling.form or words is _core.ENGLISH_STOP_WORDS
        return frozenset(words if is_as_given else map(spelling.of_word, words))

    def build_analyzer(self: Any) -> Step:
        """Return the function that turns a document into its terms."""
        if callable(self.analyzer):
            return partial(steps.run_all, (self.decode, self.analyzer))
        preprocess = self.build_preprocessor()
        if ngram_unit(self.analyzer) != "word":
            ngrams = self._char_ngrams if self.analyzer == "char" else self._char_wb_ngrams
            return partial(steps.run_all, (self.decode, preprocess, ngrams))
        tokenize, stop_words = word_stages(self, preprocess)
        join = partial(self._word_ngrams, stop_words=stop_words)
        return partial(steps.run_all, (self.decode, preprocess, tokenize, join))

    # Subclasses written for scikit-learn call and override the next three by these names.

    def _word_ngrams(self: Any, tokens: Any, stop_words: Collection[str] | None = None) -> Any:
        if stop_words is not None:
            tokens = [token for token in tokens if token not in stop_words]
        if (spelling := spelling_of(self)).stemmer or spelling.strips_stems:
            tokens = list(map(spelling.stem, tokens))
        least, most = self.ngram_range
        if most == 1:
            return tokens
        tokens = list(tokens)
        longer = _windows(tokens, 2 if least == 1 else least, most)
        return (tokens if least == 1 else []) + list(map(" ".join, longer))

    def _char_ngrams(self: Any, text_document: str) -> list[str]:
        text = re.sub(r"\s{2,}", " ", steps.require_text(text_document))
        return _windows(text, *self.ngram_range)

    def _char_wb_ngrams(self: Any, text_document: str) -> list[str]:
        least, most = self.ngram_range
        words = (f" {word} " for word in steps.require_text(text_document).split() if least <= most)
        return [gram for word in words for gram in _windows(word, min(least, len(word)), most)]


_ORIGINALS = {name: getattr(Hooks, name) for name in ("decode", *BUILDERS, *NGRAM_HOOKS)}


def overridden_on(owner: Any) -> tuple[str, ...]:
    return tuple([k for k, ours in _ORIGINALS.items() if getattr(owner, k) != ours.__get__(owner)])


def ngram_unit(analyzer: Any) -> str:
    if isinstance(analyzer, str) and analyzer in ("word", "char", "char_wb"):
        return analyzer
    raise InvalidParameterError(
        f"analyzer must be 'word', 'char', 'char_wb' or a callable, not {brief(analyzer)}"
    )


def segmenter_of(hooks: Any) -> Segmenter | None:
    """Return how words are found by script, or None if `token_pattern` finds them."""
    match hooks._extra_setting("segmenter"):
        case "script" | "script_unigrams" as name:
            return Segmenter(has_unigrams=name == "script_unigrams", has_single_letters=True)
        case "auto":
            # A stop word of one Han character would match no pair.
            has_unigrams = bool(lone_han(hooks.get_stop_words() or ()))
            return Segmenter(has_unigrams=has_unigrams, has_single_letters=False)
    return None


def word_stages(hooks: Any, preprocess: Step) -> tuple[Step, Collection[str] | None]:
    """Return the tokenizer and the stop words, and warn once if they do not suit each other."""
    listed, tokenize = hooks.get_stop_words(), hooks.build_tokenizer()
    if (stop_words := listed) is None:
        return tokenize, None
    is_by_script = getattr(tokenize, "func", None) is steps.script_words
    if spelling_of(hooks).version >= 2 and is_plain_word_list(stop_words):
        stop_words = with_pieces(stop_words, is_by_script)
    if not hooks._is_new_stop_list():
        return tokenize, stop_words
    # The characters of a listed word are not meant to be stop words themselves.
    into_words = partial(tokenize, has_unigrams=False) if is_by_script else tokenize
    if found := strays(listed, stop_words, preprocess, into_words):
        warn(
            "Your stop_words may be inconsistent with your preprocessing: analysing them "
            f"gives {found!s:.500}, which are not stop words"
        )
    if hooks._extra_setting("segmenter") == "script" and (lone := lone_han(stop_words)):
        warn(
            f"The stop words {lone!s:.200} match only where they stand alone, since "
            'segmenter="script" gives pairs of Han characters: use segmenter="script_unigrams"'
        )
    return tokenize, stop_words


def is_plain_word_list(words: Any) -> bool:
    is_plain = type(words) in (frozenset, set, list, tuple)
    return words is None or (is_plain and all(isinstance(word, str) for word in words))


def _is_ours(hooks: Any) -> bool:
    """Whether it is no drop-in: those have no segmenter."""
    return hooks._extra_setting("segmenter") is not None


def _windows(items: Sequence[Any], least: int, most: int) -> list[Any]:
    sizes = range(least, min(most, len(items)) + 1)
    return [items[start : start + n] for n in sizes for start in range(len(items) - n + 1)]

"""The methods through which users borrow or replace a stage of analysis."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import _core
from .._errors import InvalidParameterError, brief, invalid_document, warn
from .._types import Step
from . import steps
from .spelling import LANGUAGES, spelling_of, stop_list

DEFAULT_PATTERN = r"(?u)\b\w\w+\b"

BUILDERS = ("build_analyzer", "build_preprocessor", "build_tokenizer", "get_stop_words")
NGRAM_HOOKS = ("_word_ngrams", "_char_ngrams", "_char_wb_ngrams")

_ACCENT_STRIPPERS = {"ascii": steps.strip_accents_ascii, "unicode": steps.strip_accents_unicode}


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
        strip = self.strip_accents or None
        if strip is not None and not callable(strip):
            if strip not in _ACCENT_STRIPPERS:
                raise InvalidParameterError(
                    "strip_accents must be 'ascii', 'unicode', a callable or None, "
                    f"not {brief(strip)}"
                )
            strip = _ACCENT_STRIPPERS[strip]
        if self._extra_setting("normalize") is None:
            return partial(steps.preprocess, self.lowercase, strip)
        form, lowercase, accents, *_ = spelling_of(self)
        in_form = partial(steps.in_form, str(form), lowercase, accents)
        is_own = callable(self.strip_accents)
        return partial(steps.run_all, (in_form, self.strip_accents)) if is_own else in_form

    def build_tokenizer(self: Any) -> Step:
        """Return the function that splits a text into tokens."""
        given: Step | None = self.tokenizer
        if given is not None:
            return given
        if (segmenter := self._extra_setting("segmenter")) == "script":
            return steps.script_words
        if segmenter == "script_unigrams":
            return partial(steps.script_words, has_unigrams=True)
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
            words, spelling = _core.list_of_terms(self.stop_words), spelling_of(self)
            return frozenset(map(spelling.of_word, words) if spelling.form else words)
        if self.stop_words == "english":
            return _core.ENGLISH_STOP_WORDS
        # The drop-ins, which have no segmenter, have no other list.
        if self.stop_words not in LANGUAGES or self._extra_setting("segmenter") is None:
            raise ValueError(f"{brief(self.stop_words)} is not a built-in stop list; 'english' is")
        return frozenset(map(spelling_of(self).of_word, stop_list(self.stop_words)))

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


def word_stages(hooks: Any, preprocess: Step) -> tuple[Step, Collection[str] | None]:
    """Return the tokenizer and the stop words, and warn once if they do not suit each other."""
    stop_words, tokenize = hooks.get_stop_words(), hooks.build_tokenizer()
    is_unchecked = stop_words is not None and hooks._is_new_stop_list()
    if is_unchecked and (strays := _strays(stop_words, preprocess, tokenize)):
        warn(
            "Your stop_words may be inconsistent with your preprocessing: analysing them "
            f"gives {strays!s:.500}, which are not stop words"
        )
    if is_unchecked and tokenize is steps.script_words and (lone := _lone_han(stop_words)):
        warn(
            f"The stop words {lone!s:.200} match only where they stand alone, since "
            'segmenter="script" gives pairs of Han characters: use segmenter="script_unigrams"'
        )
    return tokenize, stop_words


def _lone_han(stop_words: Collection[Any]) -> list[str]:
    """Those are the characters that also come alone when they are doubled."""
    single = (word for word in stop_words if isinstance(word, str) and len(word) == 1)
    return sorted(word for word in single if len(steps.script_words(2 * word, True)) == 3)


def _strays(stop_words: Collection[str], preprocess: Step, tokenize: Step) -> list[str]:
    try:
        tokens = {token for word in stop_words for token in tokenize(preprocess(word))}
        return sorted(token for token in tokens if token not in stop_words)
    except Exception:
        # A user's hooks need not take text at all.
        return []


def _windows(items: Sequence[Any], least: int, most: int) -> list[Any]:
    sizes = range(least, min(most, len(items)) + 1)
    return [items[start : start + n] for n in sizes for start in range(len(items) - n + 1)]

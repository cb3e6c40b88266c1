"""The methods through which users borrow or replace a stage of analysis."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._errors import InvalidDocumentError, InvalidParameterError, warn
from ._estimator import Estimator
from ._steps import (
    Step,
    _analyze,
    _preprocess,
    _script_words,
    require_text,
    strip_accents_ascii,
    strip_accents_unicode,
)
from ._stop_words import ENGLISH_STOP_WORDS

DEFAULT_PATTERN = r"(?u)\b\w\w+\b"

_ACCENT_STRIPPERS = {"ascii": strip_accents_ascii, "unicode": strip_accents_unicode}


class Extras(NamedTuple):
    """The settings that scikit-learn lacks. A drop-in's subclass may have its own so named."""

    segmenter: str = "pattern"
    stemmer: str | None = None
    missing: str | None = None


class Hooks(Estimator):
    """The engine calls one of these methods only if it, or an earlier stage, needs Python."""

    input: str
    encoding: str
    decode_error: str
    strip_accents: str | Step | None
    lowercase: bool
    preprocessor: Step | None
    tokenizer: Step | None
    stop_words: str | list[str] | None
    token_pattern: str | None
    ngram_range: tuple[int, int]
    analyzer: str | Step

    def decode(self, doc: Any) -> Any:
        """Read a document as ``input`` says, and decode it if it is bytes."""
        if self.input == "filename":
            with open(doc, "rb") as file:
                doc = file.read()
        elif self.input == "file":
            doc = doc.read()
        if doc is np.nan:
            raise InvalidDocumentError("np.nan")
        return doc.decode(self.encoding, self.decode_error) if isinstance(doc, bytes) else doc

    def build_preprocessor(self) -> Step:
        """Return the function that lower-cases a text and strips its accents."""
        if self.preprocessor is not None:
            return self.preprocessor
        strip = self.strip_accents or None
        if strip is not None and not callable(strip):
            if strip not in _ACCENT_STRIPPERS:
                raise InvalidParameterError(
                    f"strip_accents must be 'ascii', 'unicode', a callable or None, not {strip!r}"
                )
            strip = _ACCENT_STRIPPERS[strip]
        return partial(_preprocess, self.lowercase, strip)

    def build_tokenizer(self) -> Step:
        """Return the function that splits a text into tokens."""
        if self.tokenizer is not None:
            return self.tokenizer
        if self._extra_settings().segmenter == "script":
            return _script_words
        if self.token_pattern is None:
            raise InvalidParameterError("token_pattern may be None only beside a tokenizer")
        pattern = re.compile(self.token_pattern)
        if pattern.groups > 1:
            raise ValueError(
                "More than 1 capturing group in token pattern; write the others as (?:...)"
            )
        return pattern.findall

    def get_stop_words(self) -> Collection[str] | None:
        """Return the set of stop words, or None."""
        if not isinstance(self.stop_words, str):
            return None if self.stop_words is None else frozenset(self.stop_words)
        if self.stop_words != "english":
            raise ValueError(f"{self.stop_words!r} is not a built-in stop list; 'english' is")
        return ENGLISH_STOP_WORDS

    def build_analyzer(self) -> Step:
        """Return the function that turns a document into its terms."""
        if callable(self.analyzer):
            return partial(_analyze, (self.decode, self.analyzer))
        preprocess = self.build_preprocessor()
        if self._ngram_unit() != "word":
            ngrams = self._char_ngrams if self.analyzer == "char" else self._char_wb_ngrams
            return partial(_analyze, (self.decode, preprocess, ngrams))
        tokenize, stop_words = self._word_stages(preprocess)
        join = partial(self._word_ngrams, stop_words=stop_words)
        return partial(_analyze, (self.decode, preprocess, tokenize, join))

    # Subclasses written for scikit-learn call and override the next three by these names.

    def _word_ngrams(self, tokens: Any, stop_words: Collection[str] | None = None) -> Any:
        if stop_words is not None:
            tokens = [token for token in tokens if token not in stop_words]
        if language := self._extra_settings().stemmer:
            tokens = [_core.stem(language, t) if isinstance(t, str) else t for t in tokens]
        least, most = self.ngram_range
        if most == 1:
            return tokens
        tokens = list(tokens)
        longer = _windows(tokens, 2 if least == 1 else least, most)
        return (tokens if least == 1 else []) + list(map(" ".join, longer))

    def _char_ngrams(self, text_document: str) -> list[str]:
        return _windows(re.sub(r"\s{2,}", " ", require_text(text_document)), *self.ngram_range)

    def _char_wb_ngrams(self, text_document: str) -> list[str]:
        least, most = self.ngram_range
        words = (f" {word} " for word in require_text(text_document).split() if least <= most)
        return [gram for word in words for gram in _windows(word, min(least, len(word)), most)]

    def _extra_settings(self) -> Extras:
        return Extras()

    def _ngram_unit(self) -> str:
        if isinstance(self.analyzer, str) and self.analyzer in ("word", "char", "char_wb"):
            return self.analyzer
        raise InvalidParameterError(
            f"analyzer must be 'word', 'char', 'char_wb' or a callable, not {self.analyzer!r}"
        )

    def _word_stages(self, preprocess: Step) -> tuple[Step, Collection[str] | None]:
        """Return the tokenizer and the stop words, and warn once if they do not suit each other."""
        stop_words, tokenize = self.get_stop_words(), self.build_tokenizer()
        if stop_words is not None and vars(self).get("_stop_words_id") != id(self.stop_words):
            vars(self)["_stop_words_id"] = id(self.stop_words)
            if strays := _strays(stop_words, preprocess, tokenize):
                warn(
                    "Your stop_words may be inconsistent with your preprocessing: analysing them "
                    f"gives {strays}, which are not stop words"
                )
        return tokenize, stop_words

    def _check_ngram_range(self) -> None:
        least, most = self.ngram_range
        if least > most:
            raise ValueError(
                f"Invalid value for ngram_range={self.ngram_range}: the least n must come first"
            )

    def _warn_of_unused_params(self) -> None:
        def unused(name: str, reason: str) -> None:
            warn(f"The parameter {name!r} will not be used since {reason}")

        if self.tokenizer is not None and self.token_pattern is not None:
            unused("token_pattern", "'tokenizer' is not None")
        if callable(self.analyzer):
            for name, default in [("preprocessor", None), ("ngram_range", (1, 1))]:
                if getattr(self, name) != default:
                    unused(name, "'analyzer' is callable")
        if self.analyzer != "word":
            for name in ["stop_words", "token_pattern", "tokenizer"]:
                if (value := getattr(self, name)) is not None and value != DEFAULT_PATTERN:
                    unused(name, "'analyzer' != 'word'")


def _windows(items: Sequence[Any], least: int, most: int) -> list[Any]:
    sizes = range(least, min(most, len(items)) + 1)
    return [items[start : start + n] for n in sizes for start in range(len(items) - n + 1)]


def _strays(stop_words: Collection[str], preprocess: Step, tokenize: Step) -> list[str]:
    try:
        tokens = {token for word in stop_words for token in tokenize(preprocess(word))}
        return sorted(token for token in tokens if token not in stop_words)
    except Exception:
        # A user's hooks need not take text at all.
        return []

"""The methods through which users borrow or replace a stage of analysis."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._errors import InvalidParameterError, brief, invalid_document
from .._types import Analyzer, DecodeError, Input, Step, StopWords, StripAccents
from . import steps
from .spelling import Options, Spelling
from .stop_words import LANGUAGES, preprocessed, stop_list, warn_of_strays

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


class AnalysisHooks:
    """The base of vectorizers, and of the `Settings` read from one that overrides none of these."""

    input: Input
    encoding: str
    decode_error: DecodeError
    strip_accents: StripAccents
    lowercase: bool
    preprocessor: Step | None
    tokenizer: Step | None
    stop_words: StopWords
    token_pattern: str | None
    ngram_range: tuple[int, int]
    analyzer: Analyzer

    def decode(self, doc: Any) -> Any:
        """Read a document as ``input`` says, and decode it if it is bytes."""
        if self.input == "filename":
            with open(doc, "rb") as file:
                doc = file.read()
        elif self.input == "file":
            doc = doc.read()
        if doc is np.nan:
            raise invalid_document(doc)
        return doc.decode(self.encoding, self.decode_error) if isinstance(doc, bytes) else doc

    def build_preprocessor(self) -> Step:
        """Return the function that lower-cases a text and strips its accents."""
        if self.preprocessor is not None:
            return self.preprocessor
        options = self._analysis_options()
        strip = options.strip_accents or None
        if strip is not None and not callable(strip):
            if strip not in _ACCENT_STRIPPERS:
                raise InvalidParameterError(
                    "strip_accents must be 'ascii', 'unicode', a callable or None, "
                    f"not {brief(strip)}"
                )
            strip = _ACCENT_STRIPPERS[strip]
        if options.normalize is None:
            return partial(steps.preprocess, self.lowercase, strip)
        form, lowercase, accents, *_, version = self._spelling_for(options)
        normalize = partial(steps.normalize, str(form), lowercase, accents, version=version)
        own = self.strip_accents
        return partial(steps.run_all, (normalize, own)) if callable(own) else normalize

    def build_tokenizer(self) -> Step:
        """Return the function that splits a text into tokens."""
        if self.tokenizer is not None:
            return self.tokenizer
        if segmenter := self._script_segmenter():
            return partial(steps.script_words, **segmenter._asdict())
        if self.token_pattern is None:
            raise InvalidParameterError("token_pattern may be None only beside a tokenizer")
        pattern: re.Pattern[str] = re.compile(self.token_pattern)
        if pattern.groups > 1:
            raise ValueError(
                "More than 1 capturing group in token pattern; write the others as (?:...)"
            )
        return pattern.findall

    def get_stop_words(self) -> Collection[str] | None:
        """Return the set of stop words, or None."""
        if self.stop_words is None:
            return None
        # The drop-ins, which have no segmenter, have no list but English.
        options = self._analysis_options()
        if not isinstance(self.stop_words, str):
            words: Collection[str] = _core.list_of_terms(self.stop_words)
        elif self.stop_words == "english" or (self.stop_words in LANGUAGES and options.segmenter):
            words = stop_list(self.stop_words)
        else:
            raise ValueError(f"{brief(self.stop_words)} is not a built-in stop list; 'english' is")
        if (spelling := self._spelling_for(options)).version >= 2:
            return preprocessed(words, self.build_preprocessor())
        is_as_given = not spelling.form or words is _core.ENGLISH_STOP_WORDS
        return frozenset(words if is_as_given else map(spelling.of_word, words))

    def build_analyzer(self) -> Step:
        """Return the function that turns a document into its terms."""
        if callable(self.analyzer):
            return partial(steps.run_all, (self.decode, self.analyzer))
        preprocess = self.build_preprocessor()
        if ngram_unit(self.analyzer) != "word":
            ngrams = self._char_ngrams if self.analyzer == "char" else self._char_wb_ngrams
            return partial(steps.run_all, (self.decode, preprocess, ngrams))
        tokenize, stop_words = self._word_stages(preprocess)
        join = partial(self._word_ngrams, stop_words=stop_words)
        return partial(steps.run_all, (self.decode, preprocess, tokenize, join))

    # Subclasses written for scikit-learn call and override the next three by these names.

    def _word_ngrams(self, tokens: Any, stop_words: Collection[str] | None = None) -> Any:
        if stop_words is not None:
            tokens = [token for token in tokens if token not in stop_words]
        if (
            spelling := self._spelling_for(self._analysis_options())
        ).stemmer or spelling.strips_stems:
            tokens = list(map(spelling.stem, tokens))
        least, most = self.ngram_range
        if most == 1:
            return tokens
        tokens = list(tokens)
        longer = _windows(tokens, 2 if least == 1 else least, most)
        return (tokens if least == 1 else []) + list(map(" ".join, longer))

    def _char_ngrams(self, text_document: str) -> list[str]:
        text = re.sub(r"\s{2,}", " ", steps.require_text(text_document))
        return _windows(text, *self.ngram_range)

    def _char_wb_ngrams(self, text_document: str) -> list[str]:
        least, most = self.ngram_range
        words = (f" {word} " for word in steps.require_text(text_document).split() if least <= most)
        return [gram for word in words for gram in _windows(word, min(least, len(word)), most)]

    def _analysis_options(self) -> Options:
        raise NotImplementedError

    def _is_new_stop_list(self) -> bool:
        """Whether its stop words have yet to be checked against the rest of the analysis."""
        raise NotImplementedError

    def _spelling_for(self, options: Options) -> Spelling:
        form, accents, is_ours = options.normalize, options.strip_accents, self.preprocessor is None
        accents = accents if is_ours and accents and not callable(accents) else None
        strips_stems = form == "fold" and accents is not None and self.analyzer == "word"
        return Spelling(
            form="turkish" if (form, options.stemmer) == ("fold", "turkish") else form,
            lowercase=is_ours and bool(self.lowercase),
            accents="loose" if strips_stems else accents,
            stemmer=options.stemmer,
            strips_stems=strips_stems,
            version=options.versions.analysis if options.versions else 1,
        )

    def _script_segmenter(self) -> Segmenter | None:
        """Return how words are found by script, or None if `token_pattern` finds them."""
        match self._analysis_options().segmenter:
            case "script" | "script_unigrams" as name:
                return Segmenter(has_unigrams=name == "script_unigrams", has_single_letters=True)
            case "auto":
                # A stop word of one Han character would match no pair.
                has_unigrams = bool(_core.lone_han(self.get_stop_words() or ()))
                return Segmenter(has_unigrams=has_unigrams, has_single_letters=False)
        return None

    def _word_stages(self, preprocess: Step) -> tuple[Step, Collection[str] | None]:
        """Return the tokenizer and the stop words, and warn once if they do not suit each other."""
        listed, tokenize = self.get_stop_words(), self.build_tokenizer()
        if listed is None:
            return tokenize, None
        options, is_by_script = (
            self._analysis_options(),
            getattr(tokenize, "func", None) is steps.script_words,
        )
        has_pieces = self._spelling_for(options).version >= 2 and is_plain_word_list(listed)
        stop_words = _core.with_pieces(listed, is_by_script) if has_pieces else listed
        if self._is_new_stop_list():
            # The characters of a listed word are not meant to be stop words themselves.
            split = partial(tokenize, has_unigrams=False) if is_by_script else tokenize  # type: ignore[call-arg]
            warn_of_strays(
                listed, stop_words, lambda word: split(preprocess(word)), options.segmenter
            )
        return tokenize, stop_words


_HOOKS = ("decode", *BUILDERS, *NGRAM_HOOKS)
_read_hooks = attrgetter(*_HOOKS)
_ORIGINALS = _read_hooks(AnalysisHooks)


def overridden_on(owner: AnalysisHooks) -> list[str]:
    """Return the hooks that its class or its own attributes replace."""
    if _read_hooks(type(owner)) == _ORIGINALS and vars(owner).keys().isdisjoint(_HOOKS):
        return []
    ours = zip(_HOOKS, _ORIGINALS, strict=True)
    return [name for name, hook in ours if getattr(owner, name) != hook.__get__(owner)]


def ngram_unit(analyzer: Any) -> str:
    if isinstance(analyzer, str) and analyzer in ("word", "char", "char_wb"):
        return analyzer
    raise InvalidParameterError(
        f"analyzer must be 'word', 'char', 'char_wb' or a callable, not {brief(analyzer)}"
    )


def is_plain_word_list(words: Any) -> bool:
    is_plain = type(words) in (frozenset, set, list, tuple)
    return words is None or (is_plain and all(isinstance(word, str) for word in words))


def _windows(items: Sequence[Any], least: int, most: int) -> list[Any]:
    sizes = range(least, min(most, len(items)) + 1)
    return [items[start : start + n] for n in sizes for start in range(len(items) - n + 1)]

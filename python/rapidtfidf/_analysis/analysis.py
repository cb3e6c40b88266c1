"""Decides where analysis passes from Python to the engine: as early as the settings allow."""

import functools
import re
from dataclasses import replace
from numbers import Integral
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from .. import _core
from .hooks import (
    BUILDERS,
    DEFAULT_PATTERN,
    NGRAM_HOOKS,
    is_plain_word_list,
    ngram_unit,
    overridden_on,
    segmenter_of,
    word_stages,
)
from .settings import Settings
from .spelling import Spelling, spelling_of
from .steps import require_text

# No document has this many tokens, so a greater n means the same.
_MAX_N = 2**32 - 1


class Analysis:
    """From text to terms: the engine's analyzer, and the stages in Python before it, if any.

    `owner` is a vectorizer that overrides some hook, and whose hooks must therefore be used.
    """

    def __init__(self, settings: Settings, owner: Any = None) -> None:
        self.settings, self.owner = settings, owner
        self._overridden = () if owner is None else overridden_on(owner)
        # An overridden builder may answer differently each time, so it is asked on every call.
        self.is_reusable = set(self._overridden).isdisjoint(BUILDERS)
        # Why each stage that runs in Python does so.
        self.reasons: dict[str, str] = {}
        self.engine = self._hand_over(settings if owner is None else owner)

    def __reduce__(self) -> tuple[Any, ...]:
        return Analysis, (replace(self.settings, has_new_stop_list=False), self.owner)

    def renewed(self) -> "Analysis":
        return self if self.is_reusable else Analysis(self.settings, self.owner)

    def why_no_terms(self) -> str:
        """Say what these settings ask of a document, for a corpus in which none had it."""
        settings = self.settings
        if "analyzer" in self.reasons:
            return f"the analyzer gave no term for any document ({self.reasons['analyzer']})"
        least = 1 if settings.ngram_range[1] == 1 else settings.ngram_range[0]
        by_script = settings.segmenter in ("script", "script_unigrams")
        if settings.analyzer == "char_wb":
            return "every document is empty or white space"
        if settings.analyzer == "char":
            kind, advice = "character{}", ""
        elif self._reason("build_tokenizer", "tokenizer") or by_script:
            kind, advice = "token{}", ""
        elif settings.token_pattern not in (DEFAULT_PATTERN, None):
            kind, advice = "token{} of the kind that token_pattern matches", ""
        else:
            kind = "word{} of two or more letters or digits"
            advice = r'. The default token_pattern drops single letters; r"\b\w+\b" keeps them'
        has_stop_words = settings.stop_words is not None or "get_stop_words" in self._overridden
        if settings.analyzer == "word" and has_stop_words:
            kind += ", apart from stop words"
        if least == 1:
            return f"no document has a {kind.format('')}{advice}"
        return f"no document has {least} {kind.format('s')}, the least that ngram_range asks for"

    def _hand_over(self, hooks: Any) -> _core.Analyzer:
        settings, spelling = self.settings, spelling_of(self.settings)
        options: dict[str, Any] = {"missing": settings.missing}
        if settings.fixed_terms and not callable(settings.analyzer):
            options["vocabulary"] = settings.fixed_terms, spelling

        def all_in_python(reason: str) -> _core.Analyzer:
            self.reasons = {"analyzer": reason}
            return _core.Analyzer("tokens", [hooks.build_analyzer()], **options)

        whole = (self._reason("build_analyzer", "analyzer"), *map(self._reason, NGRAM_HOOKS))
        if reason := next(filter(None, whole), None):
            return all_in_python(reason)
        preprocess, unit = hooks.build_preprocessor(), ngram_unit(settings.analyzer)
        if not (sizes := _ngram_sizes(settings.ngram_range, unit)):
            return all_in_python("ngram_range is not a rising pair of positive integers")

        why_tokenize, splitting = None, []
        if unit == "word":
            tokenize, stop_words = word_stages(hooks, preprocess)
            if not is_plain_word_list(stop_words):
                return all_in_python("the stop words are not a plain collection of strings")
            options["stop_words"] = stop_words
            why_tokenize, splitting = self._reason("build_tokenizer", "tokenizer"), [tokenize]
            if not why_tokenize and (segmenter := segmenter_of(hooks)):
                options["segmenter"] = segmenter
            elif not why_tokenize:
                options["pattern"], why_tokenize = _translate(re.compile(hooks.token_pattern))
                splitting = [require_text, tokenize]

        decode = (hooks if "decode" in self._overridden else settings).decode
        in_files = None if settings.input == "content" else "documents are in files"
        why_decode = self._reason("decode") or in_files
        why_preprocess = self._reason("build_preprocessor", "preprocessor", "strip_accents")
        reasons = {"decode": why_decode, "preprocessor": why_preprocess, "tokenizer": why_tokenize}
        self.reasons = {stage: reason for stage, reason in reasons.items() if reason}
        if why_tokenize or why_preprocess:
            spelling = spelling._replace(form=None, lowercase=False, accents=None)
        elif "segmenter" in options and options["stop_words"] is None:
            spelling = _stripping_early(spelling)
        options |= {"spelling": spelling, "ngram_range": sizes}
        if why_tokenize:
            return _core.Analyzer("tokens", [decode, preprocess, *splitting], **options)
        if why_preprocess:
            return _core.Analyzer(unit, [decode, preprocess], **options)
        if why_decode:
            return _core.Analyzer(unit, [decode], **options)
        return _core.Analyzer(unit, decoding=(hooks.encoding, hooks.decode_error), **options)

    def _reason(self, hook: str, *parameters: str) -> str | None:
        if hook in self._overridden:
            return f"{hook} is overridden"
        for name in parameters:
            if callable(getattr(self.settings, name)):
                return f"{name} is a callable"
        return None


def _stripping_early(spelling: Spelling) -> Spelling:
    """Strip accents with the rest of the spelling, which is faster, if no stemmer needs them."""
    if spelling.strips_stems and not spelling.stemmer and spelling.version >= 2:
        return spelling._replace(accents="unicode", strips_stems=False)
    return spelling


@functools.lru_cache(maxsize=64)
def _translate(pattern: re.Pattern[Any]) -> tuple[_core.Pattern | None, str | None]:
    """Return the pattern for the engine, or else the reason why only `re` can run it."""
    try:
        if not isinstance(pattern.pattern, str):
            raise NotImplementedError("bytes")
        # This may repeat a warning of re.compile's. To silence it would not be safe among threads.
        parsed = _parser.parse(pattern.pattern, pattern.flags)
        return _core.Pattern(parsed, parsed.state.flags, _parser.MAXREPEAT), None
    except NotImplementedError as feature:
        return None, f"token_pattern has {feature}, so Python's re runs it"


def _ngram_sizes(ngram_range: Any, unit: str) -> tuple[int, int] | None:
    least, most = ngram_range
    if unit == "word" and most == 1:
        return 1, 1
    if isinstance(least, Integral) and isinstance(most, Integral) and 1 <= int(least) <= int(most):
        return min(int(least), _MAX_N), min(int(most), _MAX_N)
    return None

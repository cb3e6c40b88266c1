"""Decides where analysis passes from Python to the engine: as early as the settings allow."""

import functools
import re
from numbers import Integral
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from .. import _core
from .._errors import naming
from .hooks import (
    BUILDERS,
    DEFAULT_PATTERN,
    NGRAM_HOOKS,
    AnalysisHooks,
    is_plain_word_list,
    ngram_unit,
    overridden_on,
)
from .settings import Settings
from .spelling import Spelling
from .steps import require_text
from .versions import Versions

# No document has this many tokens, so a greater n means the same.
_MAX_N = 2**32 - 1
# The parameters that may be callables.
_STAGES = "analyzer", "preprocessor", "strip_accents", "tokenizer"


class Analysis:
    """From text to terms: the engine's analyzer, and the stages in Python before it, if any.

    `fixed` is a fixed vocabulary, if there is one. `owner` is a vectorizer that overrides some
    hook, and whose hooks must therefore be used.
    """

    def __init__(
        self, settings: Settings, fixed: _core.Terms | None, owner: AnalysisHooks | None
    ) -> None:
        self.settings, self.fixed, self.versions = settings, fixed, settings.options.versions
        self._owner, self._spelling = owner, settings._spelling_for(settings.options)
        # Whether the fixed entries also stand for their normal forms and stems.
        self.has_aliases = fixed is not None and self._spelling.version >= 2
        # For each hook or parameter that is the user's own code, a phrase that says so.
        self._custom = {k: f"{k} is a callable" for k in _STAGES if callable(settings.values[k])}
        if owner is not None:
            self._custom |= {hook: f"{hook} is overridden" for hook in overridden_on(owner)}
        # An overridden builder may answer differently each time, so it is asked on every call.
        self.is_reusable = self._custom.keys().isdisjoint(BUILDERS)
        # Why each stage that runs in Python does so.
        self.reasons: dict[str, str] = {}
        self.engine = self._build_engine(settings if owner is None else owner)

    def is_for(self, settings: Settings, fixed: _core.Terms | None) -> bool:
        ours = self._owner, self.settings.values, self.settings.options, self.fixed is fixed
        return ours == (None, settings.values, settings.options, True)

    def would_differ_under(self, other: Versions) -> bool:
        """Whether these versions could give other terms than its own."""
        ours, options = self.versions or other, self.settings.options
        has_lists = self.settings.stop_words is not None or self.fixed is not None
        return bool(
            (ours.analysis != other.analysis and (has_lists or options.normalize == "fold"))
            or (ours.snowball != other.snowball and options.stemmer)
            or (ours.forms != other.forms and options.normalize)
        )

    def no_terms_error(self) -> ValueError:
        error = ValueError(f"empty vocabulary: {self._why_no_terms()}")
        return naming(error, "token_pattern", "ngram_range")

    def _why_no_terms(self) -> str:
        """Say what these settings ask of a document, for a corpus in which none had it."""
        settings = self.settings
        if "analyzer" in self.reasons:
            return f"the analyzer gave no term for any document ({self.reasons['analyzer']})"
        least = 1 if settings.ngram_range[1] == 1 else settings.ngram_range[0]
        by_script = settings.options.segmenter in ("script", "script_unigrams")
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
        has_stop_words = settings.stop_words is not None or "get_stop_words" in self._custom
        if settings.analyzer == "word" and has_stop_words:
            kind += ", apart from stop words"
        if least == 1:
            return f"no document has a {kind.format('')}{advice}"
        return f"no document has {least} {kind.format('s')}, the least that ngram_range asks for"

    def _build_engine(self, hooks: AnalysisHooks) -> _core.Analyzer:
        settings, spelling = self.settings, self._spelling
        options: dict[str, Any] = {"missing": settings.options.missing}
        if self.has_aliases and not callable(settings.analyzer):
            options["vocabulary"] = self.fixed, spelling

        def all_in_python(reason: str) -> _core.Analyzer:
            self.reasons = {"analyzer": reason}
            return _core.Analyzer("tokens", [hooks.build_analyzer()], **options)

        if reason := self._reason("build_analyzer", "analyzer", *NGRAM_HOOKS):
            return all_in_python(reason)
        preprocess, unit = hooks.build_preprocessor(), ngram_unit(settings.analyzer)
        if not (sizes := _ngram_sizes(settings.ngram_range, unit)):
            return all_in_python("ngram_range is not a rising pair of positive integers")

        why_tokenize, splitting = None, []
        if unit == "word":
            tokenize, stop_words = hooks._word_stages(preprocess)
            if not is_plain_word_list(stop_words):
                return all_in_python("the stop words are not a plain collection of strings")
            options["stop_words"] = stop_words
            why_tokenize, splitting = self._reason("build_tokenizer", "tokenizer"), [tokenize]
            if not why_tokenize and (segmenter := hooks._script_segmenter()):
                options["segmenter"] = segmenter
            elif not why_tokenize:
                options["pattern"], why_tokenize = _translate(hooks.token_pattern)
                splitting = [require_text, tokenize]

        decode = (hooks if "decode" in self._custom else settings).decode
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

    def _reason(self, *names: str) -> str | None:
        """Say why a stage runs in Python, given the hooks and parameters that can replace it."""
        return next(filter(None, map(self._custom.get, names)), None) if self._custom else None


def _stripping_early(spelling: Spelling) -> Spelling:
    """Strip accents with the rest of the spelling, which is faster, if no stemmer needs them."""
    if spelling.strips_stems and not spelling.stemmer and spelling.version >= 2:
        return spelling._replace(accents="unicode", strips_stems=False)
    return spelling


@functools.lru_cache(maxsize=64)
def _translate(token_pattern: Any) -> tuple[_core.Pattern | None, str | None]:
    """Return the pattern for the engine, or else the reason why only `re` can run it."""
    pattern = re.compile(token_pattern)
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

"""Decides where analysis passes from Python to the engine: as early as the settings allow."""

from numbers import Integral
from typing import Any, NamedTuple

from .. import _core
from .._errors import naming
from .._types import Step
from . import patterns
from .cleaner import DECODING, Cleaner, joined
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


class Plan(NamedTuple):
    """The arguments of the engine's analyzer."""

    unit: str
    # What comes before the engine's own stages.
    steps: list[Step]
    options: dict[str, Any]

    def build(self) -> _core.Analyzer:
        """Cleaners at the end of the steps join the engine, which then needs no string of them."""
        steps, cleaners = self.steps.copy(), list[Cleaner]()
        while self.unit != "tokens" and steps and type(last := steps[-1]) is Cleaner:
            cleaners.insert(0, last)
            steps.pop()
        if not cleaners:
            return _core.Analyzer(self.unit, steps, **self.options)
        python_steps, cleaner, _ = joined(cleaners)._compiled()
        return _core.Analyzer(self.unit, steps + python_steps, cleaner=cleaner, **self.options)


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
        self._plan = self._make_plan(settings if owner is None else owner)
        self.engine = self._plan.build()

    def engine_after(self, cleaner: Cleaner) -> _core.Analyzer:
        """Return an analyzer of the documents that this cleaner's `transform` would give."""
        unit, steps, options = self._plan
        reading = {"decoding": DECODING, "missing": None}
        return Plan(unit, [cleaner, *steps], options | reading).build()

    def is_for(self, settings: Settings, fixed: _core.Terms | None) -> bool:
        ours = self._owner, self.settings.values, self.settings.options, self.fixed is fixed
        return ours == (None, settings.values, settings.options, True)

    def would_differ_under(self, other: Versions) -> bool:
        """Whether these versions could give other terms than its own."""
        ours, options = self.versions or other, self.settings.options
        has_lists = self.settings.stop_words is not None or self.fixed is not None
        return bool(
            (ours.analysis != other.analysis and (has_lists or options.normalize == "fold"))
            or (ours.snowball != other.snowball and isinstance(options.stemmer, str))
            or (ours.forms != other.forms and options.normalize)
        )

    def no_terms_error(self) -> ValueError:
        error = ValueError(f"empty vocabulary: {self._why_no_terms()}")
        return naming(error, "token_pattern", "ngram_range")

    def _why_no_terms(self) -> str:
        """Say what these settings ask of a document, for a corpus in which none had it."""
        settings = self.settings
        if cause := self.reasons.get("analyzer") or self._reason("analyzer"):
            return f"the analyzer gave no term for any document ({cause})"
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

    def _make_plan(self, hooks: AnalysisHooks) -> Plan:
        settings, spelling = self.settings, self._spelling
        options: dict[str, Any] = {"missing": settings.options.missing}
        if self.has_aliases and not callable(settings.analyzer):
            options["vocabulary"] = self.fixed, spelling

        def all_in_python(reason: str) -> Plan:
            self.reasons = {"analyzer": reason}
            return Plan("tokens", [hooks.build_analyzer()], options)

        if callable(settings.analyzer) and not self._reason("build_analyzer"):
            reading = self._reading(hooks, options)
            if pattern := self._as_pattern(settings.analyzer, "analyzer"):
                return Plan("word", reading, options | {"pattern": pattern})
            return Plan("tokens", [*reading, settings.analyzer], options)
        if reason := self._reason("build_analyzer", *NGRAM_HOOKS):
            return all_in_python(reason)
        preprocess, unit = hooks.build_preprocessor(), ngram_unit(settings.analyzer)
        if not (sizes := _ngram_sizes(settings.ngram_range, unit)):
            return all_in_python("ngram_range is not a rising pair of positive integers")

        splitting: list[Step] = []
        if unit == "word":
            tokenize, stop_words = hooks._word_stages(preprocess)
            if not is_plain_word_list(stop_words):
                return all_in_python("the stop words are not a plain collection of strings")
            options["stop_words"] = stop_words
            is_theirs = self._reason("build_tokenizer", "tokenizer")
            if not is_theirs and (segmenter := hooks._script_segmenter()):
                options["segmenter"] = segmenter
            elif pattern := self._as_pattern(tokenize, "tokenizer"):
                options["pattern"] = pattern
            else:
                unit, splitting = "tokens", [tokenize] if is_theirs else [require_text, tokenize]

        steps = self._reading(hooks, options)
        why_preprocess = self._reason("build_preprocessor", "preprocessor", "strip_accents")
        if type(preprocess) is Cleaner:
            self.reasons |= preprocess._compiled().reasons
        elif why_preprocess:
            self.reasons["preprocessor"] = why_preprocess
        if callable(spelling.stemmer):
            self.reasons["stemmer"] = "stemmer is a callable, called once for each word"
        if splitting or why_preprocess:
            steps += [preprocess, *splitting]
            spelling = spelling._replace(form=None, lowercase=False, accents=None)
        elif "segmenter" in options and options["stop_words"] is None:
            spelling = _stripping_early(spelling)
        return Plan(unit, steps, options | {"spelling": spelling, "ngram_range": sizes})

    def _reading(self, hooks: AnalysisHooks, options: dict[str, Any]) -> list[Step]:
        """Return the step that reads and decodes, or else give the engine the option to decode."""
        in_files = None if self.settings.input == "content" else "documents are in files"
        if reason := self._reason("decode") or in_files:
            self.reasons["decode"] = reason
            return [(hooks if "decode" in self._custom else self.settings).decode]
        options["decoding"] = hooks.encoding, hooks.decode_error
        return []

    def _as_pattern(self, split: Step, stage: str) -> _core.Pattern | None:
        """Return a pattern by which the engine can split as this does, or else note why not."""
        why_theirs, pattern = self._reason(f"build_{stage}", stage), patterns.pattern_of(split)
        # Several groups make a token a tuple.
        if pattern is None or pattern.groups > 1:
            self.reasons[stage] = str(why_theirs)
        elif isinstance(translated := patterns.translate(pattern), str):
            source = f"the {stage}'s pattern" if why_theirs else "token_pattern"
            self.reasons[stage] = f"{source} has {translated}, so Python's re runs it"
        else:
            return translated
        return None

    def _reason(self, *names: str) -> str | None:
        """Say why a stage runs in Python, given the hooks and parameters that can replace it."""
        return next(filter(None, map(self._custom.get, names)), None) if self._custom else None


def _stripping_early(spelling: Spelling) -> Spelling:
    """Strip accents with the rest of the spelling, which is faster, if no stemmer needs them."""
    if spelling.strips_stems and not spelling.stemmer and spelling.version >= 2:
        return spelling._replace(accents="unicode", strips_stems=False)
    return spelling


def _ngram_sizes(ngram_range: Any, unit: str) -> tuple[int, int] | None:
    least, most = ngram_range
    if unit == "word" and most == 1:
        return 1, 1
    if isinstance(least, Integral) and isinstance(most, Integral) and 1 <= int(least) <= int(most):
        return min(int(least), _MAX_N), min(int(most), _MAX_N)
    return None

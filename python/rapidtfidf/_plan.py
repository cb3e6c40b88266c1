"""Decides where analysis passes from Python to the engine: as early as the settings allow."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any

from . import _columns, _core, _documents, _pattern
from ._hooks import Hooks
from ._steps import Step, require_text

# No document has this many tokens, so a greater n means the same.
MAX_N = 2**32 - 1

_NGRAM_HOOKS = ("_word_ngrams", "_char_ngrams", "_char_wb_ngrams")
_BUILDERS = ("build_analyzer", "build_preprocessor", "build_tokenizer", "get_stop_words")
_ORIGINALS = {name: getattr(Hooks, name) for name in ("decode", *_BUILDERS, *_NGRAM_HOOKS)}


@dataclass
class Plan:
    # What each document goes through in Python first, and why.
    steps: list[Step] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)
    # The arguments of `_core.Analyzer`, for the stages that remain.
    settings: dict[str, Any] = field(default_factory=dict)
    # An overridden builder may answer differently each time, so it is asked on every call.
    is_reusable: bool = True
    # None leaves missing documents to the steps, as scikit-learn does.
    missing: str | None = None
    # The parameters that a fit has frozen, if the plan is for those.
    frozen: dict[str, Any] | None = None

    def analyzer(self, encode: Callable[[Any], bytes]) -> _core.Analyzer:
        joins_tokens = self.settings.get("ngram_range", (1, 1))[1] > 1
        settings: dict[str, Any] = {"read": _documents.refuse} | self.settings
        if self.missing:
            settings["read"] = partial(
                _documents.read_unless_missing, self.missing, settings["read"]
            )
        return _core.Analyzer(encode=_refuse_to_join if joins_tokens else encode, **settings)

    def prepare(self, documents: Iterable[Any]) -> Iterable[Any] | _core.ArrowColumn:
        """Return what the engine takes for a collection of documents."""
        if type(documents) is list and not self.steps:
            return documents
        _documents.check_collection(documents)
        if not self.steps:
            return _columns.for_engine(documents)
        return _documents.through(self.steps, self.missing, _columns.for_python(documents))

    def prepare_one(self, document: Any) -> Any:
        (prepared,) = _documents.through(self.steps, self.missing, [document])
        return prepared


def overridden_hooks(hooks: Hooks) -> list[str]:
    def is_original(method: Any, function: Any) -> bool:
        return getattr(method, "__func__", None) is function and method.__self__ is hooks

    return [
        name for name, ours in _ORIGINALS.items() if not is_original(getattr(hooks, name), ours)
    ]


def make_plan(hooks: Hooks) -> Plan:
    overridden = overridden_hooks(hooks)
    plan = _staged_plan(hooks, overridden)
    plan.is_reusable = set(overridden).isdisjoint(_BUILDERS)
    plan.missing = hooks._extra_settings().missing
    return plan


def _staged_plan(hooks: Hooks, overridden: list[str]) -> Plan:
    def reason_from(hook: str, parameter: str | None = None) -> str | None:
        if hook in overridden:
            return f"{hook} is overridden"
        is_callable = parameter and callable(getattr(hooks, parameter))
        return f"{parameter} is a callable" if is_callable else None

    def all_in_python(reason: str) -> Plan:
        return Plan([hooks.build_analyzer()], {"analyzer": reason}, {"unit": "tokens"})

    if reason := reason_from("build_analyzer", "analyzer"):
        return all_in_python(reason)
    if reason := next(filter(None, map(reason_from, _NGRAM_HOOKS)), None):
        return all_in_python(reason)
    preprocess, unit = hooks.build_preprocessor(), hooks._ngram_unit()
    if not (sizes := _ngram_sizes(hooks.ngram_range, unit)):
        return all_in_python("ngram_range is not a rising pair of positive integers")

    plan = Plan(settings={"unit": unit, "ngram_range": sizes})
    why_decode = reason_from("decode") or (hooks.input != "content" and "documents are in files")
    why_preprocess = reason_from("build_preprocessor", "preprocessor") or (
        callable(hooks.strip_accents) and "strip_accents is a callable"
    )
    why_tokenize, tokenize_steps = None, []
    if unit == "word":
        tokenize, stop_words = hooks._word_stages(preprocess)
        if not _is_plain_word_list(stop_words):
            return all_in_python("the stop words are not a plain collection of strings")
        tree, why_tokenize = None, reason_from("build_tokenizer", "tokenizer")
        tokenize_steps = [tokenize]
        if not why_tokenize and hooks._extra_settings().segmenter == "script":
            plan.settings["unit"] = "script"
        elif not why_tokenize:
            tree, why_tokenize = _pattern.translate(re.compile(hooks.token_pattern or ""))
            tokenize_steps = [require_text, tokenize]
        plan.settings |= {
            "pattern": tree,
            "stop_words": stop_words,
            "stemmer": hooks._extra_settings().stemmer,
        }

    reasons = {"decode": why_decode, "preprocessor": why_preprocess, "tokenizer": why_tokenize}
    plan.reasons = {stage: reason for stage, reason in reasons.items() if reason}
    if why_tokenize:
        plan.steps = [hooks.decode, preprocess, *tokenize_steps]
        plan.settings["unit"] = "tokens"
    elif why_preprocess:
        plan.steps = [hooks.decode, preprocess]
    else:
        plan.settings |= {
            "lowercase": bool(hooks.lowercase),
            "accents": hooks.strip_accents or None,
        }
        if why_decode:
            plan.steps = [hooks.decode]
        else:
            plan.settings["read"] = partial(_documents.read, hooks.encoding, hooks.decode_error)
    return plan


def _ngram_sizes(ngram_range: Any, unit: str) -> tuple[int, int] | None:
    least, most = ngram_range
    if unit == "word" and most == 1:
        return 1, 1
    if isinstance(least, Integral) and isinstance(most, Integral) and 1 <= int(least) <= int(most):
        return min(int(least), MAX_N), min(int(most), MAX_N)
    return None


def _is_plain_word_list(words: Any) -> bool:
    is_plain = type(words) in (frozenset, set, list, tuple)
    return words is None or (is_plain and all(isinstance(word, str) for word in words))


def _refuse_to_join(token: Any) -> bytes:
    raise TypeError(f"n-grams are joined from str tokens, but a token is {type(token).__name__}")

"""What every vectorizer shares: the hooks, and the one cache of the model that it works with."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

from .._analysis.analysis import Analysis
from .._analysis.hooks import DEFAULT_PATTERN, Hooks, overridden_on
from .._analysis.settings import Settings, picked
from .._analysis.versions import Versions, warn_if_unavailable
from .._core import Terms
from .._model.model import Model
from .._model.vocabulary import Latest
from .._types import Analyzer, Array, DecodeError, Input, Step, StopWords, StripAccents
from . import parameters, protocol, routing
from .learnt import Frozen, Learnt, learnt_from_sklearn, learnt_from_state
from .protocol import STATE_KEY, STATE_VERSION


class Entry(NamedTuple):
    """A model, and what it was made from."""

    learnt: Learnt
    latest: Latest
    model: Model


@dataclass
class Cache:
    """It is dropped and never emptied, so a thread that is still filling it does no harm."""

    # With the frozen parameters, if any, that it was made for.
    analysis: tuple[Analysis, Frozen] | None = None
    # By whether the model gives plain counts.
    entries: dict[bool, Entry] = field(default_factory=dict)


@parameters.with_constructor()
class Vectorizer:
    # In a slot, the cache stays out of every copy and pickle.
    __slots__ = ("__dict__", "__weakref__", "_model_cache")

    # What each of the class's own parameters may be. A subclass's further ones are not checked.
    _parameter_rules: ClassVar[dict[str, parameters.Rule]]
    _read_parameters: ClassVar[Any]
    _own_fields: ClassVar[dict[str, Any]]
    _make_entry: ClassVar[Any]
    # Whether only a fit can make a model, and the parameters all wait for the next.
    _needs_fit: ClassVar[bool] = False
    _fit_result = Learnt()

    input: Input = "content"
    encoding: str = "utf-8"
    decode_error: DecodeError = "strict"
    strip_accents: StripAccents = None
    lowercase: bool = True
    preprocessor: Step | None = None
    tokenizer: Step | None = None
    stop_words: StopWords = None
    token_pattern: str | None = DEFAULT_PATTERN
    ngram_range: tuple[int, int] = (1, 1)
    analyzer: Analyzer = "word"

    get_params = protocol.get_params
    set_params = protocol.set_params
    get_metadata_routing = routing.get_metadata_routing
    set_fit_request = routing.setter("fit")
    set_partial_fit_request = routing.setter("partial_fit")
    set_transform_request = routing.setter("transform")
    set_inverse_transform_request = routing.setter("inverse_transform")
    save = protocol.save
    __repr__ = protocol.as_call
    _repr_html_ = protocol.as_html
    _validate_params = parameters.check_all

    decode = Hooks.decode
    build_preprocessor = Hooks.build_preprocessor
    build_tokenizer = Hooks.build_tokenizer
    get_stop_words = Hooks.get_stop_words
    build_analyzer = Hooks.build_analyzer
    _word_ngrams = Hooks._word_ngrams
    _char_ngrams = Hooks._char_ngrams
    _char_wb_ngrams = Hooks._char_wb_ngrams

    def transform_one(self, text: Any) -> tuple[Array, Array]:
        """Vectorize one document without making a matrix.

        Returns
        -------
        indices, values : numpy arrays
            The columns, rising, and the values of the row that ``transform`` would give.
        """
        return self._current_model().engine.transform_one(text)

    def python_stages(self) -> dict[str, str]:
        """Return the stages that these settings run in Python, each with the reason.

        Such a stage runs on one thread and is far slower than the rest. An empty dict means that
        everything runs in Rust.
        """
        return dict(self._current_analysis(self._stored_fit().frozen).reasons)

    def __sklearn_tags__(self) -> Any:
        tags = protocol.plain_tags()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def __getstate__(self) -> dict[str, Any]:
        ours = {"version": STATE_VERSION, **self._fitted_state()}
        derived = ("_fit_result", "_stop_words_id")
        # Another thread's fit may add an attribute meanwhile.
        attributes = vars(self).copy()
        return {k: v for k, v in attributes.items() if k not in derived} | {STATE_KEY: ours}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if ours := protocol.restore_attributes(self, state):
            self._fit_result = learnt = learnt_from_state(ours)
            if versions := self._versions():
                warn_if_unavailable(versions, learnt.frozen or vars(self))

    def __setattr__(self, name: str, value: Any) -> None:
        # Ctrl-C can come just after the change, and another thread just before it.
        _set_cache(self, None)
        super().__setattr__(name, value)
        _set_cache(self, None)

    def __delattr__(self, name: str) -> None:
        _set_cache(self, None)
        super().__delattr__(name)
        _set_cache(self, None)

    def _current_model(self, counting: bool = False) -> Model:
        """A model holds until an attribute is set, a fit ends or `vocabulary_` is edited."""
        try:
            learnt, latest, model = _get_cache(self).entries[counting]
            if learnt is self._fit_result and latest.box[0] is model.columns:
                return model  # type: ignore[no-any-return]
        except (AttributeError, KeyError):
            pass
        return self._remember_model(self._current_cache(), counting, self._make_entry(counting))

    def _remember_model(self, cache: Cache, counting: bool, entry: Entry) -> Model:
        """The cache must have been taken before any parameter was read for the entry."""
        if entry.model.analysis.is_reusable:
            cache.entries[counting] = entry
        return entry.model

    def _current_cache(self) -> Cache:
        try:
            cache: Cache | None = _get_cache(self)
        except AttributeError:
            cache = None
        if cache is None:
            _set_cache(self, cache := Cache())
        return cache

    def _current_analysis(
        self,
        frozen: Frozen,
        fixed: Terms | None = None,
        is_for_fit: bool = False,
        versions: Versions | None = None,
    ) -> Analysis:
        """Return the analysis of the present parameters, or of any that a fit has frozen."""
        cache, versions = self._current_cache(), versions or self._versions()
        fixed = fixed if versions and versions.analysis >= 2 else None
        known, made_for = cache.analysis or (None, None)
        is_same = known and made_for is frozen and known.settings.fixed_terms is fixed
        if known and known.is_reusable and is_same and not is_for_fit:
            return known
        params, is_live, owner = self._params_with(frozen), is_for_fit or not self._needs_fit, None
        if overridden_on(self):
            # A user's hooks read the parameters from `self`, so theirs must have the frozen ones.
            owner = self if is_live or not frozen else self._copy_with(**frozen)
            if versions != self._versions():
                owner = owner._copy_with(_fit_result=Learnt(versions=versions))
        if "stop_words" not in (frozen or {}):
            params["stop_words"] = parameters.own_stop_words(params["stop_words"])
        is_new = is_live and owner is None and self.analyzer == "word" and self._is_new_stop_list()
        settings = picked(
            Settings,
            params,
            analysis_versions=versions,
            fixed_terms=fixed,
            has_new_stop_list=is_new,
        )
        if not known or known.settings != settings or (owner, known.owner) != (None, None):
            known = Analysis(settings, owner)
        cache.analysis = known, frozen
        return known

    def _params_with(self, frozen: Frozen) -> dict[str, Any]:
        params = dict(zip(self._parameter_rules, self._read_parameters(self), strict=True))
        return params | frozen if frozen else params

    def _stored_fit(self) -> Learnt:
        """A subclass's `__setstate__` may have left our part of a pickle among the attributes."""
        attributes = vars(self)
        if "_fit_result" in attributes:
            return self._fit_result
        if state := attributes.get(STATE_KEY):
            attributes.setdefault("_fit_result", learnt_from_state(state))
        elif "vocabulary_" in attributes:
            # The pickle is scikit-learn's, and found this class under that one's name.
            attributes.setdefault("_fit_result", learnt_from_sklearn(attributes.copy()))
            for name in "vocabulary_", "fixed_vocabulary_", "stop_words_", "_tfidf":
                attributes.pop(name, None)
        return self._fit_result

    def _versions(self) -> Versions | None:
        """Those by which it analyses text. A drop-in follows scikit-learn instead."""
        return None

    def _fitted_state(self) -> dict[str, Any]:
        return self._stored_fit().state()

    def _copy_with(self, **attributes: Any) -> Self:
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self) | attributes)
        return twin

    def _extra_setting(self, name: str) -> Any:
        """A drop-in's subclass may have an attribute of its own by this name."""
        return getattr(self, name) if name in self._parameter_rules else None

    def _is_new_stop_list(self) -> bool:
        is_new = vars(self).get("_stop_words_id") != id(self.stop_words)
        vars(self)["_stop_words_id"] = id(self.stop_words)
        return is_new


# The slot's own accessors, which pass through neither `__setattr__` nor a subclass's `__getattr__`.
_get_cache = vars(Vectorizer)["_model_cache"].__get__
_set_cache = vars(Vectorizer)["_model_cache"].__set__

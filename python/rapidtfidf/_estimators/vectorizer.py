"""What every vectorizer shares: the parameters of analysis, the hooks, and the cached model."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from .._analysis.analysis import Analysis
from .._analysis.cleaner import Cleaner
from .._analysis.hooks import DEFAULT_PATTERN, AnalysisHooks, overridden_on
from .._analysis.settings import Settings
from .._analysis.spelling import Options
from .._analysis.versions import Versions
from .._core import Model, Terms
from .._errors import brief, naming, warn
from .._storage.migrations import STATE_KEY, STATE_VERSION, take_stray_state
from .._types import Analyzer, Array, DecodeError, Input, Step, StopWords, StripAccents
from . import parameters
from .base import Estimator
from .state import FitParams, FitState, from_plain
from .term_dict import EditWatch

# scikit-learn's vectorizers call these, so subclasses that were written for them may override them.
_SKLEARN_PRIVATES = {
    *("_check_params", "_check_stop_words_consistency", "_check_vocabulary", "_count_vocab"),
    *("_get_hasher", "_limit_features", "_sort_features", "_validate_ngram_range"),
    *("_validate_vocabulary", "_warn_for_unused_params", "_white_spaces"),
}


class CachedModel(NamedTuple):
    """A model, and what it was made from."""

    model: Model
    analysis: Analysis
    state: FitState
    watch: EditWatch


@dataclass
class Cache:
    """It is dropped and never emptied, so a thread that is still filling it does no harm."""

    # With the fit's parameters, if any, that it was made for.
    analysis: tuple[Analysis | None, FitParams] = (None, None)
    # By whether the model gives plain counts.
    models: dict[bool, CachedModel] = field(default_factory=dict)


@parameters.with_constructor()
class Vectorizer(AnalysisHooks, Estimator):
    # In a slot, the cache stays out of every copy and pickle.
    __slots__ = ("_model_cache",)

    _fit_state = FitState()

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

    def transform_one(self, text: Any) -> tuple[Array, Array]:
        """Vectorize one document without making a matrix.

        Returns
        -------
        indices, values : numpy arrays
            The columns, rising, and the values of the row that ``transform`` would give.
        """
        return self._current_model().transform_one(text)

    def python_stages(self) -> dict[str, str]:
        """Return the stages that these settings run in Python, each with the reason.

        Such a stage runs on one thread and is far slower than the rest. An empty dict means that
        everything runs in Rust.
        """
        return dict(self._current_analysis(self._stored_state().params).reasons)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def __getstate__(self) -> dict[str, Any]:
        ours = {"version": STATE_VERSION, **self._plain_state()}
        # Another thread's fit may add an attribute meanwhile.
        attributes = vars(self).copy()
        derived = ("_fit_state", "_stop_words_id")
        return {k: v for k, v in attributes.items() if k not in derived} | {STATE_KEY: ours}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if ours := state.get(STATE_KEY):
            self._fit_state = from_plain(ours)

    def __setattr__(self, name: str, value: Any) -> None:
        # Ctrl-C can come just after the change, and another thread just before it.
        _set_cache(self, None)
        super().__setattr__(name, value)
        _set_cache(self, None)

    def __delattr__(self, name: str) -> None:
        _set_cache(self, None)
        super().__delattr__(name)
        _set_cache(self, None)

    def _current_model(self, as_counts: bool = False) -> Model:
        """Return the cached model. It holds until an attribute, the fit or a term changes."""
        try:
            model, _, state, watch = _get_cache(self).models[as_counts]
            if state is self._fit_state and watch.box[0] is model.columns:
                return model  # type: ignore[no-any-return]
        except (AttributeError, KeyError):
            pass
        return self._cache_model(self._current_cache(), as_counts, self._model_to_cache(as_counts))

    def _model_after(self, cleaner: Cleaner | None) -> Model:
        """Return the model, for texts that a pipeline would first pass through this cleaner."""
        if cleaner is None:
            return self._current_model()
        model, analysis, *_ = self._model_to_cache(as_counts=False)
        return Model(analysis.engine_after(cleaner), model.columns, model.weighting, model.stats)

    def _model_to_cache(self, as_counts: bool) -> CachedModel:
        raise NotImplementedError

    def _cache_model(self, cache: Cache, as_counts: bool, built: CachedModel) -> Model:
        """Store the model. The cache must have been taken before any parameter was read for it."""
        if built.analysis.is_reusable:
            cache.models[as_counts] = built
        return built.model

    def _current_cache(self) -> Cache:
        try:
            cache: Cache | None = _get_cache(self)
        except AttributeError:
            cache = None
        if cache is None:
            _set_cache(self, cache := Cache())
        return cache

    def _current_analysis(self, fit_params: FitParams, fixed: Terms | None = None) -> Analysis:
        """Return the analysis of the present parameters, or of any that a fit has frozen."""
        known, made_for = self._current_cache().analysis
        if known and known.is_reusable and made_for is fit_params and known.fixed is fixed:
            return known
        versions = self._analysis_versions()
        return self._analysis_for(fit_params, fixed, versions, is_live=versions is None)

    def _analysis_for(
        self, fit_params: FitParams, fixed: Terms | None, versions: Versions | None, is_live: bool
    ) -> Analysis:
        """Build an analysis, or reuse an equal one. `is_live`: it has the present parameters."""
        cache, params, owner = self._current_cache(), self._params_with(fit_params), None
        if overridden_on(self):
            # A user's hooks read the parameters from `self`, so it must have those in force.
            owner = self if is_live or not fit_params else self._copy_with(**fit_params)
            if versions != self._analysis_versions():
                owner = owner._copy_with(_fit_state=FitState(versions=versions))
        if not fit_params or "stop_words" not in fit_params:
            params["stop_words"] = parameters.copy_stop_words(params["stop_words"])
        is_new = is_live and owner is None and self.analyzer == "word" and self._is_new_stop_list()
        settings = Settings(params, self._analysis_options_for(params, versions), is_new)
        analysis, _ = cache.analysis
        if owner is not None or not analysis or not analysis.is_for(settings, fixed):
            analysis = Analysis(settings, fixed, owner)
        cache.analysis = analysis, fit_params
        return analysis

    def _params_with(self, fit_params: FitParams) -> dict[str, Any]:
        params = dict(zip(self._param_defaults, type(self)._read_params(self), strict=True))
        return params | fit_params if fit_params else params

    def _analysis_options(self) -> Options:
        return self._analysis_options_for(self._params_with(None), self._analysis_versions())

    def _analysis_options_for(self, params: dict[str, Any], versions: Versions | None) -> Options:
        return Options(params["strip_accents"])

    def _is_new_stop_list(self) -> bool:
        is_new = vars(self).get("_stop_words_id") != id(self.stop_words)
        object.__setattr__(self, "_stop_words_id", id(self.stop_words))
        return is_new

    def _stored_state(self) -> FitState:
        if "_fit_state" not in vars(self) and (stray := take_stray_state(vars(self))):
            self._swap_state(stray if isinstance(stray, FitState) else from_plain(stray))
        return self._fit_state

    def _swap_state(self, state: FitState) -> None:
        """Replace the fit, but keep the cache: its models know their own state."""
        object.__setattr__(self, "_fit_state", state)

    def _copy_with(self, **attributes: Any) -> Self:
        twin = type(self).__new__(type(self))
        self._stored_state()
        vars(twin).update(vars(self) | attributes)
        return twin

    def _detached_copy(self, state: FitState | None = None) -> Self:
        """Return a copy, with its own fit or this one, that edits to the original cannot reach."""
        given = {name: getattr(self, name, None) for name in ("stop_words", "vocabulary")}
        editable = {k: v.copy() for k, v in given.items() if isinstance(v, list | set | dict)}
        return self._copy_with(_fit_state=state or self._stored_state(), **editable)

    def _check_for_fit(self) -> None:
        self._validate_params()
        self._check_ngram_range()
        if "_fit_state" not in vars(self):
            self._warn_of_unused_overrides()
        if self.tokenizer is not None and self.token_pattern is not None:
            _warn_unused("token_pattern", "tokenizer", "is not None")
        if callable(self.analyzer):
            for name, default in [("preprocessor", None), ("ngram_range", (1, 1))]:
                if getattr(self, name) != default:
                    _warn_unused(name, "analyzer", "is callable")
        if self.analyzer != "word":
            for name in ["stop_words", "token_pattern", "tokenizer"]:
                if (value := getattr(self, name)) is not None and value != DEFAULT_PATTERN:
                    _warn_unused(name, "analyzer", "!= 'word'")

    def _check_ngram_range(self) -> None:
        least, most = self.ngram_range
        if least > most:
            problem = f"the least n comes first, and {brief(least)} is more than {brief(most)}"
            raise naming(ValueError(f"Invalid value for ngram_range: {problem}"), "ngram_range")

    def _warn_of_unused_overrides(self) -> None:
        if type(self) is self._library_class and _SKLEARN_PRIVATES.isdisjoint(vars(self)):
            return
        theirs = (kind for kind in type(self).__mro__ if kind not in self._library_class.__mro__)
        if names := _SKLEARN_PRIVATES & set(vars(self)).union(*map(vars, theirs)):
            warn(
                f"{type(self).__name__} overrides {', '.join(sorted(names))}, which scikit-learn "
                "would use here but rapidtfidf does not: the result may differ"
            )


def _warn_unused(name: str, cause: str, reason: str) -> None:
    phrases = {name: f"The parameter {name!r}", cause: repr(cause)}
    warn(f"{phrases[name]} will not be used since {phrases[cause]} {reason}", **phrases)


# The slot's own accessors, which pass through neither `__setattr__` nor a subclass's `__getattr__`.
_get_cache = vars(Vectorizer)["_model_cache"].__get__
_set_cache = vars(Vectorizer)["_model_cache"].__set__

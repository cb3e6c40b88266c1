"""The parameters that TextVectorizer and BM25Vectorizer add. A fit freezes every parameter."""

from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np

from .. import _core
from .._analysis import stemmers, stop_words
from .._analysis.hooks import DEFAULT_PATTERN
from .._analysis.spelling import Options, normalized_terms
from .._analysis.versions import Versions, current, warn_if_unavailable
from .._errors import InvalidParameterError, brief, naming, warn
from .._types import Array, Missing, Normalize, Order, Segmenter, Stemmer
from . import parameters
from .parameters import CALLABLE, NONE, Rule, named
from .state import FitParams, FitPlan
from .vocabulary import VocabularyVectorizer


def _is_float_dtype(dtype: Any) -> bool:
    try:
        return np.dtype(dtype) in (np.float64, np.float32)
    except (TypeError, ValueError):
        return False


def _is_collection(words: Any) -> bool:
    return isinstance(words, Collection) and not isinstance(words, str | bytes)


_RULES = {
    "dtype": Rule("np.float64 or np.float32", _is_float_dtype),
    "order": named(["sorted", "first_seen", "frequency"]),
    "stemmer": named(stemmers.LANGUAGES) | CALLABLE | NONE,
    "segmenter": named(["auto", "pattern", "script", "script_unigrams"]),
    "normalize": named(["auto", "nfc", "fold"]) | NONE,
    "stop_words": named(stop_words.LANGUAGES)
    | Rule("a collection of words", _is_collection)
    | NONE,
    "missing": named(["error", "empty"]),
}


@parameters.with_constructor(_RULES)
class ExtendedVectorizer(VocabularyVectorizer):
    # What "auto" means, where the user has not chosen that step.
    _auto_normalize: ClassVar[str]
    _auto_segmenter: ClassVar[str]

    dtype: Any = np.float64
    order: Order = "sorted"
    stemmer: Stemmer = None
    segmenter: Segmenter = "auto"
    missing: Missing = "error"
    normalize: Normalize = "auto"

    @property
    def idf_(self) -> Array:
        """The idf of each column."""
        return self._if_fitted(self._fitted_state().stats.idf)

    @property
    def df_(self) -> Array:
        """How many of the fitted documents hold each column's term."""
        return self._if_fitted(self._fitted_state().stats.df)

    def __sklearn_is_fitted__(self) -> bool:
        return self._stored_state().params is not None

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        warn_if_unavailable(self._analysis_versions(), self._stored_state().params or vars(self))

    def _validate_params(self) -> None:
        super()._validate_params()
        has_segmenter = self.segmenter not in ("auto", "pattern")
        if self.analyzer != "word" and (self.stemmer or has_segmenter):
            name = "stemmer" if self.stemmer else "segmenter"
            message = f"{name} needs analyzer 'word', not {brief(self.analyzer)}"
            raise naming(InvalidParameterError(message), name, "analyzer")
        if has_segmenter and self.tokenizer is not None:
            raise InvalidParameterError("segmenter and tokenizer both split the text: give one")
        if has_segmenter and self.token_pattern not in (DEFAULT_PATTERN, None):
            warn(
                f"token_pattern will not be used, since segmenter {self.segmenter!r} finds the "
                "words: to split by the pattern, leave segmenter out",
                "token_pattern",
                "segmenter",
            )
        is_preprocessed = self.preprocessor is not None or callable(self.analyzer)
        if self.normalize not in ("auto", None) and is_preprocessed:
            raise InvalidParameterError(
                "a preprocessor or a callable analyzer takes the place of normalize: give one"
            )

    def _analysis_versions(self) -> Versions:
        return self._stored_state().versions or current()

    def _params_with(self, fit_params: FitParams) -> dict[str, Any]:
        """Also resolve "auto". A step that the user has chosen is theirs."""
        params = super()._params_with(fit_params)
        if params["normalize"] == "auto":
            is_theirs = params["preprocessor"] is not None or callable(params["analyzer"])
            params["normalize"] = None if is_theirs else self._auto_normalize
        if params["segmenter"] == "auto":
            has_pattern = params["token_pattern"] not in (DEFAULT_PATTERN, None)
            is_theirs = (
                has_pattern or params["tokenizer"] is not None or params["analyzer"] != "word"
            )
            params["segmenter"] = "pattern" if is_theirs else self._auto_segmenter
        if params["strip_accents"] == "auto":
            # Only folding spares the marks of other scripts.
            params["strip_accents"] = "unicode" if params["normalize"] == "fold" else None
        return params

    def _analysis_options_for(self, params: dict[str, Any], versions: Versions | None) -> Options:
        given = {k: params[k] for k in ("strip_accents", "normalize", "segmenter", "missing")}
        return Options(**given, stemmer=stemmers.cached(params["stemmer"]), versions=versions)

    def _params_to_freeze(self) -> dict[str, Any]:
        """Copy them, so that later edits cannot reach them. The model has the fixed terms."""
        params = self._params_with(self.get_params(deep=False)) | {"vocabulary": None}
        words = stop_words.for_storage(params.pop("stop_words"))
        earlier = (self._stored_state().params or {}).get("stop_words")
        copies = {name: parameters.snapshot(value) for name, value in params.items()}
        return copies | {"stop_words": parameters.copy_stop_words(words, earlier)}

    def _plan_fit(
        self, fixed: _core.Terms | None = None, versions: Versions | None = None
    ) -> FitPlan:
        return super()._plan_fit(fixed, versions or current())

    def _fixed_terms(self, versions: Versions | None) -> _core.Terms:
        terms = super()._fixed_terms(versions)
        if self.normalize not in ("nfc", "fold"):
            return terms
        return normalized_terms(
            terms, self._spelling_for(self._analysis_options()._replace(versions=versions))
        )

    def _is_new_stop_list(self) -> bool:
        """A built-in list is never checked, since the user cannot change its words."""
        is_built_in = isinstance(self.stop_words, str) and self.stop_words != "english"
        return super()._is_new_stop_list() and not is_built_in

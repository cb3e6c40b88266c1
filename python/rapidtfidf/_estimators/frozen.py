"""What TextVectorizer and BM25Vectorizer share: more settings, all of which a fit freezes."""

import os
from collections.abc import Collection, Iterable
from typing import Any, ClassVar, Self

import numpy as np

from .. import _core
from .._analysis.hooks import DEFAULT_PATTERN
from .._analysis.settings import automatic, picked
from .._analysis.stop_words import LANGUAGES as STOP_LISTS
from .._analysis.stop_words import stop_list
from .._analysis.versions import Versions, current
from .._errors import InvalidParameterError, brief, pruned_terms_error, warn
from .._model.model import Selection
from .._types import Array, Missing, Normalize, Order, Segmenter
from . import fitting, parameters, protocol, streaming, terms
from .learnt import Frozen
from .parameters import NONE, Rule, named
from .vectorizer import Vectorizer

# Later releases must stem as earlier ones did, so only Snowball's released languages are offered.
LANGUAGES = sorted(set(_core.STEMMERS) - {"earlymodernenglish", "lovins"})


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
    "stemmer": named(LANGUAGES) | NONE,
    "segmenter": named(["auto", "pattern", "script", "script_unigrams"]),
    "normalize": named(["auto", "nfc", "fold"]) | NONE,
    "stop_words": named(STOP_LISTS) | Rule("a collection of words", _is_collection) | NONE,
    "missing": named(["error", "empty"]),
}


def listed_stop_words(given: Any) -> Any:
    """A fit keeps a language's words, and not its name. The English list never changes."""
    if isinstance(given, str):
        return sorted(stop_list(given)) if given in STOP_LISTS and given != "english" else given
    return sorted(given, key=str) if isinstance(given, set) else given


@parameters.with_constructor(_RULES)
class FrozenVectorizer(Vectorizer):
    _needs_fit = True
    # What "auto" means for `normalize` and `segmenter`, where the user has not chosen that step.
    _automatic: ClassVar[dict[str, str]]

    max_df: float = 1.0
    min_df: float = 1
    max_features: int | None = None
    vocabulary: Iterable[Any] | None = None
    dtype: Any = np.float64
    order: Order = "sorted"
    stemmer: str | None = None
    segmenter: Segmenter = "auto"
    missing: Missing = "error"
    normalize: Normalize = "auto"

    fit = fitting.fit
    fit_transform = fitting.fit_transform
    transform = fitting.transform
    vocabulary_ = terms.vocabulary_
    fixed_vocabulary_ = terms.fixed_vocabulary_
    get_feature_names_out = terms.get_feature_names_out
    inverse_transform = terms.inverse_transform
    top_terms = terms.top_terms
    keywords = terms.keywords
    explain = terms.explain
    to_frame = terms.to_frame
    # Programs for scikit-learn call this by name.
    _validate_vocabulary = fitting.adopt_fixed_vocabulary
    _make_entry = fitting.make_entry
    _check_usable = fitting.check_usable

    @property
    def idf_(self) -> Array:
        """The idf of each column."""
        return protocol.if_fitted(self, fitting.learnt_by(self).weights.idf)

    @property
    def df_(self) -> Array:
        """How many of the fitted documents hold each column's term."""
        return protocol.if_fitted(self, fitting.learnt_by(self).weights.df)

    @property
    def n_documents_(self) -> int:
        """How many documents were fitted."""
        stored = self._stored_fit()
        counted = stored.stream.statistics if stored.stream else stored.weights
        return protocol.if_fitted(self, counted.n_documents)

    def partial_fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Add a batch. The model then equals one ``fit`` on all the batches, in order.

        Columns may move after each batch, so matrices made before it no longer match the model.
        A batch that fails changes nothing. ``y`` is not used.
        """
        streaming.add_documents(self, raw_documents)
        return self

    def merge(self, other: Self) -> Self:
        """Add the documents of a model begun by ``partial_fit``, as if they were the next batch.

        It must have the same analysis settings, and is left as it is. Columns may move.
        """
        if type(other) is not type(self):
            raise InvalidParameterError(
                f"cannot merge a {type(other).__name__} into a {type(self).__name__}"
            )
        if not other.__sklearn_is_fitted__():
            raise protocol.unfitted(other)
        streaming.add_model(self, other._stored_fit())
        return self

    def save(
        self, path: str | os.PathLike[str] | protocol.Writable, statistics: bool | None = None
    ) -> None:
        """Write the model to a file, whole or not at all. ``rapidtfidf.load`` reads it.

        ``path`` may also be a binary file object, which is written at its position and left open.
        The file holds no code, so a subclass or a callable is refused: pickle those.

        ``statistics`` concerns a model begun by ``partial_fit``. If True, the file has the counts
        of all terms, pruned ones too, and ``partial_fit`` can continue it. If False, it has no
        trace of pruned terms. It must be given if the settings can prune.
        """
        if statistics is None and self._can_hold_pruned_terms():
            raise pruned_terms_error("model")
        statistics = statistics is None or statistics
        try:
            learnt = fitting.learnt_by(self)
        except ValueError:
            # Batches may not yet have given any terms, and the job must be able to stop even so.
            if not statistics:
                raise
        protocol.save(self if statistics else fitting.copy_with_fit(self, learnt), path)

    def __sklearn_is_fitted__(self) -> bool:
        return self._stored_fit().frozen is not None

    def _validate_params(self) -> None:
        super()._validate_params()
        has_segmenter = self.segmenter not in ("auto", "pattern")
        if self.analyzer != "word" and (self.stemmer or has_segmenter):
            name = "stemmer" if self.stemmer else "segmenter"
            raise InvalidParameterError(f"{name} needs analyzer='word', not {brief(self.analyzer)}")
        if has_segmenter and self.tokenizer is not None:
            raise InvalidParameterError("segmenter and tokenizer both split the text: give one")
        if has_segmenter and self.token_pattern not in (DEFAULT_PATTERN, None):
            warn(
                f"token_pattern will not be used, since segmenter={self.segmenter!r} finds the "
                "words: to split by the pattern, leave segmenter out"
            )
        is_preprocessed = self.preprocessor is not None or callable(self.analyzer)
        if self.normalize not in ("auto", None) and is_preprocessed:
            raise InvalidParameterError(
                "a preprocessor or a callable analyzer takes the place of normalize: give one"
            )

    def _can_hold_pruned_terms(self) -> bool:
        """A limit that was set after the last batch counts too, as does an edit to the terms."""
        stored = self._stored_fit()
        if stored.stream is None or stored.stream.statistics.fixed:
            return False
        parameters.check_all(self)
        if any(made.vocabulary and made.vocabulary.latest.is_edited for made in stored.stream.made):
            return True
        settings = self._params_with(stored.frozen), self._params_with(None)
        return any(self._selection_for(params).can_prune for params in settings)

    def _versions(self) -> Versions:
        return self._stored_fit().versions or current()

    def _params_with(self, frozen: Frozen) -> dict[str, Any]:
        params = super()._params_with(frozen)
        return params | automatic(params, **self._automatic)

    def _extra_setting(self, name: str) -> Any:
        if name == "analysis_versions":
            return self._versions()
        value = getattr(self, name)
        return self._params_with(None)[name] if value == "auto" else value

    def _params_to_freeze(self) -> dict[str, Any]:
        """They are safe from later edits. The model itself has the vocabulary's terms."""
        params = self._params_with(self.get_params(deep=False)) | {"vocabulary": None}
        earlier = (self._stored_fit().frozen or {}).get("stop_words")
        stop_words = parameters.own_stop_words(listed_stop_words(params["stop_words"]), earlier)
        return {
            k: stop_words if k == "stop_words" else parameters.snapshot(v)
            for k, v in params.items()
        }

    def _is_new_stop_list(self) -> bool:
        """A language's list has words that other settings split, and the user cannot mend it."""
        is_built_in = isinstance(self.stop_words, str) and self.stop_words != "english"
        return super()._is_new_stop_list() and not is_built_in

    def _selection_for(self, params: dict[str, Any]) -> Selection:
        return picked(Selection, params)


# For pickles from before there was such a parameter.
FrozenVectorizer.normalize = None

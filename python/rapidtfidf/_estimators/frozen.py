"""What TextVectorizer and BM25Vectorizer share: more settings, all of which a fit freezes."""

import os
from collections.abc import Collection, Iterable
from typing import Any, Self

import numpy as np

from .. import _core
from .._analysis.settings import picked
from .._analysis.spelling import LANGUAGES as STOP_LISTS
from .._analysis.spelling import stop_list
from .._errors import InvalidParameterError, brief
from .._model.model import Selection
from .._types import Array, Missing, Normalize, Order, Segmenter
from . import fitting, parameters, protocol, streaming, terms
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
    "segmenter": named(["pattern", "script", "script_unigrams"]),
    "normalize": named(["nfc", "fold"]) | NONE,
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

    max_df: float = 1.0
    min_df: float = 1
    max_features: int | None = None
    vocabulary: Iterable[Any] | None = None
    dtype: Any = np.float64
    order: Order = "sorted"
    stemmer: str | None = None
    segmenter: Segmenter = "pattern"
    missing: Missing = "error"
    normalize: Normalize = None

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
        self, path: str | os.PathLike[str] | protocol.Writable, statistics: bool = True
    ) -> None:
        """Write the model to a file, whole or not at all. ``rapidtfidf.load`` reads it.

        ``path`` may also be a binary file object, which is written at its position and left open.
        Without ``statistics``, the file has no trace of pruned terms, and ``partial_fit`` cannot
        continue it. The file holds no code, so a subclass or a callable is refused: pickle those.
        """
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
        if self.analyzer != "word" and (self.stemmer or self.segmenter != "pattern"):
            name = "stemmer" if self.stemmer else "segmenter"
            raise InvalidParameterError(f"{name} needs analyzer='word', not {brief(self.analyzer)}")
        if self.segmenter != "pattern" and self.tokenizer is not None:
            raise InvalidParameterError("segmenter and tokenizer both split the text: give one")
        if self.normalize and (self.preprocessor is not None or callable(self.analyzer)):
            raise InvalidParameterError(
                "a preprocessor or a callable analyzer takes the place of normalize: give one"
            )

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
        may_lose_accents = bool(self.strip_accents) and self.normalize != "fold"
        return super()._is_new_stop_list() and (may_lose_accents or not is_built_in)

    def _selection_for(self, params: dict[str, Any]) -> Selection:
        return picked(Selection, params)


# For pickles from before there was such a parameter.
FrozenVectorizer.normalize = None

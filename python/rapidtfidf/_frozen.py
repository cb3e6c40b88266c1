"""What TextVectorizer and BM25Vectorizer share: more settings, all of which a fit freezes."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy as np

from . import _core, _pruning, _weights
from ._errors import InvalidParameterError
from ._fitted import VocabularyVectorizer
from ._hooks import Extras
from ._matrix import Matrix
from ._model import Model
from ._parameters import NONE, Rule, named
from ._vocabulary import Vocabulary
from ._weights import Array

T = TypeVar("T")

# Later releases must stem as earlier ones did, so only Snowball's released languages are offered.
LANGUAGES = sorted(set(_core.STEMMERS) - {"earlymodernenglish", "lovins"})


def _is_float_dtype(dtype: Any) -> bool:
    try:
        return np.dtype(dtype) in (np.float64, np.float32)
    except (TypeError, ValueError):
        return False


RULES = {
    "dtype": Rule("np.float64 or np.float32", _is_float_dtype),
    "order": named(["sorted", "first_seen", "frequency"]),
    "stemmer": named(LANGUAGES) | NONE,
    "segmenter": named(["pattern", "script"]),
    "missing": named(["error", "empty"]),
}


class FrozenVectorizer(VocabularyVectorizer):
    order: str
    stemmer: str | None
    segmenter: str
    missing: str

    @property
    def idf_(self) -> Array:
        """The idf of each column."""
        return self._learnt(self._current_model().idf)

    @property
    def df_(self) -> Array:
        """How many of the fitted documents hold each column's term."""
        return self._learnt(self._current_model().df)

    def fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Learn the vocabulary and idf of the documents, which are read once. ``y`` is not used."""
        self._count_and_learn(raw_documents, output_for=None)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Matrix:
        """Fit to the documents and return their matrix, reading them once. ``y`` is not used."""
        return self._count_and_learn(raw_documents, self._output_for)

    def transform(self, raw_documents: Iterable[Any]) -> Matrix:
        """Return a sparse matrix of weights, a row for each document. Zeros are not stored."""
        return self._cached_route().transform(raw_documents)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fit_result.scheme is not None

    def _learnt(self, value: T | None) -> T:
        if value is None:
            raise self._not_fitted()
        return value

    def _extra_settings(self) -> Extras:
        return Extras(self.segmenter, self.stemmer, self.missing)

    def _validate_params(self) -> None:
        super()._validate_params()
        if self.analyzer != "word" and (self.stemmer or self.segmenter != "pattern"):
            name = "stemmer" if self.stemmer else "segmenter"
            raise InvalidParameterError(f"{name} needs analyzer='word', not {self.analyzer!r}")
        if self.segmenter != "pattern" and self.tokenizer is not None:
            raise InvalidParameterError("segmenter and tokenizer both split the text: give one")

    def _usable_model(self) -> tuple[Model, Vocabulary]:
        self._learnt(self._fit_result.scheme)
        return super()._usable_model()

    def _snapshot(self) -> dict[str, Any]:
        """Return the parameters, safe from later edits. The model has the vocabulary's terms."""
        params = self.get_params(deep=False) | {"vocabulary": None}
        return {k: copy.copy(v) if isinstance(v, list) else v for k, v in params.items()}

    def _needs_first_places(self) -> bool:
        return self.order == "first_seen"

    def _arrange_terms(self, counts: _core.Counts, n_terms: int) -> None:
        if self.max_features is not None and n_terms > self.max_features:
            counts.keep_most_frequent(int(self.max_features))
        _pruning.put_in_order(counts, self.order)

    def _learn_weights(self, model: Model, counts: _core.Counts) -> Model:
        if not (n_documents := counts.n_documents):
            raise ValueError("cannot fit weights to no documents")
        df = _weights.by_slices(counts.df(), np.int64)
        scheme = {"params": self._snapshot(), "n_documents": n_documents, "length": counts.length}
        return replace(model, idf=self._idf(df, n_documents), df=df, scheme=scheme)

    def _idf(self, df: Array, n_documents: int) -> Array:
        raise NotImplementedError

    def _counts_for(self, model: Model) -> _weights.Output:
        dtype = np.dtype(self._learnt(model.frozen_params)["dtype"])
        return _weights.counts(dtype, binary=False)

"""What the vectorizers with a vocabulary share: the model, and how a fit makes it."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Self, TypeAlias

import numpy as np

from . import _core, _documents, _frames, _keywords, _matrix, _pruning
from ._errors import warn
from ._estimator import STATE_KEY
from ._matrix import Matrix
from ._model import Model, _model_from_state
from ._plan import make_plan
from ._threads import get_num_threads
from ._vectorizer import Cache, Route, Vectorizer, as_matrix
from ._vocabulary import ForeignTerms, Table, Vocabulary
from ._weights import Array, Output

OutputFor: TypeAlias = Callable[[Model], Output]


class _NoModelYet:
    """Stands in until a model is assigned. A subclass's ``__setstate__`` may have left us one."""

    def __get__(self, vectorizer: Any, owner: type) -> Any:
        state = getattr(vectorizer, STATE_KEY, None)
        if not state:
            return Model()
        return vars(vectorizer).setdefault("_fit_result", _model_from_state(state))


class VocabularyVectorizer(Vectorizer):
    _unpickled = Vectorizer._unpickled | {"_fit_result"}

    max_df: float
    min_df: float
    max_features: int | None
    vocabulary: Iterable[Any] | None
    _fit_result: Model = _NoModelYet()  # type: ignore[assignment]

    @property
    def vocabulary_(self) -> dict[Any, int]:
        """The column of each term. Edits to it apply at the next call."""
        if (vocabulary := self._current_model().vocabulary) is None:
            raise self._not_fitted()
        return vocabulary.mapping()

    @vocabulary_.setter
    def vocabulary_(self, columns: dict[Any, int] | None) -> None:
        terms = None if columns is None else Vocabulary(columns)
        self._fit_result = replace(self._current_model(), vocabulary=terms)

    @vocabulary_.deleter
    def vocabulary_(self) -> None:
        self._fit_result = replace(self._current_model(), vocabulary=None)

    @property
    def fixed_vocabulary_(self) -> bool:
        """Whether the terms came from the ``vocabulary`` parameter."""
        if (is_fixed := self._current_model().is_fixed) is None:
            raise self._not_fitted()
        return is_fixed

    @fixed_vocabulary_.setter
    def fixed_vocabulary_(self, is_fixed: bool) -> None:
        self._fit_result = replace(self._current_model(), is_fixed=is_fixed)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the term of each column, as an array of objects. The argument is not used."""
        table = self._usable_model()[1].table()
        # As in scikit-learn, tuples of one length make a second dimension.
        return np.array(table.terms().tolist(), object) if table.foreign.numbers else table.terms()

    def inverse_transform(self, X: Any) -> list[Array]:
        """Return, for each row of a matrix, the terms whose value is not zero."""
        terms, matrix = np.array(self.get_feature_names_out().tolist()), _matrix.as_csr(X)
        rows = itertools.starmap(slice, itertools.pairwise(matrix.indptr))
        return [terms[matrix.indices[row][matrix.data[row] != 0]].ravel() for row in rows]

    def top_terms(self, matrix: Any, k: int = 10) -> list[list[tuple[Any, Any]]]:
        """Return, for each row of a matrix, up to ``k`` pairs of a term and its weight.

        The greatest weight comes first, and of equals the lower column. Zeros are left out.
        """
        return _keywords.top_terms(self._usable_model()[1].table(), matrix, k)

    def explain(self, text: Any) -> Any:
        """Return a pandas table of how one document's terms get their weights, best first.

        It is indexed by term, and has ``count``, ``tf``, ``idf``, ``weight`` (after the norm) and,
        if the model keeps it, ``df``. Terms that are not in the vocabulary are left out.
        """
        model, vocabulary = self._usable_model()
        plan = self._cached_plan(self._cache(), model.frozen_params)
        return _frames.explain(plan, vocabulary.table(), self._output_for(model), model.df, text)

    def to_frame(self, matrix: Any, index: Any = None) -> Any:
        """Return a matrix as a sparse pandas table, a column for each term. Absent terms are 0."""
        return _frames.sparse_frame(self._usable_model()[1].table(), matrix, index)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fit_result.vocabulary is not None

    def _current_model(self) -> Model:
        return self._fit_result

    def _with_model(self, model: Model) -> Self:
        return self._with({"_fit_result": model})

    def _frozen_params(self) -> dict[str, Any] | None:
        return self._fit_result.frozen_params

    def _validate_vocabulary(self) -> None:
        """Adopt the fixed vocabulary, if any. Programs for scikit-learn call this by name."""
        model = self._current_model()
        terms = model.vocabulary if self.vocabulary is None else Vocabulary.fixed(self.vocabulary)
        self._fit_result = replace(model, vocabulary=terms, is_fixed=self.vocabulary is not None)

    def _usable_model(self) -> tuple[Model, Vocabulary]:
        """Return the model and its terms. A fixed vocabulary needs no fit."""
        model = self._current_model()
        if model.vocabulary is None and (model.is_fixed is None or self.vocabulary is not None):
            self._validate_vocabulary()
            model = self._fit_result
        if model.vocabulary is None:
            raise self._not_fitted()
        if not model.vocabulary:
            raise ValueError("empty vocabulary: vocabulary_ has no terms")
        return model, model.vocabulary

    def _make_route(self, cache: Cache, output_for: OutputFor | None = None) -> Route:
        model, vocabulary = self._usable_model()
        weighting, convert, idf = (output_for or self._output_for)(model)
        plan, table = self._cached_plan(cache, model.frozen_params), vocabulary.table()
        analyzer = plan.analyzer(table.foreign.find)
        engine = _core.Transformer(analyzer, table.core, weighting, get_num_threads)
        return Route(
            plan, engine, len(table.core), idf, convert, lambda: vocabulary.table() is table
        )

    def _cached_counting_route(self) -> Route:
        cache = self._cache()
        route = cache.counting_route
        if route is None or not route.is_current():
            route = self._make_route(cache, self._counts_for)
            if route.plan.is_reusable:
                cache.counting_route = route
        return route

    def _count_and_learn(self, documents: Iterable[Any], output_for: OutputFor | None) -> Matrix:
        """Fit, and return the documents' matrix if an output is asked for."""
        _documents.check_collection(documents)
        self._check_settings()
        fixed, plan = self._fixed_vocabulary(), make_plan(self)
        foreign = fixed.table().foreign if fixed else ForeignTerms()
        counts = _core.Counts(
            plan.analyzer(foreign.find if fixed else foreign.add),
            plan.prepare(documents),
            fixed.table().core if fixed else None,
            output_for is not None,
            self._needs_first_places(),
            get_num_threads,
        )
        model, matrix = self._model_of(counts, fixed, foreign), None
        if output_for is not None:
            weighting, convert, idf = output_for(model)
            matrix = as_matrix(counts.matrix(weighting, idf), len(model.vocabulary or ()), convert)
        self._fit_result, plan.frozen = model, model.frozen_params
        self._replace_cache(plan if plan.is_reusable else None)
        return matrix

    def _check_settings(self) -> None:
        self._validate_params()
        self._check_ngram_range()
        self._warn_of_unused_params()

    def _fixed_vocabulary(self) -> Vocabulary | None:
        fixed = None if self.vocabulary is None else Vocabulary.fixed(self.vocabulary)
        if fixed and self.lowercase and any(map(_has_upper_case, fixed.table().terms())):
            warn(
                "Upper case characters found in vocabulary, but lowercase=True: "
                "such terms will never match"
            )
        return fixed

    def _model_of(
        self, counts: _core.Counts, fixed: Vocabulary | None, foreign: ForeignTerms | None = None
    ) -> Model:
        vocabulary = fixed or self._choose_terms(counts, foreign or ForeignTerms())
        return self._learn_weights(Model(vocabulary, is_fixed=fixed is not None), counts)

    def _choose_terms(self, counts: _core.Counts, foreign: ForeignTerms) -> Vocabulary:
        self._arrange_terms(
            counts, _pruning.apply_df_limits(counts, foreign, self.min_df, self.max_df)
        )
        table = Table(counts.vocabulary(), foreign)
        # Numbered afresh, foreign terms keep no trace of those that were pruned.
        return Vocabulary(Table.of_terms(table.terms()) if foreign.numbers else table)

    def _arrange_terms(self, counts: _core.Counts, n_terms: int) -> None:
        """Cut the sorted terms to ``max_features``, and put them in column order."""
        raise NotImplementedError

    def _needs_first_places(self) -> bool:
        return False

    def _learn_weights(self, model: Model, counts: _core.Counts) -> Model:
        """Add to the model what its weighting needs."""
        return model

    def _counts_for(self, model: Model) -> Output:
        raise NotImplementedError

    def _output_for(self, model: Model) -> Output:
        raise NotImplementedError

    def _fitted_state(self) -> dict[str, Any]:
        return self._fit_result.state()

    def _restore_fitted(self, fitted: dict[str, Any]) -> None:
        self._fit_result = _model_from_state(fitted)


def _has_upper_case(term: Any) -> bool:
    return isinstance(term, str) and not term.islower() and any(map(str.isupper, term))

"""What the vectorizers with a vocabulary share: the model, and how a fit makes it."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _core, _documents, _matrix, _pruning
from ._errors import warn
from ._matrix import Matrix
from ._plan import Plan, make_plan
from ._threads import get_num_threads
from ._vectorizer import Cache, Route, Vectorizer, as_matrix
from ._vocabulary import ForeignTerms, Table, Vocabulary
from ._weights import Array, Output


@dataclass(frozen=True)
class Model:
    """What has been fitted or assigned. It is swapped whole, so no call sees half of a refit."""

    vocabulary: Vocabulary | None = None
    is_fixed: bool | None = None
    idf: Array | None = None
    # The weighting parameters as they were at the fit, and any figures that weighting needs.
    scheme: dict[str, Any] | None = None


class VocabularyVectorizer(Vectorizer):
    _unpickled = Vectorizer._unpickled | {"_model"}

    max_df: float
    min_df: float
    max_features: int | None
    vocabulary: Iterable[Any] | None
    _model = Model()

    @property
    def vocabulary_(self) -> dict[Any, int]:
        """The column of each term. Edits to it apply at the next call."""
        if (vocabulary := self._model.vocabulary) is None:
            raise self._not_fitted()
        return vocabulary.mapping()

    @vocabulary_.setter
    def vocabulary_(self, columns: dict[Any, int]) -> None:
        self._model = replace(self._model, vocabulary=Vocabulary(columns))

    @vocabulary_.deleter
    def vocabulary_(self) -> None:
        self._model = replace(self._model, vocabulary=None)

    @property
    def fixed_vocabulary_(self) -> bool:
        """Whether the terms came from the ``vocabulary`` parameter."""
        if (is_fixed := self._model.is_fixed) is None:
            raise self._not_fitted()
        return is_fixed

    @fixed_vocabulary_.setter
    def fixed_vocabulary_(self, is_fixed: bool) -> None:
        self._model = replace(self._model, is_fixed=is_fixed)

    def transform(self, raw_documents: Iterable[Any]) -> Matrix:
        """Return a sparse matrix with a row for each document. Unknown terms are left out."""
        return self._transform(raw_documents)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the term of each column, as an array of objects. The argument is not used."""
        return self._usable()[1].table().terms()

    def inverse_transform(self, X: Any) -> list[Array]:
        """Return, for each row of a matrix, the terms whose value is not zero."""
        terms, matrix = np.array(self.get_feature_names_out().tolist()), _matrix.as_csr(X)
        rows = itertools.starmap(slice, itertools.pairwise(matrix.indptr))
        return [terms[matrix.indices[row][matrix.data[row] != 0]].ravel() for row in rows]

    def __sklearn_is_fitted__(self) -> bool:
        return self._model.vocabulary is not None

    def _usable(self) -> tuple[Model, Vocabulary]:
        """Return the model and its terms. A fixed vocabulary needs no fit."""
        model = self._model
        if model.vocabulary is None and self.vocabulary is not None:
            model = replace(model, vocabulary=Vocabulary.fixed(self.vocabulary), is_fixed=True)
            vars(self)["_model"] = model
        if model.vocabulary is None:
            raise self._not_fitted()
        if not model.vocabulary:
            raise ValueError("empty vocabulary: vocabulary_ has no terms")
        return model, model.vocabulary

    def _make_route(self, cache: Cache) -> Route:
        model, vocabulary = self._usable()
        (weighting, convert), plan, table = (
            self._output(model),
            self._plan(cache),
            vocabulary.table(),
        )
        analyzer = plan.analyzer(table.foreign.find)
        engine = _core.Transformer(analyzer, table.core, weighting, get_num_threads)
        return Route(
            plan, engine, len(table.core), model.idf, convert, lambda: vocabulary.table() is table
        )

    def _fit(self, documents: Iterable[Any], wants_matrix: bool) -> Matrix:
        _documents.check_collection(documents)
        plan, fixed = self._prepare_fit()
        foreign = fixed.table().foreign if fixed else ForeignTerms()
        counts = _core.Counts(
            plan.analyzer(foreign.find if fixed else foreign.add),
            plan.prepare(documents),
            fixed.table().core if fixed else None,
            wants_matrix,
            get_num_threads,
        )
        vocabulary = fixed or self._choose_terms(counts, foreign)
        model = self._learn(Model(vocabulary, is_fixed=fixed is not None), counts)
        matrix = None
        if wants_matrix:
            weighting, convert = self._output(model)
            matrix = as_matrix(counts.matrix(weighting, model.idf), len(vocabulary), convert)
        vars(self).update(_model=model, _cache=Cache(plan if plan.is_reusable else None))
        return matrix

    def _prepare_fit(self) -> tuple[Plan, Vocabulary | None]:
        """Check the parameters. Return the plan of analysis, and the fixed vocabulary if any."""
        self._check_params()
        self._check_ngram_range()
        self._warn_of_unused_params()
        fixed = None if self.vocabulary is None else Vocabulary.fixed(self.vocabulary)
        if fixed and self.lowercase and any(map(_has_upper_case, fixed.table().terms())):
            warn(
                "Upper case characters found in vocabulary, but lowercase=True: "
                "such terms will never match"
            )
        return make_plan(self), fixed

    def _choose_terms(self, counts: _core.Counts, foreign: ForeignTerms) -> Vocabulary:
        self._arrange(counts, _pruning.apply_df_limits(counts, foreign, self.min_df, self.max_df))
        table = Table(counts.vocabulary(), foreign)
        # Numbered afresh, foreign terms keep no trace of those that were pruned.
        return Vocabulary(Table.of_terms(table.terms()) if foreign.numbers else table)

    def _arrange(self, counts: _core.Counts, n_terms: int) -> None:
        """Cut the sorted terms to ``max_features``, and put them in column order."""
        raise NotImplementedError

    def _learn(self, model: Model, counts: _core.Counts) -> Model:
        """Add to the model what its weighting needs."""
        return model

    def _output(self, model: Model) -> Output:
        raise NotImplementedError

    def _fitted_state(self) -> dict[str, Any]:
        model = self._model
        terms = None if model.vocabulary is None else model.vocabulary.state()
        return vars(model) | {"vocabulary": terms}

    def _restore(self, fitted: dict[str, Any]) -> None:
        terms = fitted["vocabulary"]
        self._model = Model(**fitted | {"vocabulary": terms and Vocabulary.from_state(terms)})


def _has_upper_case(term: Any) -> bool:
    return isinstance(term, str) and not term.islower() and any(map(str.isupper, term))

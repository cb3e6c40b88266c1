"""Fit, transform and the term methods, for vectorizers with a vocabulary."""

import copy
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .. import _core
from .._analysis.versions import Versions
from .._core import CorpusStats, FitConfig, Model, Selection, Terms, Weighting
from .._errors import InvalidParameterError, brief, warn
from .._output import frames, keywords
from .._output.matrices import csr
from .._types import Array, Matrix, Table
from . import parameters
from .state import FitParams, FitPlan, FitState
from .term_dict import Vocabulary
from .vectorizer import Cache, CachedModel, Vectorizer


@parameters.with_constructor()
class VocabularyVectorizer(Vectorizer):
    max_df: float = 1.0
    min_df: float = 1
    max_features: int | None = None
    vocabulary: Iterable[Any] | None = None

    @property
    def vocabulary_(self) -> dict[Any, int]:
        """The column of each term. Edits to it apply at the next call."""
        return self._if_fitted(self._fitted_state().vocabulary).mapping()

    @vocabulary_.setter
    def vocabulary_(self, columns: dict[Any, int] | None) -> None:
        self._assign_fitted(vocabulary=None if columns is None else Vocabulary(columns))

    @vocabulary_.deleter
    def vocabulary_(self) -> None:
        self._assign_fitted(vocabulary=None)

    @property
    def fixed_vocabulary_(self) -> bool:
        """Whether the terms came from the ``vocabulary`` parameter."""
        return self._if_fitted(self._fitted_state().is_fixed)

    @fixed_vocabulary_.setter
    def fixed_vocabulary_(self, is_fixed: bool) -> None:
        self._assign_fitted(is_fixed=is_fixed)

    @fixed_vocabulary_.deleter
    def fixed_vocabulary_(self) -> None:
        self._assign_fitted(is_fixed=None)

    def fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Learn the vocabulary and idf of the documents, which are read once. ``y`` is not used."""
        _core.check_collection(raw_documents)
        cache, plan = self._current_cache(), self._plan_fit()
        self._adopt_model(plan, plan.config.fit(raw_documents), cache)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Matrix:
        """Fit to the documents and return their matrix, reading them once. ``y`` is not used."""
        return self._fit_to_matrix(raw_documents, as_counts=False)

    def transform(self, raw_documents: Iterable[Any]) -> Matrix:
        """Return a sparse matrix of weights, a row for each document."""
        return csr(*self._current_model().transform(raw_documents))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the term of each column, as an array of objects. The argument is not used."""
        terms = self._column_terms()
        # As in scikit-learn, tuples of one length make a second dimension.
        return terms.take() if terms.are_text else np.array(terms.take().tolist(), object)

    def inverse_transform(self, X: Any) -> list[Array]:
        """Return, for each row of a matrix, the terms whose value is not zero."""
        return keywords.all_terms(self.get_feature_names_out(), X)

    def top_terms(self, matrix: Any, k: int = 10) -> list[list[tuple[Any, Any]]]:
        """Return, for each row of a matrix, up to ``k`` pairs of a term and its weight.

        The greatest weight comes first, and of equals the lower column. Zeros are left out.
        """
        terms, rule = self._column_terms(), parameters.POSITIVE
        if not rule.allows(k):
            raise InvalidParameterError(f"k must be {rule.description}, not {brief(k)}")
        return keywords.top_terms(terms, matrix, k)

    def keywords(self, documents: Iterable[Any], k: int | None = 10) -> Table:
        """Return the ``k`` terms that weigh most in each document, as ``top_terms`` chooses them.

        Returns
        -------
        dict of numpy arrays
            ``document``, ``term``, ``word`` and ``weight``. The word is the document's own text
            where the term first occurs: not lower-cased, stemmed or stripped of accents.
        """
        model = self._current_model()
        return _core.keywords(model, model.columns, documents, _core.checked_k(k))

    def explain(self, text: Any) -> Any:
        """Return a pandas table of how one document's terms get their weights, best first.

        It is indexed by term, and has ``count``, ``tf``, ``idf``, ``weight`` (after the norm) and,
        if the model keeps it, ``df``. Terms that are not in the vocabulary are left out.
        """
        return frames.explain(self._current_model(), text)

    def to_frame(self, matrix: Any, index: Any = None) -> Any:
        """Return a matrix as a sparse pandas table, a column for each term. Absent terms are 0."""
        return frames.sparse_frame(self._column_terms(), matrix, index)

    def _weighting_for(self, params: dict[str, Any]) -> Weighting:
        raise NotImplementedError

    def _selection_for(self, params: dict[str, Any]) -> Selection:
        return Selection(
            min_df=params["min_df"],
            max_df=params["max_df"],
            max_features=params["max_features"],
            order=params.get("order", "sorted"),
        )

    def _params_to_freeze(self) -> FitParams:
        """Return the parameters whose present values a fit keeps until the next."""
        return None

    def _fit_to_matrix(self, documents: Iterable[Any], as_counts: bool) -> Matrix:
        _core.check_collection(documents)
        cache, plan = self._current_cache(), self._plan_fit()
        model, matrix = plan.config.fit_transform(documents, as_counts=as_counts)
        # This may import scipy, during which Ctrl-C must still leave the old model.
        wrapped = csr(*matrix)
        self._adopt_model(plan, model, cache)
        return wrapped

    def _adopt_model(self, plan: FitPlan, model: Model, cache: Cache) -> None:
        self._swap_state(state := plan.state_of(model))
        watch = self._if_fitted(state.vocabulary).watch
        self._cache_model(
            cache, model.weighting.is_counts, CachedModel(model, plan.analysis, state, watch)
        )

    def _plan_fit(self, fixed: Terms | None = None, versions: Versions | None = None) -> FitPlan:
        """Check the parameters and read them, once, for a fit.

        A fit that goes on from a stored one passes its `versions`, and its `fixed` terms if the
        `vocabulary` parameter still gives those.
        """
        self._check_for_fit()
        params, is_new = self._params_to_freeze(), fixed is None and self.vocabulary is not None
        if is_new:
            fixed = self._fixed_terms(versions)
        plan = self._plan_for(params, fixed, versions, is_live=True)
        if is_new and fixed:
            _warn_of_terms_that_cannot_match(fixed, plan)
        return plan

    def _plan_for(
        self, fit_params: FitParams, fixed: Terms | None, versions: Versions | None, is_live: bool
    ) -> FitPlan:
        params = self._params_with(fit_params)
        analysis = self._analysis_for(fit_params, fixed, versions, is_live)
        config = FitConfig(
            analyzer=analysis.engine,
            vocabulary=fixed,
            selection=self._selection_for(params),
            weighting=self._weighting_for(params),
            no_terms_error=analysis.no_terms_error,
        )
        return FitPlan(config, analysis, fit_params)

    def _fixed_terms(self, versions: Versions | None) -> Terms:
        return Terms.fixed(self.vocabulary)

    def _validate_vocabulary(self) -> None:
        """Adopt the `vocabulary` parameter. Programs for scikit-learn call this by name."""
        if self.vocabulary is None:
            self._assign_fitted(is_fixed=False)
        else:
            self._assign_fitted(vocabulary=Vocabulary(Terms.fixed(self.vocabulary)), is_fixed=True)

    def _fitted_state(self, stored: FitState | None = None) -> FitState:
        """Return the fit with its terms, which one in batches selects only when they are needed."""
        return stored or self._stored_state()

    def _assign_fitted(self, **fields: Any) -> None:
        self._fit_state = self._fitted_state()._replace(**fields)

    def _usable_state(self) -> tuple[FitState, FitState, Vocabulary]:
        """Return the fit as stored, the fit with its terms, and those terms."""
        stored = self._stored_state()
        if (state := self._fitted_state(stored)).vocabulary is None:
            # As in scikit-learn, a drop-in with a fixed vocabulary can count without a fit.
            may_adopt = state.params or self._analysis_versions() is None
            if may_adopt and (state.is_fixed is None or self.vocabulary is not None):
                self._validate_vocabulary()
            stored = state = self._stored_state()
        if not (vocabulary := self._if_fitted(state.vocabulary)):
            raise ValueError("empty vocabulary: vocabulary_ has no terms")
        return stored, state, vocabulary

    def _column_terms(self) -> Terms:
        return self._usable_state()[2].terms()

    def _model_to_cache(self, as_counts: bool) -> CachedModel:
        stored, state, vocabulary = self._usable_state()
        weighting, stats = self._weighting_for(self._params_with(state.params)), state.stats
        if as_counts or weighting.is_counts:
            weighting, stats = weighting.as_counts(), CorpusStats()
        elif state.params is None:
            raise self._not_fitted()
        terms = vocabulary.terms()
        analysis = self._current_analysis(state.params, terms if state.is_fixed else None)
        model = Model(analysis.engine, terms, weighting, stats)
        return CachedModel(model, analysis, stored, vocabulary.watch)

    def _check_usable(self) -> None:
        self._check_rules()
        model = self._current_model()
        for name, values in {"idf_": model.stats.idf, "df_": model.stats.df}.items():
            if values is not None and len(values) != len(model.columns):
                raise ValueError(f"{name} and the vocabulary differ in length")

    def _plain_state(self) -> dict[str, Any]:
        return self._stored_state().to_plain()

    def _detached_copy(self, state: FitState | None = None) -> Self:
        state = state or self._fitted_state()
        terms, stats = state.vocabulary, state.stats
        stats = CorpusStats(
            copy.copy(stats.idf), copy.copy(stats.df), stats.n_documents, stats.length
        )
        vocabulary = None if terms is None else Vocabulary(terms.terms())
        return super()._detached_copy(state._replace(vocabulary=vocabulary, stats=stats))


def _warn_of_terms_that_cannot_match(fixed: Terms, plan: FitPlan) -> None:
    analysis = plan.analysis
    if analysis.settings.lowercase and not analysis.has_aliases and fixed.have_upper_case():
        warn(
            "Upper case characters found in vocabulary, but lowercase=True: "
            "such terms will never match"
        )
    if not fixed.are_text and analysis.reasons.keys().isdisjoint(["analyzer", "tokenizer"]):
        stray = next(term for term in fixed.take() if not isinstance(term, str))
        warn(f"The vocabulary has terms that are not str, such as {brief(stray)}: they never match")

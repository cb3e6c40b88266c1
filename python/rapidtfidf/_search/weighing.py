"""How an index's counts become a searcher: by a model that stays, or by a new fit each time."""

from dataclasses import dataclass
from typing import Any

from .. import _core
from .._analysis.versions import current
from .._errors import InvalidParameterError
from .._estimators import fitting
from .._estimators.bm25 import BM25Vectorizer
from .._estimators.frozen import listed_stop_words
from .._estimators.hashing import HashingVectorizer
from .._estimators.learnt import Learnt
from .._estimators.vectorizer import Vectorizer
from .._model.formulas import BM25, Counting, Weights, counting
from .._model.model import Model, in_floats
from .._types import Array
from .unknown import UnknownTerms


@dataclass
class View:
    """An index after so many changes."""

    changes: int
    # The vectorizer, and what it would have learnt of the live documents if it is to be refitted.
    source: tuple[Any, Learnt | None]
    searcher: _core.Searcher


class Weighing:
    """It has its own copy of the vectorizer."""

    def __init__(self, vectorizer: Any, is_stored: bool) -> None:
        _check(vectorizer := BM25Vectorizer() if vectorizer is None else vectorizer)
        self.fits = not _can_transform(vectorizer)
        # The rule that came with a fixed vectorizer, from the index that once fitted it.
        self.unknown: UnknownTerms | None = None
        versions = vectorizer._versions()
        versions = versions if is_stored else versions and current()
        unfitted = Learnt(versions=versions) if self.fits else None
        self.vectorizer = fitting.detached(vectorizer, unfitted)
        if self.fits:
            if is_stored:
                # Its stop words were checked when it was made.
                self.vectorizer._is_new_stop_list()
            self.recipe, self.frozen = fitting.recipe_of(self.vectorizer, versions=versions)
            self.analysis, self.formula = self.recipe.analysis, self.recipe.formula
            # No documents could satisfy these limits, and `_fit` would not say so.
            least, most = self.recipe.selection.min_df, self.recipe.selection.max_df
            if not self.recipe.fixed and type(least) is type(most) and least > most:
                raise ValueError(f"max_df corresponds to {most}, less than min_df's {least}")
            if isinstance(self.vectorizer.stop_words, str):
                # No fit is stored, so the parameter itself must keep a language's words.
                self.vectorizer.stop_words = listed_stop_words(self.vectorizer.stop_words)
        else:
            self.model = self.vectorizer._current_model()
            self.analysis, self.formula = self.model.analysis, self.model.formula

    @property
    def can_prune(self) -> bool:
        """Whether the counts may have terms that the settings leave out of the vocabulary."""
        return self.fits and not self.recipe.fixed and self.recipe.selection.can_prune

    def new_collection(self, is_keyed: bool) -> _core.Collection:
        columns = self.recipe.fixed if self.fits else self.model.columns
        counter = None if columns is None else self._counter(columns).engine
        keeps_order = self.fits and self.recipe.selection.order == "first_seen"
        return _core.Collection(self.analysis.engine, counter, keeps_order, is_keyed)

    def view_of(self, collection: _core.Collection) -> View:
        snapshot = collection.snapshot(self.fits)
        model, learnt, unknown = self._fit(snapshot.counts)
        for_documents = for_queries = in_floats(model)
        if isinstance(model.formula, BM25):
            for_queries = Model(model.analysis, model.columns, counting(model.formula), Weights())
        searcher = _core.Searcher(
            snapshot,
            for_documents.engine,
            for_queries.engine,
            unknown=unknown,
            is_cosine=getattr(model.formula, "norm", None) == "l2",
        )
        return View(snapshot.changes, (self.vectorizer, learnt), searcher)

    def require_terms(self, collection: _core.Collection) -> None:
        """Raise the error of a fit, which says why, if the documents give no terms."""
        if (counts := collection.snapshot(self.fits).counts) is not None:
            self.recipe.terms_of(counts)

    def state_of(self, collection: _core.Collection) -> dict[str, Array]:
        """Return the arrays of a whole copy."""
        return collection.state() | (self.unknown.arrays() if self.unknown else {})

    def fixed_state_of(self, collection: _core.Collection) -> tuple[Any, dict[str, Array]]:
        """Return a fitted vectorizer, and arrays that give the same scores from its terms alone."""
        snapshot = collection.snapshot(self.fits)
        _, learnt, unknown = self._fit(snapshot.counts)
        if learnt is not None and learnt.vocabulary is None:
            raise ValueError(
                "empty vocabulary: the index has no terms, so its vectorizer cannot be fixed"
            )
        arrays = snapshot.state() | (unknown.arrays() if unknown else {})
        return fitting.detached(self.vectorizer, learnt), arrays

    def restore(self, collection: _core.Collection, arrays: dict[str, Array]) -> None:
        collection.restore(arrays)
        if not self.fits:
            self.unknown = UnknownTerms.from_arrays(arrays, self.model)

    def _fit(self, counts: _core.Counts | None) -> tuple[Model, Learnt | None, UnknownTerms | None]:
        if counts is None:
            return self.model, None, self.unknown
        try:
            terms = self.recipe.terms_of(counts)
        except ValueError:
            # To have no terms is no error, since more documents may bring some.
            return self._counter(_core.Terms([])), Learnt(), None
        if not counts.n_documents:
            return self._counter(terms), Learnt(), None
        model = self.recipe.model_over(terms, counts)
        learnt = fitting.learnt_of(model, self.recipe, self.frozen)
        return model, learnt, UnknownTerms.of(self.recipe, model, counts)

    def _counter(self, columns: Any) -> Model:
        return Model(self.analysis, columns, Counting(self.formula.dtype), Weights())


def _can_transform(vectorizer: Any) -> bool:
    return isinstance(vectorizer, HashingVectorizer) or bool(vectorizer.__sklearn_is_fitted__())


def _check(vectorizer: Any) -> None:
    if isinstance(vectorizer, type):
        raise InvalidParameterError(f"pass {vectorizer.__name__}(): a vectorizer, not its class")
    kind = type(vectorizer)
    if not isinstance(vectorizer, Vectorizer):
        raise InvalidParameterError(
            f"an index needs a vectorizer of rapidtfidf, not a {kind.__module__}.{kind.__name__}; "
            "rapidtfidf.sklearn.from_sklearn converts scikit-learn's"
        )
    ours = next(base for base in kind.__mro__ if "_parameter_rules" in vars(base))
    for name in "fit", "fit_transform", "transform", "transform_queries":
        if name in vars(vectorizer) or getattr(kind, name, None) is not getattr(ours, name, None):
            raise InvalidParameterError(
                f"{kind.__name__} overrides {name}, which an index would not call: "
                "pass its matrices to nearest"
            )

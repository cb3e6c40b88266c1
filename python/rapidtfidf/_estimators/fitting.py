"""Between a vectorizer that has a vocabulary and its values: recipes out, and models in."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar

from .._analysis.analysis import Analysis
from .._analysis.spelling import normalized_terms, spelling_of
from .._analysis.versions import Versions, current
from .._core import Terms, check_collection
from .._errors import brief, warn
from .._model import formulas
from .._model.formulas import Weights
from .._model.model import Model, Recipe
from .._model.vocabulary import Vocabulary
from .._output.matrices import csr
from .._types import Matrix
from . import parameters
from .learnt import Frozen, Learnt
from .protocol import unfitted
from .vectorizer import Entry, Vectorizer

V = TypeVar("V", bound=Vectorizer)


def fit(self: V, raw_documents: Iterable[Any], y: Any = None) -> V:
    """Learn the vocabulary and idf of the documents, which are read once. ``y`` is not used."""
    learn_from(raw_documents, self, keep_rows=False)
    return self


def fit_transform(self: Any, raw_documents: Iterable[Any], y: Any = None) -> Matrix:
    """Fit to the documents and return their matrix, reading them once. ``y`` is not used."""
    return csr(*learn_from(raw_documents, self, keep_rows=True))


def transform(self: Vectorizer, raw_documents: Iterable[Any]) -> Matrix:
    """Return a sparse matrix of weights, a row for each document."""
    return csr(*self._current_model().engine.transform(raw_documents))


def learn_from(documents: Any, vectorizer: Any, keep_rows: bool, counting: bool = False) -> Any:
    """Fit. Return the matrix's parts if rows are kept: with `counting`, those of plain counts."""
    check_collection(documents)
    cache, (recipe, frozen) = vectorizer._current_cache(), recipe_of(vectorizer)
    model = recipe.model_of(counts := recipe.count(documents, keep_rows))
    learnt = learnt_of(model, recipe, frozen)
    if counting:
        model = Model(model.analysis, model.columns, formulas.counting(model.formula), Weights())
    parts = model.engine.matrix_of(counts) if keep_rows else None
    # This does not drop the cache. If anything else has, the entry goes into one that nobody reads.
    vars(vectorizer)["_fit_result"] = learnt
    assert learnt.vocabulary is not None
    vectorizer._remember_model(cache, counting, Entry(learnt, learnt.vocabulary.latest, model))
    return parts


def recipe_of(
    vectorizer: Any, fixed: Terms | None = None, versions: Versions | None = None
) -> tuple[Recipe, Frozen]:
    """Check the parameters and read them, once, for a fit. Also return those that it will freeze.

    `fixed` spares the work of making terms of the `vocabulary` parameter. `versions` are those of a
    stored fit that is to go on.
    """
    parameters.check_for_fit(vectorizer)
    is_new, frozen = not fixed, vectorizer._params_to_freeze()
    versions = versions or (vectorizer._versions() and current())
    if is_new and vectorizer.vocabulary is not None:
        fixed = Terms.fixed(vectorizer.vocabulary)
        if versions and vectorizer.normalize in ("nfc", "fold"):
            spelling = spelling_of(vectorizer)._replace(version=versions.analysis)
            fixed = normalized_terms(fixed, spelling)
    recipe = _recipe(vectorizer, fixed, frozen, is_for_fit=True, versions=versions)
    if is_new and fixed:
        _warn_of_terms_that_cannot_match(fixed, recipe.analysis)
    return recipe, frozen


def _recipe(
    vectorizer: Any,
    fixed: Terms | None,
    frozen: Frozen,
    is_for_fit: bool,
    versions: Versions | None,
) -> Recipe:
    params = vectorizer._params_with(frozen)
    analysis = vectorizer._current_analysis(frozen, fixed, is_for_fit, versions)
    return Recipe(
        analysis, fixed, vectorizer._selection_for(params), vectorizer._formula_for(params)
    )


def _warn_of_terms_that_cannot_match(fixed: Terms, analysis: Analysis) -> None:
    settings = analysis.settings
    if settings.lowercase and not settings.fixed_terms and fixed.have_upper_case():
        warn(
            "Upper case characters found in vocabulary, but lowercase=True: "
            "such terms will never match"
        )
    if not fixed.are_text and analysis.reasons.keys().isdisjoint(["analyzer", "tokenizer"]):
        stray = next(term for term in fixed.take() if not isinstance(term, str))
        warn(f"The vocabulary has terms that are not str, such as {brief(stray)}: they never match")


def learnt_by(vectorizer: Any, stored: Learnt | None = None) -> Learnt:
    """Return what it has learnt. Statistics that came in batches are pruned when first needed."""
    stored = stored or vectorizer._stored_fit()
    if (stream := stored.stream) is None:
        return stored
    if not stream.made:
        try:
            recipe = _recipe(
                vectorizer,
                stream.statistics.fixed,
                stored.frozen,
                is_for_fit=False,
                versions=stored.versions,
            )
            model = recipe.model_of(stream.statistics.counts())
        except ValueError as error:
            error.add_note("The statistics are kept: partial_fit([]) applies new parameters.")
            raise
        stream.made.append(learnt_of(model, recipe, stored.frozen))
        del stream.made[1:]
    return stream.made[0]


def copy_with_fit(vectorizer: V, learnt: Learnt) -> V:
    return vectorizer._copy_with(_fit_result=learnt)


def detached(vectorizer: Any, learnt: Learnt | None = None) -> Any:
    """Return a copy, with its own fit or this one, that edits to the original cannot reach."""
    learnt = learnt or learnt_by(vectorizer)
    terms, weights = learnt.vocabulary, learnt.weights
    idf, df = copy.copy(weights.idf), copy.copy(weights.df)
    learnt = replace(
        learnt,
        vocabulary=None if terms is None else Vocabulary(terms.terms()),
        weights=replace(weights, idf=idf, df=df),
    )
    given = {name: getattr(vectorizer, name, None) for name in ("stop_words", "vocabulary")}
    editable = {k: v.copy() for k, v in given.items() if isinstance(v, list | set | dict)}
    return vectorizer._copy_with(_fit_result=learnt, **editable)


def assign(vectorizer: Any, **parts: Any) -> None:
    vectorizer._fit_result = replace(learnt_by(vectorizer), **parts)


def adopt_fixed_vocabulary(self: Any) -> None:
    if self.vocabulary is None:
        assign(self, is_fixed=False)
    else:
        assign(self, vocabulary=Vocabulary(Terms.fixed(self.vocabulary)), is_fixed=True)


def usable_fit(vectorizer: Any) -> tuple[Learnt, Learnt, Vocabulary]:
    """Return the fit as stored, as pruned, and its terms."""
    stored = vectorizer._stored_fit()
    if (vocabulary := (learnt := learnt_by(vectorizer, stored)).vocabulary) is None:
        may_adopt = learnt.frozen or not vectorizer._needs_fit
        if may_adopt and (learnt.is_fixed is None or vectorizer.vocabulary is not None):
            vectorizer._validate_vocabulary()
        stored = learnt = vectorizer._stored_fit()
        if (vocabulary := learnt.vocabulary) is None:
            raise unfitted(vectorizer)
    if not vocabulary:
        raise ValueError("empty vocabulary: vocabulary_ has no terms")
    return stored, learnt, vocabulary


def make_entry(self: Any, counting: bool) -> Entry:
    stored, learnt, vocabulary = usable_fit(self)
    formula, weights = self._formula_for(self._params_with(learnt.frozen)), learnt.weights
    if counting or isinstance(formula, formulas.Counting):
        formula, weights = formulas.counting(formula), Weights()
    elif learnt.frozen is None:
        raise unfitted(self)
    terms = vocabulary.terms()
    analysis = self._current_analysis(learnt.frozen, terms if learnt.is_fixed else None)
    model = Model(analysis, terms, formula, weights)
    return Entry(stored, vocabulary.latest, model)


def check_usable(self: Any) -> None:
    """Raise an error unless the model is fit to be saved."""
    stored = self._stored_fit()
    if stored.stream and not stored.stream.made:
        # Batches may not yet have given any terms, but their analysis must work.
        self._current_analysis(stored.frozen)
        return
    n_terms, weights = len(self._current_model().columns), learnt_by(self).weights
    for name, values in {"idf_": weights.idf, "df_": weights.df}.items():
        if values is not None and len(values) != n_terms:
            raise ValueError(f"{name} and the vocabulary differ in length")


def learnt_of(model: Model, recipe: Recipe, frozen: Frozen) -> Learnt:
    is_fixed, versions = recipe.fixed is not None, recipe.analysis.settings.analysis_versions
    return Learnt(Vocabulary(model.columns), is_fixed, model.weights, frozen, versions=versions)

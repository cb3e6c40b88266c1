"""Fits that come in batches: statistics grow, and become a model when one is needed."""

import pickle
from collections.abc import Callable, Collection, Iterable, Mapping, Sized
from dataclasses import fields
from typing import Any, get_args

from .._core import Statistics, Turns, list_of_terms
from .._model.formulas import Formula
from .._model.model import Recipe, Selection
from .fitting import recipe_of
from .learnt import Frozen, Learnt, Stream
from .parameters import snapshot

# Batches may differ in how documents are read, and in what is made of the statistics.
_FREE = {"input", "encoding", "decode_error", "missing"}
_FREE |= {field.name for kind in (Selection, *get_args(Formula)) for field in fields(kind)}

_BEGINNINGS = Turns()


def add_documents(vectorizer: Any, documents: Iterable[Any]) -> None:
    def count(ours: Statistics, recipe: Recipe, frozen: Frozen) -> None:
        ours.add(recipe.analysis.engine, documents)

    _add(vectorizer, count, is_counting=True)


def add_model(vectorizer: Any, other: Learnt) -> None:
    def merge(ours: Statistics, recipe: Recipe, frozen: Frozen) -> None:
        theirs = _statistics_of(other, recipe, frozen, "the other model")
        if ours.keeps_order and not theirs.keeps_order:
            raise ValueError("only one of the models was begun with order='first_seen'")
        ours.merge(theirs)

    _add(vectorizer, merge, is_counting=False)


def _add(
    vectorizer: Any, add: Callable[[Statistics, Recipe, Frozen], None], is_counting: bool
) -> None:
    stored, given = vectorizer._stored_fit(), vectorizer.vocabulary
    if stored.stream and _is_unchanged(given, stored.stream, is_counting):
        fixed, contents = stored.stream.statistics.fixed, stored.stream.contents
    else:
        fixed, contents = None, snapshot(_contents_of(given))
    recipe, frozen = recipe_of(vectorizer, fixed, stored.versions if stored.frozen else None)
    versions = recipe.analysis.settings.analysis_versions
    if stored.frozen is None:
        add(statistics := recipe.new_statistics(), recipe, frozen)
        begun = Learnt(frozen=frozen, stream=Stream(statistics, given, contents), versions=versions)
        if not _BEGINNINGS.run(lambda: _begin(vectorizer, begun)):
            add_model(vectorizer, begun)
        return
    statistics = _statistics_of(stored, recipe, frozen, "the model")
    before, is_added = statistics.n_documents, False
    continued = Learnt(frozen=frozen, stream=Stream(statistics, given, contents), versions=versions)
    try:
        add(statistics, recipe, frozen)
        is_added = True
    finally:
        # Ctrl-C can also come just after the addition.
        if is_added or statistics.n_documents != before:
            vars(vectorizer)["_fit_result"] = continued


def _begin(vectorizer: Any, begun: Learnt) -> bool:
    """Return False if another thread has begun the model meanwhile."""
    if is_first := vectorizer._fit_result.stream is None:
        vars(vectorizer)["_fit_result"] = begun
    return is_first


def _is_unchanged(vocabulary: Any, stream: Stream, is_counting: bool) -> bool:
    """A merge counts nothing with the parameter, and so need not take the time to read it."""
    if vocabulary is not stream.given:
        return False
    if isinstance(vocabulary, Sized) and len(vocabulary) != len(stream.statistics.fixed or ()):
        return False
    return not is_counting or bool(_contents_of(vocabulary) == stream.contents)


def _contents_of(vocabulary: Any) -> Any:
    """Return what tells of an edit, far sooner than terms can be made. An iterator has nothing."""
    if isinstance(vocabulary, Mapping):
        return list(vocabulary), list(vocabulary.values())
    if isinstance(vocabulary, list | tuple | frozenset):
        return vocabulary if isinstance(vocabulary, list) else None
    return list_of_terms(vocabulary) if isinstance(vocabulary, Collection) else None


def _statistics_of(learnt: Learnt, recipe: Recipe, frozen: Frozen, whose: str) -> Statistics:
    """Return its statistics, if they were counted as the recipe counts."""
    if learnt.stream is None:
        raise ValueError(
            f"{whose} has no statistics to continue from: fit, save(statistics=False) and "
            "assigning to vocabulary_ drop those of pruned terms, so begin a new model with "
            "partial_fit"
        )
    statistics, ours, theirs = learnt.stream.statistics, frozen or {}, learnt.frozen or {}
    names = (name for name in ours if name in theirs and name not in _FREE)
    differing = [name for name in names if not _are_alike(ours[name], theirs[name])]
    # These may differ only because "auto" gave way to another parameter, which is the cause.
    differing.sort(key=lambda name: name in ("normalize", "segmenter", "strip_accents"))
    if recipe.fixed != statistics.fixed:
        differing.append("vocabulary")
    if recipe.selection.order == "first_seen" and not statistics.keeps_order:
        differing.append("order")
    if _follow_other_rules(learnt, recipe):
        differing.append("release of rapidtfidf")
    if differing:
        raise ValueError(
            f"{whose} was begun with another {' and '.join(differing)}, and counts made with "
            "different analysis settings cannot be added up"
        )
    return statistics


def _follow_other_rules(learnt: Learnt, recipe: Recipe) -> bool:
    settings = recipe.analysis.settings
    ours, theirs = settings.analysis_versions, learnt.versions
    if not ours or not theirs:
        return False
    has_lists = settings.stop_words is not None or recipe.fixed is not None
    return bool(
        (ours.analysis != theirs.analysis and (has_lists or settings.normalize == "fold"))
        or (ours.snowball != theirs.snowball and settings.stemmer)
        or (ours.forms != theirs.forms and settings.normalize)
    )


def _are_alike(first: Any, second: Any) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return first is second or first == second or set(first) == set(second)
    try:
        # Copies of a callable are seldom equal.
        return bool(first == second) or pickle.dumps(first) == pickle.dumps(second)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False

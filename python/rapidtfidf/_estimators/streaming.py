"""Fits that come in batches: statistics grow, and become a model when one is needed."""

import pickle
from collections.abc import Callable, Iterable, Sized
from dataclasses import fields
from typing import Any, get_args

from .._core import Statistics
from .._model.formulas import Formula
from .._model.model import Recipe, Selection
from .fitting import recipe_of
from .learnt import Frozen, Learnt, Stream

# Batches may differ in how documents are read, and in what is made of the statistics.
_FREE = {"input", "encoding", "decode_error", "missing"}
_FREE |= {field.name for kind in (Selection, *get_args(Formula)) for field in fields(kind)}


def add_documents(vectorizer: Any, documents: Iterable[Any]) -> None:
    _add(vectorizer, lambda ours, recipe, _: ours.add(recipe.analysis.engine, documents))


def add_model(vectorizer: Any, other: Learnt) -> None:
    def merge(ours: Statistics, recipe: Recipe, frozen: Frozen) -> None:
        theirs = _statistics_of(other, recipe, frozen, "the other model")
        if ours.keeps_order and not theirs.keeps_order:
            raise ValueError("only one of the models was begun with order='first_seen'")
        ours.merge(theirs)

    _add(vectorizer, merge)


def _add(vectorizer: Any, add: Callable[[Statistics, Recipe, Frozen], None]) -> None:
    stored, given, fixed = vectorizer._stored_fit(), vectorizer.vocabulary, None
    if stored.stream and stored.stream.given is given:
        fixed = stored.stream.statistics.fixed
        fixed = None if isinstance(given, Sized) and len(given) != len(fixed or ()) else fixed
    recipe, frozen = recipe_of(vectorizer, fixed)
    if stored.frozen is None:
        add(statistics := recipe.new_statistics(), recipe, frozen)
        begun = Learnt(frozen=frozen, stream=Stream(statistics, given))
        first = vars(vectorizer).setdefault("_fit_result", begun)
        if first is begun or not first.stream:
            vars(vectorizer)["_fit_result"] = begun
        else:
            # Another thread has begun the model meanwhile.
            add_model(vectorizer, begun)
        return
    statistics = _statistics_of(stored, recipe, frozen, "the model")
    before, is_added = statistics.n_documents, False
    continued = Learnt(frozen=frozen, stream=Stream(statistics, given))
    try:
        add(statistics, recipe, frozen)
        is_added = True
    finally:
        # Ctrl-C can also come just after the addition.
        if is_added or statistics.n_documents != before:
            vars(vectorizer)["_fit_result"] = continued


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
    if recipe.fixed != statistics.fixed:
        differing.append("vocabulary")
    if recipe.selection.order == "first_seen" and not statistics.keeps_order:
        differing.append("order")
    if differing:
        raise ValueError(
            f"{whose} was begun with another {' and '.join(differing)}, and counts made with "
            "different analysis settings cannot be added up"
        )
    return statistics


def _are_alike(first: Any, second: Any) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return first == second or set(first) == set(second)
    try:
        # Copies of a callable are seldom equal.
        return bool(first == second) or pickle.dumps(first) == pickle.dumps(second)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False

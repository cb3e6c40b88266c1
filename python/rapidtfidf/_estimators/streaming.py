"""`partial_fit` and `merge`: statistics grow, and become a model when one is needed."""

import pickle
from collections.abc import Callable, Collection, Iterable, Mapping, Sized
from contextlib import suppress
from typing import Any, Self

from .._core import ForkSafeLock, Statistics, list_of_terms
from .._errors import InvalidParameterError, pruned_terms_error
from .._storage.files import Destination
from .extended import ExtendedVectorizer
from .parameters import snapshot
from .state import FitPlan, FitState, Stream

# Batches may differ in how documents are read, and in how terms are selected and weighted.
_FREE_TO_CHANGE = {
    *("input", "encoding", "decode_error", "missing", "min_df", "max_df", "max_features", "order"),
    *("dtype", "tf", "idf", "tf_base", "idf_base", "norm", "k1", "b", "variant"),
}

_FIRST_BATCH = ForkSafeLock()


class StreamingVectorizer(ExtendedVectorizer):
    @property
    def n_documents_(self) -> int:
        """How many documents were fitted."""
        stored = self._stored_state()
        counted = stored.stream.statistics if stored.stream else stored.stats
        return self._if_fitted(counted.n_documents)

    def partial_fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Add a batch. The model then equals one ``fit`` on all the batches, in order.

        Columns may move after each batch, so matrices made before it no longer match the model.
        A batch that fails changes nothing. ``y`` is not used.
        """

        def count(ours: Statistics, plan: FitPlan) -> None:
            ours.add(plan.analysis.engine, raw_documents)

        self._add_to_stream(count, is_counting=True)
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
            raise other._not_fitted()
        self._merge_state(other._stored_state())
        return self

    def save(self, path: Destination, statistics: bool | None = None) -> None:
        """Write the model to a file, whole or not at all. ``rapidtfidf.load`` reads it.

        ``path`` may also be a binary file object, which is written at its position and left open.
        The file holds no code, so a subclass or a callable is refused: pickle those.

        ``statistics`` concerns a model begun by ``partial_fit``. If True, the file has the counts
        of all terms, pruned ones too, and ``partial_fit`` can continue it. If False, it has no
        trace of pruned terms. It must be given if the settings can prune.
        """
        if statistics is None and self._can_hold_pruned_terms():
            raise pruned_terms_error("model")
        if statistics is not None and not statistics:
            return self._copy_with(_fit_state=self._fitted_state()).save(path)
        # Batches may not yet have given any terms, and the job must be able to stop even so.
        with suppress(ValueError):
            self._fitted_state()
        super().save(path)

    def _fitted_state(self, stored: FitState | None = None) -> FitState:
        stored = stored or self._stored_state()
        if (stream := stored.stream) is None:
            return stored
        if not stream.fitted:
            try:
                plan = self._plan_for(
                    stored.params, stream.statistics.fixed, stored.versions, False
                )
                stream.fitted.append(plan.state_of(plan.config.fit_statistics(stream.statistics)))
            except ValueError as error:
                error.add_note("The statistics are kept: partial_fit([]) applies new parameters.")
                raise
            del stream.fitted[1:]
        return stream.fitted[0]

    def _check_usable(self) -> None:
        stored = self._stored_state()
        if not stored.stream or stored.stream.fitted:
            return super()._check_usable()
        # There are no terms yet, but the analysis must work.
        self._check_rules()
        self._current_analysis(stored.params)

    def _can_hold_pruned_terms(self) -> bool:
        """Whether its statistics may hold terms that a limit, or an edit, has left out."""
        stored = self._stored_state()
        if stored.stream is None or stored.stream.statistics.fixed:
            return False
        self._check_rules()
        if any(
            each.vocabulary and each.vocabulary.watch.is_edited for each in stored.stream.fitted
        ):
            return True
        settings = self._params_with(stored.params), self._params_with(None)
        return any(self._selection_for(params).can_prune for params in settings)

    def _merge_state(self, other: FitState) -> None:
        def merge(ours: Statistics, plan: FitPlan) -> None:
            theirs = _compatible_statistics(other, plan, "the other model")
            if ours.keeps_order and not theirs.keeps_order:
                raise ValueError("only one of the models was begun with order='first_seen'")
            ours.merge(theirs)

        self._add_to_stream(merge, is_counting=False)

    def _add_to_stream(self, add: Callable[[Statistics, FitPlan], None], is_counting: bool) -> None:
        stored, given = self._stored_state(), self.vocabulary
        if stored.stream and _is_unchanged(given, stored.stream, is_counting):
            fixed, contents = stored.stream.statistics.fixed, stored.stream.contents
        else:
            fixed, contents = None, snapshot(_contents_of(given))
        is_first = stored.params is None
        plan = self._plan_fit(fixed, None if is_first else stored.versions)
        if is_first:
            statistics = plan.config.new_statistics()
        else:
            statistics = _compatible_statistics(stored, plan, "the model")
        stream = Stream(statistics, given, contents)
        state = FitState(params=plan.params, versions=plan.analysis.versions, stream=stream)
        if is_first:
            add(statistics, plan)
            if not _FIRST_BATCH.run(lambda: self._begin_stream(state)):
                self._merge_state(state)
            return
        before, is_added = statistics.n_documents, False
        try:
            add(statistics, plan)
            is_added = True
        finally:
            # Ctrl-C can also come just after the addition.
            if is_added or statistics.n_documents != before:
                self._swap_state(state)

    def _begin_stream(self, state: FitState) -> bool:
        """Return False if another thread has begun one meanwhile."""
        if is_first := self._fit_state.stream is None:
            self._swap_state(state)
        return is_first


def _is_unchanged(vocabulary: Any, stream: Stream, is_counting: bool) -> bool:
    """Whether the parameter still gives the stream's terms. A merge checks only its length."""
    if vocabulary is not stream.vocabulary:
        return False
    if isinstance(vocabulary, Sized) and len(vocabulary) != len(stream.statistics.fixed or ()):
        return False
    return not is_counting or bool(_contents_of(vocabulary) == stream.contents)


def _contents_of(vocabulary: Any) -> Any:
    """Return a value that shows edits, and is far cheaper than `Terms`. An iterator has none."""
    if isinstance(vocabulary, Mapping):
        return list(vocabulary), list(vocabulary.values())
    if isinstance(vocabulary, list | tuple | frozenset):
        return vocabulary if isinstance(vocabulary, list) else None
    return list_of_terms(vocabulary) if isinstance(vocabulary, Collection) else None


def _compatible_statistics(state: FitState, plan: FitPlan, whose: str) -> Statistics:
    """Return its statistics. Raise `ValueError` unless they were counted as the plan counts."""
    if state.stream is None:
        raise ValueError(
            f"{whose} has no statistics to continue from: fit, save(statistics=False) and "
            "assigning to vocabulary_ drop those of pruned terms, so begin a new model with "
            "partial_fit"
        )
    statistics, ours, theirs = state.stream.statistics, plan.params or {}, state.params or {}
    names = sorted((ours.keys() & theirs.keys()) - _FREE_TO_CHANGE)
    # These may differ only because "auto" gave way to another parameter, which is the cause.
    names.sort(key=lambda name: name in ("normalize", "segmenter", "strip_accents"))
    differing = [name for name in names if not _are_alike(ours[name], theirs[name])]
    if plan.config.vocabulary != statistics.fixed:
        differing.append("vocabulary")
    if plan.config.selection.keeps_order and not statistics.keeps_order:
        differing.append("order")
    if state.versions and plan.analysis.would_differ_under(state.versions):
        differing.append("release of rapidtfidf")
    if differing:
        raise ValueError(
            f"{whose} was begun with another {' and '.join(differing)}, and counts made with "
            "different analysis settings cannot be added up"
        )
    return statistics


def _are_alike(first: Any, second: Any) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return first is second or first == second or set(first) == set(second)
    try:
        # Copies of a callable are seldom equal.
        return bool(first == second) or pickle.dumps(first) == pickle.dumps(second)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False

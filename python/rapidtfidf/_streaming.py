"""Fits that come in batches: statistics grow, and become a model when one is needed."""

import os
import pickle
from collections.abc import Iterable, Sized
from typing import Any, Self

import numpy as np

from . import _core
from ._errors import InvalidParameterError
from ._frozen import FrozenVectorizer
from ._ledger import Ledger, in_turn
from ._model import Model, Stream
from ._plan import make_plan
from ._vocabulary import Table, Vocabulary

# Batches may differ in how documents are read, and in what is made of the statistics.
_FREE = {
    *("input", "encoding", "decode_error", "missing", "dtype"),
    *("min_df", "max_df", "max_features", "order"),
    *("tf", "idf", "tf_base", "idf_base", "norm", "k1", "b", "variant"),
}


class StreamingVectorizer(FrozenVectorizer):
    @property
    def n_documents_(self) -> int:
        """How many documents were fitted."""
        stream = self._fit_result.stream
        return (
            stream.ledger.n_documents
            if stream
            else int(self._learnt(self._fit_result.scheme)["n_documents"])
        )

    def partial_fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Add a batch. The model then equals one ``fit`` on all the batches, in order.

        Columns may move after each batch, so matrices made before it no longer match the model.
        A batch that fails changes nothing. ``y`` is not used.
        """
        ledger = self._ledger_to_continue()
        return in_turn(self._add, ledger.count(make_plan(self), raw_documents), ledger)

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
        ledger = self._ledger_to_continue()
        theirs = self._checked_ledger(other._fit_result, ledger.fixed, "the other model")
        if ledger.keeps_order and not theirs.keeps_order:
            raise ValueError("only one of the models was begun with order='first_seen'")
        return in_turn(self._add, theirs.summary(), ledger)

    def save(self, path: str | os.PathLike[str], statistics: bool = True) -> None:
        """Write the model to a file, whole or not at all. ``rapidtfidf.load`` reads it.

        Without ``statistics``, the file has no trace of pruned terms, and ``partial_fit`` cannot
        continue it. The file holds no code, so a subclass or a callable is refused: pickle those.
        """
        FrozenVectorizer.save(self if statistics else self._with_model(self._current_model()), path)

    def _ledger_to_continue(self) -> Ledger:
        self._check_settings()
        model = self._fit_result
        fixed = model.stream.ledger.fixed if model.stream else None
        is_resized = (
            fixed and isinstance(self.vocabulary, Sized) and len(self.vocabulary) != len(fixed.core)
        )
        if not model.stream or model.stream.given is not self.vocabulary or is_resized:
            fixed = terms.table() if (terms := self._fixed_vocabulary()) else None
        if model.scheme is None:
            return Ledger(self._needs_first_places(), fixed)
        return self._checked_ledger(model, fixed, "the model")

    def _checked_ledger(self, model: Model, fixed: Table | None, whose: str) -> Ledger:
        """Return the model's statistics, if they were counted as the present parameters count."""
        if model.stream is None:
            raise ValueError(
                f"{whose} has no statistics to continue from: fit, save(statistics=False) and "
                "assigning to vocabulary_ drop those of pruned terms, so begin a new model with "
                "partial_fit"
            )
        ledger, theirs = model.stream.ledger, self._learnt(model.frozen_params)
        differing = [
            name
            for name, value in self._snapshot().items()
            if name not in _FREE and not _are_alike(value, theirs[name])
        ]
        if not _same_terms(fixed, ledger.fixed):
            differing.append("vocabulary")
        if self._needs_first_places() and not ledger.keeps_order:
            differing.append("order")
        if differing:
            raise ValueError(
                f"{whose} was begun with another {' and '.join(differing)}, and counts made with "
                "different analysis settings cannot be added up"
            )
        return ledger

    def _add(self, summary: _core.Summary, ledger: Ledger) -> Self:
        """Call this only `in_turn`."""
        scheme = {"params": self._snapshot()}
        # Another thread may have begun the model meanwhile.
        ledger = stream.ledger if (stream := self._fit_result.stream) else ledger
        before, is_added = ledger.n_documents, False
        try:
            ledger.add(summary)
            is_added = True
        finally:
            # Ctrl-C can also come just after the addition.
            if is_added or ledger.n_documents != before:
                self._fit_result = Model(scheme=scheme, stream=Stream(ledger, self.vocabulary))
        return self

    def _current_model(self) -> Model:
        begun = self._fit_result
        if (stream := begun.stream) is None:
            return begun
        if not stream.made:
            twin = self._with(self._learnt(begun.frozen_params))
            fixed = Vocabulary(stream.ledger.fixed) if stream.ledger.fixed else None
            try:
                stream.made.append(twin._model_of(stream.ledger.counts(), fixed))
            except ValueError as error:
                error.add_note("The statistics are kept: partial_fit([]) applies new parameters.")
                raise
            del stream.made[1:]
        return stream.made[0]


def _are_alike(first: Any, second: Any) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return set(first) == set(second)
    try:
        # Copies of a callable are seldom equal.
        return bool(first == second) or pickle.dumps(first) == pickle.dumps(second)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False


def _same_terms(first: Table | None, second: Table | None) -> bool:
    if first is second or first is None or second is None:
        return first is second
    (text, lengths), (other_text, other_lengths) = first.core.pack(), second.core.pack()
    return np.array_equal(text, other_text) and np.array_equal(lengths, other_lengths)

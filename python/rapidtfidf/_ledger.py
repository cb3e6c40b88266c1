"""The statistics of every term, pruned or not, over documents that come in parts."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn, Self, TypeVar

import numpy as np

from . import _core, _pruning
from ._plan import Plan
from ._threads import get_num_threads
from ._vocabulary import Table, Vocabulary

# One for all ledgers, so that a fork can wait until none is half changed.
_turn = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_turn.release
    )

T = TypeVar("T")


def in_turn(action: Callable[..., T], *arguments: Any) -> T:
    """In Python 3.14, Ctrl-C on the way into a `with` block would leave the lock held for good."""
    try:
        _turn.acquire()
        return action(*arguments)
    finally:
        try:  # noqa: SIM105
            _turn.release()
        except RuntimeError:
            pass  # Ctrl-C came during the wait for it.


class Ledger:
    """Each addition comes after the earlier ones, and is made whole or not at all."""

    def __init__(self, keeps_order: bool, fixed: Table | None) -> None:
        if fixed and fixed.foreign.numbers:
            _refuse_term(next(iter(fixed.foreign.numbers)))
        self.keeps_order, self.fixed = keeps_order, fixed
        self._fixed_terms = fixed.core if fixed else None
        self._core = _core.Ledger(keeps_order)

    @property
    def n_documents(self) -> int:
        return self._core.n_documents

    def count(self, plan: Plan, documents: Iterable[Any]) -> _core.Summary:
        """Return what the documents would add."""
        analyzer = plan.analyzer(_refuse_term)
        return _core.Summary(
            analyzer, plan.prepare(documents), self._fixed_terms, self.keeps_order, get_num_threads
        )

    def add(self, summary: _core.Summary) -> None:
        in_turn(self._core.add, summary, self._fixed_terms, get_num_threads)

    def summary(self) -> _core.Summary:
        return in_turn(self._core.summary, get_num_threads)

    def counts(self) -> _core.Counts:
        """Return what one fit on all the documents would have counted."""
        return in_turn(self._core.counts, self._fixed_terms, get_num_threads)

    def figures(self) -> dict[str, Any]:
        """Return builtins and numpy arrays, which do not depend on how the documents were cut."""
        counts = in_turn(self._core.counts, None, get_num_threads)
        counts.prune(1, counts.n_documents)
        _pruning.put_in_order(counts, "first_seen" if self.keeps_order else "sorted")
        text, lengths = counts.vocabulary().pack()
        arrays = {"text": text, "lengths": lengths, "df": counts.df(), "totals": counts.totals()}
        return arrays | {"n_documents": counts.n_documents, "length": counts.length}

    def add_figures(self, figures: Mapping[str, Any]) -> None:
        terms = Vocabulary.from_state(figures).table().core
        df = np.require(figures["df"], np.uint32, ["C", "A"])
        totals = np.require(figures["totals"], np.int64, ["C", "A"])
        self.add(_core.Summary.stored(terms, df, totals, figures["n_documents"], figures["length"]))

    def state(self) -> dict[str, Any]:
        state = self.figures() | {"keeps_order": self.keeps_order}
        if self.fixed:
            state["fixed_text"], state["fixed_lengths"] = self.fixed.core.pack()
        return state

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        fixed = None
        if "fixed_text" in state:
            packed = {"text": state["fixed_text"], "lengths": state["fixed_lengths"]}
            fixed = Vocabulary.from_state(packed).table()
        ledger = cls(state["keeps_order"], fixed)
        ledger.add_figures(state)
        return ledger


def _refuse_term(term: Any) -> NoReturn:
    raise TypeError(f"a fit in parts needs terms that are str, but one is {type(term).__name__}")

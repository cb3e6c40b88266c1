"""A model, and the one way in which counts become one."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .. import _core
from .._analysis.analysis import Analysis
from .formulas import Formula, Weights, counting
from .selection import Selection


class Model:
    """Analysis, columns and weighting. It never changes, and its `engine` turns text into rows."""

    def __init__(
        self, analysis: Analysis, columns: Any, formula: Formula, weights: Weights
    ) -> None:
        self.analysis, self.columns, self.formula, self.weights = (
            analysis,
            columns,
            formula,
            weights,
        )
        self.engine = _core.Model(
            analysis.engine, columns, formula.for_engine(weights), weights.idf
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.analysis, self.columns, self.formula, self.weights)

    def counting(self) -> "Model":
        """Return the model that gives this one's counts, unweighted."""
        formula = counting(self.formula)
        return (
            self
            if formula is self.formula
            else Model(self.analysis, self.columns, formula, Weights())
        )


@dataclass(frozen=True)
class Recipe:
    """All that a fit needs but the documents."""

    analysis: Analysis
    fixed: _core.Terms | None
    selection: Selection
    formula: Formula

    def count(self, documents: Iterable[Any], keep_rows: bool) -> _core.Counts:
        keeps_order = self.selection.order == "first_seen"
        return _core.Counts(self.analysis.engine, documents, self.fixed, keep_rows, keeps_order)

    def new_statistics(self) -> _core.Statistics:
        return _core.Statistics(self.fixed, self.selection.order == "first_seen")

    def model_of(self, counts: _core.Counts) -> Model:
        """The counts come from `count`, or from statistics that were gathered in parts."""
        terms = self.fixed or self.selection.choose(counts)
        return Model(self.analysis, terms, self.formula, self.formula.learn(counts))

"""A model, and the one way in which counts become one."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from .. import _core
from .._analysis.analysis import Analysis
from .formulas import Counting, Formula, Weights, learn

# Past this many entries, indices are 64 bits wide.
INDEX_LIMIT = 2**31 - 1


class Model:
    """Analysis, columns and weighting. It never changes, and its `engine` turns text into rows."""

    def __init__(self, analysis: Analysis, columns: Any, formula: Formula, learnt: Weights) -> None:
        self.analysis, self.columns, self.formula, self.weights = analysis, columns, formula, learnt
        self.engine = _core.Model(analysis.engine, columns, formula, learnt, INDEX_LIMIT)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.analysis, self.columns, self.formula, self.weights)


@dataclass(frozen=True)
class Selection:
    """Which of the counted terms become columns, and in what order."""

    min_df: float
    max_df: float
    max_features: int | None
    order: str = "sorted"
    # If given, ties at `max_features` fall as they do for such counts in scikit-learn.
    sklearn_ties: Counting | None = None

    @property
    def can_prune(self) -> bool:
        """Whether some corpus would lose a term. An integer counts documents, a float a share."""
        keeps_rare = self.min_df <= (1 if isinstance(self.min_df, Integral) else 0)
        keeps_common = not isinstance(self.max_df, Integral) and self.max_df >= 1
        return not (keeps_rare and keeps_common and self.max_features is None)


@dataclass(frozen=True)
class Recipe:
    """All that a fit needs but the documents."""

    analysis: Analysis
    fixed: _core.Terms | None
    selection: Selection
    formula: Formula

    def count(self, documents: Iterable[Any], keep_rows: bool) -> _core.Counts:
        order, limit = self.selection.order, self.selection.max_features
        keep = keep_rows, order == "first_seen", order == "frequency" or limit is not None
        return _core.Counts(self.analysis.engine, documents, self.fixed, *keep)

    def new_statistics(self) -> _core.Statistics:
        return _core.Statistics(self.fixed, self.selection.order == "first_seen")

    def model_of(self, counts: _core.Counts) -> Model:
        """The counts come from `count`, or from statistics that were gathered in parts."""
        return self.model_over(self.terms_of(counts), counts)

    def terms_of(self, counts: _core.Counts) -> _core.Terms:
        """To have none is a ValueError."""
        if not self.fixed and counts.n_documents and not counts.length:
            raise ValueError(f"empty vocabulary: {self.analysis.why_no_terms()}")
        return self.fixed or counts.choose(self.selection)

    def model_over(self, terms: _core.Terms, counts: _core.Counts) -> Model:
        return Model(self.analysis, terms, self.formula, learn(self.formula, counts))


def in_floats(model: Model) -> Model:
    """Return a model of the same rows, in float64 unless they are float32."""
    formula = model.formula
    if not isinstance(formula, Counting):
        return model
    dtype = _core.checked_dtype(formula.dtype)
    floats = Counting(_core.float_dtype(dtype), formula.binary or dtype.kind == "b")
    return Model(model.analysis, model.columns, floats, model.weights)

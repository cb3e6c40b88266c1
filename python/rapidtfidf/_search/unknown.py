"""How the terms of a query that no document holds count in its norm."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np

from .. import _core
from .._model.formulas import rarest_idf
from .._model.model import Model, Recipe
from .._types import Array

_ARRAYS = "unknown.idf", "unknown.common_hashes", "unknown.longest_common"


@dataclass(frozen=True)
class UnknownTerms:
    """Each weighs as a term of one document. The engine reads these fields by name."""

    idf: float
    # Terms that max_df pruned have no column either, but documents hold them, so they do not count.
    # Hashes tell them apart without their text, and no n-gram above `longest_common` is one.
    common_hashes: Array
    longest_common: int

    @classmethod
    def of(cls, recipe: Recipe, model: Model, counts: _core.Counts) -> Self | None:
        """Return None if there is no norm, or a fit would not keep a term of one document."""
        selection, n_documents = recipe.selection, counts.n_documents
        least, most = (
            limit if isinstance(limit, Integral) else limit * n_documents
            for limit in (selection.min_df, selection.max_df)
        )
        is_kept = not recipe.fixed and selection.max_features is None and least <= 1 <= most
        if not is_kept or getattr(model.formula, "norm", None) is None:
            return None
        idf = rarest_idf(model.formula, model.weights, counts)
        if most >= n_documents:
            return cls(idf, np.empty(0, np.int64), 0)
        return cls(idf, *counts.common_terms(model.analysis.engine, math.floor(most)))

    def arrays(self) -> dict[str, Array]:
        longest = np.array([self.longest_common], np.uint32)
        return dict(zip(_ARRAYS, (np.array([self.idf]), self.common_hashes, longest), strict=True))

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], model: Model) -> Self | None:
        """Take back what `arrays` gave, if it is there. It may come from a damaged file."""
        if arrays.keys().isdisjoint(_ARRAYS):
            return None
        idf, hashes, longest = (arrays[name] for name in _ARRAYS)
        is_valid = (
            [array.dtype.name for array in (idf, hashes, longest)] == ["float64", "int64", "uint32"]
            and idf.shape == longest.shape == (1,)
            and math.isfinite(idf[0])
            and (hashes[:-1] <= hashes[1:]).all()
            and isinstance(model.columns, _core.Terms)
            and getattr(model.formula, "norm", None) is not None
        )
        if not is_valid:
            raise ValueError("the weight of unknown terms is not valid")
        return cls(float(idf[0]), hashes, int(longest[0]))

"""Follows some parts of a predictor's row through the steps that scikit-learn applies to them.

The row keeps the columns that its parts gave it. scikit-learn's features are that row times a
matrix, plus an offset, and both end up in the coefficients. Only what is not linear, or must round
as in scikit-learn, becomes a step that the predictor runs.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from .._predictor.spec import Step
from .._types import Array

# A projection is stored densely, so it may have only this many cells for each that is not zero.
_MOST_CELLS_PER_ENTRY, _FEW_CELLS = 16, 1 << 22


class NotLinear(Exception):
    """The step cannot be run on the predictor's row. The message says what it comes after."""


@dataclass
class Block:
    # The predictor's steps and their arrays, to which it adds.
    steps: list[Step]
    arrays: dict[str, Array]
    parts: range
    matrix: Any
    offset: Array
    dtype: np.dtype[Any]
    # For each column of the row, whether every document has an entry there.
    is_full: Array
    # Whether each feature is one column of the row.
    is_selection: bool = True

    @classmethod
    def of(
        cls, steps: list[Step], arrays: dict[str, Array], parts: range, width: int, dtype: Any
    ) -> Self:
        matrix = sp.csr_array(sp.identity(width, format="csr"))
        return cls(steps, arrays, parts, matrix, np.zeros(width), dtype, np.zeros(width, bool))

    @staticmethod
    def side_by_side(blocks: list["Block"]) -> "Block":
        return replace(
            blocks[0],
            parts=range(blocks[0].parts.start, blocks[-1].parts.stop),
            matrix=sp.csr_array(sp.block_diag([each.matrix for each in blocks], format="csr")),
            offset=np.concatenate([each.offset for each in blocks]),
            dtype=np.result_type(*(each.dtype for each in blocks)),
            is_selection=all(each.is_selection for each in blocks),
            is_full=np.concatenate([each.is_full for each in blocks]),
        )

    @property
    def width(self) -> int:
        return len(self.offset)

    def select(self, is_kept: Array) -> None:
        self.matrix, self.offset = self.matrix[:, np.flatnonzero(is_kept)], self.offset[is_kept]

    def project(self, components: Array) -> None:
        product = self.matrix @ components.T
        # scipy's own conversion would take several times the memory.
        columns = np.tile(np.arange(len(components), dtype=np.int32), len(product))
        starts = np.arange(len(product) + 1) * len(components)
        starts = starts.astype(np.int32) if product.size < 2**31 else starts
        self.matrix = sp.csr_array((product.ravel(), columns, starts), product.shape)
        self.offset, self.is_selection = components @ self.offset, False
        self.dtype = np.result_type(self.dtype, components.dtype)

    def multiply(self, weight: float) -> None:
        self.dtype = (np.zeros(1, self.dtype) * weight).dtype
        self.offset = self.offset * weight
        self._run(factor=float(self.dtype.type(weight)))

    def shift(self, amounts: Array) -> None:
        """Where it can, it leaves that to run time: a large mean in the intercept loses digits."""
        if self.is_selection and self.is_full.any():
            own = self.matrix @ amounts.astype(np.float64) * self.is_full
            self.arrays[f"shift.{len(self.steps)}"] = own
            self._run()
            amounts = amounts - self.matrix.T @ own
        self.offset = self.offset + amounts

    def reweight(
        self, scale: Array | None = None, norm: str | None = None, **entrywise: Any
    ) -> None:
        """Scale and normalize. `entrywise` has settings of a `Step` that map zero to zero."""
        entrywise = {
            name: it for name, it in entrywise.items() if it is not None and it is not False
        }
        if (entrywise or norm) and self.offset.any():
            raise NotLinear("a step that centres sparse or projected features")
        if entrywise and not self.is_selection:
            raise NotLinear("a projection")
        if scale is not None:
            self.offset = self.offset * scale
        if self.is_selection:
            if scale is not None or self.width < self.matrix.shape[0]:
                scale = np.ones(self.width) if scale is None else scale.astype(np.float64)
                self.arrays[f"idf.{len(self.steps)}"] = self.matrix @ scale
            self._run(norm=norm, **entrywise)
            return
        if scale is not None:
            self.matrix = sp.csr_array(self.matrix.multiply(scale))
        if norm:
            cells = self.matrix.shape[0] * self.width
            if cells > max(_MOST_CELLS_PER_ENTRY * self.matrix.nnz, _FEW_CELLS):
                raise NotLinear("a union of a projection and many other features")
            self.arrays[f"projection.{len(self.steps)}"] = self.matrix.toarray().ravel()
            self._run(norm=norm, projected=self.width)

    def folded(self, coefficients: Any, intercepts: Array) -> tuple[Any, Array]:
        """Return what gives the row the scores that these give the features."""
        if coefficients.shape[1] != self.width:
            raise ValueError(
                f"the model has {coefficients.shape[1]:,} features, but the steps before it give "
                f"{self.width:,}"
            )
        if self.offset.any():
            intercepts = intercepts + coefficients @ self.offset
        if self.is_selection and self.width == self.matrix.shape[0]:
            return coefficients, intercepts
        product = (self.matrix @ coefficients.T).T
        return product.astype(coefficients.dtype) if self.is_selection else product, intercepts

    def _run(self, **settings: Any) -> None:
        self.steps.append(
            Step(self.parts.start, self.parts.stop, self.dtype == np.float32, **settings)
        )

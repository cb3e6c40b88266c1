"""Reads columns of pandas, polars and Arrow frames, and puts results into them."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from .._errors import InvalidParameterError, brief
from .._types import Array, Table
from .comparison import Side

try:
    import narwhals.stable.v2 as nw
except ImportError as error:
    raise ImportError("frames need narwhals: pip install 'rapidtfidf[frames]'") from error

SUFFIX = "_right"


class Frame:
    """A user's frame, and the name of the argument that it was."""

    def __init__(self, native: Any, name: str) -> None:
        try:
            self.frame: Any = nw.from_native(native, pass_through=True)
        except nw.exceptions.DuplicateError as error:
            raise ValueError(f"{name} has several columns of one name: {error}") from None
        self.name = name
        if not isinstance(self.frame, nw.DataFrame):
            is_lazy = isinstance(self.frame, nw.LazyFrame)
            advice = "collect it first" if is_lazy else "for a column, leave `on` out"
            raise InvalidParameterError(
                f"{name} must be a pandas or polars DataFrame or an Arrow Table, "
                f"not a {type(native).__name__}: {advice}"
            )

    def side(self, on: Any, by: Any) -> Side:
        texts = {
            f"the column {brief(name)} of {self.name}": self._column(name) for name in _listed(on)
        }
        if not texts:
            raise InvalidParameterError("on must name a column")
        return Side(texts, [self._column(name) for name in _listed(by)])

    def refuse_to_overwrite(self, *added: str) -> None:
        for name in added:
            if name in self.frame.columns:
                raise ValueError(
                    f"{self.name} has a column {name!r}, as the result would: rename it"
                )

    def with_table(self, table: Table) -> Any:
        backend = self.frame.implementation
        columns = (nw.new_series(name, it, backend=backend) for name, it in table.items())
        return self.frame.with_columns(*columns).to_native()

    def _column(self, name: Any) -> Any:
        if not isinstance(name, Hashable) or name not in self.frame.columns:
            raise InvalidParameterError(
                f"{self.name} has no column {brief(name)}; it has {brief(self.frame.columns)}"
            )
        return self.frame.get_column(name).to_native()


class Join:
    """Two frames, whose rows can be put side by side."""

    def __init__(self, left: Frame, right: Frame) -> None:
        if left.frame.implementation != right.frame.implementation:
            raise InvalidParameterError(
                f"left is a frame of {left.frame.implementation}, and right of "
                f"{right.frame.implementation}: convert one of them"
            )
        self.left, self.right = left.frame, right.frame
        taken = self.left.columns
        if self.left.implementation.is_pandas_like():
            self.right = nw.from_native(_with_named_index_as_columns(self.right.to_native()))
            taken = [*taken, *self.left.to_native().index.names]
        self.names = {name: f"{name}{SUFFIX}" for name in self.right.columns if name in taken}
        for side in left, right:
            side.refuse_to_overwrite("score", *self.names.values())

    def rows(self, hits: Table, how: str) -> Any:
        if how == "left":
            hits = _with_unmatched(hits, len(self.left))
        library, left = self.left.implementation, self.left.to_native()
        right = self.right.rename(self.names).to_native()
        if library.is_pandas_like():
            return _pandas_rows(left.take(hits["left"]), right, hits, how)
        return (_polars_rows if library.is_polars() else _arrow_rows)(left, right, hits)


def _listed(names: Any) -> list[Any]:
    return [] if names is None else list(names) if isinstance(names, list | tuple) else [names]


def _with_unmatched(hits: Table, n_left: int) -> Table:
    """Give each left row that has no hit a right row of -1."""
    alone = np.setdiff1d(np.arange(n_left), hits["left"])
    places = np.searchsorted(hits["left"], alone)
    added: dict[str, Array | float] = {"left": alone, "right": -1, "score": np.nan}
    return {name: np.insert(column, places, added[name]) for name, column in hits.items()}


def _with_named_index_as_columns(frame: Any) -> Any:
    """The result has the left frame's index, and the right one's may be its ids."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def _pandas_rows(left: Any, right: Any, hits: Table, how: str) -> Any:
    """pandas aligns rows by their labels, and makes floats of integers to hold a gap."""
    import pandas as pd

    def taken(column: Any) -> Any:
        if how == "left" and isinstance(column.dtype, pd.SparseDtype):
            column = column.sparse.to_dense()
        if how == "left" and isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub":
            column = pd.Series(pd.array(column.to_numpy()), name=column.name)
        cells = column.array.take(hits["right"], allow_fill=True)
        return pd.Series(cells, left.index, object if column.dtype == object else None, column.name)

    score = pd.Series(hits["score"], left.index, name="score")
    return pd.concat([left, *(taken(column) for _, column in right.items()), score], axis=1)


def _polars_rows(left: Any, right: Any, hits: Table) -> Any:
    import polars as pl

    # -1 is the row of nulls at the end.
    right = pl.concat([right, right.clear(1)])[hits["right"]]
    score = pl.Series("score", hits["score"], nan_to_null=True)
    return left[hits["left"]].hstack([*right.get_columns(), score])


def _arrow_rows(left: Any, right: Any, hits: Table) -> Any:
    import pyarrow as pa

    def taken(column: Any, rows: Array) -> Any:
        # Views, which polars exports, have no `take`.
        plain = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}
        kind = plain.get(str(column.type), column.type)
        return column.cast(kind).take(pa.array(rows, mask=rows < 0)).cast(column.type)

    columns = [taken(it, hits["left"]) for it in left.columns]
    columns += [taken(it, hits["right"]) for it in right.columns]
    fields = [
        *left.schema,
        *(it.with_nullable(True) for it in right.schema),
        ("score", pa.float64()),
    ]
    return pa.table([*columns, pa.array(hits["score"], from_pandas=True)], pa.schema(fields))

"""Reads the columns that a predictor needs of a table, and turns their cells into numbers."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from .. import _core
from .._errors import InvalidParameterError, brief
from .spec import Input

_TRUTHS = {"true": True, "false": False}
# What pandas, with which most models were fitted, reads from CSV as a null.
_NULLS = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", "NaN", "nan", "-nan"}


class CellError(ValueError):
    def __init__(self, row: int, problem: str) -> None:
        super().__init__(row, problem)

    def __str__(self) -> str:
        return "row {} {}".format(*self.args)


class TableReader:
    def __init__(self, inputs: list[Input]) -> None:
        self.columns = list(dict.fromkeys(each.column for each in inputs))
        self._texts = [each.column for each in inputs if each.kind == "text"]
        self._encoders = [_Encoder(each) for each in inputs if each.kind != "text"]

    def read(self, table: Any) -> tuple[list[list[Any]], list[list[float]]]:
        """Return a list for each input: those of text, and the others as the engine takes them."""
        is_frame = not isinstance(table, list) and hasattr(table, "columns")
        is_by_column = is_frame or (not isinstance(table, list) and isinstance(table, Mapping))
        columns = self._of_columns(table) if is_by_column else self._of_records(table)
        # scikit-learn takes no Arrow table, so its nulls are like those of a dict.
        is_frame = is_frame and not hasattr(table, "column_names")
        cells = [each.encode(columns[each.column], is_frame) for each in self._encoders]
        return [columns[name] for name in self._texts], cells

    def _of_records(self, records: Any) -> dict[str, list[Any]]:
        records = records if isinstance(records, list | str) else list(records)
        try:
            return {name: [record[name] for record in records] for name in self.columns}
        except KeyError as error:
            row = next(nth for nth, record in enumerate(records) if error.args[0] not in record)
            raise ValueError(f"row {row} has no column {error}") from None
        except (TypeError, IndexError):
            raise InvalidParameterError(
                f"this Predictor takes a table with the columns {brief(self.columns)}: "
                "a frame, a dict of columns or a list of dicts"
            ) from None

    def _of_columns(self, table: Any) -> dict[str, list[Any]]:
        names = (
            table if isinstance(table, Mapping) else getattr(table, "column_names", table.columns)
        )
        columns = {}
        for name in self.columns:
            if name not in names:
                raise ValueError(f"the table has no column {name!r}")
            column = table[name]
            if isinstance(column, str | bytes | Mapping) or not isinstance(column, Iterable):
                raise InvalidParameterError(
                    f"{name!r} must be a column, not {brief(column)}; put one record in a list"
                )
            _core.check_collection(column)
            columns[name] = _core.list_of_terms(column)
        if len(set(map(len, columns.values()))) > 1:
            raise ValueError(f"the columns {brief(self.columns)} differ in length")
        return columns


class _Encoder:
    """Imputes and encodes one input. A NaN is always `math.nan` here, so that a dict finds it."""

    def __init__(self, spec: Input) -> None:
        self.column, self._spec = spec.column, spec
        self._missing = set(map(_canonical, spec.missing))
        slots = dict(zip(map(_canonical, spec.categories), map(float, spec.slots), strict=True))
        self._slots = slots | dict.fromkeys(self._missing, slots.get(spec.fill))
        self._has_words = any(isinstance(each, str) for each in spec.categories)
        self._is_plain = spec.kind == "number" and self._missing <= {None, math.nan}

    def encode(self, cells: list[Any], is_frame: bool) -> list[float]:
        try:
            if self._is_plain and math.isfinite(sum(numbers := list(map(float, cells)))):
                return numbers
            if self._spec.kind == "category" and None not in (
                slots := list(map(self._slots.get, cells))
            ):
                return slots  # type: ignore[return-value]
        except (TypeError, ValueError, OverflowError):
            pass
        return self._encode_each(cells, is_frame)

    def _encode_each(self, cells: list[Any], is_frame: bool) -> list[float]:
        numbers = []
        for row, cell in enumerate(cells):
            try:
                numbers.append(self._one(_canonical(cell), is_frame))
            except (TypeError, ValueError, OverflowError) as error:
                why = error if isinstance(error, _Refusal) else f"is no {self._spec.kind}"
                raise CellError(
                    row, f"has {brief(cell)} for {self.column!r}, which {why}"
                ) from None
        return numbers

    def _one(self, cell: Any, is_frame: bool) -> float:
        spec, cell = self._spec, self._as_fitted(cell, is_frame) if _is_null(cell) else cell
        if spec.kind == "indicator":
            return float(cell in self._missing)
        cell = spec.fill if cell in self._missing else cell
        if spec.kind == "number":
            if _is_null(cell):
                raise _Refusal("is null, and the pipeline does not impute it")
            if not math.isfinite(number := float(cell)):
                raise _Refusal("is not finite")
            return number
        if (slot := self._slots.get(cell)) is not None:
            return slot
        if isinstance(cell, str) and not self._has_words:
            raise _Refusal(f"is text, though the categories are {brief(spec.categories)}")
        if spec.unknown is None:
            raise _Refusal("is an unknown category")
        return spec.unknown

    def _as_fitted(self, null: Any, is_frame: bool) -> Any:
        """scikit-learn tells None from NaN only among a frame's text. Elsewhere they are one."""
        if null in self._slots or (is_frame and self._has_words):
            return null
        return math.nan if null is None else None


class _Refusal(ValueError):
    pass


def from_text(inputs: list[Input], cells: Iterable[Any]) -> list[Any]:
    """Return the values that the cells of CSV spell, for the inputs that come from their column."""
    known = {it for each in inputs for it in (*each.categories, *each.missing)}
    has_words = any(isinstance(it, str) for each in inputs for it in each.categories)

    def value_of(cell: Any) -> Any:
        if not isinstance(cell, str) or cell in known:
            return cell
        if cell.strip() in _NULLS:
            return None
        for read in () if has_words else (int, float):
            with suppress(ValueError):
                return read(cell)
        return cell if has_words else _TRUTHS.get(cell.lower(), cell)

    return list(map(value_of, cells))


def _is_null(cell: Any) -> bool:
    return cell is None or cell is math.nan


def _canonical(cell: Any) -> Any:
    """NaN and NaT differ from themselves, and pandas's NA does not say."""
    is_equal = cell == cell
    return cell if is_equal is True or is_equal is np.True_ else math.nan

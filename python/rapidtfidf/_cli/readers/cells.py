"""What a cell of JSON or Parquet may hold."""

import math
from typing import Any

from ..._core import Column


def cell_of(column: Column, value: object) -> Any:
    """Return text or a scalar of JSON. A TypeError says what the value should have been."""
    if column.is_text:
        if not isinstance(value, str | None):
            raise TypeError("text")
        return value or ""
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | dict):
        raise TypeError("a single value")
    # JSON has none of Parquet's bytes, dates and decimals.
    return value.hex() if isinstance(value, bytes) else str(value)

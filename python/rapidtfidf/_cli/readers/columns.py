"""The columns that are read of each record, and what their cells may hold."""

import math
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Column:
    flag: str
    name: str
    is_text: bool = True

    def find(self, names: Sequence[str]) -> list[int]:
        """Return its places: by its exact name, else without regard to case and spaces.

        Only a column of text may be repeated.
        """
        for fold in (str, folded):
            found = [at for at, name in enumerate(names) if fold(name) == fold(self.name)]
            spellings = [names[at] for at in found]
            if len(set(spellings) if self.is_text else spellings) > 1:
                raise ValueError(f"{self.flag} {self.name} could be any of {listed(spellings)}")
            if found:
                break
        return found

    def places_among(self, names: Sequence[str]) -> list[int]:
        if not (found := self.find(names)):
            raise ValueError(f"no column {self.name!r}; {self.flag} can be {listed(names)}")
        return found

    def cell(self, value: object) -> Any:
        """Return text or a scalar of JSON. A TypeError says what the value should have been."""
        if self.is_text:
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


def folded(name: str) -> str:
    return name.strip().casefold()


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(reprlib.repr, names[:12])) + (", ..." if len(names) > 12 else "")

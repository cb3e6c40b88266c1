"""The columns that are read of each record, and what their cells may hold."""

import math
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

# One cell for each column: a str for text, else any scalar of JSON.
Record = Sequence[Any]


@dataclass(frozen=True)
class Column:
    flag: str
    name: str
    is_text: bool = True

    def find(self, names: Sequence[str]) -> int | None:
        """Return where it is: by its exact name, else without regard to case and spaces."""
        for fold in (str, folded):
            found = [at for at, name in enumerate(names) if fold(name) == fold(self.name)]
            if len(found) > 1:
                raise ValueError(
                    f"{self.flag} {self.name} could be any of {listed([names[at] for at in found])}"
                )
            if found:
                return found[0]
        return None

    def place_among(self, names: Sequence[str]) -> int:
        if (at := self.find(names)) is None:
            raise ValueError(f"no column {self.name!r}; {self.flag} can be {listed(names)}")
        return at

    def cell(self, value: object) -> Any:
        """Raises TypeError, with the kind of value that it should have been."""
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


def blank(columns: Sequence[Column]) -> Record:
    return [column.cell(None) for column in columns]


def folded(name: str) -> str:
    return name.strip().casefold()


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(reprlib.repr, names[:12])) + (", ..." if len(names) > 12 else "")

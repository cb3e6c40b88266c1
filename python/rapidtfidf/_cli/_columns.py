"""The columns that are read of each record, and what their cells may hold."""

import math
import reprlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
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
            wanted = fold(self.name)
            found = [at for at, name in enumerate(names) if fold(name) == wanted]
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

    def value_in(self, record: dict[str, Any]) -> Any:
        """Where no key has the name, a dot leads into an inner object. Raises KeyError."""
        if self.name in record:
            return record[self.name]
        if (at := self.find(keys := list(record))) is not None:
            return record[keys[at]]
        for outer, inner in self._halves:
            if (at := outer.find(keys)) is None:
                continue
            if (within := record[keys[at]]) is None:
                return None
            if isinstance(within, dict):
                with suppress(KeyError):
                    return inner.value_in(within)
        raise KeyError(self.name)

    @cached_property
    def _halves(self) -> list[tuple["Column", "Column"]]:
        return [
            (replace(self, name=self.name[:at]), replace(self, name=self.name[at + 1 :]))
            for at, character in enumerate(self.name)
            if character == "."
        ]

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


def joined(records: Iterator[Record], columns: Sequence[Column]) -> Iterator[Record]:
    """Make one cell of those of text."""
    if (n := sum(column.is_text for column in columns)) == 1:
        return records
    return ([" ".join(filter(None, record[:n])), *record[n:]] for record in records)


def folded(name: str) -> str:
    return name.strip().casefold()


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(reprlib.repr, names[:12])) + (", ..." if len(names) > 12 else "")

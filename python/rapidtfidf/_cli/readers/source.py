"""What a reader knows of the file in hand, and how it reports on that file."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..._core import Column
from ..errors import InputError, InputWarning
from ..options import Inputs

# Some records: their texts, their other columns, and the rows that are wholly blank.
Batch = tuple[Sequence[str], Sequence[Sequence[Any]], list[int]]


@dataclass(frozen=True)
class Source:
    name: str
    inputs: Inputs
    # The columns that are joined into a document, and those that are read beside it.
    texts: list[Column]
    others: list[Column]
    # The warnings given so far. All the sources of a run share them.
    warned: set[str]
    is_part: bool = False

    @property
    def label(self) -> str:
        return "standard input" if self.name == "-" else self.name

    @property
    def columns(self) -> list[Column]:
        return self.texts + self.others

    def warn(self, message: str | None) -> None:
        """Give each kind of warning once, however many lines and files deserve it."""
        if message and (kind := re.sub(r"\d", "", message)) not in self.warned:
            self.warned.add(kind)
            warnings.warn(f"{self.label}: {message}", InputWarning, 2)

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise InputError(f"{self.label}: {error}") from None

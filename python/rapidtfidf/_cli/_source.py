"""What a reader knows of the file in hand, and how it reports on that file."""

import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from ._columns import Column


class InputError(ValueError):
    """Its message names the file."""


class InputWarning(UserWarning):
    def __init__(self, message: str, file: str) -> None:
        super().__init__(message)
        self.file = file


@dataclass(frozen=True)
class Source:
    name: str
    args: Namespace
    # Those of text come first, and a header is known by the first of all.
    columns: Sequence[Column]
    # The warnings given so far. All the sources of a run share them.
    warned: set[str]
    is_part: bool = False

    @property
    def label(self) -> str:
        return "standard input" if self.name == "-" else self.name

    @property
    def other_columns(self) -> list[Column]:
        return [column for column in self.columns if not column.is_text]

    @property
    def quote(self) -> str:
        return '"' if self.args.quote is None else str(self.args.quote)

    @property
    def has_table_options(self) -> bool:
        return bool(self.args.columns or self.args.delimiter or self.args.no_header)

    def warn(self, template: str, line: int = 0) -> None:
        """Give each kind of warning once, however many lines and files deserve it."""
        if template not in self.warned:
            self.warned.add(template)
            warnings.warn(InputWarning(template.format(line=line), self.label), stacklevel=2)

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise InputError(f"{self.label}: {error}") from None

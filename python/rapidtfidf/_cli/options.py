"""What the flags say. A field has the name of its flag."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Inputs:
    """What is to be read, and how."""

    files: Sequence[str] = ()
    columns: Sequence[str] = ()
    id_column: str | None = None
    key_column: str | None = None
    # Those that a predictor of tables reads beside its first of text.
    features: Sequence[str] = ()
    input_format: str | None = None
    encoding: str = "utf-8"
    no_header: bool = False
    delimiter: str | None = None
    # Empty if quotes are text.
    quote: str | None = None
    escape: str | None = None
    sheet: str | None = None
    skip_lines: int = 0
    blank_lines: Literal["keep", "skip"] | None = None
    line_ends: Literal["any", "lf"] | None = None
    folder: Literal["documents", "parts"] | None = None
    # For the two sides of a match: how the columns' flags begin, and the other side's files.
    prefix: str = "--"
    beside: Sequence[str] = ()

    @property
    def has_table_flags(self) -> bool:
        return bool(self.columns or self.delimiter or self.no_header)


@dataclass(frozen=True)
class Settings:
    """The vectorizer that the flags ask for."""

    # Only those that were given.
    params: dict[str, Any]
    # The flag that departs from the command's own weighting, and whether it was given.
    weighting_flag: Literal["--bm25", "--tfidf"] = "--bm25"
    other_weighting: bool = False


@dataclass(frozen=True)
class Destination:
    output: str
    force: bool


@dataclass(frozen=True)
class Comparison:
    threshold: float
    numbers: Literal["must_match", "ignore"]
    # Only for a match.
    k: int = 1
    transliterate: bool = False

"""Cuts the lines of CSV or TSV into rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ._lines import NOT_TEXT
from ._source import Source

_LONGEST_CELL = 2**31 - 1


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    def could_be_title_of(self, below: "Row") -> bool:
        return bool(self.cells[0].strip()) and self.filled < below.filled


def rows_of(lines: Iterable[str], delimiter: str, source: Source) -> Iterator[Row]:
    """A blank line has no cells. `""` has one: so a table of one column writes an empty cell."""
    csv.field_size_limit(_LONGEST_CELL)
    if source.args.escape not in (None, source.quote):
        lines = _with_escapes(lines, source.args.escape, delimiter + source.quote)
    # Unless it is escaped, a carriage return ends a row for the csv module.
    line_break, latest = NOT_TEXT + "\n", ""
    reader = csv.reader(
        ((latest := line).replace("\r", line_break) + "\n" for line in lines),
        delimiter=delimiter,
        quotechar=source.quote or None,
        quoting=csv.QUOTE_MINIMAL if source.quote else csv.QUOTE_NONE,
        escapechar=NOT_TEXT,
        skipinitialspace=delimiter != " ",
        strict=True,
    )
    number = top = source.args.skip_lines + 1
    try:
        for cells in reader:
            is_blank = len(cells) == 1 and not latest.strip() and not cells[0].strip()
            yield Row(number, [] if is_blank else cells)
            number = top + reader.line_num
    except csv.Error as error:
        raise ValueError(
            f"the row at line {number} has a stray or unclosed quote ({error}); check --delimiter "
            "and --quote, which may be 'none'; if cells have \\\" for a quote, pass --escape '\\'"
        ) from None


def _with_escapes(lines: Iterable[str], escape: str, syntax: str) -> Iterator[str]:
    r"""Mark the escapes for the csv module, which left to itself would make `C:\new` `C:new`."""
    pattern = re.compile(f"{re.escape(escape)}(?:([{re.escape(escape + syntax)}]|$)|\r)")

    def marked(found: re.Match[str]) -> str:
        return NOT_TEXT + ("\n" if found[1] is None else found[1])

    return (pattern.sub(marked, line) if escape in line else line for line in lines)

"""Regular expressions and their templates, from Python's `re` to the engine."""

import functools
import re
from re import _parser  # type: ignore[attr-defined]
from types import BuiltinMethodType
from typing import Any

from .. import _core

_NON_SPACES = re.compile(r"\S+")
# Those that bear on a match. Of the others, DEBUG would print.
_MATCHING_FLAGS = re.ASCII | re.DOTALL | re.IGNORECASE | re.MULTILINE | re.UNICODE | re.VERBOSE


@functools.lru_cache(maxsize=256)
def translate(pattern: re.Pattern[Any]) -> _core.Pattern | str:
    """Return the pattern for the engine, or else name the feature that only `re` can run."""
    if not isinstance(pattern.pattern, str):
        return "bytes"
    # This may repeat a warning of re.compile's. To silence it would not be safe among threads.
    parsed = _parser.parse(*to_plain(pattern))
    try:
        return _core.Pattern(parsed, parsed.state.flags, _parser.MAXREPEAT)
    except NotImplementedError as feature:
        return str(feature)


def template_of(pattern: re.Pattern[str], new: str) -> list[str | int]:
    """Return the pieces of a replacement: literal texts, and numbers of groups."""
    pieces = _parser.parse_template(new, pattern)
    if isinstance(pieces, tuple):
        # Python 3.11 gives the groups apart, each with its place among the literals.
        groups, literals = dict(pieces[0]), pieces[1]
        pieces = [groups.get(place, literal) for place, literal in enumerate(literals)]
    return [piece for piece in pieces if piece != ""]


def pattern_of(tokenizer: Any) -> re.Pattern[Any] | None:
    """Return the pattern whose `findall` this is, or equals."""
    if tokenizer is str.split:
        return _NON_SPACES
    owner = tokenizer.__self__ if isinstance(tokenizer, BuiltinMethodType) else None
    return owner if isinstance(owner, re.Pattern) and tokenizer == owner.findall else None


def to_plain(pattern: re.Pattern[str]) -> tuple[str, int]:
    return pattern.pattern, int(pattern.flags & _MATCHING_FLAGS)


def from_plain(source: str, flags: int) -> re.Pattern[str]:
    return re.compile(source, flags & _MATCHING_FLAGS)

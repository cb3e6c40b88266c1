"""Translates a token pattern for the engine, from Python's own parse of it.

Only what means the same in both is translated. The tree is described in `_core.pyi`.
"""

import functools
import re
import sys
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from . import _core

MAX_DEPTH = 40

_ANYTHING: Any = (False, [(0, sys.maxunicode)], [])
_NOT_NEWLINE: Any = (True, [(10, 10)], [])
_ASCII_CATEGORIES = {
    "word": [(48, 57), (65, 90), (95, 95), (97, 122)],
    "space": [(9, 13), (32, 32)],
    "digit": [(48, 57)],
}
_FEATURES = {
    "GROUPREF": "a back-reference",
    "GROUPREF_EXISTS": "a conditional",
    "POSSESSIVE_REPEAT": "a possessive repeat",
    "ATOMIC_GROUP": "an atomic group",
    "AT_NON_BOUNDARY": r"\B",
}


class _Unsupported(Exception):
    pass


@functools.lru_cache(maxsize=64)
def translate(pattern: re.Pattern[Any]) -> tuple[Any, str | None]:
    """Return the pattern's tree, or else the reason why only `re` can run it."""
    try:
        if not isinstance(pattern.pattern, str):
            raise _Unsupported("bytes")
        # This may repeat a warning of re.compile's. To silence it would not be safe among threads.
        parsed = _parser.parse(pattern.pattern, pattern.flags)
        if parsed.getwidth()[0] == 0:
            raise _Unsupported("a match that may be empty")
        tree = _sequence(parsed, parsed.state.flags, depth=0, is_certain=True)
        if not _core.pattern_fits(tree):
            raise _Unsupported("more than 4,096 steps")
    except _Unsupported as feature:
        return None, f"token_pattern has {feature}, so Python's re runs it"
    return tree, None


def _sequence(parsed: Any, flags: int, depth: int, is_certain: bool = False) -> Any:
    """Translate a list of nodes. It `is_certain` if every match passes through it just once."""
    if flags & re.IGNORECASE:
        raise _Unsupported("the flag (?i)")
    if depth > MAX_DEPTH:
        raise _Unsupported(f"nesting more than {MAX_DEPTH} deep")
    return "sequence", [_node(op.name, arg, flags, depth + 1, is_certain) for op, arg in parsed]


def _node(op: str, arg: Any, flags: int, depth: int, is_certain: bool) -> Any:
    match op:
        case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
            return "set", _char_set(op, arg, flags)
        case "BRANCH":
            return "either", [_sequence(choice, flags, depth) for choice in arg[1]]
        case "MAX_REPEAT" | "MIN_REPEAT":
            least, most, body = arg
            if body.getwidth()[0] == 0:
                raise _Unsupported("a repeat of something that may be empty")
            most = None if most == _parser.MAXREPEAT else most
            return "repeat", _sequence(body, flags, depth), least, most, op == "MAX_REPEAT"
        case "SUBPATTERN":
            group, added, removed, body = arg
            if group and not is_certain:
                raise _Unsupported("a group inside a repeat or an alternative")
            if added & (re.ASCII | re.UNICODE):
                raise _Unsupported("the flag (?a) or (?u) on a part")
            inner = _sequence(body, (flags | added) & ~removed, depth, is_certain)
            return ("group", inner) if group else inner
        case "ASSERT" | "ASSERT_NOT":
            direction, body = arg
            match _sequence(body, flags, depth):
                case "sequence", [("set", members)]:
                    return "peek", members, direction < 0, op == "ASSERT_NOT"
            raise _Unsupported("a look-around of more than one character")
        case "AT":
            return _anchor(arg.name, flags)
    raise _Unsupported(_FEATURES.get(op, op))


def _anchor(name: str, flags: int) -> Any:
    match name:
        case "AT_BOUNDARY":
            word = (_ASCII_CATEGORIES["word"], []) if flags & re.ASCII else ([], ["word"])
            return "boundary", (False, *word)
        case "AT_BEGINNING" | "AT_END" if flags & re.MULTILINE:
            return "peek", _NOT_NEWLINE, name == "AT_BEGINNING", True
        case "AT_BEGINNING" | "AT_BEGINNING_STRING" | "AT_END_STRING":
            return "peek", _ANYTHING, name != "AT_END_STRING", True
        case "AT_END":
            return ("line_end",)
    raise _Unsupported(_FEATURES.get(name, name))


def _char_set(op: str, arg: Any, flags: int) -> Any:
    if op == "ANY":
        return _ANYTHING if flags & re.DOTALL else _NOT_NEWLINE
    if op != "IN":
        return op == "NOT_LITERAL", [(arg, arg)], []
    negated, ranges, categories = False, [], []
    for member, value in arg:
        match member.name:
            case "NEGATE":
                negated = True
            case "LITERAL":
                ranges.append((value, value))
            case "RANGE":
                ranges.append(value)
            case "CATEGORY" if flags & re.ASCII:
                ranges += _ascii_ranges(_category(value))
            case "CATEGORY":
                categories.append(_category(value))
            case other:
                raise _Unsupported(other)
    return negated, ranges, categories


def _category(code: Any) -> str:
    name: str = code.name.removeprefix("CATEGORY_").lower()
    if name.removeprefix("not_") not in _ASCII_CATEGORIES:
        raise _Unsupported(f"the class {name}")
    return name


def _ascii_ranges(category: str) -> list[tuple[int, int]]:
    if category in _ASCII_CATEGORIES:
        return _ASCII_CATEGORIES[category]
    firsts, lasts = zip(*_ASCII_CATEGORIES[category.removeprefix("not_")], strict=True)
    gaps = zip((-1, *lasts), (*firsts, sys.maxunicode + 1), strict=True)
    return [(before + 1, after - 1) for before, after in gaps]

"""Reads the value of a flag, and refuses a bad one."""

import argparse
import glob
import io
import math
import re
import sys
from typing import Any

from .errors import UsageError


# argparse puts these functions' names into its messages, as in "invalid count value".
def count(text: str, least: int = 1) -> int:
    if int(text) < least:
        raise argparse.ArgumentTypeError(f"must be at least {least}, not {text}")
    return int(text)


def lines(text: str) -> int:
    return count(text, least=0)


def number(text: str) -> float:
    return int(text) if text.isdecimal() else float(text)


def score(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be a number from 0 up, not {text}")
    return float(text)


def cosine(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"must be from 0 to 1, not {text}")
    return float(text)


def pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except (re.error, RecursionError) as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from None


def encoding(name: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(), name).encoding
    except LookupError:
        raise argparse.ArgumentTypeError(f"no text encoding is called {name!r}") from None


def character(text: str, word: str = "tab") -> str:
    text = "\t" if text in (r"\t", "tab") else text
    if len(text) != 1 or text in "\r\n" or "\ud800" <= text <= "\udfff":
        raise argparse.ArgumentTypeError(f"must be one character or {word!r}, not {text!r}")
    return text


def quote(text: str) -> str:
    return "" if text in ("", "none") else character(text, word="none")


def one_column(name: str) -> list[str]:
    return [name] if name else []


def columns(text: str) -> list[str]:
    if not all(map(str.strip, names := text.split(","))):
        raise argparse.ArgumentTypeError(f"must be names with commas between them, not {text!r}")
    return names


class Files(argparse.Action):
    """Expands wildcards on Windows, whose shells do not, and whose names cannot contain them."""

    def __call__(self, parser: Any, args: Any, names: Any, given: str | None = None) -> None:
        if sys.platform == "win32":
            names = [path for name in names for path in _expanded(name)]
        setattr(args, self.dest, names)


def _expanded(name: str) -> list[str]:
    # A long path begins with `\\?\`, and brackets are no wildcards.
    if not {"*", "?"} & set(name.removeprefix("\\\\?\\")):
        return [name]
    if paths := glob.glob(name.replace("[", "[[]")):
        return sorted(paths)
    raise UsageError(f"no file matches {name}")

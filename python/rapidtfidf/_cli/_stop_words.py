"""Makes the list that --stop-words names: a language's, or else a file's."""

from argparse import Namespace
from pathlib import Path

from .._analysis.stop_words import LANGUAGES
from ._arguments import UsageError
from ._source import InputError


def files_of(args: Namespace) -> list[str]:
    name = vars(args).get("stop_words")
    return [] if name is None or name in LANGUAGES else [name]


def named_by(name: str) -> str | list[str]:
    return name if name in LANGUAGES else sorted(set(_read(name)))


def _read(path: str) -> list[str]:
    if not path or not Path(path).exists():
        raise UsageError(
            f"--stop-words {path!r} is neither a file nor one of {', '.join(LANGUAGES)}"
        )
    text = Path(path).read_text("utf-8", errors="replace").replace("\ufeff", "")
    # UTF-16 without a byte order mark is valid UTF-8, with nulls.
    if "\ufffd" in text or "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save the stop words as UTF-8")
    if not text.strip():
        raise InputError(f"{path}: it has no stop words")
    return [word for line in text.splitlines() if (word := line.strip())]

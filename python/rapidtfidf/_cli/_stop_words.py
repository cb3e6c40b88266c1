"""Makes the list that --stop-words names: a language's, or else a file's."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from .._analysis.spelling import LANGUAGES, stop_list
from ._arguments import UsageError
from ._source import InputError


def files_of(args: Namespace) -> list[str]:
    name = vars(args).get("stop_words")
    return [] if name is None or name in LANGUAGES else [name]


def spelt_for(vectorizer: Any) -> str | list[str] | None:
    """Return its stop words as its text will have them, or a language's name if that will do."""
    name: str | None = vectorizer.stop_words
    loses_accents = vectorizer.strip_accents and vectorizer.normalize != "fold"
    if name is None or name == "english" or (name in LANGUAGES and not loses_accents):
        return name
    words = stop_list(name) if name in LANGUAGES else _read(name)
    return sorted(set(map(vectorizer.build_preprocessor(), words)))


def _read(path: str) -> list[str]:
    if not path or not Path(path).exists():
        raise UsageError(
            f"--stop-words {path!r} is neither a file nor one of {', '.join(LANGUAGES)}"
        )
    text = Path(path).read_text("utf-8", errors="replace").replace("\ufeff", "")
    # UTF-16 without a byte order mark is valid UTF-8, with nulls.
    if "\ufffd" in text or "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save the stop words as that")
    if not text.strip():
        raise InputError(f"{path}: it has no stop words")
    return [word for line in text.splitlines() if (word := line.strip())]

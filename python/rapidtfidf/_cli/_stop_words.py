"""Reads the file that --stop-words names, if that is no language."""

from argparse import Namespace
from pathlib import Path

from .._analysis.spelling import LANGUAGES
from .._types import Step
from ._arguments import UsageError
from ._source import InputError


def files_of(args: Namespace) -> list[str]:
    name = vars(args).get("stop_words")
    return [] if name is None or name in LANGUAGES else [name]


def read(path: str, preprocess: Step) -> list[str]:
    """Return its words as the text will have them: `preprocess` is the vectorizer's."""
    if not path or not Path(path).exists():
        raise UsageError(
            f"--stop-words {path!r} is neither a file nor one of {', '.join(LANGUAGES)}"
        )
    text = Path(path).read_text("utf-8", errors="replace").replace("\ufeff", "")
    # UTF-16 without a byte order mark is valid UTF-8, with nulls.
    if "\ufffd" in text or "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save the stop words as that")
    return sorted({preprocess(word) for line in text.splitlines() if (word := line.strip())})

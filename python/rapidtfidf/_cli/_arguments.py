"""The command line's grammar."""

import argparse
import io
import re
from typing import Any, NoReturn, get_args

from .. import _core
from .._types import IdfName, TfName, VariantName


class UsageError(Exception):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


# argparse puts these functions' names into its messages, as in "invalid count value".
def count(text: str, least: int = 1) -> int:
    if int(text) < least:
        raise argparse.ArgumentTypeError(f"must be at least {least}, not {text}")
    return int(text)


def lines(text: str) -> int:
    return count(text, least=0)


def number(text: str) -> float:
    return int(text) if text.isdecimal() else float(text)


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
    if len(text) != 1 or text in "\r\n":
        raise argparse.ArgumentTypeError(f"must be one character or {word!r}, not {text!r}")
    return text


def quote(text: str) -> str:
    return "" if text in ("", "none") else character(text, word="none")


def _name_or_none(text: str) -> str | None:
    return None if text == "none" else text


def _or_none(*names: str) -> dict[str, Any]:
    return {
        "type": _name_or_none,
        "choices": [*names, None],
        "metavar": f"{{{','.join(names)},none}}",
    }


# Each is the vectorizer's parameter of that name.
VECTORIZER: dict[str, dict[str, Any]] = {
    "lowercase": {"action": argparse.BooleanOptionalAction, "help": "default: on"},
    "strip_accents": {"choices": ["ascii", "unicode"]},
    "analyzer": {"choices": ["word", "char", "char_wb"], "help": "what n-grams are made of"},
    "token_pattern": {"type": pattern, "metavar": "REGEX", "help": "what a word is"},
    "segmenter": {"choices": ["pattern", "script"], "help": "script finds words in any script"},
    "stop_words": {"choices": ["english"]},
    "stemmer": {"metavar": "LANGUAGE", "help": "a Snowball language, such as english"},
    "ngram_range": {"type": count, "nargs": 2, "metavar": ("LEAST", "MOST")},
    "min_df": {
        "type": number,
        "metavar": "N",
        "help": "drop terms in fewer documents; 0.01 is 1%%",
    },
    "max_df": {"type": number, "metavar": "N", "help": "drop terms in more documents; 0.9 is 90%%"},
    "max_features": {"type": count, "metavar": "N", "help": "keep the most frequent terms"},
    "tf": {"choices": get_args(TfName), "help": "default: count"},
    "idf": _or_none(*get_args(IdfName)) | {"help": "default: smooth"},
    "norm": _or_none("l2", "l1") | {"help": "default: l2"},
    "k1": {"type": float, "help": "with --bm25; default: 1.5"},
    "b": {"type": float, "help": "with --bm25; default: 0.75"},
    "variant": {"choices": get_args(VariantName), "help": "with --bm25; default: lucene"},
}


def flag(parameter: str) -> str:
    return "--" + parameter.replace("_", "-")


def in_terms_of_flags(message: str) -> str:
    """Reword what a vectorizer says of its parameters."""
    message = re.sub(r"The '(\w+)' parameter of \w+", lambda found: flag(found[1]), message)
    names = "|".join(name for name in VECTORIZER if "_" in name or name.endswith("er"))
    return re.sub(rf"(?<![\w'-])({names})\b", lambda found: flag(found[1]), message)


def _add_input(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="CSV, TSV, JSON Lines or plain text, perhaps compressed; Parquet; a folder; "
        "or - for standard input",
    )
    add = command.add_argument_group("reading").add_argument
    add("--column", metavar="NAME", help="the column or key of the documents (default: text)")
    add("--no-header", action="store_true", help="no row names the columns; --column counts from 1")
    add("--encoding", type=encoding, default="utf-8", help="default: utf-8")
    add("--delimiter", type=character, metavar="CHAR", help="between a table's cells, or 'tab'")
    add("--quote", type=quote, metavar="CHAR", help="round a cell, or 'none'")
    add("--escape", type=character, metavar="CHAR", help="before a quote in a cell, such as \\")
    add(
        "--blank-lines",
        choices=["keep", "skip"],
        help="whether each is an empty document (default: only in plain text)",
    )
    add(
        "--folder",
        choices=["documents", "parts"],
        help="what a folder's files are (default: by their names)",
    )
    add(
        "--skip-lines",
        type=lines,
        default=0,
        metavar="N",
        help="leave out each file's first lines",
    )
    add(
        "--input-format",
        choices=["csv", "tsv", "jsonl", "parquet", "text"],
        help="default: by the file's name",
    )


def _add_vectorizer(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("vectorizer")
    group.add_argument("--bm25", action="store_true", help="weigh by BM25 instead of TF-IDF")
    for name, options in VECTORIZER.items():
        group.add_argument(flag(name), default=argparse.SUPPRESS, **options)


def parse(argv: list[str] | None) -> argparse.Namespace:
    parser = _Parser(prog="rapidtfidf", description="Turn text into TF-IDF matrices and keywords.")
    parser.add_argument("--version", action="version", version=f"rapidtfidf {_core.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)

    fit = command("fit", "learn a model from documents")
    fit.add_argument("-o", "--output", required=True, metavar="MODEL")
    _add_input(fit)
    _add_vectorizer(fit)

    transform = command("transform", "write the matrix of documents, for scipy.sparse.load_npz")
    transform.add_argument("model", metavar="MODEL")
    transform.add_argument("-o", "--output", required=True, metavar="OUT.npz")
    _add_input(transform)

    keywords = command("keywords", "print the terms that weigh most in each document")
    keywords.add_argument("-k", type=count, default=10, help="how many (default: 10)")
    keywords.add_argument("--format", choices=["table", "jsonl"], default="table")
    _add_input(keywords)
    _add_vectorizer(keywords)
    return parser.parse_args(argv)

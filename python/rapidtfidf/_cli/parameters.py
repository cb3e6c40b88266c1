"""The vectorizer's parameters as flags."""

import argparse
from typing import Any, get_args

from .._analysis.stop_words import LANGUAGES
from .._types import IdfName, TfName, VariantName
from .values import count, number, pattern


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
    "normalize": _or_none("nfc", "fold")
    | {
        "help": "nfc composes accents; fold also unifies ligatures and widths "
        "(default: nfc, but fold for BM25)"
    },
    "lowercase": {"action": argparse.BooleanOptionalAction, "help": "default: on"},
    "strip_accents": _or_none("ascii", "unicode") | {"help": "default: none, but unicode for BM25"},
    "analyzer": {"choices": ["word", "char", "char_wb"], "help": "what n-grams are made of"},
    "token_pattern": {"type": pattern, "metavar": "REGEX", "help": "what a word is"},
    "segmenter": {
        "choices": ["pattern", "script", "script_unigrams"],
        "help": "script finds words in any script, and script_unigrams adds each Han character "
        "alone (default: by script, unless there is a --token-pattern)",
    },
    "stop_words": {
        "metavar": "LIST",
        "help": f"a UTF-8 file with a word a line, or one of {', '.join(LANGUAGES)}",
    },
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
    "k1": {"type": float, "help": "for BM25; default: 1.5"},
    "b": {"type": float, "help": "for BM25; default: 0.75"},
    "variant": {"choices": get_args(VariantName), "help": "for BM25; default: lucene"},
}

# Where match and dedupe are given some of the flags above, the defaults of the others.
FOR_NAMES = {
    "analyzer": "char_wb",
    "ngram_range": (2, 2),
    "normalize": "fold",
    "strip_accents": "unicode",
}


def flag(parameter: str) -> str:
    return "--" + parameter.replace("_", "-")


def in_terms_of_flags(problem: object) -> str:
    """Return the message of an error or a warning, with flags for the parameters that it names."""
    message = str(problem)
    for name, phrase in getattr(problem, "parameters", {}).items():
        message = message.replace(phrase, flag(name))
    return message

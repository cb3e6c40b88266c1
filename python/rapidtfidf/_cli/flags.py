"""Every flag, as `argparse` takes it."""

import argparse
from typing import Any, get_args

from .._analysis.stop_words import LANGUAGES
from .._types import IdfName, TfName, VariantName
from . import output, values
from .readers import formats
from .values import character, count, number, pattern


def _value(metavar: str, help: str, kind: Any = str, **more: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, "type": kind, **more}


def _switch(help: str, **more: Any) -> dict[str, Any]:
    return {"action": "store_true", "help": help, **more}


def _choice(choices: Any, help: str, **more: Any) -> dict[str, Any]:
    return {"choices": choices, "help": help, **more}


def _or_none(names: Any, help: str) -> dict[str, Any]:
    shown = f"{{{','.join(names)},none}}"
    return _value(shown, help, lambda it: None if it == "none" else it, choices=[*names, None])


_INPUT = "CSV, TSV, JSON, text, Parquet or a workbook; a folder; or - for standard input"
_USUAL = "(default: %(default)s)"

GENERAL = {
    "files": _value("FILE", _INPUT, nargs="+", action=values.Files),
    "left": _value("LEFT", _INPUT),
    "right": _value("RIGHT", "the same; matches are sought here"),
    "model": _value("MODEL", "a saved vectorizer or, for predict, a saved Predictor"),
    "index": _value("INDEX", "a saved index"),
    "file": _value("FILE", "a model file"),
    "program": _value("SCRIPT | -m MODULE", "as for python"),
    "arguments": _value("ARGUMENT", "the program's", nargs="*", default=[]),
    "-o": _value("OUTPUT", "the file to write", aliases=["--output"], required=True),
    "-q": _value("TEXT", "instead of files; may be repeated", aliases=["--query"], action="append"),
    "-k": _value("K", f"how many for each row {_USUAL}", count, default=10),
    "--force": _switch("let -o replace a file of another kind, unless it is an input"),
    "--bm25": _switch("weigh by BM25 instead of TF-IDF", dest="other_weighting"),
    "--tfidf": _switch("weigh by TF-IDF instead of BM25", dest="other_weighting"),
    "--model": _value("MODEL", "weigh by this saved fit, not by one of these documents"),
    "--probabilities": _switch("add a column for each class"),
    "--transliterate": _switch("compare every script in Latin letters"),
    "--numbers": _choice(["must_match", "ignore"], f"whether equal numbers are needed {_USUAL}"),
    "--threshold": _value("SCORE", f"the least {_USUAL}", values.score, default=0.0),
    "--format": _choice(output.FORMATS, _USUAL, default="table"),
    "--key": _value("TEXT", "the key of every -q, if the index has keys"),
    "--id-column": _value("NAME", "what to call each row (default: its number, from 1)"),
    "--key-column": _value("NAME", "only rows with equal keys match, such as a country"),
    "--right-id-column": _value("NAME", "where RIGHT's differs from LEFT's"),
    "--right-key-column": _value("NAME", "where RIGHT's differs from LEFT's"),
}
COSINE = _value("SCORE", f"the least cosine, from 0 to 1 {_USUAL}", values.cosine)
# By the flag's ending: --column or --columns.
COLUMNS = {
    "": _value("NAME", "of the documents (default: text); a.b is b within a", values.one_column),
    "s": _value("A,B", "several, joined by spaces", values.columns),
}
READING = {
    "--input-format": _choice(formats.NAMES, "default: by the file's name"),
    "--encoding": _value("NAME", "default: utf-8", values.encoding),
    "--no-header": _switch("no row names the columns; --column counts from 1"),
    "--delimiter": _value("CHAR", "between a table's cells, or 'tab'", character),
    "--quote": _value("CHAR", "round a cell, or 'none'", values.quote),
    "--escape": _value("CHAR", "before a quote in a cell, such as \\", character),
    "--sheet": _value("NAME", "of a workbook that has several"),
    "--skip-lines": _value("N", "leave out each file's first lines", values.lines),
    "--blank-lines": _choice(["keep", "skip"], "whether each is an empty document, or no record"),
    "--line-ends": _choice(["any", "lf"], "whether a lone carriage return ends a line"),
    "--folder": _choice(["documents", "parts"], "what its files are (default: by their names)"),
}
# Each is the vectorizer's parameter of that name.
VECTORIZER: dict[str, dict[str, Any]] = {
    "normalize": _or_none(
        ["nfc", "fold"], "fold also unifies ligatures (default: nfc; BM25: fold)"
    ),
    "lowercase": {"action": argparse.BooleanOptionalAction, "help": "default: on"},
    "strip_accents": _or_none(["ascii", "unicode"], "default: none, but unicode for BM25"),
    "analyzer": _choice(["word", "char", "char_wb"], "what n-grams are made of"),
    "token_pattern": _value("REGEX", "what a word is", pattern),
    "segmenter": _choice(
        ["pattern", "script", "script_unigrams"],
        "script finds words in any script, and script_unigrams adds each Han character alone "
        "(default: by script, unless there is a --token-pattern)",
    ),
    "stop_words": _value("LIST", f"a UTF-8 file of a word a line, or {', '.join(LANGUAGES)}"),
    "stemmer": _value("LANGUAGE", "a Snowball language, such as english"),
    "ngram_range": {"type": count, "nargs": 2, "metavar": ("LEAST", "MOST")},
    "min_df": _value("N", "drop terms in fewer documents; 0.01 is 1%%", number),
    "max_df": _value("N", "drop terms in more documents; 0.9 is 90%%", number),
    "max_features": _value("N", "keep the most frequent terms", count),
    "tf": _choice(get_args(TfName), "default: count"),
    "idf": _or_none(get_args(IdfName), "default: smooth"),
    "norm": _or_none(["l2", "l1"], "default: l2"),
    "k1": _value("K1", "for BM25; default: 1.5", float),
    "b": _value("B", "for BM25; default: 0.75", float),
    "variant": _choice(get_args(VariantName), "for BM25; default: lucene"),
}

# Where match and dedupe are given some of the flags above, the defaults of the others.
FOR_NAMES = {
    "analyzer": "char_wb",
    "ngram_range": (2, 2),
    "normalize": "fold",
    "strip_accents": "unicode",
}
ABOUT_NAMES = (
    "any of these replaces the default cleaning and terms; the others are then --analyzer "
    "{analyzer} --ngram-range {ngram_range[0]} {ngram_range[1]} --strip-accents {strip_accents}"
).format(**FOR_NAMES)


def flag(parameter: str) -> str:
    return "--" + parameter.replace("_", "-")


def in_terms_of_flags(problem: object) -> str:
    """Return the message of an error or a warning, with flags for the parameters that it names."""
    message = str(problem)
    for name, phrase in getattr(problem, "parameters", {}).items():
        message = message.replace(phrase, flag(name))
    return message

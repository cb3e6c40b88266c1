"""The command line's grammar, and the call that a command line stands for."""

import argparse
from dataclasses import fields, replace
from functools import partial
from typing import Any, NoReturn

from .. import _core
from . import flags
from .commands import fit, index, info, keywords, matching, predict, search, transform
from .errors import UsageError
from .options import Comparison, Destination, Inputs, Settings

_COMPARISON = "--format --id-column --key-column --numbers --threshold"
# Each command's purpose, and its arguments apart from those of reading and of the vectorizer.
_COMMANDS = {
    "fit": ("learn a model from documents", "files -o --force --bm25"),
    "transform": ("write the matrix of documents, as .npz", "model files -o --force"),
    "keywords": (
        "print the words that weigh most in each document",
        "files -k --model --id-column --format --bm25",
    ),
    "predict": (
        "print the label that a predictor gives each document",
        "model files --probabilities --id-column --format",
    ),
    "index": ("store documents for searching", "files -o --force --id-column --key-column --tfidf"),
    "search": (
        "print the best documents of an index for each query, given by -q or in files",
        "index files -q --key -k --threshold --format --id-column --key-column",
    ),
    "match": (
        "print the most similar row of RIGHT for each row of LEFT",
        f"left right -k --transliterate {_COMPARISON} --right-id-column --right-key-column",
    ),
    "dedupe": ("print each row that an earlier, similar one stands for", f"files {_COMPARISON}"),
    "info": ("describe a saved model, index or predictor", "file"),
    "run": ("run a Python program, with scikit-learn's vectorizers patched", "program arguments"),
}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "index": {"weighting_flag": "--tfidf"},
    "match": {"k": 1, "threshold": 0.6, "numbers": "ignore"},
    "dedupe": {"threshold": 0.85, "numbers": "must_match"},
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def _add_arguments(command: argparse.ArgumentParser, name: str, own: list[str]) -> None:
    compares = "--numbers" in own
    for each in own:
        options = flags.GENERAL[each] | (flags.COSINE if compares and each == "--threshold" else {})
        added = command.add_argument(each, *options.pop("aliases", ()), **options)
        # With nargs="*", argparse would take no files that come after a flag.
        added.required &= (name, each) != ("search", "files")
    command.set_defaults(**_DEFAULTS.get(name, {}))
    if compares or "files" in own:
        group = command.add_argument_group("reading")
        for side in ("", "right_") if name == "match" else ("",):
            either, flag = group.add_mutually_exclusive_group(), flags.flag(f"{side}column")
            for suffix, options in flags.COLUMNS.items():
                either.add_argument(
                    flag + suffix, dest=f"{side}columns", action="extend", **options
                )
        for flag, options in flags.READING.items():
            group.add_argument(flag, **options)
    if compares or {"--bm25", "--tfidf"} & set(own):
        group = command.add_argument_group("vectorizer", flags.ABOUT_NAMES if compares else None)
        for parameter, options in flags.VECTORIZER.items():
            # The scores of a comparison are cosines.
            if not (compares and parameter in ("norm", "k1", "b", "variant")):
                group.add_argument(flags.flag(parameter), default=argparse.SUPPRESS, **options)


def parse(argv: list[str] | None) -> partial[None]:
    """Return the command, with its options."""
    purpose = "Turn text into TF-IDF matrices and keywords; label, search and match it."
    parser = _Parser(prog="rapidtfidf", description=purpose)
    parser.add_argument("--version", action="version", version=f"rapidtfidf {_core.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (purpose, own) in _COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        _add_arguments(command, name, own.split())
    return _call(parser.parse_args(argv))


def _call(args: argparse.Namespace) -> partial[None]:
    given: dict[str, Any] = {name: it for name, it in vars(args).items() if it is not None}
    given["params"] = {name: it for name, it in vars(args).items() if name in flags.VECTORIZER}

    def typed(kind: Any) -> Any:
        return kind(**{it.name: given[it.name] for it in fields(kind) if it.name in given})

    inputs, settings, form = typed(Inputs), typed(Settings), given.get("format", "")
    match args.command:
        case "fit" | "index":
            run = fit.run if args.command == "fit" else index.run
            return partial(run, inputs, settings, typed(Destination))
        case "transform":
            return partial(transform.run, args.model, inputs, typed(Destination))
        case "keywords":
            return partial(keywords.run, inputs, settings, args.model, args.k, form)
        case "predict":
            return partial(predict.run, args.model, inputs, args.probabilities, form)
        case "search":
            queries = args.query or [], args.key, inputs
            return partial(search.run, args.index, *queries, args.k, args.threshold, form)
        case "match":
            own = {k.removeprefix("right_"): v for k, v in given.items() if k.startswith("right_")}
            left = replace(inputs, files=[args.left], beside=[args.right])
            right = replace(left, files=left.beside, beside=left.files, prefix="--right-", **own)
            return partial(matching.match, left, right, settings, typed(Comparison), form)
        case "dedupe":
            return partial(matching.dedupe, inputs, settings, typed(Comparison), form)
    return partial(info.run, args.file)

"""The command line's grammar, and the call that a command line stands for."""

import argparse
import glob
import sys
from dataclasses import fields, replace
from functools import partial
from typing import Any, NoReturn, TypeVar

from .. import _core
from .commands import fit, index, info, keywords, matching, predict, search, transform
from .errors import UsageError
from .options import Comparison, Destination, Inputs, Settings
from .output import FORMATS
from .parameters import FOR_NAMES, VECTORIZER, flag
from .readers import formats
from .values import character, columns, cosine, count, encoding, lines, one_column, quote, score

_Options = TypeVar("_Options", Comparison, Destination, Inputs, Settings)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


class _Files(argparse.Action):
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


_ID_COLUMN = "what to call each row (default: its number, from 1)"
_INPUT = (
    "CSV, TSV, JSON or plain text, perhaps compressed; Parquet; a workbook; a folder; "
    "or - for standard input"
)


def _add_input(command: argparse.ArgumentParser, required: bool = True) -> None:
    # With nargs="*", argparse would take no files that come after a flag.
    files = command.add_argument("files", nargs="+", action=_Files, metavar="FILE", help=_INPUT)
    files.required = required
    _add_reading(command)


def _add_output(command: argparse.ArgumentParser, metavar: str) -> None:
    command.add_argument("-o", "--output", required=True, metavar=metavar)
    command.add_argument(
        "--force",
        action="store_true",
        help="let -o replace a file of another kind, unless it is an input",
    )


def _add_columns(group: argparse._ArgumentGroup, dest: str) -> None:
    add = partial(group.add_mutually_exclusive_group().add_argument, dest=dest, action="extend")
    add(
        flag(dest).removesuffix("s"),
        type=one_column,
        metavar="NAME",
        help="the column or key of the documents (default: text); a.b is b within a; "
        "may be repeated",
    )
    add(flag(dest), type=columns, metavar="A,B", help="several, joined by spaces")


def _add_reading(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("reading")
    _add_columns(group, "columns")
    add = group.add_argument
    add("--no-header", action="store_true", help="no row names the columns; --column counts from 1")
    add("--encoding", type=encoding, default="utf-8", help="default: utf-8")
    add("--delimiter", type=character, metavar="CHAR", help="between a table's cells, or 'tab'")
    add("--quote", type=quote, metavar="CHAR", help="round a cell, or 'none'")
    add("--escape", type=character, metavar="CHAR", help="before a quote in a cell, such as \\")
    add(
        "--blank-lines",
        choices=["keep", "skip"],
        help="whether each is an empty document, or no record (default: a row, but in no fit)",
    )
    add("--line-ends", choices=["any", "lf"], help="whether a lone carriage return ends a line")
    add("--sheet", metavar="NAME", help="of a workbook that has several")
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
    add("--input-format", choices=formats.NAMES, help="default: by the file's name")


def _add_ids_and_keys(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("ids and keys").add_argument
    add("--id-column", metavar="NAME", help=_ID_COLUMN)
    add("--key-column", metavar="NAME", help="only rows with equal keys match, such as a country")


def _add_vectorizer(
    command: argparse.ArgumentParser, other: str = "--bm25", instead: str = "BM25 instead of TF-IDF"
) -> None:
    command.set_defaults(weighting_flag=other)
    group = command.add_argument_group("vectorizer")
    group.add_argument(
        other, dest="other_weighting", action="store_true", help=f"weigh by {instead}"
    )
    for name, options in VECTORIZER.items():
        group.add_argument(flag(name), default=argparse.SUPPRESS, **options)


def _add_comparison(command: argparse.ArgumentParser, threshold: float, numbers: str) -> None:
    """Scores are cosines here, so there is no choice of BM25 or of the norm."""
    command.add_argument(
        "--threshold",
        type=cosine,
        default=threshold,
        metavar="SCORE",
        help="the least cosine, from 0 to 1 (default: %(default)s)",
    )
    command.add_argument(
        "--numbers",
        choices=["must_match", "ignore"],
        default=numbers,
        help="whether rows whose numbers differ are kept apart (default: %(default)s)",
    )
    command.add_argument("--format", choices=FORMATS, default="table")
    group = command.add_argument_group(
        "vectorizer",
        "any of these replaces the default cleaning and terms; the others are then "
        "--analyzer {analyzer} --ngram-range {ngram_range[0]} {ngram_range[1]} "
        "--strip-accents {strip_accents}".format(**FOR_NAMES),
    )
    for name, options in VECTORIZER.items():
        if name not in ("norm", "k1", "b", "variant"):
            group.add_argument(flag(name), default=argparse.SUPPRESS, **options)


def _add_keywords(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("-k", type=count, default=10, help="how many (default: 10)")
    add("--model", metavar="MODEL", help="weigh by this saved fit, not by one of these documents")
    add("--id-column", metavar="NAME", help=_ID_COLUMN)
    add("--format", choices=FORMATS, default="table")
    _add_input(command)
    _add_vectorizer(command)


def _add_predict(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("model", metavar="MODEL", help="a saved Predictor, from rapidtfidf.sklearn.to_predictor")
    add("--probabilities", action="store_true", help="add a column for each class")
    add("--id-column", metavar="NAME", help=_ID_COLUMN)
    add("--format", choices=FORMATS, default="table")
    _add_input(command)


def _add_index(command: argparse.ArgumentParser) -> None:
    _add_output(command, "INDEX")
    _add_input(command)
    _add_ids_and_keys(command)
    _add_vectorizer(command, "--tfidf", "TF-IDF instead of BM25")


def _add_search(command: argparse.ArgumentParser) -> None:
    command.usage = "%(prog)s [options] INDEX (-q TEXT | FILE [FILE ...])"
    add = command.add_argument
    add("index", metavar="INDEX")
    add("-q", "--query", action="append", metavar="TEXT", help="instead of files; may be repeated")
    add("--key", metavar="TEXT", help="the key of every -q, if the index has keys")
    add("-k", type=count, default=10, help="how many for each query (default: 10)")
    add("--threshold", type=score, default=0.0, metavar="SCORE", help="the least (default: 0)")
    add("--format", choices=FORMATS, default="table")
    _add_input(command, required=False)
    _add_ids_and_keys(command)


def _add_match(match: argparse.ArgumentParser) -> None:
    match.add_argument("left", metavar="LEFT", help=_INPUT)
    match.add_argument("right", metavar="RIGHT", help="the same; matches are sought here")
    match.add_argument("-k", type=count, default=1, help="how many for each row (default: 1)")
    _add_reading(match)
    _add_ids_and_keys(match)
    right = match.add_argument_group("where RIGHT's columns differ from LEFT's")
    _add_columns(right, "right_columns")
    for name in ("id-column", "key-column"):
        right.add_argument(f"--right-{name}", metavar="NAME")
    match.add_argument(
        "--transliterate", action="store_true", help="compare every script in Latin letters"
    )
    _add_comparison(match, threshold=0.6, numbers="ignore")


def _add_dedupe(dedupe: argparse.ArgumentParser) -> None:
    _add_input(dedupe)
    _add_ids_and_keys(dedupe)
    _add_comparison(dedupe, threshold=0.85, numbers="must_match")


def _parser() -> _Parser:
    parser = _Parser(
        prog="rapidtfidf",
        description="Turn text into TF-IDF matrices and keywords; label, search and match it.",
    )
    parser.add_argument("--version", action="version", version=f"rapidtfidf {_core.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)

    fitting = command("fit", "learn a model from documents")
    _add_output(fitting, "MODEL")
    _add_input(fitting)
    _add_vectorizer(fitting)

    matrix = command("transform", "write the matrix of documents, for scipy.sparse.load_npz")
    matrix.add_argument("model", metavar="MODEL")
    _add_output(matrix, "OUT.npz")
    _add_input(matrix)

    _add_keywords(command("keywords", "print the words that weigh most in each document"))
    _add_predict(command("predict", "print the label that a predictor gives each document"))
    _add_index(command("index", "store documents for searching"))
    _add_search(command("search", "print the best documents of an index for each query"))
    _add_match(command("match", "print the most similar row of RIGHT for each row of LEFT"))
    _add_dedupe(command("dedupe", "print each row that an earlier, similar one stands for"))
    command("info", "describe a saved model, index or predictor").add_argument(
        "file", metavar="FILE"
    )
    run = command("run", "run a Python program, with scikit-learn's vectorizers patched")
    run.add_argument("program", metavar="SCRIPT | -m MODULE", help="as for python")
    run.add_argument("arguments", nargs="*", default=[], metavar="ARGUMENT", help="the program's")
    return parser


def parse(argv: list[str] | None) -> partial[None]:
    """Return the command, with its options."""
    args = _parser().parse_args(argv)
    given: dict[str, Any] = vars(args) | {
        "params": {k: v for k, v in vars(args).items() if k in VECTORIZER}
    }

    def typed(kind: type[_Options]) -> _Options:
        names = (field.name for field in fields(kind))
        return kind(**{name: given[name] for name in names if given.get(name) is not None})

    inputs, settings = typed(Inputs), typed(Settings)
    match args.command:
        case "fit":
            return partial(fit.run, inputs, settings, typed(Destination))
        case "transform":
            return partial(transform.run, args.model, inputs, typed(Destination))
        case "keywords":
            return partial(keywords.run, inputs, settings, args.model, args.k, args.format)
        case "predict":
            return partial(predict.run, args.model, inputs, args.probabilities, args.format)
        case "index":
            return partial(index.run, inputs, settings, typed(Destination))
        case "search":
            queries = args.query or [], args.key, inputs
            return partial(search.run, args.index, *queries, args.k, args.threshold, args.format)
        case "match":
            names = "columns", "id_column", "key_column"
            own = {name: it for name in names if (it := given[f"right_{name}"]) is not None}
            left = replace(inputs, files=[args.left], beside=[args.right])
            right = replace(
                inputs, files=[args.right], beside=[args.left], prefix="--right-", **own
            )
            how = settings, typed(Comparison), args.k, args.transliterate
            return partial(matching.match, (left, right), *how, args.format)
        case "dedupe":
            return partial(matching.dedupe, inputs, settings, typed(Comparison), args.format)
    return partial(info.run, args.file)

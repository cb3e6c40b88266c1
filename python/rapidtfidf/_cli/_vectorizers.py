"""Makes a vectorizer from the flags, and words its errors in their terms."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._estimators.bm25 import BM25Vectorizer
from .._estimators.text import TextVectorizer
from . import _arguments
from ._arguments import UsageError
from ._source import InputError


def from_flags(args: Namespace, **defaults: Any) -> TextVectorizer | BM25Vectorizer:
    params = defaults | {k: v for k, v in vars(args).items() if k in _arguments.VECTORIZER}
    if "ngram_range" in params:
        params["ngram_range"] = tuple(params["ngram_range"])
    is_bm25 = args.other_weighting == (args.weighting_flag == "--bm25")
    vectorizer = BM25Vectorizer() if is_bm25 else TextVectorizer()
    if foreign := params.keys() - vectorizer.get_params():
        relation = "does not go with" if args.other_weighting else "needs"
        raise UsageError(f"{_arguments.flag(min(foreign))} {relation} {args.weighting_flag}")
    return vectorizer.set_params(**params)


def for_names(args: Namespace) -> TextVectorizer | BM25Vectorizer:
    defaults = dict(_arguments.FOR_NAMES)
    if vars(args).get("analyzer") == "word":
        del defaults["ngram_range"]
    return from_flags(args, **defaults)


@contextmanager
def in_terms_of_flags() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise ValueError(_arguments.in_terms_of_flags(str(error))) from None

"""Makes a vectorizer from the flags or from a file."""

from argparse import Namespace
from typing import Any

from .._estimators.bm25 import BM25Vectorizer
from .._estimators.text import TextVectorizer
from .._estimators.transformer import TfidfTransformer
from .._predictor.predictor import Predictor
from .._search.index import Index
from .._storage.load import load
from . import _parameters, _stop_words
from ._arguments import UsageError


def given(args: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in _parameters.VECTORIZER}


def from_flags(args: Namespace, **defaults: Any) -> TextVectorizer | BM25Vectorizer:
    params = defaults | given(args)
    if "ngram_range" in params:
        params["ngram_range"] = tuple(params["ngram_range"])
    is_bm25 = args.other_weighting == (args.weighting_flag == "--bm25")
    vectorizer = BM25Vectorizer() if is_bm25 else TextVectorizer()
    if foreign := params.keys() - vectorizer.get_params():
        relation = "does not go with" if args.other_weighting else "needs"
        raise UsageError(f"{_parameters.flag(min(foreign))} {relation} {args.weighting_flag}")
    if "stop_words" in params:
        params["stop_words"] = _stop_words.named_by(params["stop_words"])
    return vectorizer.set_params(**params)


def for_names(args: Namespace) -> TextVectorizer | BM25Vectorizer | None:
    """Return None, for the library's own comparison of names, unless a flag asks for another."""
    if not given(args):
        return None
    defaults = dict(_parameters.FOR_NAMES)
    if vars(args).get("analyzer") == "word":
        del defaults["ngram_range"]
    if vars(args).get("normalize", "fold") != "fold":
        # Only folding spares the marks of other scripts.
        del defaults["strip_accents"]
    return from_flags(args, **defaults)


def saved_in(path: str) -> Any:
    model = load(path)
    if isinstance(model, TfidfTransformer):
        raise ValueError(f"{path} is a TfidfTransformer, which takes counts and not text")
    if isinstance(model, Index):
        raise ValueError(f"{path} is an index, not a model; rapidtfidf search reads it")
    if isinstance(model, Predictor):
        raise ValueError(f"{path} is a predictor; rapidtfidf predict reads it")
    return model

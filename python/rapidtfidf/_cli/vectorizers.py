"""Makes a vectorizer from the flags or from a file."""

from pathlib import Path
from typing import Any

from .._analysis.stop_words import LANGUAGES
from .._estimators.bm25 import BM25Vectorizer
from .._estimators.text import TextVectorizer
from .._estimators.transformer import TfidfTransformer
from .._predictor.predictor import Predictor
from .._search.index import Index
from .._storage.load import load
from .errors import InputError, UsageError
from .flags import FOR_NAMES, flag
from .options import Settings


def from_flags(settings: Settings, **defaults: Any) -> TextVectorizer | BM25Vectorizer:
    params = defaults | settings.params
    if "ngram_range" in params:
        params["ngram_range"] = tuple(params["ngram_range"])
    is_bm25 = settings.other_weighting == (settings.weighting_flag == "--bm25")
    vectorizer = BM25Vectorizer() if is_bm25 else TextVectorizer()
    if foreign := params.keys() - vectorizer.get_params():
        relation = "does not go with" if settings.other_weighting else "needs"
        raise UsageError(f"{flag(min(foreign))} {relation} {settings.weighting_flag}")
    for path in files_of(settings):
        params["stop_words"] = _stop_words_in(path)
    return vectorizer.set_params(**params)


def for_names(settings: Settings) -> TextVectorizer | BM25Vectorizer | None:
    """Return None, for the library's own comparison of names, unless a flag asks for another."""
    if not settings.params:
        return None
    defaults = dict(FOR_NAMES)
    if settings.params.get("analyzer") == "word":
        del defaults["ngram_range"]
    if settings.params.get("normalize", "fold") != "fold":
        # Only folding spares the marks of other scripts.
        del defaults["strip_accents"]
    return from_flags(settings, **defaults)


def files_of(settings: Settings) -> list[str]:
    """Return the file of stop words, if there is one."""
    name = settings.params.get("stop_words")
    return [] if name is None or name in LANGUAGES else [name]


def saved_in(path: str) -> Any:
    model = load(path)
    if isinstance(model, TfidfTransformer):
        raise ValueError(f"{path} is a TfidfTransformer, which takes counts and not text")
    if isinstance(model, Index):
        raise ValueError(f"{path} is an index, not a model; rapidtfidf search reads it")
    if isinstance(model, Predictor):
        raise ValueError(f"{path} is a predictor; rapidtfidf predict reads it")
    return model


def _stop_words_in(path: str) -> list[str]:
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
    return sorted({word for line in text.splitlines() if (word := line.strip())})

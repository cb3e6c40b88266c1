"""Times the features that scikit-learn lacks, each against a baseline call."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any

import polars as pl
import pyarrow as pa
from rapidtfidf import BM25Vectorizer, TextVectorizer, TfidfVectorizer
from rapidtfidf._core import top_entries

from . import incremental, loading, oracles
from .cases import NEWS
from .corpora import load
from .oracles import SKLEARN_TOKENS
from .speed import BUDGET

KEYWORDS = 10


@dataclass(frozen=True)
class Call:
    """One side of a comparison."""

    label: str
    # Does the untimed setup, and returns the function to time.
    prepare: Callable[[list[str]], Callable[[], Any]]
    # What holds during each run, and is not timed.
    context: Callable[[], AbstractContextManager[Any]] = nullcontext
    # Whether an untimed run comes first in each context.
    warms_up: bool = False


@dataclass(frozen=True)
class Feature:
    """A call of ours, the baseline that it is timed against, and its expected output."""

    name: str
    ours: Call
    baseline: Call
    # Given the documents, returns the check that each of our outputs must pass.
    oracle: Callable[[list[str]], oracles.Check]
    corpus: str = NEWS
    # For a case that the manual shows.
    description: str = ""


def constructor(estimator: type, params: dict[str, Any]) -> str:
    settings = ", ".join(f"{name}={value!r}" for name, value in params.items())
    return f"{estimator.__name__}({settings})"


def fit_transform(estimator: type, **params: Any) -> Call:
    return Call(
        f"{constructor(estimator, params)}.fit_transform",
        lambda documents: lambda: estimator(**params).fit_transform(documents),
    )


def after_fit(label: str, call: Callable[[Any, list[str], Any], Any]) -> Call:
    """Time a call that takes a fitted TfidfVectorizer, its documents and their matrix."""

    def prepare(documents: list[str]) -> Callable[[], Any]:
        model = TfidfVectorizer()
        return partial(call, model, documents, model.fit_transform(documents))

    return Call(label, prepare)


def from_column(label: str, convert: Callable[[list[str]], Any]) -> Call:
    def prepare(documents: list[str]) -> Callable[[], Any]:
        column = convert(documents)
        return lambda: TfidfVectorizer().fit_transform(column)

    return Call(f"fit_transform of a {label}", prepare)


TFIDF = fit_transform(TfidfVectorizer)
TRANSFORM = after_fit("TfidfVectorizer().transform", lambda model, texts, _: model.transform(texts))
BM25S = Call(
    f"bm25s {version('bm25s')}: tokenize, index",
    lambda documents: partial(oracles.index_with_bm25s, documents),
)


def weighting(name: str, estimator: type, oracle: Callable[..., Any], **params: Any) -> Feature:
    ours = fit_transform(estimator, **params, **SKLEARN_TOKENS)
    return Feature(name, ours, TFIDF, partial(oracle, **params))


def keywords(name: str, **params: Any) -> Feature:
    def method(name: str, *arguments: Any) -> Call:
        def prepare(documents: list[str]) -> Callable[[], Any]:
            model = TextVectorizer(**params, **SKLEARN_TOKENS).fit(documents)
            return partial(getattr(model, name), documents, *arguments)

        return Call(f"{constructor(TextVectorizer, params)}.{name}", prepare)

    oracle = partial(oracles.keywords, k=KEYWORDS, **params)
    return Feature(name, method("keywords", KEYWORDS), method("transform"), oracle)


FEATURES = [
    *(weighting(f"tf-{tf}", TextVectorizer, oracles.tfidf, tf=tf) for tf in oracles.TF),
    *(
        weighting(f"idf-{idf}".lower(), TextVectorizer, oracles.tfidf, idf=idf)
        for idf in oracles.IDF
        if idf != "smooth"  # That is tf-count.
    ),
    *(
        weighting(f"bm25-{variant}", BM25Vectorizer, oracles.bm25, variant=variant)
        for variant in ("lucene", "robertson", "atire")
    ),
    Feature(
        "stemming",
        fit_transform(TextVectorizer, stemmer="english", **SKLEARN_TOKENS),
        TFIDF,
        oracles.stemmed,
    ),
    *(
        Feature(
            f"{form}{suffix}",
            fit_transform(TextVectorizer, normalize=form, segmenter="pattern"),
            fit_transform(TextVectorizer, **SKLEARN_TOKENS),
            partial(oracles.normalized, form=form),
            corpus=corpus,
        )
        for form in ("nfc", "fold")
        for suffix, corpus in {"": NEWS, "-multilingual": "multilingual_news"}.items()
    ),
    Feature("bm25-index", fit_transform(BM25Vectorizer, **SKLEARN_TOKENS), BM25S, oracles.bm25),
    Feature(
        "top-entries",
        after_fit(
            "top_terms, without building its lists",
            lambda _model, _texts, matrix: top_entries(matrix, KEYWORDS),
        ),
        TRANSFORM,
        partial(oracles.top_entries, k=KEYWORDS),
    ),
    Feature(
        "top-terms",
        after_fit("top_terms", lambda model, _, matrix: model.top_terms(matrix, KEYWORDS)),
        TRANSFORM,
        partial(oracles.top_terms, k=KEYWORDS),
    ),
    keywords("keywords"),
    keywords("keywords-stemmed", stemmer="english"),
    *(
        Feature(
            f"{library}-{name}",
            from_column(library, convert),
            from_column("list", list),
            oracles.tfidf,
            corpus=corpus,
        )
        for name, corpus in {"tweets": "tweets", "multilingual": "multilingual_news"}.items()
        for library, convert in {"arrow": pa.array, "polars": pl.Series}.items()
    ),
    Feature(
        "load",
        Call("load, transform", partial(loading.in_this_process, loading.OURS)),
        Call(
            "scikit-learn: unpickle, transform", partial(loading.in_this_process, loading.SKLEARN)
        ),
        loading.first_row,
    ),
    Feature(
        "new-process",
        Call("import, load, transform", partial(loading.in_a_new_process, loading.OURS)),
        Call("scikit-learn: the same", partial(loading.in_a_new_process, loading.SKLEARN)),
        loading.first_row,
    ),
    Feature(
        "partial-fit",
        Call("partial_fit in batches", incremental.in_batches),
        Call(
            "TextVectorizer().fit",
            lambda documents: lambda: TextVectorizer(**SKLEARN_TOKENS).fit(documents),
        ),
        oracles.same_model,
    ),
    Feature(
        "dask-fit",
        Call("rapidtfidf.dask.fit", partial(incremental.on_dask, incremental.fit_ours)),
        Call(
            "dask-ml: CountVectorizer().fit", partial(incremental.on_dask, incremental.fit_dask_ml)
        ),
        oracles.same_terms,
    ),
]


def measure(feature: Feature, directory: Path | None, repeats: int) -> dict[str, Any]:
    documents = load(feature.corpus, directory)
    is_correct, same = feature.oracle(documents), True
    calls = {"ours": feature.ours, "baseline": feature.baseline}
    order = [(side, call.prepare(documents)) for side, call in calls.items()]
    times: dict[str, list[float]] = {side: [] for side in calls}
    for _ in range(repeats):
        for side, call in order:
            if sum(times[side]) < BUDGET:
                with calls[side].context():
                    if calls[side].warms_up:
                        call()
                    start = perf_counter()
                    output = call()
                    times[side].append(perf_counter() - start)
                if side == "ours":
                    same = same and is_correct(output)
                del output  # Otherwise freeing it would be timed with the next call.
        order.reverse()
    return {
        "corpus": feature.corpus,
        "same": same,
    } | {
        side: {"call": call.label, "seconds": min(times[side]), "runs": len(times[side])}
        for side, call in calls.items()
    }

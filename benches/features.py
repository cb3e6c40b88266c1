"""Times what scikit-learn lacks: each feature by turns with a baseline call, for a target ratio."""

from collections.abc import Callable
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

from . import loading, oracles, parts
from .cases import NEWS
from .corpora import load
from .oracles import BY_PATTERN
from .speed import BUDGET

KEYWORDS = 10


@dataclass(frozen=True)
class Call:
    label: str
    # Does the untimed work on the documents, and returns what is to be timed.
    prepare: Callable[[list[str]], Callable[[], Any]]


@dataclass(frozen=True)
class Feature:
    name: str
    ours: Call
    baseline: Call
    # Given the documents, returns the check that each of our outputs must pass.
    oracle: Callable[[list[str]], oracles.Check]
    # Greatest multiple of the baseline's time, or least speed-up over it.
    at_most: float | None = None
    at_least: float | None = None
    corpus: str = NEWS


def constructor(estimator: type, params: dict[str, Any]) -> str:
    settings = ", ".join(f"{name}={value!r}" for name, value in params.items())
    return f"{estimator.__name__}({settings})"


def fitting(estimator: type, **params: Any) -> Call:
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


TFIDF = fitting(TfidfVectorizer)
TRANSFORM = after_fit("TfidfVectorizer().transform", lambda model, texts, _: model.transform(texts))
BM25S = Call(
    f"bm25s {version('bm25s')}: tokenize, index",
    lambda documents: partial(oracles.index_with_bm25s, documents),
)


def weighting(name: str, estimator: type, oracle: Callable[..., Any], **params: Any) -> Feature:
    ours = fitting(estimator, **params, **BY_PATTERN)
    return Feature(name, ours, TFIDF, partial(oracle, **params), at_most=1.2)


def keywords(name: str, **params: Any) -> Feature:
    def method(name: str, *arguments: Any) -> Call:
        def prepare(documents: list[str]) -> Callable[[], Any]:
            model = TextVectorizer(**params, **BY_PATTERN).fit(documents)
            return partial(getattr(model, name), documents, *arguments)

        return Call(f"{constructor(TextVectorizer, params)}.{name}", prepare)

    oracle = partial(oracles.keywords, k=KEYWORDS, **params)
    return Feature(name, method("keywords", KEYWORDS), method("transform"), oracle, at_most=3)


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
        fitting(TextVectorizer, stemmer="english", **BY_PATTERN),
        TFIDF,
        oracles.stemmed,
        at_most=1.8,
    ),
    *(
        Feature(
            f"{form}{suffix}",
            fitting(TextVectorizer, normalize=form, segmenter="pattern"),
            fitting(TextVectorizer, **BY_PATTERN),
            partial(oracles.normalized, form=form),
            at_most=at_most,
            corpus=corpus,
        )
        for form in ("nfc", "fold")
        for suffix, corpus, at_most in [
            ("", NEWS, 1.1),
            ("-multilingual", "multilingual_news", 1.5),
        ]
    ),
    Feature("bm25-index", fitting(BM25Vectorizer, **BY_PATTERN), BM25S, oracles.bm25, at_least=40),
    Feature(
        "top-entries",
        after_fit(
            "top_terms, less making its lists",
            lambda _model, _texts, matrix: top_entries(matrix, KEYWORDS),
        ),
        TRANSFORM,
        partial(oracles.top_entries, k=KEYWORDS),
        at_most=2,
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
            at_most=1,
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
        at_least=5,
    ),
    Feature(
        "new-process",
        Call("import, load, transform", partial(loading.in_a_new_process, loading.OURS)),
        Call("scikit-learn: the same", partial(loading.in_a_new_process, loading.SKLEARN)),
        loading.first_row,
        at_most=0.5,
    ),
    Feature(
        "partial-fit",
        Call("partial_fit in batches", parts.in_batches),
        Call(
            "TextVectorizer().fit",
            lambda documents: lambda: TextVectorizer(**BY_PATTERN).fit(documents),
        ),
        oracles.same_model,
        at_most=2,
    ),
    Feature(
        "dask-fit",
        Call("rapidtfidf.dask.fit", partial(parts.on_dask, parts.fit_ours)),
        Call("dask-ml: CountVectorizer().fit", partial(parts.on_dask, parts.fit_dask_ml)),
        oracles.same_terms,
        at_least=10,
    ),
]


def measure(feature: Feature, directory: Path | None, repeats: int) -> dict[str, Any]:
    documents = load(feature.corpus, directory)
    is_right, same = feature.oracle(documents), True
    calls = {"ours": feature.ours, "baseline": feature.baseline}
    order = [(side, call.prepare(documents)) for side, call in calls.items()]
    times: dict[str, list[float]] = {side: [] for side in calls}
    for _ in range(repeats):
        for side, call in order:
            if sum(times[side]) < BUDGET:
                start = perf_counter()
                output = call()
                times[side].append(perf_counter() - start)
                if side == "ours":
                    same = same and is_right(output)
                del output  # Otherwise it would be freed on the next call's clock.
        order.reverse()
    return {
        "corpus": feature.corpus,
        "at_most": feature.at_most,
        "at_least": feature.at_least,
        "same": same,
    } | {
        side: {"call": call.label, "seconds": min(times[side]), "runs": len(times[side])}
        for side, call in calls.items()
    }

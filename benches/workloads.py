"""The calls that `--against` times in two builds, and the digests of their outputs.

This runs on old builds too, so it uses only public names, and looks each up when it is needed.
For that reason it cannot import features.py, and repeats its calls.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl
import pyarrow as pa
import rapidtfidf
import scipy.sparse as sp
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from . import cases, command, incremental, live, loading, oracles, trials
from .cases import NEWS, Case
from .corpora import labels, load
from .oracles import SKLEARN_TOKENS
from .speed import timed_call

Timed: TypeAlias = Callable[[], Any]


@dataclass(frozen=True)
class Workload:
    """A call that can be timed repeatedly, and compared between builds."""

    # Does the untimed setup for one call, and returns that call.
    next_call: Callable[[], Timed]
    # Given the output of the latest call, returns everything that must be equal in both builds.
    result: Callable[[Any], Any]


Prepare: TypeAlias = Callable[[Path | None], Workload]


def digest(value: Any) -> str:
    """Hash every bit of a result, with its shapes and dtypes."""
    if sp.issparse(value):
        value = type(value).__name__, value.shape, value.indptr, value.indices, value.data
    if isinstance(value, np.ndarray) and value.dtype != object:
        content = f"{value.dtype} {value.shape} ".encode() + value.tobytes()
    elif isinstance(value, np.ndarray):
        content = ascii(value.tolist()).encode()
    elif isinstance(value, tuple | list):
        content = " ".join(map(digest, value)).encode()
    else:
        content = ascii(value).encode()
    return hashlib.sha256(content).hexdigest()


def case_workload(
    case: Case, directory: Path | None, convert: Callable[..., Any] | None = None
) -> Workload:
    corpus = load(case.corpus, directory)
    documents = load(case.queries or case.corpus, directory)
    given = convert(documents) if convert else documents
    new = partial(getattr(rapidtfidf, case.estimator), **case.params)
    model = new()
    if warm := not case.fits and case.call != "first transform":
        model.fit(corpus).transform(corpus[:1])

    def next_call() -> Timed:
        nonlocal model
        if not warm:
            model = new() if case.fits else new().fit(corpus)
        return timed_call(case, model, given)

    def result(output: Any) -> Any:
        if case.call == "fit":
            return fitted(documents, model)
        # Asking a warm model for its terms could change the path that its next call takes.
        return (output, model.get_feature_names_out()) if case.fits else output

    return Workload(next_call, result)


def posts_workload(
    prepare: Callable[[list[str]], Timed],
    result: Callable[[list[str], Any], Any],
    directory: Path | None,
) -> Workload:
    posts = load(NEWS, directory)
    call = prepare(posts)
    return Workload(lambda: call, partial(result, posts))


def command_workload(name: str, directory: Path | None) -> Workload:
    def result(path: Path) -> Any:
        if name.startswith("fit"):
            model = rapidtfidf.load(path)
            return model.idf_, model.get_feature_names_out()
        # The width of a column follows the batches.
        return hashlib.sha256(path.read_bytes().replace(b" ", b"")).hexdigest()

    call = command.prepared(name, directory)
    return Workload(lambda: call, result)


def index_workload(call: str, corpus: str, directory: Path | None) -> Workload:
    timed = live.paired(call, corpus, directory)
    return Workload(lambda: timed, lambda table: [*table.values()])


def join_workload(corpus: str, params: Any, threshold: float, directory: Path | None) -> Workload:
    rows = rapidtfidf.TfidfVectorizer(**params).fit_transform(load(corpus, directory))
    return Workload(lambda: partial(rapidtfidf.nearest, rows, threshold=threshold), lambda it: it)


def request_workload(directory: Path | None) -> Workload:
    from rapidtfidf.sklearn import to_predictor

    posts, tweets = load(NEWS, directory), load("tweets:1000", directory)
    pipeline = make_pipeline(rapidtfidf.TfidfVectorizer(), MultinomialNB())
    predictor = to_predictor(pipeline.fit(posts, labels(directory)))
    return Workload(
        lambda: lambda: [predictor.predict_proba([it]) for it in tweets], np.concatenate
    )


def top_terms(posts: list[str]) -> Timed:
    model = rapidtfidf.TfidfVectorizer()
    return partial(model.top_terms, model.fit_transform(posts))


def keywords(stemmer: str | None, posts: list[str]) -> Timed:
    model = rapidtfidf.TextVectorizer(stemmer=stemmer, **SKLEARN_TOKENS).fit(posts)
    return partial(model.keywords, posts)


def fitted(documents: list[str], model: Any) -> Any:
    return model.transform(documents), model.get_feature_names_out()


def weights(_posts: list[str], loaded: dict[str, Any]) -> Any:
    return loaded["weights"]


FORMULAS = [
    *(
        Case(f"tf-{tf}", {"tf": tf} | SKLEARN_TOKENS, estimator="TextVectorizer")
        for tf in oracles.TF
    ),
    *(
        Case(f"idf-{idf}".lower(), {"idf": idf} | SKLEARN_TOKENS, estimator="TextVectorizer")
        for idf in oracles.IDF
        if idf != "smooth"
    ),
    *(
        Case(f"bm25-{variant}", {"variant": variant} | SKLEARN_TOKENS, estimator="BM25Vectorizer")
        for variant in ("lucene", "robertson", "atire")
    ),
    Case("stemming", {"stemmer": "english"} | SKLEARN_TOKENS, estimator="TextVectorizer"),
    *(
        Case(
            f"{form}{suffix}",
            SKLEARN_TOKENS | {"normalize": form},
            estimator="TextVectorizer",
            corpus=corpus,
        )
        for form in ("nfc", "fold")
        for suffix, corpus in {"": NEWS, "-multilingual": "multilingual_news"}.items()
    ),
]

INDEXED = {"posts": NEWS, "100000": "passages:100000", "1000000": "passages:1000000"}

SECTIONS: dict[str, dict[str, Prepare]] = {
    "speed": {case.name: partial(case_workload, case) for case in cases.SPEED},
    "batches": {case.name: partial(case_workload, case) for case in cases.BATCHES},
    "features": {
        **{case.name: partial(case_workload, case) for case in FORMULAS},
        "top-terms": partial(posts_workload, top_terms, lambda _, lists: ascii(lists)),
        **{
            name: partial(
                posts_workload, partial(keywords, stemmer), lambda _, table: [*table.values()]
            )
            for name, stemmer in {"keywords": None, "keywords-stemmed": "english"}.items()
        },
        **{
            f"{library}-{name}": partial(case_workload, Case(name, corpus=corpus), convert=convert)
            for name, corpus in {"tweets": "tweets", "multilingual": "multilingual_news"}.items()
            for library, convert in {"arrow": pa.array, "polars": pl.Series}.items()
        },
        "load": partial(posts_workload, partial(loading.in_this_process, loading.OURS), weights),
        "new-process": partial(
            posts_workload, partial(loading.in_a_new_process, loading.OURS), weights
        ),
        "partial-fit": partial(posts_workload, incremental.in_batches, fitted),
        "dask-fit": partial(
            posts_workload, partial(incremental.on_dask, incremental.fit_ours), fitted
        ),
    },
    "index": {
        **{
            f"{call}-{name}": partial(index_workload, call, corpus)
            for name, corpus in INDEXED.items()
            for call in ("build", "batch", "one", "load")
        },
        "nearest-posts": partial(join_workload, NEWS, trials.WORDS, 0),
        "nearest-companies": partial(join_workload, "edgar_names", trials.TRIGRAMS, 0.5),
    },
    "predict": {"request": request_workload},
    "command": {name: partial(command_workload, name) for name in command.CASES},
}
WORKLOADS = {name: each for section in SECTIONS.values() for name, each in section.items()}

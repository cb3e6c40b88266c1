"""The timed calls of the incremental fits: `partial_fit` in batches, and Dask."""

from collections.abc import Callable
from typing import Any

import rapidtfidf

from .oracles import SKLEARN_TOKENS

BATCH = 1000
PARTITIONS = 4


def in_batches(documents: list[str]) -> Callable[[], Any]:
    def run() -> Any:
        model = rapidtfidf.TextVectorizer(**SKLEARN_TOKENS)
        for start in range(0, len(documents), BATCH):
            model.partial_fit(documents[start : start + BATCH])
        # The first use prunes and sorts, which is part of a fit.
        model.transform([])
        return model

    return run


def on_dask(fit: Callable[[Any], Any], documents: list[str]) -> Callable[[], Any]:
    import dask.bag

    bag = dask.bag.from_sequence(documents, npartitions=PARTITIONS)

    def run() -> Any:
        with dask.config.set(scheduler="threads"):
            return fit(bag)

    return run


def fit_ours(bag: Any) -> Any:
    import rapidtfidf.dask

    return rapidtfidf.dask.fit(rapidtfidf.CountVectorizer(), bag)


def fit_dask_ml(bag: Any) -> Any:
    from dask_ml.feature_extraction.text import CountVectorizer

    return CountVectorizer().fit(bag)

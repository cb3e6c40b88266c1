"""Fit and transform a Dask Series or Bag, with the result of one machine to the last bit.

Both functions run on whichever scheduler is current. Each task uses one thread.

Examples
--------
>>> import dask.bag
>>> import rapidtfidf.dask
>>> texts = dask.bag.from_sequence(["red fox", "grey fox", "red hen"], npartitions=3)
>>> with dask.config.set(scheduler="threads"):
...     vectorizer = rapidtfidf.dask.fit(rapidtfidf.CountVectorizer(min_df=2), texts)
...     rapidtfidf.dask.transform(vectorizer, texts).compute().toarray()
array([[1, 1],
       [1, 0],
       [0, 1]])
"""

import copy
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

import dask.array
import numpy as np
from dask.delayed import Delayed, delayed

from . import _documents
from ._fitted import VocabularyVectorizer
from ._hashing import HashingVectorizer
from ._ledger import Ledger
from ._matrix import Matrix
from ._model import Model
from ._plan import make_plan
from ._threads import threads
from ._vectorizer import Vectorizer

__all__ = ["fit", "transform"]

V = TypeVar("V", bound=Vectorizer)
Figures: TypeAlias = dict[str, Any]

# How many statistics one task adds up.
_FAN_IN = 8


def fit(vectorizer: V, texts: Any) -> V:
    """Return a copy of the vectorizer, fitted to the texts. Only the model comes to the client."""
    partitions = _partitions(vectorizer, texts)
    if isinstance(vectorizer, HashingVectorizer):
        return copy.copy(vectorizer).fit([])
    assert isinstance(vectorizer, VocabularyVectorizer)
    vectorizer._check_settings()
    settings = _shared(vectorizer._with_model(Model(vectorizer._fixed_vocabulary())))
    parts = [delayed(_count)(settings, part, nth) for nth, part in enumerate(partitions)]
    while len(parts) > _FAN_IN:
        groups = (parts[at : at + _FAN_IN] for at in range(0, len(parts), _FAN_IN))
        parts = [delayed(_add_up)(settings, group) for group in groups]
    return vectorizer._with_model(delayed(_make_model)(settings, parts).compute())


def transform(vectorizer: Vectorizer, texts: Any) -> Any:
    """Return a lazy array with a CSR block for each partition, by the model as it is now.

    Its numbers of rows are unknown until it is computed.
    """
    partitions = _partitions(vectorizer, texts)
    empty = vectorizer._cached_route().transform([])
    if isinstance(vectorizer, VocabularyVectorizer):
        vectorizer = vectorizer._with_model(vectorizer._current_model())
    model, shape = _shared(copy.deepcopy(vectorizer)), (np.nan, empty.shape[1])
    blocks = (delayed(_transform)(model, part, nth) for nth, part in enumerate(partitions))
    arrays = [dask.array.from_delayed(block, shape, meta=empty) for block in blocks]
    return dask.array.concatenate(arrays, allow_unknown_chunksizes=True)


def _partitions(vectorizer: Any, texts: Any) -> list[Delayed]:
    if not isinstance(vectorizer, Vectorizer):
        raise TypeError(f"expected a vectorizer of rapidtfidf, not a {type(vectorizer).__name__}")
    _documents.check_collection(texts)
    if not hasattr(texts, "map_partitions"):
        raise TypeError(f"expected a Dask Series or Bag, not a {type(texts).__name__}")
    return list(texts.to_delayed())


def _shared(vectorizer: Vectorizer) -> Any:
    """As a node of the graph, and not an argument of each task, it goes to each worker once."""
    return delayed(vectorizer, name=f"vectorizer-{uuid.uuid4().hex}", traverse=False)


@contextmanager
def _in_partition(nth: int) -> Iterator[None]:
    try:
        with threads(1):
            yield
    except Exception as error:
        error.add_note(f"This was in partition {nth}, whose rows count from 0.")
        raise


def _count(settings: VocabularyVectorizer, documents: Iterable[Any], nth: int) -> Figures:
    with _in_partition(nth):
        ledger = _ledger(settings, [])
        ledger.add(ledger.count(make_plan(settings), documents))
        return ledger.figures()


@threads(1)
def _add_up(settings: VocabularyVectorizer, parts: list[Figures]) -> Figures:
    return _ledger(settings, parts).figures()


@threads(1)
def _make_model(settings: VocabularyVectorizer, parts: list[Figures]) -> Model:
    return settings._model_of(
        _ledger(settings, parts).counts(), settings._current_model().vocabulary
    )


def _ledger(settings: VocabularyVectorizer, parts: list[Figures]) -> Ledger:
    """Each task has its own, because Dask may run a task again, on the same arguments."""
    fixed = settings._current_model().vocabulary
    ledger = Ledger(settings._needs_first_places(), fixed.table() if fixed else None)
    for figures in parts:
        ledger.add_figures(figures)
    return ledger


def _transform(vectorizer: Any, documents: Iterable[Any], nth: int) -> Matrix:
    with _in_partition(nth):
        return vectorizer.transform(documents)

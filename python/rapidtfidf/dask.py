"""Fit, transform and search a Dask Series or Bag, with the result of one machine to the last bit.

All run on whichever scheduler is current. Each task uses one thread.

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
from typing import Any, TypeAlias, TypeVar, cast

import dask.array
import numpy as np
import scipy.sparse as sp
from dask.array.dispatch import concatenate_lookup
from dask.base import compute, persist
from dask.delayed import Delayed, delayed

from ._core import Statistics, Terms, check_collection, checked_k, fit_for_index
from ._estimators.bm25 import BM25Vectorizer
from ._estimators.hashing import HashingVectorizer
from ._estimators.state import FitParams, FitPlan, FitState
from ._estimators.vectorizer import Vectorizer
from ._estimators.vocabulary import VocabularyVectorizer
from ._output.matrices import csr
from ._search.index import Index, check_vectorizer
from ._threads import threads
from ._types import Array, Table

__all__ = ["Shards", "fit", "index", "transform"]

V = TypeVar("V", bound=Vectorizer)
PlainStatistics: TypeAlias = dict[str, Any]

# How many statistics one task adds up.
_FAN_IN = 8


class _Job:
    """What a worker needs in order to plan a fit again. The client has checked the parameters."""

    def __init__(
        self, vectorizer: VocabularyVectorizer, params: FitParams, fixed: Terms | None
    ) -> None:
        self.vectorizer, self.params, self.fixed = vectorizer, params, fixed

    def plan(self) -> FitPlan:
        return self.vectorizer._plan_for(
            self.params, self.fixed, self.vectorizer._analysis_versions(), False
        )


def _concatenate(blocks: list[Any], axis: int = 0) -> Any:
    """Join `csr_array` blocks. Dask cannot before 2025.3, and scipy 1.11 gives a `coo_matrix`."""
    stack = sp.hstack if axis else sp.vstack
    return sp.csr_array(stack(blocks, format="csr"))


concatenate_lookup.register(sp.csr_array, _concatenate)


def fit(vectorizer: V, texts: Any) -> V:
    """Return a copy of the vectorizer, fitted to the texts. Only the model comes to the client."""
    partitions = _partitions(vectorizer, texts)
    if not isinstance(vectorizer, VocabularyVectorizer):
        return cast(V, cast(HashingVectorizer, copy.copy(vectorizer)).fit([]))
    state = delayed(_fit)(*_counted(vectorizer, partitions)).compute()
    return vectorizer._copy_with(_fit_state=state)


def _counted(vectorizer: VocabularyVectorizer, partitions: list[Delayed]) -> tuple[Any, list[Any]]:
    """Return the job, and a few lazy statistics that add up to those of all the partitions."""
    unfitted = vectorizer._copy_with(_fit_state=FitState())
    plan = unfitted._plan_fit()
    job = _shared(_Job(unfitted._copy_with(vocabulary=None), plan.params, plan.config.vocabulary))
    parts = [delayed(_count)(job, part, nth) for nth, part in enumerate(partitions)]
    while len(parts) > _FAN_IN:
        groups = (parts[at : at + _FAN_IN] for at in range(0, len(parts), _FAN_IN))
        parts = [delayed(_add_up)(job, group) for group in groups]
    return job, parts


def transform(vectorizer: Vectorizer, texts: Any) -> Any:
    """Return a lazy array with a CSR block for each partition, by the model as it is now.

    Its numbers of rows are unknown until it is computed.
    """
    partitions = _partitions(vectorizer, texts)
    empty = csr(*vectorizer._current_model().transform([]))
    model, shape = _shared(copy.deepcopy(vectorizer._detached_copy())), (np.nan, empty.shape[1])
    blocks = (
        delayed(_transform)(model, part, nth, type(empty)) for nth, part in enumerate(partitions)
    )
    arrays = [dask.array.from_delayed(block, shape, meta=empty) for block in blocks]
    return dask.array.concatenate(arrays, allow_unknown_chunksizes=True)


class Shards:
    """An index of each partition, kept on the workers. `index` makes one."""

    def __init__(self, shards: list[Delayed], sizes: list[int]) -> None:
        self._shards, self._starts = shards, np.cumsum([0, *sizes])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def search(
        self, queries: str | Iterable[Any], k: int | None = 10, threshold: float = 0.0
    ) -> Table:
        """Return what `Index.search` would. Documents are numbered across the partitions."""
        most = checked_k(k)
        # Every shard must be able to read them.
        queries = list(queries) if isinstance(queries, Iterator) else queries
        shared = _shared(queries)
        tasks = (delayed(_search)(shard, shared, k, threshold) for shard in self._shards)
        tables = compute(*tasks)
        query, score = (np.concatenate([it[name] for it in tables]) for name in ("query", "score"))
        starts = zip(tables, self._starts, strict=False)
        document = np.concatenate([table["document"] + start for table, start in starts])
        order = np.lexsort((document, -score, query))
        best = order[np.arange(len(order)) - np.searchsorted(query[order], query[order]) < most]
        return {"query": query[best], "document": document[best], "score": score[best]}


def index(texts: Any, vectorizer: Any = None) -> Shards:
    """Index each partition where it lies. Searches give the hits of one `Index` of all the texts.

    The default vectorizer is ``BM25Vectorizer()``. An unfitted one is fitted on all the texts.
    """
    vectorizer = BM25Vectorizer() if vectorizer is None else vectorizer
    check_vectorizer(vectorizer)
    partitions, fitted = _partitions(vectorizer, texts), vectorizer._detached_copy()
    rule: dict[str, Array] = {}
    if not vectorizer.__sklearn_is_fitted__():
        state, rule = delayed(_fit_for_index)(*_counted(vectorizer, partitions)).compute()
        fitted = vectorizer._detached_copy(state)
    model = _shared((fitted, rule))
    shards = persist(*(delayed(_index)(model, part, nth) for nth, part in enumerate(partitions)))
    return Shards(list(shards), list(compute(*map(delayed(len), shards))))


def _partitions(vectorizer: Any, texts: Any) -> list[Delayed]:
    if not isinstance(vectorizer, Vectorizer):
        raise TypeError(f"expected a vectorizer of rapidtfidf, not a {type(vectorizer).__name__}")
    check_collection(texts)
    if not hasattr(texts, "map_partitions"):
        raise TypeError(f"expected a Dask Series or Bag, not a {type(texts).__name__}")
    return list(texts.to_delayed())


def _shared(value: Any) -> Any:
    """As a node of the graph, and not an argument of each task, it goes to each worker once."""
    return delayed(value, name=f"shared-{uuid.uuid4().hex}", traverse=False)


@contextmanager
def _in_partition(nth: int) -> Iterator[None]:
    try:
        with threads(1):
            yield
    except Exception as error:
        error.add_note(f"This was in partition {nth}, whose rows count from 0.")
        raise


def _count(job: _Job, documents: Iterable[Any], nth: int) -> PlainStatistics:
    with _in_partition(nth):
        plan = job.plan()
        statistics = plan.config.new_statistics()
        statistics.add(plan.analysis.engine, documents)
        return statistics.to_plain()


@threads(1)
def _add_up(job: _Job, parts: list[PlainStatistics]) -> PlainStatistics:
    return _sum(job.plan(), parts).to_plain()


@threads(1)
def _fit(job: _Job, parts: list[PlainStatistics]) -> FitState:
    plan = job.plan()
    return plan.state_of(plan.config.fit_statistics(_sum(plan, parts)))


@threads(1)
def _fit_for_index(job: _Job, parts: list[PlainStatistics]) -> tuple[FitState, dict[str, Array]]:
    plan = job.plan()
    model, rule = fit_for_index(plan.config, _sum(plan, parts))
    return plan.state_of(model), rule


def _index(model: tuple[Any, dict[str, Array]], documents: Iterable[Any], nth: int) -> Index:
    with _in_partition(nth):
        return Index._shard(documents, *model)


@threads(1)
def _search(shard: Index, queries: Any, k: int | None, threshold: float) -> Table:
    return shard.search(queries, k, threshold=threshold)


def _sum(plan: FitPlan, parts: list[PlainStatistics]) -> Statistics:
    """Each task makes its own, because Dask may run a task again, on the same arguments."""
    statistics = plan.config.new_statistics()
    for part in parts:
        statistics.add_plain(part)
    return statistics


def _transform(vectorizer: Any, documents: Iterable[Any], nth: int, matrix_class: type) -> Any:
    """The class is the client's choice, which a worker's own settings do not show."""
    with _in_partition(nth):
        return matrix_class(vectorizer.transform(documents))

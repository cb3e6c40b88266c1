"""What every vectorizer shares: the route from documents to rows, kept between calls."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _core, _documents, _matrix
from ._hooks import Hooks
from ._matrix import Matrix
from ._plan import Plan, make_plan
from ._weights import Array


class Route(NamedTuple):
    """All that a transform needs, from one model and one set of parameters."""

    plan: Plan
    engine: _core.Transformer
    n_columns: int
    idf: Array | None
    convert: Callable[[Array], Array] | None
    is_current: Callable[[], bool]


@dataclass
class Cache:
    plan: Plan | None = None
    route: Route | None = None


class Vectorizer(Hooks):
    _unpickled = frozenset({"_cache", "_stop_words_id"})

    dtype: Any
    _cache: Cache

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        vectorizer = super().__new__(cls)
        vars(vectorizer)["_cache"] = Cache()
        return vectorizer

    # The cache is replaced, not emptied: a thread that is still filling it from the old settings
    # then fills one that nobody will read.

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        vars(self)["_cache"] = Cache()

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        vars(self)["_cache"] = Cache()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def transform_one(self, text: Any) -> tuple[Array, Array]:
        """Vectorize one document without making a matrix.

        Returns
        -------
        indices, values : numpy arrays
            The columns, rising, and the values of the row that ``transform`` would give.
        """
        plan, engine, _, idf, convert, _ = self._route()
        if plan.steps:
            (text,) = plan.prepare([text])
        row = engine.transform_one(text, idf)
        return row if convert is None else (row[0], convert(row[1]))

    def python_stages(self) -> dict[str, str]:
        """Return the stages that these settings run in Python, each with the reason.

        Such a stage runs on one thread and is far slower than the rest. An empty dict means that
        everything runs in Rust.
        """
        return dict(self._plan(self._cache).reasons)

    def _transform(self, documents: Iterable[Any]) -> Matrix:
        _documents.check_collection(documents)
        plan, engine, n_columns, idf, convert, _ = self._route()
        return as_matrix(engine.transform(plan.prepare(documents), idf), n_columns, convert)

    def _route(self) -> Route:
        cache = self._cache
        route = cache.route
        if route is None or not route.is_current():
            route = self._make_route(cache)
            if route.plan.is_reusable:
                cache.route = route
        return route

    def _plan(self, cache: Cache) -> Plan:
        plan = cache.plan or make_plan(self)
        if plan.is_reusable:
            cache.plan = plan
        return plan

    def _make_route(self, cache: Cache) -> Route:
        raise NotImplementedError


def as_matrix(
    arrays: tuple[Array, Array, Array], n_columns: int, convert: Callable[[Array], Array] | None
) -> Matrix:
    if convert is not None:
        arrays = convert(arrays[0]), arrays[1], arrays[2]
    return _matrix.csr(arrays, n_columns)

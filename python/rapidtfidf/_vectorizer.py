"""What every vectorizer shares: the route from documents to rows, kept between calls."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from . import _core, _matrix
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

    def transform(self, documents: Iterable[Any]) -> Matrix:
        arrays = self.engine.transform(self.plan.prepare(documents), self.idf)
        return as_matrix(arrays, self.n_columns, self.convert)


@dataclass
class Cache:
    plan: Plan | None = None
    route: Route | None = None
    counting_route: Route | None = None


class Vectorizer(Hooks):
    __slots__ = ("_route_cache",)
    _unpickled = frozenset({"_stop_words_id"})

    dtype: Any
    _route_cache: Cache | None

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        vectorizer = super().__new__(cls)
        _set_cache(vectorizer, None)
        return vectorizer

    def __setattr__(self, name: str, value: Any) -> None:
        # Ctrl-C can come just after the assignment, and another thread just before it.
        _set_cache(self, None)
        super().__setattr__(name, value)
        _set_cache(self, None)

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        _set_cache(self, None)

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
        plan, engine, _, idf, convert, _ = self._cached_route()
        if plan.steps:
            text = plan.prepare_one(text)
        row = engine.transform_one(text, idf)
        return row if convert is None else (row[0], convert(row[1]))

    def python_stages(self) -> dict[str, str]:
        """Return the stages that these settings run in Python, each with the reason.

        Such a stage runs on one thread and is far slower than the rest. An empty dict means that
        everything runs in Rust.
        """
        return dict(self._cached_plan(self._cache(), self._frozen_params()).reasons)

    def _cache(self) -> Cache:
        return self._route_cache or self._replace_cache()

    def _replace_cache(self, plan: Plan | None = None) -> Cache:
        """A thread that is still filling the old cache then fills one that nobody will read."""
        _set_cache(self, cache := Cache(plan))
        return cache

    def _cached_route(self) -> Route:
        cache = self._route_cache or self._replace_cache()
        route = cache.route
        if route is None or not route.is_current():
            route = self._make_route(cache)
            if route.plan.is_reusable:
                cache.route = route
        return route

    def _cached_plan(self, cache: Cache, frozen: dict[str, Any] | None = None) -> Plan:
        """A model's frozen parameters are passed in, because a refit may come at any moment."""
        plan = cache.plan
        if plan is None or plan.frozen is not frozen:
            plan = make_plan(self if frozen is None else self._with(frozen))
            plan.frozen = frozen
            if plan.is_reusable:
                cache.plan = plan
        return plan

    def _frozen_params(self) -> dict[str, Any] | None:
        return None

    def _with(self, attributes: dict[str, Any]) -> Self:
        """Return a twin that has these attributes."""
        twin: Self = type(self).__new__(type(self))
        vars(twin).update(vars(self) | attributes)
        return twin

    def _make_route(self, cache: Cache) -> Route:
        raise NotImplementedError


# The slot's own setter, which does not pass through `__setattr__`.
_set_cache = vars(Vectorizer)["_route_cache"].__set__


def as_matrix(
    arrays: tuple[Array, Array, Array], n_columns: int, convert: Callable[[Array], Array] | None
) -> Matrix:
    if convert is not None:
        arrays = convert(arrays[0]), arrays[1], arrays[2]
    return _matrix.csr(arrays, n_columns)

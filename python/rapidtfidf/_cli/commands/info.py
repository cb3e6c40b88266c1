"""Describes a saved file."""

import reprlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from ... import _core
from ..._analysis import patterns
from ..._analysis.stop_words import for_storage
from ..._estimators.vectorizer import Vectorizer
from ..._predictor.predictor import Predictor
from ..._search.index import Index
from ..._storage.load import load
from ..._storage.save import VERSION
from .. import output

_MOST_ITEMS = 8
_SHORT = reprlib.Repr()
_SHORT.maxstring = 200

Facts = Iterator[tuple[str, object]]


def run(path: str) -> None:
    with open(path, "rb") as file:
        if not file.seekable():
            raise ValueError(f"{path} is a pipe; info needs a file")
        stored = load(file)
        file.seek(0)
        metadata, _ = _core.read_file(file, VERSION)
    names, values = zip(("format", metadata["version"]), *_facts(stored), strict=True)
    output.write("table", ["class", type(stored).__name__], [[names, list(map(str, values))]])


def _facts(stored: Any) -> Facts:
    if isinstance(stored, Index):
        yield "documents", len(stored)
        yield "ids", "yes" if stored._collection.has_ids else "no"
        yield "keys", "yes" if stored._collection.is_keyed else "no"
        yield from _within(stored.vectorizer)
    elif isinstance(stored, Predictor):
        yield "methods", ", ".join(stored._spec.outputs)
        if hasattr(stored, "classes_"):
            for own in stored.classes_ if isinstance(stored.classes_, list) else [stored.classes_]:
                yield "classes", _counted(own.tolist())
        if hasattr(stored, "feature_names_in_"):
            yield "columns", _counted(stored.feature_names_in_.tolist())
        for cleaner, vectorizer in zip(stored._spec.cleaners, stored._vectorizers, strict=True):
            if cleaner:
                yield "cleaner", _shown(cleaner)
            yield from _within(vectorizer)
    else:
        yield from _of_estimator(stored)


def _within(vectorizer: Any) -> Facts:
    yield "vectorizer", type(vectorizer).__name__
    yield from ((f"  {name}", value) for name, value in _of_estimator(vectorizer))


def _of_estimator(estimator: Any) -> Facts:
    if hasattr(estimator, "n_documents_"):
        yield "fitted on", f"{estimator.n_documents_} documents"
    if hasattr(estimator, "n_features_in_"):
        yield "columns", estimator.n_features_in_
    if hasattr(estimator, "top_terms"):
        # An empty index has no terms, and batches may not yet have given any.
        terms = 0
        with suppress(ValueError):
            terms = len(estimator._current_model().columns)
        yield "terms", terms
    yield "settings", ""
    for name, value in _settings(estimator).items():
        yield f"  {name}", np.dtype(value).name if name == "dtype" else _shown(value)


def _settings(estimator: Any) -> dict[str, Any]:
    """Those in force: a parameter that was set after the fit may be waiting for the next."""
    params: dict[str, Any] = estimator.get_params()
    frozen = estimator._stored_state().params if isinstance(estimator, Vectorizer) else None
    in_force = params | {k: v for k, v in (frozen or {}).items() if k != "vocabulary"}
    if "stop_words" in params and for_storage(params["stop_words"]) == in_force["stop_words"]:
        in_force["stop_words"] = params["stop_words"]
    return in_force


def _shown(value: Any) -> str:
    if callable(value):
        is_findall = value is not str.split and (pattern := patterns.pattern_of(value))
        return f"{pattern!r}.findall" if is_findall else f"{value!r:.1000}"
    if isinstance(value, Collection) and not isinstance(value, str | tuple):
        return _counted(sorted(value, key=str) if isinstance(value, frozenset | set) else value)
    return _SHORT.repr(value)


def _counted(items: Collection[Any]) -> str:
    first = [*map(_SHORT.repr, islice(items, _MOST_ITEMS))] + ["..."] * (len(items) > _MOST_ITEMS)
    return f"{len(items)}: [{', '.join(first)}]"

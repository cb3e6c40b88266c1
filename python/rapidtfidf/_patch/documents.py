"""Takes the documents in such a way that scikit-learn can still have them if the engine refuses."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NoReturn

import numpy as np

from .support import Unsupported

_TEXT = frozenset([str, bytes, np.str_, np.bytes_])


class _ChecksPassed(BaseException):
    pass


class _Unread:
    def __iter__(self) -> NoReturn:
        raise _ChecksPassed


UNREAD = _Unread()


def run_checks(method: Callable[..., Any], estimator: Any) -> None:
    """Run scikit-learn's method up to its first document.

    Its errors and warnings, and the attributes that it sets on the way, are thus its own.
    """
    with suppress(_ChecksPassed):
        method(estimator, UNREAD)
        raise Unsupported(f"{method.__qualname__} did not read its documents")


def repeatable(documents: Any) -> Any:
    """Return the documents as a list, or else as an iterable from which none is missing."""
    kind = type(documents)
    if kind is list:
        return documents
    if kind is tuple:
        return list(documents)
    if kind is np.ndarray or (kind.__name__ == "Series" and kind.__module__.startswith("pandas")):
        return list(np.asarray(documents, object))
    taken, rest = [], iter(documents)
    for document in rest:
        taken.append(document)
        # A generator may close or reuse any other object when it is asked for the next.
        if type(document) not in _TEXT:
            return chain(taken, rest)
    return taken


def checked(documents: list[Any] | Iterator[Any]) -> list[Any]:
    """Return the documents, if the engine reads them as scikit-learn does and leaves them whole."""
    if isinstance(documents, Iterator):
        raise Unsupported("an iterator gives documents that are not text")
    if not documents:
        raise ValueError("there are no documents")
    for kind in set(map(type, documents)) - _TEXT:
        if issubclass(kind, str | bytes | Iterator):
            raise Unsupported(f"a document is a {kind.__name__}")
    return documents

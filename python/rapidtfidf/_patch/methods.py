"""Replaces scikit-learn's methods by wrappers, which try the engine and then the original."""

import functools
import inspect
import traceback
from collections.abc import Callable
from typing import Any

from sklearn.feature_extraction import text

from .._core import ForkSafeLock
from . import cache, documents, transformer, vectorizers
from .support import Unsupported, installed, log_fallback, why_unknown

# Given an estimator and the original method, it returns a function of the data.
Prepare = Callable[[Any, Any], Callable[[Any], Any]]

_PATCHES: dict[tuple[type, str], Prepare] = {
    (text.CountVectorizer, "fit_transform"): vectorizers.count_fit_transform,
    (text.CountVectorizer, "transform"): vectorizers.count_transform,
    (text.TfidfVectorizer, "fit"): vectorizers.tfidf_fit,
    (text.TfidfVectorizer, "fit_transform"): vectorizers.tfidf_fit_transform,
    (text.TfidfVectorizer, "transform"): vectorizers.tfidf_transform,
    (text.HashingVectorizer, "transform"): vectorizers.hashing_transform,
    (text.TfidfTransformer, "fit"): transformer.fit,
    (text.TfidfTransformer, "transform"): transformer.transform,
}

_LOCK = ForkSafeLock()


def install() -> bool:
    """Return whether this call has patched them."""

    def replace_all() -> bool:
        if installed:
            return False
        if reason := why_unknown(_PATCHES):
            log_fallback(Unsupported(reason))
            return False
        for (kind, name), prepare in _PATCHES.items():
            installed[kind, name] = _wrapper(kind, name, prepare)
            setattr(kind, name, installed[kind, name])
        return True

    return _LOCK.run(replace_all)


def uninstall() -> None:
    def restore_all() -> None:
        while installed:
            (kind, name), wrapper = installed.popitem()
            # Another library may have wrapped ours, which from now on only passes calls on.
            if vars(kind)[name] is wrapper:
                setattr(kind, name, wrapper.__wrapped__)
        cache.clear()

    _LOCK.run(restore_all)


def _wrapper(kind: type, name: str, prepare: Prepare) -> Any:
    original, takes_text = vars(kind)[name], kind is not text.TfidfTransformer
    signature = inspect.signature(original)

    @functools.wraps(original)
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if kwargs or len(args) != 1:
            args, kwargs = _without_y(signature, self, args, kwargs)
        data = args[0] if len(args) == 1 and not kwargs else documents.UNREAD
        if data is documents.UNREAD or isinstance(data, str) or not installed:
            return original(self, *args, **kwargs)
        try:
            run = prepare(self, original)
            if not takes_text:
                return run(data)
            data = documents.repeatable(data)
            return run(documents.checked(data))
        except Exception as error:
            if not _is_ours(error):
                raise
            log_fallback(error)
        # Where the engine has refused, scikit-learn has either an answer or an error of its own.
        return original(self, data)

    return method


def _without_y(
    signature: inspect.Signature, estimator: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Return the data alone, if no other argument matters. Otherwise return all as they are."""
    try:
        bound = signature.bind(estimator, *args, **kwargs)
    except TypeError:
        return args, kwargs
    return (bound.args[1:2], {}) if bound.arguments.get("copy", True) else (args, kwargs)


def _is_ours(error: Exception) -> bool:
    """Whether we raised it, and not scikit-learn, a user's callable or a signal's handler."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    package = str(frame.f_globals.get("__package__")).partition(".")[0]
    return package == "rapidtfidf" and not isinstance(error, MemoryError)

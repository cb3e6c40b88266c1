"""scikit-learn's estimator protocol, pickling and saving: the methods that all six classes have."""

import os
from typing import Any, Protocol, TypeVar

from .._errors import NotFittedError, brief, not_fitted
from . import display, parameters

STATE_KEY = "_rapidtfidf"
STATE_VERSION = 2

E = TypeVar("E")


def get_params(self: Any, deep: bool = True) -> dict[str, Any]:
    """Return the parameters by name; with ``deep``, also those of any that are estimators."""
    params = {}
    for name in parameters.defaults(type(self).__init__):
        params[name] = value = getattr(self, name)
        if deep and hasattr(value, "get_params") and not isinstance(value, type):
            params |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
    return params


def set_params(self: E, **params: Any) -> E:
    """Set parameters by name; ``a__b`` is the parameter ``b`` of the parameter ``a``."""
    valid = self.get_params(deep=False)  # type: ignore[attr-defined]
    nested: dict[str, dict[str, Any]] = {}
    for key, value in params.items():
        name, _, inner = key.partition("__")
        if name not in valid:
            raise ValueError(
                f"Invalid parameter {brief(name)} for {type(self).__name__}; "
                f"it takes {', '.join(valid)}"
            )
        if inner:
            nested.setdefault(name, {})[inner] = value
        else:
            setattr(self, name, value)
    for name, inner_params in nested.items():
        getattr(self, name).set_params(**inner_params)
    return self


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


def save(self: Any, path: str | os.PathLike[str] | Writable) -> None:
    """Write the model to a file, whole or not at all. ``rapidtfidf.load`` reads it.

    ``path`` may also be a binary file object, which is written at its position and left open.
    The file holds no code, so a subclass or a callable is refused: pickle those.
    """
    _writer().write(record_of(self), path)


def save_whole(kind: str, facts: Any, arrays: Any, parts: list[Any], path: Any) -> None:
    """Save an index or a predictor, with the records of its estimators."""
    _writer().write_whole(kind, facts, arrays, parts, path)


def record_of(estimator: Any, with_fit: bool = True) -> Any:
    name, params = type(estimator).__name__, estimator.get_params(deep=False)
    if "_parameter_rules" not in vars(type(estimator)):
        raise _writer().unsavable(f"{name} is a subclass")
    if overridden := methods_overridden_on(estimator):
        raise _writer().unsavable(f"{overridden[0]} is overridden")
    if with_fit:
        check_usable(estimator)
    state = estimator._fitted_state() if with_fit else None
    return _writer().Record(name, params, state, estimator._versions())


def _writer() -> Any:
    from .._storage import writer

    return writer


def check_usable(estimator: Any) -> None:
    parameters.check_all(estimator)
    estimator._check_usable()


def as_call(self: Any) -> str:
    usual, params = parameters.defaults(type(self).__init__), self.get_params(deep=False)
    changed = {k: v for k, v in params.items() if k not in usual or repr(v) != repr(usual[k])}
    return display.as_call(type(self).__name__, changed)


def as_html(self: Any) -> str:
    return display.as_html(repr(self), self.get_params(deep=False), self.__sklearn_is_fitted__())


def plain_tags() -> Any:
    from sklearn.utils import Tags, TargetTags

    return Tags(estimator_type=None, target_tags=TargetTags(required=False))


def restore_attributes(estimator: Any, state: dict[str, Any]) -> dict[str, Any] | None:
    """Return our own part of a pickle's state, unless a subclass has left that out."""
    ours: dict[str, Any] | None = state.get(STATE_KEY)
    if ours:
        check_state_version(ours["version"])
    vars(estimator).update((k, v) for k, v in state.items() if k != STATE_KEY)
    return ours


def check_state_version(version: int) -> None:
    if version > STATE_VERSION:
        raise ValueError(
            f"this pickle has state version {version}, from a newer rapidtfidf; "
            f"this release reads versions up to {STATE_VERSION}"
        )


def unfitted(estimator: object) -> NotFittedError:
    return not_fitted(f"This {type(estimator).__name__} is not fitted yet; call fit first")


def if_fitted(estimator: object, value: E | None) -> E:
    if value is None:
        raise unfitted(estimator)
    return value


def methods_overridden_on(instance: object) -> list[str]:
    """Return the methods that the instance's own attributes hide."""
    return [name for name in vars(instance) if callable(getattr(type(instance), name, None))]

"""scikit-learn's estimator protocol, and pickling."""

import functools
import inspect
import os
from collections.abc import Mapping
from typing import Any, ClassVar, Self, SupportsIndex

from . import _display, _parameters
from ._errors import NotFittedError, not_fitted

STATE_KEY = "_rapidtfidf"
STATE_VERSION = 1


@functools.lru_cache(maxsize=128)
def _defaults(constructor: Any) -> dict[str, Any]:
    """Return the default of each named parameter, in order of name."""
    _, *parameters = inspect.signature(constructor).parameters.values()
    named = (p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
    return {p.name: p.default for p in sorted(named, key=lambda p: p.name)}


class Estimator:
    # What each of the class's own parameters may be. A subclass's further ones are not checked.
    _parameter_rules: ClassVar[Mapping[str, _parameters.Rule]]
    # Attributes that are derived, or that `_fitted_state` stores in a plain form.
    _unpickled: ClassVar[frozenset[str]] = frozenset()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name; with ``deep``, also those of any that are estimators."""
        params = {}
        for name in _defaults(type(self).__init__):
            params[name] = value = getattr(self, name)
            if deep and hasattr(value, "get_params") and not isinstance(value, type):
                params |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters by name; ``a__b`` is the parameter ``b`` of the parameter ``a``."""
        valid = self.get_params(deep=False)
        nested: dict[str, dict[str, Any]] = {}
        for key, value in params.items():
            name, _, inner = key.partition("__")
            if name not in valid:
                raise ValueError(
                    f"Invalid parameter {name!r} for {type(self).__name__}; "
                    f"it takes {', '.join(valid)}"
                )
            if inner:
                nested.setdefault(name, {})[inner] = value
            else:
                setattr(self, name, value)
        for name, inner_params in nested.items():
            getattr(self, name).set_params(**inner_params)
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file, whole or not at all. ``rapidtfidf.load`` reads it.

        The file holds no code, so a subclass or a callable is refused: pickle those.
        """
        from . import _storage

        _storage.save(self, path)

    def get_metadata_routing(self) -> Any:
        """Tell scikit-learn's routers that no method takes metadata."""
        from sklearn.utils.metadata_routing import MetadataRequest

        return MetadataRequest(owner=type(self).__name__)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def __sklearn_is_fitted__(self) -> bool:
        raise NotImplementedError

    def __repr__(self) -> str:
        return _display.as_call(type(self).__name__, self._changed_params())

    def _repr_html_(self) -> str:
        return _display.as_html(
            repr(self), self.get_params(deep=False), self.__sklearn_is_fitted__()
        )

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        # What the two oldest protocols would do by default bypasses `__new__`.
        return super().__reduce_ex__(max(int(protocol), 2))

    def __getstate__(self) -> dict[str, Any]:
        attributes = {k: v for k, v in vars(self).items() if k not in self._unpickled}
        return attributes | {STATE_KEY: {"version": STATE_VERSION, **self._fitted_state()}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A subclass's own `__getstate__` may have left our part out.
        ours = state.get(STATE_KEY)
        if ours and ours["version"] > STATE_VERSION:
            raise ValueError(
                f"this pickle has state version {ours['version']}, from a newer rapidtfidf; "
                f"this release reads versions up to {STATE_VERSION}"
            )
        vars(self).update((k, v) for k, v in state.items() if k != STATE_KEY)
        if ours:
            self._restore_fitted(ours)

    def _fitted_state(self) -> dict[str, Any]:
        """Return what a fit has learnt, as builtins and numpy arrays."""
        return {}

    def _restore_fitted(self, fitted: dict[str, Any]) -> None:
        """Take back what `_fitted_state` gave."""

    def _store_arguments(self, owner: type["Estimator"], arguments: Mapping[str, Any]) -> None:
        """Keep each argument of the owner's constructor, unchecked, under its name."""
        for name in _defaults(owner.__init__):
            setattr(self, name, arguments[name])

    def _changed_params(self) -> dict[str, Any]:
        defaults = _defaults(type(self).__init__)
        params = self.get_params(deep=False)
        return {
            k: v for k, v in params.items() if k not in defaults or repr(v) != repr(defaults[k])
        }

    def _validate_params(self) -> None:
        _parameters.check(self, _defaults(type(self).__init__), self._parameter_rules)

    def _not_fitted(self) -> NotFittedError:
        return not_fitted(f"This {type(self).__name__} is not fitted yet; call fit first")


def rules_for(constructor: Any) -> dict[str, _parameters.Rule]:
    """Return the common rules for the parameters of a constructor."""
    return {k: rule for k, rule in _parameters.RULES.items() if k in _defaults(constructor)}


def methods_overridden_on(instance: object) -> list[str]:
    """Return the methods that the instance's own attributes hide."""
    return [name for name in vars(instance) if callable(getattr(type(instance), name, None))]

"""What every estimator has: scikit-learn's parameter protocol, a repr, and `save`."""

from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeVar

from .._analysis.versions import Versions
from .._errors import NotFittedError, brief, not_fitted
from .._storage import migrations
from .._storage.files import Destination
from .._storage.save import Record, unsavable, write
from . import display, parameters
from .routing import MetadataRoutingMixin

T = TypeVar("T")


class Estimator(MetadataRoutingMixin):
    """Subclasses declare their parameters with `parameters.with_constructor`, which sets these."""

    # The nearest class of this library among its bases. A user's subclass inherits it.
    _library_class: ClassVar[type]
    # The default and the rule of each of that class's parameters. A subclass's own have no rule.
    _param_defaults: ClassVar[dict[str, Any]]
    _param_rules: ClassVar[dict[str, parameters.Rule]]
    _read_params: ClassVar[Callable[[Any], tuple[Any, ...]]]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name; with ``deep``, also those of any that are estimators."""
        params = {}
        for name in parameters.defaults(type(self).__init__):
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

    def save(self, path: Destination) -> None:
        """Write the model to a file, whole or not at all. ``rapidtfidf.load`` reads it.

        ``path`` may also be a binary file object, which is written at its position and left open.
        The file holds no code, so a subclass or a callable is refused: pickle those.
        """
        write(self._file_record(), path)

    def __repr__(self) -> str:
        usual, params = parameters.defaults(type(self).__init__), self.get_params(deep=False)
        changed = {k: v for k, v in params.items() if k not in usual or repr(v) != repr(usual[k])}
        return display.as_call(type(self).__name__, changed)

    def _repr_html_(self) -> str:
        return display.as_html(repr(self), self.get_params(False), self.__sklearn_is_fitted__())

    def __sklearn_is_fitted__(self) -> bool:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {migrations.STATE_KEY: {"version": migrations.STATE_VERSION}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A subclass may have left our part out.
        if ours := state.get(migrations.STATE_KEY):
            migrations.check_state_version(ours["version"])
        vars(self).update((k, v) for k, v in state.items() if k != migrations.STATE_KEY)

    def _validate_params(self) -> None:
        self._check_rules()

    def _check_rules(self) -> None:
        defaults = self._param_defaults
        for name in parameters.defaults(type(self).__init__):
            # Our own defaults need no check, and most parameters have them.
            if name in defaults and getattr(self, name) is not defaults[name]:
                parameters.check(self, name, self._param_rules[name])

    def _check_usable(self) -> None:
        """Raise an error unless it can transform, and so is fit to be saved."""
        self._check_rules()
        if not self.__sklearn_is_fitted__():
            raise self._not_fitted()

    def _file_record(self, with_fit: bool = True) -> Record:
        """Return what a model file holds of it."""
        name = type(self).__name__
        if type(self) is not self._library_class:
            raise unsavable(f"{name} is a subclass")
        if overridden := methods_overridden_on(self):
            raise unsavable(f"{overridden[0]} is overridden")
        if with_fit:
            self._check_usable()
        state = self._plain_state() if with_fit else None
        return Record(name, self.get_params(deep=False), state, self._analysis_versions())

    def _plain_state(self) -> dict[str, Any]:
        """Return its fit as builtins and numpy arrays."""
        return {}

    def _analysis_versions(self) -> Versions | None:
        """Return those by which it analyses text. A drop-in follows scikit-learn instead."""
        return None

    def _not_fitted(self) -> NotFittedError:
        return not_fitted(f"This {type(self).__name__} is not fitted yet; call fit first")

    def _if_fitted(self, value: T | None) -> T:
        if value is None:
            raise self._not_fitted()
        return value


def methods_overridden_on(instance: object) -> list[str]:
    """Return the methods that the instance's own attributes hide."""
    return [name for name in vars(instance) if callable(getattr(type(instance), name, None))]

"""scikit-learn's metadata routing, for the further arguments that a subclass's methods take."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any, Self

_METHODS = ("fit", "partial_fit", "transform", "inverse_transform")
_DATA = ("X", "y", "Y", "Xt", "yt", "raw_documents")


class _RequestSetter:
    """Makes `set_<method>_request`. It exists only where that method takes metadata."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.method = name.removeprefix("set_").removesuffix("_request")

    def __get__(self, estimator: "MetadataRoutingMixin | None", owner: type) -> Callable[..., Any]:
        if estimator is None or not _declared(owner, self.method):
            raise AttributeError(f"{owner.__name__}.{self.method} takes no metadata to request")
        return functools.partial(estimator._set_request, self.method)


class MetadataRoutingMixin:
    set_fit_request = _RequestSetter()
    set_partial_fit_request = _RequestSetter()
    set_transform_request = _RequestSetter()
    set_inverse_transform_request = _RequestSetter()

    def get_metadata_routing(self) -> Any:
        """Tell scikit-learn's routers which metadata each method takes, and which it wants."""
        from sklearn.utils.metadata_routing import UNUSED, MetadataRequest

        # `clone` carries over an attribute of this name.
        if (chosen := vars(self).get("_metadata_request")) is not None:
            request = copy.deepcopy(chosen)
        else:
            request = MetadataRequest(owner=type(self).__name__)
            for method in _METHODS:
                # `add_request` would mark these as the user's choice, and stop automatic requests.
                declared = _declared(type(self), method).items()
                getattr(request, method).requests.update(
                    (name, alias) for name, alias in declared if alias != UNUSED
                )
        # From 1.10, scikit-learn's classes ask for `sample_weight` wherever they take it.
        for method in _METHODS if getattr(self, "_auto_request_sample_weight", True) else ():
            taken = getattr(request, method)
            if "sample_weight" in taken.requests and hasattr(taken, "add_auto_request"):
                taken.add_auto_request("sample_weight")
        return request

    def _set_request(self, method: str, /, **aliases: Any) -> Self:
        from sklearn import get_config
        from sklearn.utils.metadata_routing import UNCHANGED

        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError(
                f"set_{method}_request needs sklearn.set_config(enable_metadata_routing=True)"
            )
        request = self.get_metadata_routing()
        taken = getattr(request, method)
        for name, alias in aliases.items():
            if name not in taken.requests:
                raise TypeError(f"{method} takes {', '.join(taken.requests)}, and no {name:.80}")
            if alias != UNCHANGED:
                taken.add_request(param=name, alias=alias)
        self._metadata_request = request
        return self


def _declared(kind: type, method: str) -> dict[str, Any]:
    """Return the metadata that a method takes, each with its class's request or else None."""
    if not inspect.isfunction(function := getattr(kind, method, None)):
        return {}
    _, *parameters = inspect.signature(function).parameters.values()
    named = (p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
    aliases = dict.fromkeys(name for name in named if name not in _DATA)
    for base in reversed(kind.__mro__):
        for attribute, value in vars(base).items():
            if attribute.endswith(f"__metadata_request__{method}"):
                aliases |= value
    return aliases

"""scikit-learn's metadata routing, for the further arguments that a subclass's methods take."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any

_METHODS = ("fit", "partial_fit", "transform", "inverse_transform")
_DATA = ("X", "y", "Y", "Xt", "yt", "raw_documents")


def get_metadata_routing(self: Any) -> Any:
    """Tell scikit-learn's routers which metadata each method takes, and whether it wants them."""
    from sklearn.utils.metadata_routing import UNUSED, MetadataRequest

    # `clone` carries over an attribute of this name.
    if (chosen := vars(self).get("_metadata_request")) is not None:
        request = copy.deepcopy(chosen)
    else:
        request = MetadataRequest(owner=type(self).__name__)
        for method in _METHODS:
            # `add_request` would mark these as the user's choice, which stops automatic requests.
            declared = _declared(type(self), method).items()
            getattr(request, method).requests.update(
                (name, wish) for name, wish in declared if wish != UNUSED
            )
    if getattr(self, "_auto_request_sample_weight", True):
        _auto_request_sample_weight(request)
    return request


def _auto_request_sample_weight(request: Any) -> None:
    """Ask for `sample_weight` wherever it is taken, as scikit-learn's classes do from 1.10."""
    for method in _METHODS:
        taken = getattr(request, method)
        if "sample_weight" in taken.requests and hasattr(taken, "add_auto_request"):
            taken.add_auto_request("sample_weight")


def setter(method: str) -> Any:
    """Make `set_<method>_request`. It exists only where that method takes metadata."""

    def bound(self: Any) -> Callable[..., Any]:
        if not _declared(type(self), method):
            raise AttributeError(f"{type(self).__name__}.{method} takes no metadata to request")
        return functools.partial(_set_request, self, method)

    return property(bound, doc=f"Say which metadata a router is to pass to ``{method}``.")


def _set_request(estimator: Any, method: str, /, **wishes: Any) -> Any:
    from sklearn import get_config
    from sklearn.utils.metadata_routing import UNCHANGED

    if not get_config()["enable_metadata_routing"]:
        raise RuntimeError(
            f"set_{method}_request needs sklearn.set_config(enable_metadata_routing=True)"
        )
    request = get_metadata_routing(estimator)
    taken = getattr(request, method)
    for name, wish in wishes.items():
        if name not in taken.requests:
            raise TypeError(f"{method} takes {', '.join(taken.requests)}, and no {name:.80}")
        if wish != UNCHANGED:
            taken.add_request(param=name, alias=wish)
    estimator._metadata_request = request
    return estimator


def _declared(kind: type, method: str) -> dict[str, Any]:
    """Return the metadata that a method takes, each with its class's wish or else None."""
    if not inspect.isfunction(function := getattr(kind, method, None)):
        return {}
    _, *parameters = inspect.signature(function).parameters.values()
    named = (p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
    wishes = dict.fromkeys(name for name in named if name not in _DATA)
    for base in reversed(kind.__mro__):
        for attribute, value in vars(base).items():
            if attribute.endswith(f"__metadata_request__{method}"):
                wishes |= value
    return wishes

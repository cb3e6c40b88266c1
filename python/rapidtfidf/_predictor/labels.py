"""The classes of a predictor as JSON."""

import re
from typing import Any

import numpy as np

from .._errors import InvalidParameterError, brief
from .._types import Array

_PLAIN_DTYPE = re.compile(r"[<>|]([biuf][1248]|[US]\d{1,6}|O|[Mm]8\[\w{1,8}\])")
_MOST_BYTES = 1 << 30


def encode(classes: Array | list[Array] | None) -> Any:
    """A model with several outputs has a list, and a regressor has None."""
    if not isinstance(classes, np.ndarray):
        return classes and list(map(encode, classes))
    if classes.dtype.kind == "S":
        values = [label.decode("latin-1") for label in classes.tolist()]
    elif classes.dtype.kind in "Mm":
        values = classes.astype(np.int64).tolist()
    else:
        values = [v.item() if isinstance(v, np.generic) else v for v in classes.tolist()]
    if not _PLAIN_DTYPE.fullmatch(classes.dtype.str) or not _are_plain(values):
        raise InvalidParameterError(
            f"a model file holds only plain data, but the classes are {brief(classes)}: use pickle"
        )
    return {"dtype": classes.dtype.str, "values": values}


def decode(encoded: Any) -> Any:
    if isinstance(encoded, list):
        return list(map(_decoded, encoded))
    return None if encoded is None else _decoded(encoded)


def _decoded(encoded: dict[str, Any]) -> Array:
    name, values = encoded["dtype"], encoded["values"]
    # A dtype that numpy is given as text can ask for any amount of memory.
    is_sound = _PLAIN_DTYPE.fullmatch(name) and type(values) is list and _are_plain(values)
    if not is_sound or np.dtype(name).itemsize * len(values) > _MOST_BYTES:
        raise ValueError("the classes are not valid")
    return np.array([v.encode("latin-1") for v in values] if "S" in name else values, name)


def _are_plain(values: list[Any]) -> bool:
    return all(type(value) in (str, int, float, bool) for value in values)

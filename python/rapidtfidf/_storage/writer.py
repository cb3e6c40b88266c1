"""Writes a plain record of an estimator. It knows no estimator."""

import json
import os
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._errors import InvalidParameterError
from . import atomic, plain

VERSION = 1
STATISTICS = "statistics."


class Record(NamedTuple):
    kind: str
    params: dict[str, Any]
    # What was learnt, as builtins and numpy arrays.
    state: dict[str, Any]


def write(record: Record, path: str | os.PathLike[str]) -> None:
    params, fitted = encode_params(record.params), dict(record.state)
    arrays = fitted.pop("vocabulary", None) or {}
    if "columns" in arrays:
        raise unsavable("some terms are not strings")
    arrays |= {k: array for k in ("idf", "df") if (array := fitted.pop(k, None)) is not None}
    for name, value in (fitted.pop("statistics", None) or {}).items():
        if isinstance(value, np.ndarray):
            arrays[STATISTICS + name] = value
        else:
            fitted.setdefault("statistics", {})[name] = value
    if (scheme := fitted.get("scheme")) and "params" in scheme:
        fitted["scheme"] = scheme | {"params": encode_params(scheme["params"])}
    metadata = {
        "version": str(VERSION),
        "class": record.kind,
        "unicode": _core.UNICODE_VERSION,
        "snowball": _core.SNOWBALL_VERSION,
        "params": json.dumps(params, sort_keys=True),
        "fitted": json.dumps(fitted, sort_keys=True, default=plain.encode),
    }
    with atomic.replacing(path) as file:
        _core.write_file(file, metadata, arrays)


def unsavable(reason: str) -> Exception:
    return InvalidParameterError(f"a model file holds only plain data, but {reason}: use pickle")


def encode_params(params: dict[str, Any]) -> dict[str, Any]:
    if params.get("input", "content") != "content":
        raise unsavable(f"input={params['input']!r} would let a loaded model read files")
    encoded = {}
    for name, value in params.items():
        if callable(value) and name != "dtype":
            raise unsavable(f"{name} is a callable")
        try:
            encoded[name] = plain.encode(value)
        except TypeError as error:
            raise unsavable(f"{name} {error}") from None
    return encoded

"""Writes a model file from plain records of estimators."""

import json
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._analysis.versions import Versions, current
from .._errors import InvalidParameterError
from .._types import Array
from . import files, values

# The format that is written.
VERSION = 3
STATISTICS = "statistics."
_ASSIGNABLE = {"is_fixed", "n_features_in_", "feature_names_in_"}


class Record(NamedTuple):
    kind: str
    params: dict[str, Any]
    # The fit, as builtins and numpy arrays, or None if only the parameters are wanted.
    state: dict[str, Any] | None
    versions: Versions | None


def write(record: Record, destination: Any) -> None:
    metadata, arrays = _described(record)
    _write(_header(record.kind) | metadata, arrays, destination)


def write_container(
    kind: str, facts: Any, arrays: dict[str, Array], parts: list[Record], destination: Any
) -> None:
    """Write an index or a predictor: its own facts and arrays, and the estimators within it."""
    described = [_described(part) for part in parts]
    metadata = _header(kind)
    metadata["fitted"] = json.dumps(facts, sort_keys=True)
    metadata["parts"] = json.dumps([theirs for theirs, _ in described])
    for nth, (_, theirs) in enumerate(described):
        arrays = arrays | {f"{nth}.{name}": array for name, array in theirs.items()}
    _write(metadata, arrays, destination)


def _header(kind: str) -> dict[str, str]:
    """An estimator that was fitted under other versions states its own in place of these."""
    versions = {"unicode": _core.UNICODE_VERSION} | _as_text(current())
    return {"version": str(VERSION), "class": kind} | versions


def _as_text(versions: Versions) -> dict[str, str]:
    return {name: str(value) for name, value in versions._asdict().items()}


def _write(metadata: dict[str, str], arrays: dict[str, Array], destination: Any) -> None:
    with files.writing(destination) as file:
        _core.write_file(file, metadata, arrays)


def _described(record: Record) -> tuple[dict[str, str], dict[str, Array]]:
    params = encode_params(record.params)
    fitted, arrays = (None, {}) if record.state is None else _split(record.state)
    metadata = {
        "class": record.kind,
        "params": json.dumps(params, sort_keys=True),
        "fitted": json.dumps(fitted, sort_keys=True),
    }
    if record.versions and record.versions != current():
        metadata |= _as_text(record.versions)
    if numbers := values.exact_numbers(record.params):
        metadata["numbers"] = json.dumps(numbers, sort_keys=True)
    return metadata, arrays


def _split(state: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return what goes into the header, ready for JSON, and the arrays."""
    fitted = {name: value for name, value in state.items() if name != "versions"}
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
        if numbers := values.exact_numbers(scheme["params"]):
            fitted["scheme"]["numbers"] = numbers
    return fitted | _assignable(fitted), arrays


def _assignable(fitted: dict[str, Any]) -> dict[str, Any]:
    """Encode the attributes to which a user can have assigned anything."""
    plain = {name: encoded(name, fitted[name]) for name in fitted.keys() & _ASSIGNABLE}
    if plain.get("is_fixed") not in (None, False, True):
        raise unsavable("fixed_vocabulary_ is neither True nor False")
    if not is_count(plain.get("n_features_in_", 0)):
        raise unsavable("n_features_in_ is not a count")
    if not isinstance(plain.get("feature_names_in_", []), list | dict):
        raise unsavable("feature_names_in_ is not a collection of names")
    return plain


def is_count(value: Any) -> bool:
    return isinstance(value, int) and 0 <= value < 2**63


def unsavable(reason: str) -> Exception:
    return InvalidParameterError(f"a model file holds only plain data, but {reason}: use pickle")


def encode_params(params: dict[str, Any]) -> dict[str, Any]:
    if params.get("input", "content") != "content":
        raise unsavable(f"input={params['input']!r:.40} would let a loaded model read files")
    return {name: encoded(name, value) for name, value in params.items()}


def encoded(name: str, value: Any) -> Any:
    if isinstance(value, type) and name != "dtype":
        raise unsavable(f"{name} is a callable")
    try:
        return values.encode(value)
    except TypeError as error:
        raise unsavable(f"{name} {error}") from None

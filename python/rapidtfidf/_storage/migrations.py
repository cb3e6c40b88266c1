"""All that exists only so that stored files and pickles open. It deals in plain data alone.

A model also keeps the analysis that it was fitted with: see `Versions` in `_analysis/versions.py`.
"""

import json
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import numpy as np

from .._core import as_idf
from .._types import Array

# The attribute of a pickle's state that holds the fit, and the version of its layout.
STATE_KEY = "_rapidtfidf"
STATE_VERSION = 2

# The versions of analysis, Snowball and Unicode before they were recorded.
_FIRST_VERSIONS = {"analysis": 1, "snowball": "2026-08-04", "forms": "16.0.0"}
_EXTENDED_VECTORIZERS = "TextVectorizer", "BM25Vectorizer"

# Pickles find these functions in the package. They also name what is in `_errors.py`.
_PICKLED_FUNCTIONS = {
    "_analyze": "_analysis.steps:run_all",
    "_preprocess": "_analysis.steps:preprocess",
    "_in_form": "_analysis.steps:normalize",
    "_script_words": "_analysis.steps:script_words",
    "_model_from_state": "_estimators.state:from_plain",
}


def publish(package: dict[str, Any]) -> None:
    """Make pickles name the package, so that its private modules are free to move."""
    home = package["__name__"]
    package |= {name: resolve_name(f"{home}.{path}") for name, path in _PICKLED_FUNCTIONS.items()}
    for name in (*package["__all__"], *_PICKLED_FUNCTIONS):
        if callable(member := package[name]):
            member.__module__, member.__qualname__ = home, name
    for name in _EXTENDED_VECTORIZERS:
        # An instance that was pickled before there was such a parameter does not normalize.
        package[name].normalize = None


def check_state_version(version: int) -> None:
    if version > STATE_VERSION:
        raise ValueError(
            f"this pickle has state version {version}, from a newer rapidtfidf; "
            f"this release reads versions up to {STATE_VERSION}"
        )


def upgrade_metadata(metadata: dict[str, str]) -> dict[str, str]:
    """Formats 1 and 2 record only some of the versions."""
    is_old = int(metadata["version"]) < 3
    return {k: str(v) for k, v in _FIRST_VERSIONS.items()} | metadata if is_old else metadata


def upgrade_params(class_name: str, params: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 leave out a `normalize` of None, which is no longer the default."""
    return {"normalize": None} | params if class_name in _EXTENDED_VECTORIZERS else params


def upgrade_state(state: dict[str, Any]) -> dict[str, Any]:
    """Complete a vectorizer's fit from a pickle of state version 1."""
    if "params" in (scheme := state.get("scheme") or {}):
        state = state | {"scheme": scheme | {"params": {"normalize": None} | scheme["params"]}}
    return {"versions": tuple(_FIRST_VERSIONS.values())} | state


def upgrade_predictor(spec: dict[str, Any]) -> dict[str, Any]:
    """Before format 3, and in pickles of state version 1, a predictor has only vectorizers."""
    return {"cleaners": [None] * len(spec["prefixes"]), "inputs": [], "splits": []} | spec


def upgrade_index(arrays: dict[str, Array]) -> dict[str, Array]:
    """Format 2 has the command's ids as a list in JSON."""
    if "names" not in arrays:
        return arrays
    names = json.loads(arrays["names"].tobytes())
    if type(names) is not list or not set(map(type, names)).isdisjoint([list, dict]):
        raise ValueError("the names of the rows are not valid")

    def number(name: Any) -> int:
        tag = {str: "s", int: "i"}.get(type(name), "j")
        label = tag + (name if tag == "s" else json.dumps(name))
        return labels.setdefault(label.encode("utf-8", "surrogatepass"), len(labels))

    labels: dict[bytes, int] = {}
    return arrays | {
        "row_ids": np.array([2**32 - 1 if it is None else number(it) for it in names], np.uint32),
        "id_text": np.frombuffer(b"".join(labels), np.uint8),
        "id_lengths": np.array(list(map(len, labels)), np.uint32),
    }


def take_stray_state(attributes: dict[str, Any]) -> Any:
    """Remove and return a fit that unpickling left among a vectorizer's attributes, if any.

    That happens under a subclass's own `__getstate__` or `__setstate__`, and where a pickle of
    scikit-learn's has found our class under that one's name.
    """
    if "vocabulary_" not in attributes:
        return attributes.pop("_fit_result", None) or attributes.pop(STATE_KEY, None)
    state = state_from_sklearn(attributes)
    for name in "vocabulary_", "fixed_vocabulary_", "stop_words_", "_tfidf":
        attributes.pop(name, None)
    return state


def state_from_sklearn(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fit of one of scikit-learn's vectorizers, given its `__dict__`."""
    state = {"is_fixed": attributes.get("fixed_vocabulary_"), "versions": None}
    if (columns := attributes.get("vocabulary_")) is not None:
        state["vocabulary"] = {"columns": {term: int(at) for term, at in columns.items()}}
    # The weighting in force is that of the last fit, which only the inner transformer has.
    if (inner := attributes.get("_tfidf")) is not None:
        state["scheme"] = {"norm": inner.norm, "sublinear_tf": bool(inner.sublinear_tf)}
        idf: Array | None = upgrade_transformer(vars(inner)).get("idf_")
        state["idf"] = None if idf is None else as_idf(idf).copy()
    return state


def upgrade_transformer(attributes: dict[str, Any]) -> dict[str, Any]:
    """Before 1.5, scikit-learn kept the idf on the diagonal of a matrix."""
    if "_idf_diag" not in attributes:
        return attributes
    others = {name: value for name, value in attributes.items() if name != "_idf_diag"}
    return others | {"idf_": attributes["_idf_diag"].diagonal()}

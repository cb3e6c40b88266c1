"""Reads a model file. The file cannot be trusted, so every value is checked."""

import json
import os
import re
from typing import Any

import numpy as np

from .. import _core
from .._analysis.versions import Versions, current
from .._estimators import parameters
from .._estimators.bm25 import BM25Vectorizer
from .._estimators.count import CountVectorizer
from .._estimators.hashing import HashingVectorizer
from .._estimators.text import TextVectorizer
from .._estimators.tfidf import TfidfVectorizer
from .._estimators.transformer import TfidfTransformer
from .._predictor.predictor import Predictor
from .._search.index import Index
from .._types import Array
from . import files, migrations, values
from .save import STATISTICS, VERSION, encode_params, is_count

_DROP_INS = CountVectorizer, HashingVectorizer, TfidfTransformer, TfidfVectorizer
_EXTENDED = BM25Vectorizer, TextVectorizer
_CLASSES: dict[str, Any] = {kind.__name__: kind for kind in (*_DROP_INS, *_EXTENDED)}
# These hold estimators.
_CONTAINERS: dict[str, Any] = {"Index": Index, "Predictor": Predictor}

# What goes wrong when a header's values have the wrong types, or are missing.
_WRONG_VALUES = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)
_MALFORMED = (*_WRONG_VALUES, RecursionError, re.error)


def load(path: str | os.PathLike[str] | files.Readable) -> Any:
    """Return what ``save`` wrote to a file. No code in the file is run.

    Parameters
    ----------
    path : path or binary file object
        A file object is read from its position to its end, and left open.

    Raises
    ------
    ValueError
        If the file is not a model, is truncated or altered, or is from a newer release.

    Examples
    --------
    >>> from rapidtfidf import TfidfVectorizer, load
    >>> TfidfVectorizer().fit(["red fox", "grey fox"]).save("foxes.model")
    >>> load("foxes.model").vocabulary_
    {'fox': 0, 'grey': 1, 'red': 2}
    """
    name = files.name_of(path)
    with files.reading(path) as file:
        try:
            metadata, arrays = _core.read_file(file, VERSION)
        except ValueError as error:
            raise ValueError(f"{name} {error}") from None
    try:
        return _rebuild(metadata, arrays)
    except _MALFORMED as error:
        # A traceback would show the cause in full, and that can quote any amount of the file.
        raise ValueError(f"{name} was altered, and is no valid model: {error!r:.300}") from None


def _rebuild(metadata: dict[str, str], arrays: dict[str, Array]) -> Any:
    _require(1 <= int(metadata["version"]) <= VERSION, "the version")
    metadata = migrations.upgrade_metadata(metadata)
    # A view would keep the whole file in memory. An index makes copies of its own.
    is_index = metadata["class"] == "Index"
    arrays = {k: v if is_index and not k.startswith("0.") else v.copy() for k, v in arrays.items()}
    if (container := _CONTAINERS.get(metadata["class"])) is None:
        return _estimator(metadata, arrays)
    parts = []
    for nth, part in enumerate(json.loads(metadata["parts"])):
        theirs = _with_prefix(f"{nth}.", arrays)
        parts.append(_estimator(metadata | part, theirs, may_be_unfitted=True))
    return container._from_parts(json.loads(metadata["fitted"]), arrays, parts)


def _with_prefix(prefix: str, arrays: dict[str, Array]) -> dict[str, Array]:
    return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}


def _estimator(
    metadata: dict[str, str], arrays: dict[str, Array], may_be_unfitted: bool = False
) -> Any:
    _require("idf" not in arrays or arrays["idf"].dtype.kind == "f", "idf")
    kind, fitted = _CLASSES[metadata["class"]], json.loads(metadata["fitted"])
    numbers = json.loads(metadata.get("numbers", "{}"))
    estimator = _construct(kind, json.loads(metadata["params"]), numbers)
    common = {"version": migrations.STATE_VERSION, "versions": _versions(metadata)}
    if may_be_unfitted and fitted is None:
        estimator.__setstate__({migrations.STATE_KEY: common})
        return estimator
    if kind is TfidfTransformer:
        estimator.__setstate__(_transformer_state(fitted, arrays))
    elif kind is not HashingVectorizer:
        state = common | _vectorizer_state(kind, fitted, arrays)
        estimator.__setstate__({migrations.STATE_KEY: state})
    estimator._check_usable()
    return estimator


def _versions(metadata: dict[str, str]) -> Versions:
    analysis = int(metadata["analysis"])
    _require(1 <= analysis <= current().analysis, "the version of the analysis")
    return Versions(analysis, str(metadata["snowball"]), str(metadata["forms"]))


def _transformer_state(fitted: dict[str, Any], arrays: dict[str, Array]) -> dict[str, Any]:
    state: dict[str, Any] = {"idf_": arrays["idf"]} if "idf" in arrays else {}
    if "n_features_in_" in fitted:
        state["n_features_in_"] = _count(fitted["n_features_in_"])
    if "feature_names_in_" in fitted:
        state["feature_names_in_"] = np.fromiter(values.decode(fitted["feature_names_in_"]), object)
    return state


def _vectorizer_state(
    kind: Any, fitted: dict[str, Any], arrays: dict[str, Array]
) -> dict[str, Any]:
    is_extended, scheme = kind in _EXTENDED, fitted["scheme"]
    statistics = fitted.get("statistics") if is_extended else None
    has_terms = "text" in arrays or not statistics
    _require(fitted["is_fixed"] in (None, False, True), "is_fixed")
    if is_extended:
        _require(not has_terms or {"idf", "df"} <= arrays.keys(), "idf or df")
        figures = {key: _count(scheme[key]) for key in ("n_documents", "length") if has_terms}
        as_fitted = _construct(kind, scheme["params"], scheme.get("numbers", {}))
        scheme = {"params": as_fitted.get_params(deep=False)} | figures
    elif kind is TfidfVectorizer:
        _require(parameters.RULES["norm"].allows(scheme["norm"]), "the norm")
        scheme = {"norm": scheme["norm"], "sublinear_tf": bool(scheme["sublinear_tf"])}
    theirs = _with_prefix(STATISTICS, arrays)
    return {
        "vocabulary": {name: arrays[name] for name in ("text", "lengths")} if has_terms else None,
        "is_fixed": fitted["is_fixed"],
        "scheme": None if kind is CountVectorizer else scheme,
        "idf": arrays.get("idf"),
        "df": arrays.get("df"),
        "statistics": statistics | theirs if statistics else None,
    }


def _construct(kind: Any, encoded: dict[str, Any], numbers: dict[str, Any]) -> Any:
    encoded = migrations.upgrade_params(kind.__name__, encoded)
    params = {name: values.decode(value) for name, value in encoded.items()}
    params |= values.restore_numbers(numbers)
    _require(encode_params(params) == encoded, "a parameter")
    estimator = kind(**params)
    estimator._check_rules()
    return estimator


def _count(value: Any) -> int:
    _require(is_count(value), "a count")
    return int(value)


def _require(is_valid: bool, what: str) -> None:
    if not is_valid:
        raise ValueError(f"{what} is not valid")

"""Saves an estimator as data alone, and makes one again from data that cannot be trusted."""

import json
import os
import re
from typing import Any

import numpy as np

from . import _atomic, _container, _core, _parameters, _plain, _weights
from ._bm25 import BM25Vectorizer
from ._count import CountVectorizer
from ._errors import InvalidParameterError, warn
from ._estimator import Estimator, methods_overridden_on
from ._fitted import VocabularyVectorizer
from ._frozen import FrozenVectorizer
from ._hashing import HashingVectorizer
from ._model import Model, _model_from_state
from ._plan import make_plan
from ._text import TextVectorizer
from ._tfidf import TfidfVectorizer
from ._transformer import TfidfTransformer
from ._vectorizer import Vectorizer
from ._weights import Array

VERSION = 1

_STATISTICS = "statistics."

_CLASSES: dict[str, type[Estimator]] = {
    cls.__name__: cls
    for cls in (
        BM25Vectorizer,
        CountVectorizer,
        HashingVectorizer,
        TextVectorizer,
        TfidfTransformer,
        TfidfVectorizer,
    )
}

# What goes wrong when a header's values have the wrong types, or are missing.
_MALFORMED = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    re.error,
)


def save(estimator: Estimator, path: str | os.PathLike[str]) -> None:
    kind = type(estimator)
    if _CLASSES.get(kind.__name__) is not kind:
        raise _unsavable(f"{kind.__name__} is a subclass")
    if overridden := methods_overridden_on(estimator):
        raise _unsavable(f"{overridden[0]} is overridden")
    params = _encode_params(estimator.get_params(deep=False))
    _parameters.check(estimator, params, estimator._parameter_rules)
    fitted, arrays = _describe_fit(estimator)
    _check_usable(estimator)
    metadata = {
        "version": str(VERSION),
        "class": kind.__name__,
        "unicode": _core.UNICODE_VERSION,
        "snowball": _core.SNOWBALL_VERSION,
        "params": json.dumps(params, sort_keys=True),
        "fitted": json.dumps(fitted, sort_keys=True),
    }
    with _atomic.replacing(path) as file:
        _container.write(file, metadata, arrays)


def load(path: str | os.PathLike[str]) -> Any:
    """Return the estimator that ``save`` wrote to a file. No code in the file is run.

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
    name = os.fspath(path)
    try:
        header, body = _container.read(path)
    except ValueError as error:
        raise ValueError(f"{name} {error}") from None
    try:
        entries = json.loads(header)
        metadata = entries.pop("__metadata__")
        if (version := int(metadata["version"])) <= VERSION:
            return _rebuild(metadata, _container.arrays_in(entries, body))
    except _MALFORMED as error:
        raise ValueError(f"{name} was altered, and is no valid model: {error!r:.300}") from error
    raise ValueError(
        f"{name} has format version {version}, from a newer rapidtfidf; this release reads "
        f"versions up to {VERSION}, so upgrade it"
    )


def _unsavable(reason: str) -> Exception:
    return InvalidParameterError(f"a model file holds only plain data, but {reason}: use pickle")


def _encode_params(params: dict[str, Any]) -> dict[str, Any]:
    if params.get("input", "content") != "content":
        raise _unsavable(f"input={params['input']!r} would let a loaded model read files")
    encoded = {}
    for name, value in params.items():
        if callable(value) and name != "dtype":
            raise _unsavable(f"{name} is a callable")
        try:
            encoded[name] = _plain.encode(value)
        except TypeError as error:
            raise _unsavable(f"{name} {error}") from None
    return encoded


def _describe_fit(estimator: Estimator) -> tuple[dict[str, Any], dict[str, Array]]:
    if isinstance(estimator, VocabularyVectorizer):
        return _describe_model(estimator)
    if not estimator.__sklearn_is_fitted__():
        raise estimator._not_fitted()
    learnt = vars(estimator) if isinstance(estimator, TfidfTransformer) else {}
    fitted: dict[str, Any] = {
        k: _plain.encode(learnt[k]) for k in ("n_features_in_", "feature_names_in_") if k in learnt
    }
    return fitted, {"idf": _weights.as_idf(learnt["idf_"])} if "idf_" in learnt else {}


def _describe_model(vectorizer: VocabularyVectorizer) -> tuple[dict[str, Any], dict[str, Array]]:
    try:
        model, vocabulary = vectorizer._usable_model()
    except ValueError:
        # Batches may not yet have given any terms, and the job must be able to stop all the same.
        if vectorizer._fit_result.stream is None:
            raise
    else:
        if vocabulary.table().foreign.numbers:
            raise _unsavable("some terms are not strings")
        _check_lengths(model)
    state = vectorizer._fit_result.state()
    if (scheme := state["scheme"]) and "params" in scheme:
        scheme = scheme | {"params": _encode_params(scheme["params"])}
    fitted = {"is_fixed": state["is_fixed"], "scheme": scheme}
    arrays = (state["vocabulary"] or {}) | {
        k: state[k] for k in ("idf", "df") if state[k] is not None
    }
    for name, value in (state["statistics"] or {}).items():
        if isinstance(value, np.ndarray):
            arrays[_STATISTICS + name] = value
        else:
            fitted.setdefault("statistics", {})[name] = value
    return fitted, arrays


def _rebuild(metadata: dict[str, str], arrays: dict[str, Array]) -> Estimator:
    _require(int(metadata["version"]) >= 1, "the version")
    kind, fitted = _CLASSES[metadata["class"]], json.loads(metadata["fitted"])
    estimator = _construct(kind, json.loads(metadata["params"]))
    idf = arrays.get("idf")
    _require(idf is None or idf.dtype.kind == "f", "idf")
    if isinstance(estimator, VocabularyVectorizer):
        estimator._fit_result = model = _rebuild_model(kind, fitted, arrays)
        _warn_of_other_stems(model, metadata["snowball"])
    elif isinstance(estimator, TfidfTransformer):
        if idf is not None:
            estimator.idf_ = idf
        if "n_features_in_" in fitted:
            estimator.n_features_in_ = _count(fitted["n_features_in_"])
        if "feature_names_in_" in fitted:
            estimator.feature_names_in_ = np.fromiter(
                _plain.decode(fitted["feature_names_in_"]), object
            )
    _check_usable(estimator)
    return estimator


def _rebuild_model(
    kind: type[Estimator], fitted: dict[str, Any], arrays: dict[str, Array]
) -> Model:
    is_frozen, statistics = issubclass(kind, FrozenVectorizer), fitted.get("statistics")
    has_terms = "text" in arrays or not (is_frozen and statistics)
    _require(fitted["is_fixed"] in (None, False, True), "is_fixed")
    _require(not (is_frozen and has_terms) or {"idf", "df"} <= arrays.keys(), "idf or df")
    state = {
        "vocabulary": {name: arrays[name] for name in ("text", "lengths")} if has_terms else None,
        "is_fixed": fitted["is_fixed"],
        "scheme": _scheme(kind, fitted["scheme"], has_terms),
        "idf": arrays.get("idf"),
        "df": arrays.get("df"),
    }
    if is_frozen and statistics:
        theirs = (name for name in arrays if name.startswith(_STATISTICS))
        state["statistics"] = statistics | {
            name.removeprefix(_STATISTICS): arrays[name] for name in theirs
        }
    model = _model_from_state(state)
    for each in model.stream.made if model.stream else [model]:
        _check_lengths(each)
    return model


def _check_usable(estimator: Estimator) -> None:
    if not isinstance(estimator, Vectorizer):
        return
    model = estimator._fit_result if isinstance(estimator, VocabularyVectorizer) else Model()
    if model.stream and not model.stream.made:
        # These statistics may give no terms yet, but their analysis must work.
        make_plan(estimator._with(model.frozen_params or {}))
    else:
        estimator._cached_route()


def _construct(kind: type[Estimator], encoded: dict[str, Any]) -> Estimator:
    params = {name: _plain.decode(value) for name, value in encoded.items()}
    _require(_encode_params(params) == encoded, "a parameter")
    estimator = kind(**params)
    _parameters.check(estimator, params, estimator._parameter_rules)
    return estimator


def _scheme(kind: type[Estimator], stored: Any, has_terms: bool) -> dict[str, Any] | None:
    if issubclass(kind, FrozenVectorizer):
        params = _construct(kind, stored["params"]).get_params(deep=False)
        return {"params": params} | {
            key: _count(stored[key]) for key in ("n_documents", "length") if has_terms
        }
    if kind is TfidfVectorizer:
        _require(_parameters.RULES["norm"].allows(stored["norm"]), "the norm")
        return {"norm": stored["norm"], "sublinear_tf": bool(stored["sublinear_tf"])}
    return None


def _count(value: Any) -> int:
    _require(isinstance(value, int) and 0 <= value < 2**63, "a count")
    return int(value)


def _check_lengths(model: Model) -> None:
    for name, values in {"idf_": model.idf, "df_": model.df}.items():
        if values is not None and len(values) != len(model.vocabulary or ()):
            raise ValueError(f"{name} and the vocabulary differ in length")


def _require(is_valid: bool, what: str) -> None:
    if not is_valid:
        raise ValueError(f"{what} is not valid")


def _warn_of_other_stems(model: Model, snowball: str) -> None:
    stemmer = (model.frozen_params or {}).get("stemmer")
    if stemmer and snowball != _core.SNOWBALL_VERSION:
        warn(
            f"the model was stemmed by Snowball {snowball!r}, but this release has "
            f"{_core.SNOWBALL_VERSION!r}: a few words may no longer find their terms"
        )

"""Unwraps the steps of a pipeline, and words the error for one that a predictor cannot take."""

from typing import Any

import sklearn
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

from .._estimators.base import methods_overridden_on

VERSION = tuple(int(number) for number in sklearn.__version__.split(".")[:2])

# Steps in order, each with its path.
Chain = list[tuple[Any, str]]


def refusal(step: Any, place: str, reason: str = "") -> TypeError:
    kind = repr(step) if isinstance(step, str) else f"{type(step).__module__}.{type(step).__name__}"
    return TypeError(
        f"a Predictor cannot reproduce {place}, a {kind}{reason}. It takes vectorizers, unions and "
        "column transformers, selectors, scalers and TruncatedSVD before a linear model, and no "
        "subclass of these; from_sklearn speeds up any other pipeline"
    )


def unwrapped(step: Any, place: str) -> Any:
    """Return the estimator to which a fitted search, or a frozen one, passes every call."""
    if overridden := methods_overridden_on(step) if hasattr(step, "__dict__") else None:
        raise refusal(step, place, f" whose {overridden[0]} is overridden")
    if type(step) is FrozenEstimator:
        return unwrapped(step.estimator, place)
    if not (isinstance(step, BaseSearchCV) and type(step).__module__.startswith("sklearn.")):
        return step
    if not step.refit:
        raise refusal(step, place, " with refit=False")
    check_is_fitted(step)
    return unwrapped(step.best_estimator_, place)


def flattened(step: Any, path: str = "") -> Chain:
    """Return the steps that do something, from pipelines at any depth, each with its path."""
    step = unwrapped(step, place_of(path))
    if type(step) is not Pipeline:
        return [(step, path)]
    active = [(name, each) for name, each in step.steps if each not in (None, "passthrough")]
    return [found for name, each in active for found in flattened(each, f"{path}{name}__")]


def place_of(path: str) -> str:
    return f"the step {path.removesuffix('__')!r}" if path else "the model"


def is_identity(step: Any) -> bool:
    """A fitted `ColumnTransformer` has such a function in place of "passthrough"."""
    return step == "passthrough" or (type(step) is FunctionTransformer and step.func is None)

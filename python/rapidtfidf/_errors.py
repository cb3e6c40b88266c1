"""The exceptions and warnings that users see."""

import functools
import reprlib
import sys
import warnings
from types import FrameType
from typing import Any, TypeVar, cast

import numpy as np

E = TypeVar("E", bound=Exception)


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before it was fitted.

    Once the program has imported scikit-learn, its ``NotFittedError`` catches this one too.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return not_fitted, self.args


class InvalidParameterError(ValueError, TypeError):
    """A parameter has a value or a type that it cannot take."""


class NoSuchRowError(ValueError, IndexError):
    """An index never had this row, or has it no longer."""


class InvalidDocumentError(ValueError, AttributeError, TypeError):
    """A document is not text. scikit-learn raises any of the three bases for that."""

    def __init__(self, found: str, row: int | None = None, advice: str = "") -> None:
        super().__init__(found, row, advice)

    def __str__(self) -> str:
        found, row, advice = self.args
        where = "" if row is None else f" in row {row}"
        return f"{found} is an invalid document{where}: {advice or 'expected str or bytes'}"


def brief(value: object) -> str:
    """Return a `repr` that is short enough for a message, whatever the value."""
    return f"{reprlib.repr(value):.200}"


def invalid_document(document: object, row: int | None = None) -> InvalidDocumentError:
    found = f"{brief(document)} ({type(document).__name__})"
    found = "None" if document is None else "np.nan" if document is np.nan else found
    if isinstance(document, list | tuple | np.ndarray):
        advice = "expected str or bytes. A vectorizer takes lists of tokens with analyzer=list"
        return InvalidDocumentError(found, row, advice)
    return InvalidDocumentError(found, row)


def not_fitted(message: str) -> NotFittedError:
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
    return (NotFittedError if theirs is None else _shared_with(theirs))(message)


@functools.cache
def _shared_with(theirs: type) -> type[NotFittedError]:
    shared = type("NotFittedError", (NotFittedError, theirs), {"__module__": __package__})
    return cast(type[NotFittedError], shared)


def naming(error: E, *names: str, **phrases: str) -> E:
    """Record the parameters that the message names, so that the command can put its flags there.

    `error.parameters` maps each to the words that stand for it, which by default are its name.
    """
    vars(error)["parameters"] = {name: name for name in names} | phrases
    return error


def warn(message: str, *names: str, **phrases: str) -> None:
    """Give a UserWarning that points at the first caller outside the package. See `naming`."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and str(frame.f_globals.get("__package__")).partition(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(naming(UserWarning(message), *names, **phrases), stacklevel=level)


def pruned_terms_error(kind: str) -> ValueError:
    """Make the error of a `save` that has not been told whether to keep pruned terms."""
    return ValueError(
        f"this {kind} remembers the terms that min_df, max_df or max_features leave out: pass "
        "statistics=False to save it without them, or statistics=True to keep them and go on "
        "adding documents later"
    )

"""Checks and reads what users give as documents."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ._errors import InvalidDocumentError, invalid_document
from ._steps import Step


def check_collection(documents: Any) -> None:
    """Refuse the iterables whose items would be mistaken for documents."""
    if isinstance(documents, str):
        raise ValueError(
            "Iterable over raw text documents expected, but got one string: put it in a list"
        )
    # A Dask Series has columns too.
    if hasattr(type(documents), "columns") and getattr(documents, "ndim", 2) != 1:
        raise ValueError(
            f"a {type(documents).__name__} is a table, not a collection of documents: "
            "pass one column of it, such as table['text']"
        )


def read(encoding: str, decode_error: str, document: Any, row: int) -> str:
    """Make text of a document that is not a str."""
    if not isinstance(document, bytes):
        return refuse(document, row)
    try:
        return document.decode(encoding, decode_error)
    except UnicodeError as error:
        error.add_note(f"The document is in row {row}. See `encoding` and `decode_error`.")
        raise


def refuse(document: Any, row: int) -> str:
    if document is np.nan:
        raise InvalidDocumentError("np.nan", row)
    raise invalid_document(document, row)


def is_missing(document: Any) -> bool:
    if isinstance(document, float | np.floating):
        return bool(np.isnan(document))
    pandas = sys.modules.get("pandas")
    return document is None or (
        pandas is not None and (document is pandas.NA or document is pandas.NaT)
    )


def stand_in(missing: str, document: Any, row: int) -> str:
    """Return what the engine gets for a missing document: no text, which is also no tokens."""
    if missing == "empty":
        return ""
    raise InvalidDocumentError(repr(document), row, 'pass missing="empty" to take it as empty')


def read_unless_missing(
    missing: str, read: Callable[[Any, int], str], document: Any, row: int
) -> str:
    return stand_in(missing, document, row) if is_missing(document) else read(document, row)


def through(steps: Sequence[Step], missing: str | None, documents: Iterable[Any]) -> Iterator[Any]:
    """Pass each document through the steps, as the engine asks for it."""
    for row, document in enumerate(documents):
        if missing and is_missing(document):
            yield stand_in(missing, document, row)
            continue
        try:
            for step in steps:
                document = step(document)
        except InvalidDocumentError as error:
            found, known_row, advice = error.args
            error.args = found, row if known_row is None else known_row, advice
            raise
        yield document

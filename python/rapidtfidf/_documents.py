"""Checks and reads what users give as documents."""

from collections.abc import Iterable, Iterator, Sequence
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
    if hasattr(type(documents), "columns"):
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


def through(steps: Sequence[Step], documents: Iterable[Any]) -> Iterator[Any]:
    """Pass each document through the steps, as the engine asks for it."""
    for row, document in enumerate(documents):
        try:
            for step in steps:
                document = step(document)
        except InvalidDocumentError as error:
            found, known_row = error.args
            error.args = found, row if known_row is None else known_row
            raise
        yield document

"""Checks and reads what users give as documents."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import InvalidDocumentError, invalid_document
from . import columns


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


@dataclass(frozen=True)
class Reader:
    """What the engine asks about any input but a list of strings."""

    # The arguments of `bytes.decode`, unless a stage in Python decodes.
    decoding: tuple[str, str] | None = None
    # None leaves missing documents to the stages in Python, as scikit-learn does.
    missing: str | None = None

    def open(self, documents: Any, may_borrow: bool) -> Any:
        check_collection(documents)
        return columns.for_engine(documents) if may_borrow else columns.for_python(documents)

    def is_empty(self, document: Any, row: int) -> bool:
        """Say whether it is missing and counts as no text, which is also no tokens."""
        if self.missing is None or not _is_missing(document):
            return False
        if self.missing == "empty":
            return True
        raise InvalidDocumentError(repr(document), row, 'pass missing="empty" to take it as empty')

    def text_of(self, document: Any, row: int) -> str:
        if self.decoding and isinstance(document, bytes):
            try:
                return document.decode(*self.decoding)
            except UnicodeError as error:
                error.add_note(f"The document is in row {row}. See `encoding` and `decode_error`.")
                raise
        if self.is_empty(document, row):
            return ""
        raise invalid_document(document, row)

    def locate(self, error: BaseException, row: int) -> None:
        """Give its row to the error of a stage in Python."""
        if isinstance(error, InvalidDocumentError) and error.args[1] is None:
            error.args = error.args[0], row, error.args[2]


def _is_missing(document: Any) -> bool:
    if isinstance(document, float | np.floating):
        return bool(np.isnan(document))
    pandas = sys.modules.get("pandas")
    return document is None or bool(pandas and (document is pandas.NA or document is pandas.NaT))

"""Takes documents from the columns of Arrow, pandas and polars. None of them is imported here."""

import sys
from collections.abc import Iterable
from itertools import chain
from typing import Any

from .. import _core

_ROWS_AT_A_TIME = 1024


def for_engine(documents: Iterable[Any]) -> Iterable[Any] | _core.ArrowColumn:
    """Return text that lies in Arrow's buffers as it is, and anything else as Python objects."""
    exporter = _exporter(documents)
    column = None if exporter is None else _core.ArrowColumn.of(exporter)
    return for_python(documents) if column is None else column


def for_python(documents: Any) -> Iterable[Any]:
    """pyarrow's arrays would give their own scalars, and not str and None."""
    if not (hasattr(documents, "to_pylist") and hasattr(documents, "slice")):
        return documents  # type: ignore[no-any-return]
    starts = range(0, len(documents), _ROWS_AT_A_TIME)
    return chain.from_iterable(documents.slice(at, _ROWS_AT_A_TIME).to_pylist() for at in starts)


def _exporter(documents: Any) -> Any:
    """Columns of Python objects offer to export too, but they would copy or fail."""
    if pandas := sys.modules.get("pandas"):
        is_labelled = isinstance(documents, pandas.Series | pandas.Index)
        array = documents.array if is_labelled else documents
        if isinstance(array, pandas.arrays.ArrowExtensionArray):
            return array.__arrow_array__()
        if is_labelled:
            return None
    polars = sys.modules.get("polars")
    if polars and isinstance(documents, polars.Series) and documents.dtype == polars.Object:
        return None
    exports = hasattr(documents, "__arrow_c_stream__") or hasattr(documents, "__arrow_c_array__")
    return documents if exports else None

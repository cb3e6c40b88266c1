"""Results as pandas tables. pandas is imported only when one is asked for."""

from typing import Any

import numpy as np

from . import _core, _matrix, _weights
from ._plan import Plan
from ._threads import get_num_threads
from ._vocabulary import Table
from ._weights import Array, Output


def explain(plan: Plan, table: Table, output: Output, df: Array | None, text: Any) -> Any:
    import pandas as pd

    # Python's stages run once: a file cannot be read again, nor a generator of tokens.
    document = plan.prepare_one(text)
    if plan.settings["unit"] == "tokens":
        document = list(document)
    analyzer = plan.analyzer(table.foreign.find)

    def row(weighting: _core.Weighting, idf: Array | None = None) -> tuple[Array, Array]:
        engine = _core.Transformer(analyzer, table.core, weighting, get_num_threads)
        return engine.transform_one(document, idf)

    columns, counts = row(_weights.counts(np.dtype(np.int64), binary=False).weighting)
    _, tf = row(output.weighting.without_norm())
    stored, values = row(output.weighting, output.idf)
    weights = np.zeros_like(values, shape=len(columns))
    weights[np.searchsorted(columns, stored)] = values
    idf = np.ones(len(columns)) if output.idf is None else output.idf[columns]

    cells = {"count": counts, "tf": tf, "idf": idf, "weight": weights}
    if df is not None:
        cells["df"] = df[columns]
    frame = pd.DataFrame(cells, index=pd.Index(table.terms(columns), object, name="term"))
    return frame.sort_values("weight", ascending=False, kind="stable")


def sparse_frame(table: Table, matrix: Any, index: Any) -> Any:
    import pandas as pd

    matrix = _matrix.as_csr_over(matrix, len(table.core))
    columns = pd.Index(table.terms(), object)
    frame = pd.DataFrame.sparse.from_spmatrix(matrix, index, columns)
    # Some versions of pandas take the entries that a matrix of floats leaves out for NaN.
    return frame if frame.dtypes.iloc[0].fill_value == 0 else frame.fillna(0)

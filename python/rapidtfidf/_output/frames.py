"""Results as pandas tables. pandas is imported only when one is asked for."""

from typing import Any

import numpy as np

from .._core import Model, Terms
from .matrices import as_csr_over


def explain(model: Model, text: Any) -> Any:
    import pandas as pd

    columns, (counts, tf, weights) = model.explain(text)
    idf, df = model.stats.idf, model.stats.df
    idf = np.ones(len(columns)) if idf is None else idf.take(columns)
    cells = {"count": counts, "tf": tf, "idf": idf, "weight": weights}
    if df is not None:
        cells["df"] = df.take(columns)
    frame = pd.DataFrame(cells, index=pd.Index(model.columns.take(columns), object, name="term"))
    return frame.sort_values("weight", ascending=False, kind="stable")


def sparse_frame(terms: Terms, matrix: Any, index: Any) -> Any:
    import pandas as pd

    matrix, columns = as_csr_over(matrix, len(terms)), pd.Index(terms.take(), object)
    frame = pd.DataFrame.sparse.from_spmatrix(matrix, index, columns)
    # Some versions of pandas take the entries that a matrix of floats leaves out for NaN.
    return frame if frame.dtypes.iloc[0].fill_value == 0 else frame.fillna(0)

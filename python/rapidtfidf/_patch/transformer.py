"""The patched methods of TfidfTransformer, and how its fitted state is read."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction import text

from .._core import as_idf
from .._estimators.transformer import TfidfTransformer
from .._output.matrices import csr_for_sklearn, inherited_interface
from .._types import Array
from .support import Unsupported

_USUAL_ATTRIBUTES = frozenset([*TfidfTransformer._param_defaults, "idf_", "n_features_in_"])


def fit(estimator: Any, original: Any) -> Callable[[Any], Any]:
    def run(counts: Any) -> Any:
        twin = _twin(estimator).fit(_checked(counts))
        # One row is enough for scikit-learn's checks, and for all its state but the idf.
        with np.errstate(divide="ignore"):
            original(estimator, counts[:1])
        if estimator.use_idf:
            estimator.idf_ = twin.idf_.copy()
        return estimator

    return run


def transform(estimator: Any, original: Any) -> Callable[[Any], Any]:
    def run(counts: Any) -> Any:
        twin, n_columns = _twin(estimator), _checked(counts).shape[1]
        twin.n_features_in_ = n_columns
        if (idf := live_idf(estimator, n_columns)) is not None:
            twin.idf_ = idf
        weights = twin.transform(counts)
        arrays = weights.data, weights.indices, weights.indptr
        return csr_for_sklearn(arrays, n_columns, inherited_interface(counts))

    return run


def settings_of(inner: Any) -> tuple[Any, ...]:
    """Return what a vectorizer's model depends on in its transformer. That model holds the idf."""
    state = vars(inner)
    if type(inner) is not text.TfidfTransformer or not state.keys() <= _USUAL_ATTRIBUTES:
        raise Unsupported("the vectorizer has a TfidfTransformer of its own kind")
    return inner.norm, inner.sublinear_tf, state.get("n_features_in_"), id(state.get("idf_"))


def live_idf(estimator: Any, n_columns: int) -> Array | None:
    """Return its idf, if any, as an array that the engine can read and in which edits show."""
    idf = getattr(estimator, "idf_", None)
    fitted_columns = getattr(estimator, "n_features_in_", None if idf is None else n_columns)
    if fitted_columns != n_columns or hasattr(estimator, "feature_names_in_"):
        raise ValueError("the transformer was not fitted on these columns")
    if idf is None and not hasattr(estimator, "idf_"):
        return None
    if type(idf) not in (np.ndarray, np.memmap) or not np.may_share_memory(
        idf, view := as_idf(idf)
    ):
        raise Unsupported("idf_ is not a contiguous array of float64 or float32")
    return view


def _twin(estimator: Any) -> TfidfTransformer:
    return TfidfTransformer(**{k: getattr(estimator, k) for k in TfidfTransformer._param_defaults})


def _checked(counts: Any) -> Any:
    is_csr = getattr(counts, "format", None) == "csr" and bool(sp.issparse(counts))
    if not is_csr or counts.dtype.kind not in "iuf" or counts.ndim != 2 or 0 in counts.shape:
        raise ValueError("the counts are not a CSR matrix of numbers")
    return counts

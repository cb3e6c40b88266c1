"""The best entries of each row of a product of matrices."""

from typing import Any

import numpy as np

from .. import _core
from .. import _sparse as sp
from .._errors import InvalidParameterError
from .._output.matrices import csr
from .._types import Matrix

# Past this many entries, indices are 64 bits wide.
INDEX_LIMIT = 2**31 - 1


def nearest(A: Any, B: Any = None, k: int | None = 10, *, threshold: float = 0.0) -> Matrix:
    """Return the best ``k`` entries of each row of ``A @ B.T``, without making the others.

    Parameters
    ----------
    A, B : scipy sparse matrices
        They have the same columns. Without ``B``, each row of ``A`` meets all the others.
    k : int or None
        The most entries in a row, or None for all. Of equals, the lower column is kept.
    threshold : float
        The least value that is kept. Values that are not above zero never are.

    Returns
    -------
    CSR matrix
        Its values have the bits of scipy's product. Each row is stored best first.

    Examples
    --------
    >>> from rapidtfidf import TfidfVectorizer, nearest
    >>> X = TfidfVectorizer().fit_transform(["red fox", "red hen", "red fox cub"])
    >>> nearest(X, k=1).toarray().round(2)
    array([[0.  , 0.  , 0.69],
           [0.31, 0.  , 0.  ],
           [0.69, 0.  , 0.  ]])
    """
    matrices = [_checked("A", A)] if B is None else [_checked("A", A), _checked("B", B)]
    width, n_documents = matrices[0].shape[1], matrices[-1].shape[0]
    if matrices[-1].shape[1] != width:
        raise ValueError(f"A has {width} columns, but B has {matrices[-1].shape[1]}")
    is_float32 = bool(np.result_type(*(each.dtype for each in matrices)) == np.float32)
    data, indices, indptr = _core.nearest(
        matrices, columns=width, is_float32=is_float32, k=k, threshold=threshold
    )
    kind = np.int32 if len(data) <= INDEX_LIMIT else np.int64
    return csr((data, indices.astype(kind), indptr.astype(kind)), n_documents)


def _checked(name: str, matrix: Any) -> Any:
    is_sparse: bool = sp.issparse(matrix)
    if not is_sparse or matrix.ndim != 2:
        raise InvalidParameterError(
            f"{name} must be a scipy sparse matrix of two dimensions, not {type(matrix).__name__}"
        )
    if not np.can_cast(matrix.dtype, np.float64):
        raise InvalidParameterError(f"{name} must hold float64 or float32, not {matrix.dtype}")
    if max(matrix.nnz, matrix.shape[0]) > INDEX_LIMIT:
        raise ValueError(f"{name} has more than 2**31 - 1 rows or entries")
    return matrix.tocsr()

"""Results skip scipy's constructor, for speed. They must be what it would have made."""

import copy
import pickle

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_array_equal
from rapidtfidf._output.matrices import csr
from scipy import sparse

N_COLUMNS = 5

OPERATIONS = {
    "add": lambda matrix: matrix + matrix,
    "scale": lambda matrix: matrix * 3,
    "product": lambda matrix: matrix @ matrix.T,
    "product with a vector": lambda matrix: matrix @ np.arange(N_COLUMNS),
    "elementwise product": lambda matrix: matrix.multiply(matrix),
    "compare": lambda matrix: matrix > 1,
    "sum": lambda matrix: matrix.sum(axis=0),
    "max": lambda matrix: matrix.max(axis=1),
    "element": lambda matrix: matrix[2, 4],
    "row slice": lambda matrix: matrix[1:],
    "column slice": lambda matrix: matrix[:, 1:4],
    "chosen rows": lambda matrix: matrix[[2, 0]],
    "reshape": lambda matrix: matrix.reshape(N_COLUMNS, 3),
    "astype": lambda matrix: matrix.astype(np.int8),
    "tocsc": lambda matrix: matrix.tocsc(),
    "tolil": lambda matrix: matrix.tolil(),
    "vstack": lambda matrix: sparse.vstack([matrix, matrix]),
    "hstack": lambda matrix: sparse.hstack([matrix, matrix]),
    "pickle": lambda matrix: pickle.loads(pickle.dumps(matrix)),
    "deepcopy": copy.deepcopy,
    "repr": repr,
    "str": str,
}


@pytest.fixture(params=[sparse.csr_matrix, sparse.csr_array])
def constructor(request):
    """scipy's class, with scikit-learn's setting arranged so that we choose it too."""
    if request.param is sparse.csr_matrix:
        yield request.param
        return
    if "sparse_interface" not in sklearn.get_config():
        pytest.skip("this scikit-learn cannot ask for sparse arrays")
    with sklearn.config_context(sparse_interface="sparray"):
        yield request.param


def arrays(dtype=np.float64):
    data = np.array([1, 2, 3, 4], dtype)
    return data, np.array([0, 3, 1, 4], np.int32), np.array([0, 2, 2, 4], np.int32)


def assert_same_state(ours, theirs):
    assert type(ours) is type(theirs)
    # scipy caches these two answers among the attributes.
    assert ours.has_sorted_indices == theirs.has_sorted_indices
    assert ours.has_canonical_format == theirs.has_canonical_format
    assert vars(ours).keys() == vars(theirs).keys()
    for name, value in vars(theirs).items():
        assert type(vars(ours)[name]) is type(value), name
        assert_array_equal(vars(ours)[name], value, strict=True, err_msg=name)
    ours.check_format(full_check=True)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64, np.uint8, np.bool_])
def test_the_state_is_the_constructors(constructor, dtype):
    expected = constructor(arrays(dtype), shape=(3, N_COLUMNS))
    assert_same_state(csr(arrays(dtype), N_COLUMNS), expected)


@pytest.mark.parametrize("n_rows", [0, 1, 3])
def test_a_matrix_may_have_no_entries(constructor, n_rows):
    empty = np.empty(0), np.empty(0, np.int32), np.zeros(n_rows + 1, np.int32)
    assert_same_state(csr(empty, N_COLUMNS), constructor(empty, shape=(n_rows, N_COLUMNS)))


def test_wide_indices_stay_wide(constructor):
    data, indices, indptr = arrays()
    matrix = csr((data, indices.astype(np.int64), indptr.astype(np.int64)), N_COLUMNS)
    assert matrix.indices.dtype == matrix.indptr.dtype == np.int64
    assert_array_equal(matrix.toarray(), constructor(arrays()).toarray())


def test_the_arrays_are_not_copied(constructor):
    given = arrays()
    matrix = csr(given, N_COLUMNS)
    assert all(map(np.shares_memory, (matrix.data, matrix.indices, matrix.indptr), given))


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_operations_give_the_same_result(constructor, operation):
    ours, theirs = operation(csr(arrays(), N_COLUMNS)), operation(constructor(arrays()))
    assert type(ours) is type(theirs)
    if sparse.issparse(theirs):
        ours, theirs = ours.toarray(), theirs.toarray()
    assert_array_equal(ours, theirs, strict=True)


def test_results_share_no_state(constructor):
    earlier, edited = csr(arrays(), N_COLUMNS), csr(arrays(), N_COLUMNS)
    edited *= 2
    edited.resize(2, 9)
    edited.has_sorted_indices = edited.has_canonical_format = False
    edited.label = "edited"
    assert_same_state(earlier, constructor(arrays()))
    assert_same_state(csr(arrays(), N_COLUMNS), constructor(arrays()))

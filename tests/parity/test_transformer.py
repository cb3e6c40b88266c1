"""TfidfTransformer: weighting a matrix of counts."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from rapidtfidf import CountVectorizer, NotFittedError, TfidfTransformer, TfidfVectorizer

from support.comparison import agreed, assert_same_matrix, compare

COUNTS = np.array([[3, 0, 1], [2, 0, 0], [0, 0, 0], [4, 5, 0]])


def unsorted_rows(dtype):
    rng = np.random.default_rng(0)
    indices = np.concatenate([rng.permutation(60)[:40] for _ in range(20)])
    data = rng.uniform(1, 100, indices.size).astype(dtype)
    return sp.csr_matrix((data, indices, np.arange(0, 801, 40)), shape=(20, 60))


@pytest.mark.parametrize("dtype", [np.int64, np.uint8, bool, np.float32, np.float64])
@pytest.mark.parametrize(
    "form",
    [
        *(np.array, np.asfortranarray, np.ndarray.tolist, pd.DataFrame),
        *(sp.csr_matrix, sp.csr_array, sp.csc_matrix, sp.coo_matrix, sp.lil_matrix, sp.dok_array),
    ],
)
def test_input_may_be_dense_or_sparse(form, dtype):
    _, matrix = agreed("TfidfTransformer", form(COUNTS.astype(dtype)))
    assert matrix.nnz == 5


@pytest.mark.parametrize("dtype", [np.int64, np.float32, np.float64])
@pytest.mark.parametrize("seed", range(6))
def test_a_copy_made_in_one_pass_equals_scipys_copy_weighted_in_place(dtype, seed):
    rng = np.random.default_rng(seed)
    dense = rng.integers(-9, 99, (rng.integers(1, 2000), 200))
    counts = sp.csr_matrix((dense * (rng.random(dense.shape) < 0.3)).astype(dtype))
    if seed % 2:
        # The last row is out of order, or repeats a column.
        counts.indices[-1] = counts.indices[-2 - seed // 2]
        counts = sp.csr_matrix((counts.data, counts.indices, counts.indptr), counts.shape)
    transformer = TfidfTransformer(norm=["l2", "l1", None][seed // 2]).fit(counts)

    weights = transformer.transform(counts)
    expected = transformer.transform(counts.copy(), copy=False)
    assert weights.dtype == expected.dtype
    for name in "data", "indices", "indptr":
        assert getattr(weights, name).tobytes() == getattr(expected, name).tobytes()
        assert not np.shares_memory(getattr(weights, name), getattr(counts, name))


def test_after_counting_it_gives_the_vectorizers_bits():
    documents = ["aa bb bb", "", "bb cc dd dd dd aa"]
    weighted = TfidfTransformer().fit_transform(CountVectorizer().fit_transform(documents))
    assert_same_matrix(weighted, TfidfVectorizer().fit_transform(documents))


def test_stored_zeros_count_towards_df():
    matrix = sp.csr_matrix(([1.0, 0.0, 1.0], [0, 0, 1], [0, 1, 3]))
    transformer, _ = agreed("TfidfTransformer", matrix)
    assert transformer.idf_[0] == 1


@pytest.mark.parametrize("norm", ["l1", "l2"])
def test_negative_values_are_weighted(norm):
    _, matrix = agreed("TfidfTransformer", COUNTS * [1, -1, -1], norm=norm)
    assert matrix[3, 1] < 0


@pytest.mark.parametrize("use_idf", [True, False])
def test_the_width_is_checked(use_idf):
    transformer = TfidfTransformer(use_idf=use_idf).fit(COUNTS)
    assert transformer.n_features_in_ == 3
    with pytest.raises(ValueError, match="features"):
        transformer.transform(COUNTS[:, :2])


@pytest.mark.parametrize(
    "matrix",
    [[1, 2], [[np.nan]], [[np.inf]], [["aa"]], np.ones((0, 2)), np.ones((2, 0)), [[1j]], None],
    ids=repr,
)
def test_what_is_not_a_finite_matrix_is_refused(matrix):
    _, result = compare("TfidfTransformer", matrix)
    assert isinstance(result.error, ValueError)


@pytest.mark.parametrize("column", [-1, 3])
def test_a_column_outside_the_matrix_is_refused(column):
    broken = sp.csr_matrix(COUNTS.astype(float))
    broken.indices[0] = column
    for call in TfidfTransformer().fit, TfidfTransformer().fit(COUNTS).transform:
        with pytest.raises(ValueError, match=r"column|ind"):
            call(broken)


def test_dataframe_column_names_are_kept():
    frame = pd.DataFrame(COUNTS, columns=["aa", "bb", "cc"])
    transformer, _ = agreed("TfidfTransformer", frame)
    assert transformer.feature_names_in_.tolist() == ["aa", "bb", "cc"]
    assert transformer.get_feature_names_out().tolist() == ["aa", "bb", "cc"]
    assert transformer.fit(COUNTS).get_feature_names_out().tolist() == ["x0", "x1", "x2"]


def test_other_or_absent_column_names_fail_or_warn_as_in_scikit_learn():
    frame = pd.DataFrame(COUNTS, columns=["aa", "bb", "cc"])
    agreed("TfidfTransformer", frame, frame[["cc", "bb", "aa"]])
    agreed("TfidfTransformer", frame, COUNTS)
    agreed("TfidfTransformer", COUNTS, frame)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_float_input_is_summed_in_its_stored_order_and_left_so(dtype):
    _, matrix = agreed("TfidfTransformer", unsorted_rows(dtype))
    assert matrix.indices.tolist() == unsorted_rows(dtype).indices.tolist()


def test_unsorted_integer_input_is_treated_as_in_scikit_learn():
    agreed("TfidfTransformer", unsorted_rows(np.int64))


def test_wide_indices_are_accepted():
    matrix = sp.csr_array(COUNTS.astype(float))
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    weighted = TfidfTransformer().fit_transform(matrix)
    assert (weighted != TfidfTransformer().fit_transform(COUNTS)).nnz == 0


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_float_csr_is_edited_in_place_only_on_request(dtype):
    matrix = unsorted_rows(dtype)
    transformer = TfidfTransformer(sublinear_tf=True).fit(matrix)
    copied = transformer.transform(matrix)
    assert_same_matrix(matrix, unsorted_rows(dtype))
    assert not np.shares_memory(copied.indices, matrix.indices)
    assert np.shares_memory(transformer.transform(matrix, copy=False).data, matrix.data)
    assert_same_matrix(matrix, copied)


def test_integer_input_is_never_edited():
    matrix = sp.csr_matrix(COUNTS)
    TfidfTransformer().fit(matrix).transform(matrix, copy=False)
    assert_same_matrix(matrix, sp.csr_matrix(COUNTS))


def test_an_assigned_idf_makes_a_working_model():
    transformer = TfidfTransformer(norm=None)
    with pytest.raises(NotFittedError):
        transformer.transform(COUNTS)
    transformer.idf_ = np.array([1.0, 2.0, 3.0])
    assert transformer.transform(COUNTS).toarray().tolist() == (COUNTS * [1, 2, 3]).tolist()


def test_an_idf_that_is_part_of_the_matrix_is_read_before_it_is_overwritten():
    matrix = sp.csr_matrix([[2.0, 3.0], [4.0, 5.0]])
    transformer = TfidfTransformer(norm=None).fit(matrix)
    transformer.idf_ = matrix.data[:2]
    assert transformer.transform(matrix, copy=False).toarray().tolist() == [[4, 9], [8, 15]]

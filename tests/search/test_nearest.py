"""nearest gives the best entries of scipy's product, whatever the matrices look like."""

import numpy as np
import pytest
import rapidtfidf
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidtfidf import nearest
from scipy import sparse
from zipf_corpora import unit, with_idf, with_values, zipf_counts

from support.brute_force import Ranking, assert_same_table, table_of

ROWS = unit(with_idf(zipf_counts(np.random.default_rng(0), 300, 8, 200)))
VALUES = [1.0, 1.0, 0.5, 0.1, 0.3, 3.0, 1 / 3, 1e-8, 1e8]


@st.composite
def matrices(draw, values, is_canonical, dtype):
    entries = st.tuples(st.integers(0, 5), st.sampled_from(values))
    pool = draw(st.lists(st.lists(entries, max_size=5), min_size=1, max_size=5))
    pool = [sorted(dict(row).items()) if is_canonical else row for row in pool]
    rows = draw(st.lists(st.sampled_from(pool), min_size=1, max_size=9))
    data = np.array([value for row in rows for _, value in row], dtype)
    indices = np.array([column for row in rows for column, _ in row], np.int32)
    return sparse.csr_array((data, indices, np.cumsum([0, *map(len, rows)])), shape=(len(rows), 6))


@pytest.mark.parametrize(
    ("values", "is_canonical"),
    [(VALUES, True), (VALUES, False), ([*VALUES, 0.0, -0.0, -1.0, -0.1, -1e8], False)],
    ids=["canonical", "unsorted and repeated", "signed"],
)
@settings(max_examples=70)
@given(data=st.data(), k=st.sampled_from([1, 2, 3, 10, None]), share=st.floats(0, 1))
def test_small_matrices_give_the_hits_of_the_product(values, is_canonical, data, k, share):
    either = matrices(values, is_canonical, data.draw(st.sampled_from([np.float64, np.float32])))
    a, b = data.draw(either), data.draw(either | st.none())
    ranking = Ranking(a, b)
    for threshold in 0.0, *ranking.edges(share):
        found = nearest(a, b, k, threshold=threshold)
        assert found.shape == ranking.scores.shape
        assert_same_table(table_of(found), ranking.table(k, threshold))


def test_a_row_is_stored_best_first_and_then_by_column():
    found = nearest(sparse.csr_array([[1.0]]), sparse.csr_array([[1.0], [3], [-4], [0], [3], [2]]))
    assert (found.indices.tolist(), found.data.tolist()) == ([1, 4, 5, 0], [3, 3, 2, 1])


def test_scipy_can_work_with_the_result():
    found = nearest(ROWS, k=None)
    assert not found.has_sorted_indices
    found.check_format()
    assert (found - sparse.csr_array(Ranking(ROWS).scores)).nnz == 0


def test_only_a_join_with_itself_leaves_out_the_diagonal():
    rows = sparse.csr_array([[1.0, 0], [1, 0], [0, 1]])
    assert nearest(rows).toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert nearest(rows, rows).toarray().tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("interface", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "lil", "dok", "dia"])
def test_every_format_is_taken(layout, interface):
    make, a, b = getattr(sparse, f"{layout}_{interface}"), ROWS[:20], ROWS[10:70]
    assert_same_table(table_of(nearest(make(a), make(b))), Ranking(a, b).table())
    assert_same_table(table_of(nearest(make(b))), Ranking(b).table())


def test_repeated_entries_of_a_coo_matrix_add_up():
    rows = sparse.coo_array(([0.1, 0.2, 0.3, 0.7], ([0, 0, 1, 0], [1, 1, 1, 1])), shape=(2, 2))
    assert_same_table(table_of(nearest(rows, rows)), Ranking(rows, rows).table())
    assert rows.nnz == 4


@pytest.mark.parametrize("of_a", [np.float64, np.float32, np.int64, np.uint8, bool])
@pytest.mark.parametrize("of_b", [np.float64, np.float32, np.int64])
def test_scores_have_the_type_of_the_product_or_for_counts_float64(of_a, of_b):
    a, b = (ROWS[:30] * 99).astype(of_a), (ROWS * 99).astype(of_b)
    assert_same_table(table_of(nearest(a, b)), Ranking(a, b).table())


@pytest.mark.parametrize("width", [2**20, 2**31 - 1, 2**31 + 5, 2**40])
def test_a_very_wide_matrix_needs_no_memory_for_its_empty_columns(width):
    columns = width - 1 - (199 - ROWS.indices.astype(np.int64)) * (width // 200)
    wide = sparse.csr_array((ROWS.data, columns, ROWS.indptr), shape=(300, width))
    for threshold in 0.0, 0.8:
        found = nearest(wide, threshold=threshold)
        assert_same_table(table_of(found), Ranking(ROWS).table(10, threshold))


def test_the_arrays_may_be_strided_read_only_and_of_either_index_type():
    rows = ROWS.copy()
    rows.data = np.repeat(ROWS.data, 2)[::2]
    rows.indices = np.repeat(ROWS.indices.astype(np.int64), 2)[::2]
    rows.indptr = ROWS.indptr.astype(np.int32)
    for array in rows.data, rows.indices, rows.indptr:
        array.flags.writeable = False
    assert_same_table(table_of(nearest(rows, ROWS)), Ranking(ROWS, ROWS).table())


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64])
def test_the_matrices_are_not_tidied(dtype):
    arrays = [np.array([1, 0, 2, 3], dtype), np.array([2, 1, 0, 2]), np.array([0, 4])]
    a, b = (sparse.csr_array(tuple(arrays), shape=(1, 3), copy=True) for _ in "ab")
    assert nearest(a, b).toarray().tolist() == [[20]]
    nearest(a, sparse.csr_array(np.ones((1, 3))))
    for matrix in a, b:
        np.testing.assert_equal([matrix.data, matrix.indices, matrix.indptr], arrays)


@pytest.mark.parametrize(("n_a", "n_b", "width"), [(0, 3, 4), (3, 0, 4), (0, 0, 4), (2, 3, 0)])
def test_an_empty_matrix_has_no_hits(n_a, n_b, width):
    found = nearest(*(sparse.csr_array(np.ones((n, width))) for n in (n_a, n_b)))
    assert (found.shape, found.nnz) == ((n_a, n_b), 0)


@pytest.mark.parametrize("k", [np.int8(3), 300, 2**31, 2**40, 2**70])
def test_k_may_be_any_integer(k):
    assert_same_table(table_of(nearest(ROWS, k=k)), Ranking(ROWS).table(min(int(k), 300)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("threshold", [-np.inf, -1, 5e-324, np.float32(0.7), 1, 1e300, np.inf])
def test_the_threshold_may_be_any_number(threshold):
    found = nearest(ROWS, threshold=threshold)
    assert_same_table(table_of(found), Ranking(ROWS).table(10, threshold))


def test_the_result_has_the_chosen_interface():
    try:
        for name, kind in ("sparray", sparse.csr_array), ("spmatrix", sparse.csr_matrix):
            rapidtfidf.set_sparse_interface(name)
            assert type(nearest(ROWS)) is kind
    finally:
        rapidtfidf.set_sparse_interface(None)


WITH_NAN = with_values(ROWS, np.append(ROWS.data[:-1], np.nan))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"k": 0}, r"\bk\b"),
        ({"k": -1}, r"\bk\b"),
        ({"threshold": np.nan}, "threshold"),
        ({"A": WITH_NAN}, "NaN"),
        ({"A": WITH_NAN.astype(np.float32)}, "NaN"),
        ({"B": WITH_NAN}, "NaN"),
        ({"A": WITH_NAN, "B": ROWS}, "NaN"),
        ({"B": ROWS[:, :199]}, "200.*199|199.*200"),
    ],
)
def test_a_bad_value_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        nearest(**{"A": ROWS} | arguments)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"k": 2.5}, r"\bk\b"),
        ({"threshold": "0.5"}, "threshold"),
        ({"A": np.ones((2, 2))}, "sparse"),
        ({"B": 10}, "sparse"),
        ({"A": ROWS.astype(complex)}, "complex"),
    ],
)
def test_a_bad_type_is_named(arguments, cause):
    with pytest.raises(TypeError, match=cause):
        nearest(**{"A": ROWS} | arguments)


@pytest.mark.parametrize("side", ["A", "B"])
@pytest.mark.parametrize(
    ("array", "at", "value"),
    [("indices", 5, 200), ("indices", 5, -1), ("indptr", 5, 0), ("indptr", -1, 10**6)],
)
def test_a_matrix_whose_arrays_do_not_fit_together_is_refused(side, array, at, value):
    broken = ROWS.copy()
    getattr(broken, array)[at] = value
    with pytest.raises(ValueError, match=r"(?i)ind|column|matrix"):
        nearest(**{"A": ROWS, "B": ROWS, side: broken})

"""No bound skips a hit, on rows that are many enough for the engine to use each of its bounds.

Short rows of equal norm, and high thresholds, go through the signatures. Long rows and unequal
norms have their common terms bounded. Negative, repeated, tiny and huge values allow no bound.
"""

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import nearest
from scipy import sparse
from zipf_corpora import counts_of, scaled, term_lists, unit, with_idf, with_values, zipf_counts

from support.brute_force import Ranking, assert_same_table, table_of


def short(rng, n):
    return unit(with_idf(zipf_counts(rng, n, 10)))


def about_48_terms(rng, n):
    return unit(with_idf(zipf_counts(rng, n, 64)))


def long(rng, n):
    return unit(with_idf(zipf_counts(rng, n, 140, 4000)))


def without_idf(rng, n):
    return unit(zipf_counts(rng, n, 14))


def tied(rng, n):
    """A score reaches the product of the norms, which is where a bound has no slack."""
    counts = counts_of([rng.choice(14, 4, replace=False) for _ in range(n)], 14)
    return with_values(counts, np.full(counts.nnz, 0.5))


def on_the_steps_of_a_byte(rng, n):
    counts = zipf_counts(rng, n, 8, 40)
    steps = rng.choice([1, 2, 127, 128, 254, 255], counts.nnz) / 255
    return with_values(counts, np.nextafter(steps, steps + rng.integers(-1, 2, counts.nnz)))


def one_heavy_term(rng, n):
    counts = zipf_counts(rng, n, 10, 100)
    return unit(with_values(counts, 10 ** rng.uniform(-9, 0, counts.nnz)))


def counts(rng, n):
    return zipf_counts(rng, n, 30)


def nearly_equal_norms(rng, n):
    return scaled(short(rng, n), rng.uniform(0.97, 1.03, n))


def one_large_norm(rng, n):
    return scaled(short(rng, n), np.where(np.arange(n) == n // 2, 1000, 1))


def large_equal_norms(rng, n):
    return short(rng, n) * 37.3


def copies(rng, n):
    return short(rng, n)[np.sort(np.where(rng.random(n) < 0.7, n // 3, np.arange(n)))]


def interleaved_copies(rng, n):
    return short(rng, n)[np.where(np.arange(n) % 4 < 3, np.arange(n) % 4, np.arange(n))]


def one_common_part(rng, n):
    """As "item 1", "item 2" and so on: a run of rows that differ only in a rare term."""
    rows = [[0, 1, 2 + row // 300 % 2, 4 + rng.integers(n)] for row in range(n)]
    return unit(with_idf(counts_of(rows, n + 4)))


def common_parts_an_ulp_apart(rng, n):
    rows = counts_of([[0, 1, 2, 3 + row] for row in range(n)], n + 3)
    return with_values(rows, 0.5 + (rng.random(rows.nnz) < 0.01) * np.spacing(0.5))


def a_term_in_every_row(rng, n):
    rows = [np.append(terms, 700) for terms in term_lists(rng, n, 4, 700)]
    return unit(with_idf(counts_of(rows, 701)))


def empty_rows_and_stored_zeros(rng, n):
    rows = short(rng, n)
    rows = scaled(with_values(rows, rows.data * (rng.random(rows.nnz) < 0.9)), rng.random(n) < 0.9)
    with_an_empty_row = sparse.csr_array(sparse.vstack([rows, counts_of([[]], rows.shape[1])]))
    return with_an_empty_row[np.where(rng.random(n) < 0.2, n, np.arange(n))]


def shuffled(rng, rows):
    order = np.lexsort([rng.random(rows.nnz), rows.tocoo().row])
    return sparse.csr_array((rows.data[order], rows.indices[order], rows.indptr), shape=rows.shape)


def unsorted_short(rng, n):
    return shuffled(rng, short(rng, n))


def unsorted_long(rng, n):
    return shuffled(rng, long(rng, n))


def repeated_indices(rng, n):
    rows = unsorted_short(rng, n)
    return sparse.csr_array((rows.data, rows.indices // 2, rows.indptr), shape=rows.shape)


def signed(rng, n):
    rows = short(rng, n)
    return with_values(rows, rows.data * rng.choice([-1, 1], rows.nnz))


def a_few_negative_rows(rng, n):
    return scaled(short(rng, n), np.where(rng.random(n) < 0.05, -1, 1))


CORPORA = [
    short,
    about_48_terms,
    long,
    without_idf,
    tied,
    on_the_steps_of_a_byte,
    one_heavy_term,
    counts,
    nearly_equal_norms,
    one_large_norm,
    large_equal_norms,
    copies,
    interleaved_copies,
    one_common_part,
    common_parts_an_ulp_apart,
    a_term_in_every_row,
    empty_rows_and_stored_zeros,
    unsorted_short,
    unsorted_long,
    repeated_indices,
    signed,
    a_few_negative_rows,
]


def check(a, b=None):
    ranking = Ranking(a, b)
    cases = [(1, 0.0), (10, 0.0), (150, 0.0), (None, 0.5), (3, 1.0)]
    cases += [(k, edge) for k in (2, None) for edge in ranking.edges(0.5, 0.9, 1)]
    for nth, (k, threshold) in enumerate(cases):
        with rapidtfidf.threads(1 + nth % 2 * 2):
            found = table_of(nearest(a, b, k, threshold=threshold))
        assert_same_table(found, ranking.table(k, threshold), f"at {k=}, {threshold=}")


def narrowed(rows, dtype):
    return with_values(rows, rows.data.astype(dtype))


@pytest.mark.parametrize("corpus", CORPORA)
def test_a_join_with_itself(corpus):
    check(corpus(np.random.default_rng(1), 320))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("corpus", CORPORA)
def test_a_few_queries_among_many_rows(corpus, dtype):
    rng = np.random.default_rng(2)
    rows = narrowed(corpus(rng, 1500), dtype)
    check(rows[rng.choice(1500, 30)], rows[100:])


@pytest.mark.parametrize("n_queries", [1, 14, 15, 16])
def test_too_few_queries_to_pay_for_signatures_and_just_enough(n_queries):
    rows = short(np.random.default_rng(3), 3000)
    check(rows[:n_queries], rows)


@pytest.mark.parametrize("corpus", [signed, repeated_indices, one_large_norm, counts])
def test_queries_and_rows_of_different_kinds(corpus):
    odd, plain = (make(np.random.default_rng(4), 600) for make in (corpus, short))
    check(odd[280:320], plain)
    check(plain[280:320], odd)


@pytest.mark.parametrize("n_rows", [63, 64, 65, 127, 128, 129, 192, 193])
def test_the_best_row_may_end_a_block_or_a_run(n_rows):
    rows = counts_of([[0, 1, 2]] * (n_rows - 1) + [[0, 1, 2, 2]], 3)
    check(unit(rows[[0, n_rows - 1]]), unit(rows))


@pytest.mark.parametrize("corpus", [short, counts])
@pytest.mark.parametrize(
    ("dtype", "of_queries", "of_rows"),
    [
        (np.float64, 1e-161, 1e-161),
        (np.float64, 1e-310, 1e300),
        (np.float64, 1e200, 1e-200),
        (np.float64, 1e154, 2e154),
        (np.float64, 1e-25, 1e-25),
        (np.float64, 1e20, 1e20),
        (np.float64, 1e-8, 1e-8),
        (np.float32, 1e-22, 1e-22),
        (np.float32, 1e-30, 1e30),
        (np.float32, 2e19, 2e19),
        (np.float32, 1e8, 1e8),
    ],
)
@pytest.mark.filterwarnings("ignore:.*flow encountered in nextafter")
def test_products_may_underflow_and_overflow(corpus, dtype, of_queries, of_rows):
    rows = corpus(np.random.default_rng(5), 300)
    check(narrowed(rows[:20] * of_queries, dtype), narrowed(rows * of_rows, dtype))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("corpus", [short, long, one_heavy_term, without_idf, unsorted_short])
def test_each_of_the_best_scores_is_found_with_itself_as_the_threshold(corpus, dtype):
    rows = narrowed(corpus(np.random.default_rng(6), 300), dtype)
    for row in range(0, 300, 25):
        queries = rows[[row, row]]
        ranking = Ranking(queries, rows)
        for threshold in ranking.score[:4].tolist():
            found = nearest(queries, rows, None, threshold=threshold)
            assert_same_table(table_of(found), ranking.table(None, threshold))

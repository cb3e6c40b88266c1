"""Stored values: a worked example, the last bit of each float, and every dtype."""

import itertools
import math
import random

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import TfidfVectorizer

from support.comparison import VECTORIZERS, agreed, assert_same_values, compare, rows

SPORT = [
    "I love baseball. It's my favorite sport of all time.",
    "My favorite sport: cricket. I love cricket.",
    "Cricket. There's a sport. A sport for the ages!",
]

DTYPES = [
    *(bool, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64),
    *(np.float32, np.float64, np.longdouble, np.complex64, np.complex128),
    *(int, float, "float32", np.dtype("int32")),
]


@pytest.fixture(scope="module")
def documents():
    """Rows of every length up to 150, with many different counts and df."""
    rng = random.Random(0)
    return [
        " ".join(f"w{word} " * rng.randint(1, 9) for word in rng.sample(range(2 * size), size))
        for size in range(150)
    ]


def test_the_sport_example():
    vectorizer = TfidfVectorizer()
    matrix = vectorizer.fit_transform(SPORT)
    terms = vectorizer.get_feature_names_out()
    assert len(terms) == 14
    first = rows(matrix, terms)[0]
    assert [first["baseball"], first["favorite"], first["sport"]] == pytest.approx(
        [0.3757162113174268, 0.2857418629625308, 0.22190404687274298], abs=1e-15
    )
    expected = dict.fromkeys(["cricket", "favorite", "my"], 0.5268201732399633)
    assert rows(vectorizer.transform(["cricket is my favorite sport."]), terms) == [
        pytest.approx({**expected, "sport": 0.4091228607670865}, abs=1e-15)
    ]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("norm", ["l2", "l1", None])
def test_every_weighting_has_scikit_learns_bits(documents, dtype, norm):
    for switches in itertools.product([True, False], repeat=3):
        weighting = dict(zip(["use_idf", "smooth_idf", "sublinear_tf"], switches, strict=True))
        agreed("TfidfVectorizer", documents[::4], dtype=dtype, norm=norm, **weighting)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_idf_is_computed_in_the_output_dtype_with_numpys_log(dtype):
    n = 200
    documents = [" ".join(f"w{word:03}" for word in range(first, n)) for first in range(n)]
    df = np.arange(1, n + 1, dtype=dtype)
    idf = TfidfVectorizer(dtype=dtype).fit(documents).idf_
    assert_same_values(idf, np.log(dtype(n + 1) / (df + 1)) + 1)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_sublinear_tf_takes_numpys_log_of_any_count(dtype):
    sizes = [*range(1, 300), 1023, 1024, 1025, 4096, 70_000]
    vectorizer = TfidfVectorizer(dtype=dtype, sublinear_tf=True, use_idf=False, norm=None)
    matrix = vectorizer.fit(["aa"]).transform(["aa " * size for size in sizes])
    assert_same_values(matrix.data, np.log(np.array(sizes, dtype)) + 1)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("norm", ["l2", "l1"])
def test_the_norm_is_summed_in_column_order_and_divides_in_float64(documents, dtype, norm):
    raw = TfidfVectorizer(dtype=dtype, norm=None).fit_transform(documents)
    scaled = TfidfVectorizer(dtype=dtype, norm=norm).fit_transform(documents)
    for before, after in zip(raw[1:], scaled[1:], strict=True):
        total = 0.0
        for value in before.data:
            total += float(value * value if norm == "l2" else value)
        length = math.sqrt(total) if norm == "l2" else total
        assert_same_values(after.data, (before.data.astype(np.float64) / length).astype(dtype))


@pytest.mark.parametrize("norm", ["l2", "l1"])
def test_a_row_that_sums_to_zero_is_left_alone(norm):
    vectorizer = TfidfVectorizer(norm=norm).fit(["aa bb"])
    vectorizer.idf_[0] = 0
    assert rows(vectorizer.transform(["aa", "aa bb"])) == [{0: 0}, {0: 0, 1: 1}]


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_counts_come_in_any_dtype(dtype, binary):
    vectorizer, matrix = agreed("CountVectorizer", SPORT, dtype=dtype, binary=binary)
    assert matrix.dtype == dtype
    assert_same_values(vectorizer.transform_one(SPORT[1])[1], matrix[1].data)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_weights_in_other_dtypes_warn_or_fail_as_in_scikit_learn(dtype):
    compare("TfidfVectorizer", SPORT, dtype=dtype)


@pytest.mark.parametrize("name", VECTORIZERS)
@pytest.mark.parametrize("dtype", ["no such dtype", object, str], ids=str)
def test_a_dtype_that_holds_no_numbers_is_refused(name, dtype):
    with pytest.raises((TypeError, ValueError), match="type"):
        getattr(rapidtfidf, name)(dtype=dtype).fit_transform(SPORT)


@pytest.mark.parametrize("name", VECTORIZERS)
def test_indices_widen_together_past_the_limit(name, request):
    request.addfinalizer(lambda: rapidtfidf._core.set_index_limit(2**31 - 1))
    _, narrow = agreed(name, SPORT)
    assert narrow.indices.dtype == narrow.indptr.dtype == np.int32
    for limit, dtype in (narrow.nnz, np.int32), (narrow.nnz - 1, np.int64):
        rapidtfidf._core.set_index_limit(limit)
        vectorizer = getattr(rapidtfidf, name)()
        for matrix in vectorizer.fit_transform(SPORT), vectorizer.transform(SPORT):
            assert_same_values(matrix.indices, narrow.indices.astype(dtype))
            assert_same_values(matrix.indptr, narrow.indptr.astype(dtype))
            assert_same_values(matrix.data, narrow.data)

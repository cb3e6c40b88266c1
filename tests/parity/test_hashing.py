"""HashingVectorizer: signed murmur3 of each term's UTF-8."""

import numpy as np
import pytest
from rapidtfidf import HashingVectorizer

from support.comparison import agreed, assert_same_matrix, compare, rows
from support.strategies import same


def hashed(document, **parameters):
    _, matrix = agreed("HashingVectorizer", [document], **parameters)
    return rows(matrix)[0]


@pytest.mark.parametrize(
    ("term", "column", "sign"), [("aa", 37289, 1), ("cc", 694262, -1), ("été", 222735, 1)]
)
def test_known_columns_and_signs(term, column, sign):
    assert hashed(term) == {column: sign}
    assert hashed(term, alternate_sign=False) == {column: 1}


def test_the_most_negative_hash_has_a_column():
    assert hashed("akqlrggi", n_features=1000) == {648: -1}


def test_terms_that_cancel_leave_a_stored_zero():
    assert hashed("aa cc", n_features=1) == {0: 0}
    assert hashed("aa cc", n_features=1, binary=True) == {0: 1}


def test_terms_of_every_length_are_hashed():
    terms = [letter * size for letter in "aé京\0" for size in range(70)]
    assert sum(hashed(terms, analyzer=same, alternate_sign=False, norm=None).values()) == 280


def test_a_term_given_as_bytes_is_hashed_as_it_is():
    assert hashed(["été".encode()], analyzer=same) == hashed("été")


@pytest.mark.parametrize("parameters", [{"token_pattern": r"\S+"}, {"analyzer": "char"}])
def test_a_lone_surrogate_inside_a_term_cannot_be_encoded(parameters):
    _, result = compare("HashingVectorizer", ["ab\ud800cd"], **parameters)
    assert isinstance(result.error, UnicodeEncodeError)


def test_a_lone_surrogate_between_terms_is_harmless():
    assert hashed("aa\ud800cc") == hashed("aa cc")


@pytest.mark.parametrize("norm", ["l2", "l1", None])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64, np.int32, np.int8])
def test_dtypes_follow_scikit_learn(dtype, norm):
    agreed("HashingVectorizer", ["aa cc cc dd ee", "", "cc"], dtype=dtype, norm=norm, n_features=4)


def test_it_needs_no_fit_and_learns_nothing_from_one():
    expected = HashingVectorizer().transform(["aa cc"])
    fitted = HashingVectorizer().fit(["bb"]).partial_fit(["dd"])
    assert_same_matrix(fitted.transform(["aa cc"]), expected)

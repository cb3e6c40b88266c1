"""Reading a matrix or a document by its terms: top_terms, explain and to_frame."""

import math

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    NotFittedError,
    TextVectorizer,
    TfidfVectorizer,
)

from support import reference
from support.comparison import assert_same_matrix, rows

CLASSES = [CountVectorizer, TfidfVectorizer, TextVectorizer, BM25Vectorizer]
DOCUMENTS = ["owl owl owl fox the", "the hen ant", "", "the fox"]
TERMS = ["ant", "fox", "hen", "owl", "the"]
VALUES = np.array([[0, 2, -1, 2, 5], [0, 0, 0, 0, 0], [-3, 0, 0, -2, 0]])
FORMS = [sp.csr_matrix, sp.csr_array, sp.csc_matrix, sp.coo_array, sp.lil_matrix, np.asarray]

both_readers = pytest.mark.parametrize("method", ["top_terms", "to_frame"])


@pytest.fixture(params=CLASSES)
def fitted(request):
    return request.param().fit(DOCUMENTS)


def best(matrix, terms, k):
    return [
        [
            (terms[column], row[column])
            for column in sorted(np.flatnonzero(row), key=lambda c: -row[c])[:k]
        ]
        for row in matrix
    ]


def untidy():
    """One row, unsorted, where fox adds up to 4, the cancels out and hen is a stored zero."""
    data, indices = [3.0, 2, 9, 0, 2, -9, 3], [3, 1, 4, 2, 1, 4, 0]
    return sp.csr_matrix((data, indices, [0, 7]), shape=(1, 5))


def test_top_terms_are_the_heaviest_of_each_row(fitted):
    matrix = fitted.transform(DOCUMENTS)
    found = fitted.top_terms(matrix, k=2)
    assert found == best(matrix.toarray(), TERMS, 2)
    assert [term for term, _ in found[1]] == ["ant", "hen"]


def test_top_terms_gives_ten_by_default_and_breaks_ties_by_column():
    terms = [f"t{number}" for number in range(99, 10, -1)]
    vectorizer = TextVectorizer(order="first_seen")
    (found,) = vectorizer.top_terms(vectorizer.fit_transform([" ".join(terms)]))
    assert [term for term, _ in found] == terms[:10]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64, np.int8])
def test_any_form_of_matrix_is_read(fitted, form, dtype):
    matrix = form(VALUES.astype(dtype))
    assert fitted.top_terms(matrix) == [
        [("the", 5), ("fox", 2), ("owl", 2), ("hen", -1)],
        [],
        [("owl", -2), ("ant", -3)],
    ]
    assert fitted.to_frame(matrix).to_numpy().tolist() == VALUES.tolist()


def test_duplicates_add_up_and_stored_zeros_are_left_out(fitted):
    matrix = untidy()
    assert fitted.top_terms(matrix) == [[("fox", 4), ("ant", 3), ("owl", 3)]]
    assert fitted.to_frame(matrix).to_numpy().tolist() == [[3, 4, 0, 3, 0]]
    assert_same_matrix(matrix, untidy())


def test_wide_indices_and_strided_values_are_read(fitted):
    matrix = sp.csr_matrix(VALUES.astype(float))
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    matrix.data = np.repeat(matrix.data, 2)[::2]
    assert fitted.top_terms(matrix) == best(VALUES, TERMS, 10)


@given(
    arrays(float, (4, 60), elements=st.sampled_from([0, 1, -1]) | st.floats(-1e308, 1e308)),
    st.integers(1, 70),
)
def test_top_terms_equal_a_full_sort(values, k):
    terms = [f"t{number}" for number in range(60)]
    vectorizer = CountVectorizer(vocabulary=terms).fit([""])
    assert vectorizer.top_terms(sp.csr_matrix(values), k) == best(values, terms, k)


def test_a_matrix_too_large_to_be_dense_is_read():
    vectorizer = CountVectorizer(vocabulary=[f"t{n}" for n in range(200_000)]).fit([""])
    found = vectorizer.top_terms(sp.identity(200_000, format="csr"))
    assert (len(found), found[-1]) == (200_000, [("t199999", 1)])


def test_terms_need_not_be_strings():
    vectorizer = CountVectorizer(analyzer=list)
    assert vectorizer.top_terms(vectorizer.fit_transform([[7, 3, 7]])) == [[(7, 2), (3, 1)]]


def test_an_edited_vocabulary_gives_its_new_terms():
    vectorizer = TfidfVectorizer().fit(DOCUMENTS)
    vectorizer.top_terms(VALUES)
    vectorizer.vocabulary_["a"] = vectorizer.vocabulary_.pop("the")
    assert vectorizer.top_terms(VALUES, 1)[0] == [("a", 5)]


@pytest.mark.parametrize("k", [np.int32(5), 2**62, 10**30])
def test_k_may_be_any_large_integer(fitted, k):
    assert fitted.top_terms(VALUES, k) == best(VALUES, TERMS, 5)


@pytest.mark.parametrize("k", [0, -1, 1.5, "2", None])
def test_a_bad_k_is_refused(fitted, k):
    with pytest.raises((ValueError, TypeError), match=r"\bk\b"):
        fitted.top_terms(VALUES, k)


@both_readers
@pytest.mark.parametrize("width", [4, 6])
def test_a_matrix_of_another_width_is_refused(fitted, method, width):
    with pytest.raises(ValueError, match=rf"{width}.*5|5.*{width}"):
        getattr(fitted, method)(sp.csr_matrix((2, width)))


@both_readers
def test_documents_are_not_a_matrix(fitted, method):
    with pytest.raises((ValueError, TypeError), match="matrix"):
        getattr(fitted, method)(DOCUMENTS)


@both_readers
def test_a_matrix_may_have_no_rows(fitted, method):
    assert len(getattr(fitted, method)(sp.csr_matrix((0, 5)))) == 0


@pytest.mark.parametrize("cls", CLASSES)
@pytest.mark.parametrize(
    ("method", "argument"), [("top_terms", VALUES), ("to_frame", VALUES), ("explain", "fox")]
)
def test_a_model_is_needed(cls, method, argument):
    with pytest.raises(NotFittedError):
        getattr(cls(), method)(argument)


def test_a_frame_is_sparse_and_its_absent_terms_are_zero(fitted):
    matrix = fitted.transform(DOCUMENTS)
    frame = fitted.to_frame(matrix)
    assert (frame.columns.tolist(), frame.index.tolist()) == (TERMS, [0, 1, 2, 3])
    assert set(frame.dtypes) == {pd.SparseDtype(matrix.dtype, 0)}
    assert frame.sparse.density == pytest.approx(matrix.nnz / 20)
    assert frame.loc[2, "fox"] == 0
    assert frame.sparse.to_dense().to_numpy().tolist() == matrix.toarray().tolist()


def test_a_frame_takes_an_index(fitted):
    assert fitted.to_frame(VALUES, index=["x", "y", "z"]).loc["z", "owl"] == -2
    with pytest.raises(ValueError, match=r"(?i)index|length"):
        fitted.to_frame(VALUES, index=["x"])


def test_explain_lists_the_known_terms_best_first_with_the_weights_of_transform(fitted):
    text = "The hen, the unknown OWL owl owl owl and ant"
    table = fitted.explain(text)
    knows_df = isinstance(fitted, TextVectorizer | BM25Vectorizer)
    assert set(table.columns) == {"count", "tf", "idf", "weight", *["df"] * knows_df}
    assert table["count"].to_dict() == {"owl": 4, "the": 2, "hen": 1, "ant": 1}
    assert list(table["weight"].items()) == fitted.top_terms(fitted.transform([text]))[0]
    product = (table["tf"] * table["idf"]).to_dict()
    expected = reference.scale(product, getattr(fitted, "norm", None))
    assert table["weight"].to_dict() == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("tf", reference.TF)
def test_explain_shows_each_step_and_terms_of_no_weight(tf):
    vectorizer = TextVectorizer(tf=tf, tf_base=2, idf="plain", idf_base=2, stemmer="english")
    text = "the the owls owl owl unknown"
    table = vectorizer.fit(["the owl", "the"]).explain(text)
    frequencies = reference.term_frequencies({"the": 2, "owl": 3, "unknown": 1}, TERMS, tf, 2)
    assert table.index.tolist() == ["owl", "the"]
    assert table["tf"].to_dict() == pytest.approx(frequencies)
    steps = table[["count", "df", "idf", "weight"]].to_numpy()
    np.testing.assert_allclose(steps, [[3, 1, 1, 1], [2, 2, 0, 0]])


@pytest.mark.parametrize(
    ("vectorizer", "tf"),
    [
        (CountVectorizer(binary=True), 1),
        (TfidfVectorizer(binary=True), 1),
        (TfidfVectorizer(sublinear_tf=True, use_idf=False), 1 + math.log(3)),
        (BM25Vectorizer(k1=2, b=0), 3 / 5),
        (BM25Vectorizer(k1=2, b=0, variant="atire"), 9 / 5),
    ],
    ids=repr,
)
def test_explain_gives_the_true_count_beside_the_tf(vectorizer, tf):
    (weights,) = rows(vectorizer.fit(DOCUMENTS).transform(["owl owl owl"]), TERMS)
    owl = vectorizer.explain("owl owl owl").loc["owl"]
    assert [owl["count"], owl["tf"], owl["weight"]] == pytest.approx([3, tf, weights["owl"]])


@pytest.mark.parametrize("text", ["", "unknown"])
def test_explain_gives_an_empty_table_for_no_known_terms(fitted, text):
    table = fitted.explain(text)
    assert len(table) == 0
    assert table.columns.tolist() == fitted.explain("fox").columns.tolist()


def test_explain_takes_one_document(fitted):
    with pytest.raises(ValueError, match="invalid document"):
        fitted.explain(["fox", "hen"])


def test_a_frame_whose_terms_are_in_another_order_is_refused(fitted):
    frame = fitted.to_frame(VALUES)
    assert fitted.top_terms(frame) == fitted.top_terms(VALUES)
    with pytest.raises(ValueError, match="order"):
        fitted.top_terms(frame[TERMS[::-1]])

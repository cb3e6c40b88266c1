"""TextVectorizer's formulas, on examples that can be followed by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidtfidf import CountVectorizer, TextVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.pipeline import make_pipeline

from support import reference
from support.comparison import assert_same_matrix, assert_same_values, rows
from support.strategies import NORMALIZATION, long_documents, short_documents, some_of

SPORT = [
    "I love baseball. It's my favorite sport of all time.",
    "My favorite sport: cricket. I love cricket.",
    "Cricket. There's a sport. A sport for the ages!",
]
CAT = ["The cat sat on the mat", "The cat is on the mat", "The dog sat on the log"]
SUN = [
    "The sun is the largest celestial body in the solar system",
    "The solar system consists of the sun and eight revolving planets",
    "Ra was the Egyptian Sun God",
    "The Pyramids were the pinnacle of Egyptian architecture",
    "The quick brown fox jumps over the lazy dog",
]


def weights(vectorizer, documents):
    return rows(vectorizer.transform(documents), vectorizer.get_feature_names_out())


def to_places(row, places, *terms):
    return [round(row[term], places) for term in terms]


@pytest.mark.parametrize("vectorizer", [TfidfVectorizer(), TextVectorizer(tf="relative")], ids=repr)
def test_the_sport_example(vectorizer):
    assert vectorizer.fit_transform(SPORT).shape == (3, 14)
    first, new = weights(vectorizer, [SPORT[0], "cricket is my favorite sport."])
    assert [first["baseball"], first["favorite"], first["sport"]] == pytest.approx(
        [0.3757162113174268, 0.2857418629625308, 0.22190404687274298], rel=0, abs=1e-15
    )
    expected = dict.fromkeys(["cricket", "favorite", "my"], 0.5268201732399633)
    assert new == pytest.approx(expected | {"sport": 0.4091228607670865}, rel=0, abs=1e-15)


def test_the_cat_example_in_base_ten():
    vectorizer = TextVectorizer(tf="relative", idf="plain", idf_base=10, norm=None).fit(CAT)
    assert [round(row["cat"], 4) for row in weights(vectorizer, CAT[:2])] == [0.0293, 0.0293]


def test_the_cat_example_in_order_of_appearance():
    vectorizer = TextVectorizer(idf="plain", norm=None, order="first_seen")
    matrix = vectorizer.fit_transform(CAT)
    assert " ".join(vectorizer.get_feature_names_out()) == "the cat sat on mat is dog log"
    assert matrix[:2, 1].toarray().round(6).tolist() == [[0.405465], [0.405465]]
    best = [(term, round(weight, 6)) for term, weight in vectorizer.top_terms(matrix, 2)[2]]
    assert best == [("dog", 1.098612), ("log", 1.098612)]


def test_the_sun_example_in_a_pipeline():
    terms = sorted(set(" ".join(SUN).lower().split()))
    assert len(terms) == 30
    weigher = TfidfTransformer(norm=None, smooth_idf=False)
    matrix = make_pipeline(CountVectorizer(vocabulary=terms), weigher).fit_transform(SUN)
    idf = dict(zip(terms, weigher.idf_.tolist(), strict=True))
    assert to_places(idf, 8, "body", "solar", "sun") == [2.60943791, 1.91629073, 1.51082562]
    assert idf["the"] == 1
    assert matrix.toarray()[:, terms.index("the")].tolist() == [3, 2, 1, 2, 2]


def test_the_sun_example_with_a_logarithmic_tf():
    vectorizer = TextVectorizer(
        tf="log1p", tf_base=10, idf="unsmoothed", norm=None, token_pattern=r"\S+"
    )
    assert vectorizer.fit_transform(SUN).shape == (5, 30)
    found = to_places(weights(vectorizer, SUN)[0], 8, "body", "solar", "sun", "the")
    assert found == [0.78551908, 0.57686099, 0.45480383, 0.60205999]


@pytest.mark.parametrize(
    ("tf", "expected"),
    [
        ("count", [1, 3]),
        ("binary", [1, 1]),
        ("relative", [0.1, 0.3]),
        ("log", [1, 1 + math.log2(3)]),
        ("log1p", [1, 2]),
        ("augmented", [2 / 3, 1]),
        ("log_average", [0.5, (1 + math.log2(3)) / 2]),
    ],
)
def test_unknown_terms_count_in_the_length_but_not_in_the_max_or_the_mean(tf, expected):
    vectorizer = TextVectorizer(tf=tf, tf_base=2, idf=None, norm=None).fit(["fox hen"])
    matrix = vectorizer.transform(["fox" + " hen" * 3 + " owl" * 6])
    assert matrix.data.tolist() == pytest.approx(expected, rel=1e-15)


def test_the_length_is_taken_after_stop_words_and_with_ngrams():
    vectorizer = TextVectorizer(
        tf="relative", idf=None, norm=None, stop_words=["the"], ngram_range=(1, 2)
    )
    assert vectorizer.fit_transform(["the red fox the hen"]).data.tolist() == [1 / 5] * 5


def test_the_max_is_taken_before_a_zero_idf_removes_a_term():
    vectorizer = TextVectorizer(tf="augmented", idf="plain", idf_base=2, norm=None)
    assert vectorizer.fit_transform(["the the fox", "the"]).data.tolist() == [0.75]


@pytest.mark.parametrize(
    ("idf", "expected"),
    [
        ("smooth", np.log2([5, 5 / 2, 5 / 3, 1]) + 1),
        ("unsmoothed", [0, 3, 2, 1]),
        ("plain", [0, 2, 1, 0]),
        ("shifted", np.log2([4, 2, 4 / 3, 4 / 5])),
        ("probabilistic", [0, math.log2(3), 0, 0]),
        (None, [1, 1, 1, 1]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_idf_of_terms_in_no_one_half_and_all_documents(idf, expected):
    terms = ["none", "one", "half", "all"]
    vectorizer = TextVectorizer(idf=idf, idf_base=2, norm=None, vocabulary=terms)
    vectorizer.fit(["one half all", "half all", "all", "all all"])
    assert (vectorizer.df_.tolist(), vectorizer.n_documents_) == ([0, 1, 2, 4], 4)
    assert vectorizer.idf_.tolist() == pytest.approx(list(expected), rel=1e-15, abs=0)
    stored = {term: value for term, value in zip(terms, expected, strict=True) if value}
    assert weights(vectorizer, [" ".join(terms)]) == [pytest.approx(stored)]


@pytest.mark.parametrize("norm", ["l2", "l1", None])
def test_a_row_of_zero_weights_is_empty(norm):
    matrix = TextVectorizer(idf="plain", norm=norm).fit_transform(["the", "the fox", "the the"])
    assert matrix.indptr.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("norm", ["l2", "l1"])
def test_a_negative_weight_keeps_its_sign_through_the_norm(norm):
    matrix = TextVectorizer(idf="shifted", norm=norm).fit_transform(["the", "the fox"])
    assert matrix.data.tolist() == pytest.approx([-1, -1])


def test_a_callable_idf_gets_the_df_of_each_column_and_the_number_of_documents():
    vectorizer = TextVectorizer(idf=lambda df, n: n - df, norm=None, order="first_seen")
    matrix = vectorizer.fit_transform(["the hen hen", "the fox", "the fox"])
    assert vectorizer.idf_.tolist() == [0, 2, 1]
    assert rows(matrix) == [{1: 4}, {2: 1}, {2: 1}]


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_a_callable_idf_with_no_value_for_an_absent_term_gives_zero():
    vectorizer = TextVectorizer(idf=lambda df, n: n / df, vocabulary=["fox", "absent"])
    assert vectorizer.fit(["fox", "hen"]).idf_.tolist() == [2, 0]


def test_a_callable_idf_of_the_wrong_length_is_refused():
    with pytest.raises(ValueError, match="idf"):
        TextVectorizer(idf=lambda df, n: df[1:]).fit(CAT)


@pytest.mark.parametrize("tf", reference.TF)
def test_an_empty_document_gives_an_empty_row(tf):
    matrix = TextVectorizer(tf=tf).fit(["fox", ""]).transform(["", "unknown", "fox"])
    assert rows(matrix) == [{}, {}, {0: pytest.approx(1)}]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@given(
    short_documents | long_documents,
    some_of({**NORMALIZATION, "analyzer": st.sampled_from(["word", "char", "char_wb"])}),
)
def test_the_default_weights_have_the_bits_of_a_tfidf_vectorizer(dtype, documents, analysis):
    fitted = [*documents[::2], "one two three four five six"]
    ours = TextVectorizer(dtype=dtype, normalize=None, segmenter="pattern", **analysis)
    theirs = TfidfVectorizer(dtype=dtype, **analysis)
    assert_same_matrix(ours.fit_transform(fitted), theirs.fit_transform(fitted))
    assert_same_matrix(ours.transform(documents), theirs.transform(documents))
    assert_same_values(ours.idf_, theirs.idf_)
    assert ours.vocabulary_ == theirs.vocabulary_

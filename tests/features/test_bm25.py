"""BM25 weights for documents, counts for queries, and their product."""

import math

import pytest
from rapidtfidf import BM25Vectorizer, NotFittedError

from support.comparison import rows

# The mean length is 2, as the empty document counts.
DOCUMENTS = ["fox fox red hen", "red hen", "red owl", ""]


@pytest.mark.parametrize(
    ("variant", "fox", "hen", "red"),
    [
        ("lucene", math.log(10 / 3) * 2 / 5, math.log(2) / 4, math.log(10 / 7) / 4),
        ("robertson", math.log(7 / 3) * 2 / 5, 0, 0),
        ("atire", math.log(4) * 6 / 5, math.log(2) * 3 / 4, math.log(4 / 3) * 3 / 4),
    ],
)
def test_a_document_of_twice_the_mean_length(variant, fox, hen, red):
    matrix = BM25Vectorizer(k1=2, b=0.5, variant=variant).fit_transform(DOCUMENTS)
    expected = {column: weight for column, weight in {0: fox, 1: hen, 3: red}.items() if weight}
    assert rows(matrix)[0] == pytest.approx(expected, rel=1e-14)


def test_unknown_words_lengthen_a_new_document():
    vectorizer = BM25Vectorizer(k1=2, b=0.5).fit(DOCUMENTS)
    weights = vectorizer.transform(["hen", "hen unknown unknown unknown"]).data
    assert weights.tolist() == pytest.approx([math.log(2) / 2.5, math.log(2) / 4])


def test_pruned_terms_count_in_the_mean_length():
    whole = BM25Vectorizer().fit_transform(DOCUMENTS).toarray()
    pruned = BM25Vectorizer(min_df=2).fit_transform(DOCUMENTS).toarray()
    assert pruned.tolist() == whole[:, [1, 3]].tolist()


def test_lengths_do_not_matter_when_every_fitted_document_is_empty():
    vectorizer = BM25Vectorizer(vocabulary=["fox"]).fit(["", ""])
    weights = vectorizer.transform(["fox", "fox and many more"]).data
    assert weights.tolist() == pytest.approx([math.log(6) / 2.5] * 2)


@pytest.mark.parametrize(
    ("variant", "idf"), [("lucene", math.log(10)), ("robertson", math.log(9)), ("atire", 0)]
)
@pytest.mark.filterwarnings("error")
def test_the_idf_of_a_term_in_no_document(variant, idf):
    vectorizer = BM25Vectorizer(variant=variant, vocabulary=["absent"]).fit(DOCUMENTS)
    assert vectorizer.idf_.tolist() == pytest.approx([idf])
    assert vectorizer.transform(["absent"]).nnz == (idf != 0)


def test_a_query_is_counted_and_not_weighted():
    vectorizer = BM25Vectorizer(variant="robertson", stemmer="english").fit(DOCUMENTS)
    queries = vectorizer.transform_queries(["Red foxes, red fox, red", "unknown", ""])
    assert rows(queries, vectorizer.get_feature_names_out()) == [{"fox": 2, "red": 3}, {}, {}]


def test_a_repeated_word_scores_each_time_and_an_unknown_word_never():
    vectorizer = BM25Vectorizer()
    index = vectorizer.fit_transform(DOCUMENTS)
    queries = vectorizer.transform_queries(["hen", "hen hen", "unknown words"])
    once, twice, unknown = (queries @ index.T).toarray()
    assert once[1] > once[0] > once[2] == 0
    assert twice.tolist() == (2 * once).tolist()
    assert unknown.tolist() == [0] * 4


def test_queries_need_a_fitted_model():
    with pytest.raises(NotFittedError):
        BM25Vectorizer().transform_queries(["fox"])


def test_a_bare_string_is_not_a_list_of_queries():
    with pytest.raises(ValueError, match=r"(?i)string"):
        BM25Vectorizer().fit(DOCUMENTS).transform_queries("fox")

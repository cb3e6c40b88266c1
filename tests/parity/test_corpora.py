"""Real text gives scikit-learn's matrix, bit for bit."""

import csv

import pytest
from rapidtfidf import TfidfVectorizer
from sklearn.feature_extraction import text as sklearn_text

from support.comparison import assert_matches_sklearn, assert_same_matrix, assert_same_values
from support.real_text import records

JSON_LINES = [
    "20newsgroups",
    "tweets",
    "ag_news_test",
    "multilingual_news",
    "multilingual_wiki",
    "udhr",
    "place_names",
    "place_name_variants",
    "company_names",
    "ir/vaswani/corpus",
    "ir/cranfield/corpus",
]

# Name, encoding and dialect.
CSV_FILES = [
    ("spam", "latin-1", {}),
    ("10kgnad_test", "utf-8", {"delimiter": ";", "quotechar": "'"}),
    ("banking77_train", "utf-8", {}),
    ("ag_news_test", "utf-8", {}),
    ("ieee_mam", "utf-8", {}),
]


def assert_identical(documents):
    # With sorted rows, these two steps are scikit-learn's fit(X).transform(X) in half the time.
    counter, weigher = sklearn_text.CountVectorizer(), sklearn_text.TfidfTransformer()
    expected = weigher.fit_transform(counter.fit_transform(documents).sorted_indices())
    vectorizer = TfidfVectorizer()
    matrix = vectorizer.fit_transform(documents)
    assert_matches_sklearn(matrix, expected)
    assert_same_matrix(vectorizer.transform(documents), matrix)
    assert vectorizer.vocabulary_ == counter.vocabulary_
    assert_same_values(vectorizer.idf_, weigher.idf_)


@pytest.mark.parametrize("name", JSON_LINES)
def test_a_corpus_gives_scikit_learns_bits(corpora, name):
    assert_identical([record["text"] for record in records(corpora, name)])


@pytest.mark.parametrize(("name", "encoding", "dialect"), CSV_FILES)
def test_a_csv_file_gives_scikit_learns_bits(corpora, name, encoding, dialect):
    with open(corpora / "files" / f"{name}.csv", encoding=encoding, newline="") as file:
        assert_identical([" ".join(fields) for fields in csv.reader(file, **dialect)])


def test_the_20_newsgroups_train_split_has_its_known_size(corpora):
    posts = [post["text"] for post in records(corpora, "20newsgroups") if post["split"] == "train"]
    matrix = TfidfVectorizer().fit_transform(posts)
    assert (matrix.shape, matrix.nnz) == ((11_314, 130_107), 1_787_565)

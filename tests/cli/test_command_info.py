"""The command info describes every kind of saved file."""

import re

import pytest
from rapidtfidf import (
    HashingVectorizer,
    Index,
    TextVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)
from rapidtfidf.sklearn import to_predictor
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline, make_union

TEXTS = ["red fox", "grey fox"]


@pytest.fixture
def facts(put, command):
    def of(saved=None):
        if saved is not None:
            saved.save("file", **({"statistics": True} if hasattr(saved, "merge") else {}))
        output = command("info file")
        assert output.replace("\n", "").isprintable()
        return {re.sub(" +", " ", line.strip()) for line in output.splitlines()}

    return of


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        (
            TfidfVectorizer(norm="l1").fit(TEXTS),
            {"class TfidfVectorizer", "format 3", "terms 3", "norm 'l1'", "dtype float64"},
        ),
        (
            TextVectorizer(stop_words="german").fit(TEXTS),
            {"format 3", "fitted on 2 documents", "stop_words 'german'"},
        ),
        (TextVectorizer(min_df=5).partial_fit(TEXTS), {"terms 0", "fitted on 2 documents"}),
        (TextVectorizer().fit(TEXTS).set_params(tf="log"), {"tf 'count'"}),
        (HashingVectorizer(n_features=8), {"class HashingVectorizer", "n_features 8"}),
        (TfidfTransformer().fit([[1, 2]]), {"class TfidfTransformer", "columns 2"}),
        (Index([]), {"class Index", "documents 0", "ids no", "keys no", "terms 0"}),
    ],
    ids=["drop-in", "language", "no terms yet", "not refitted", "hashing", "counts", "empty"],
)
def test_a_file_is_described(facts, saved, expected):
    assert facts(saved) >= expected


def test_an_index_is_described(facts, put, command):
    put("a.csv", "id,text\na,red fox\nb,grey fox\n")
    command("index a.csv --id-column id --key-column id --stemmer english -o file")
    assert facts() >= {
        *("documents 2", "ids yes", "keys yes", "vectorizer BM25Vectorizer", "terms 3"),
        *("stemmer 'english'", "normalize 'fold'"),
    }


def test_a_predictor_is_described_with_each_vectorizer(facts):
    union = make_union(TfidfVectorizer(), TextVectorizer(analyzer="char"))
    pipeline = make_pipeline(union, MultinomialNB()).fit(TEXTS, ["\x1b[2J", "b\n"])
    assert facts(to_predictor(pipeline)) >= {
        *("class Predictor", "methods predict, predict_proba", r"classes 2: ['\x1b[2J', 'b\n']"),
        *("vectorizer TfidfVectorizer", "vectorizer TextVectorizer", "analyzer 'char'"),
    }


def test_long_settings_are_cut_short(facts):
    words = [f"w{n}" * 500 for n in range(100)]
    found = facts(TextVectorizer(stop_words=words, token_pattern="\u202e|fox").fit(TEXTS))
    assert r"token_pattern '\u202e|fox'" in found
    assert sum(map(len, found)) < 3000


def test_another_kind_of_file_is_refused(put, refusal):
    assert "a.csv is not a rapidtfidf model" in refusal(
        f"info {put('a.csv', 'id,text and more text')}"
    )

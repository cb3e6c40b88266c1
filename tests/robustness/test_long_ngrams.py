"""N-grams longer than any term are not looked up, yet count in a document's length."""

import numpy as np
import pytest
from rapidtfidf import BM25Vectorizer, CountVectorizer, Index, TextVectorizer

from support.children import run_apart
from support.generated import random_words

FITTED = ["red fox", "a hén", "fox"]
TEXTS = ["", "a", "red fox a hén red fox  foxhénfoxhén", "fox " * 40, "é" * 600 + " red"]


@pytest.mark.parametrize("ngram_range", [(1, 10**9), (2, 9), (6, 30)])
@pytest.mark.parametrize("analyzer", ["word", "char", "char_wb"])
@pytest.mark.parametrize(
    ("kind", "params"), [(BM25Vectorizer, {}), (TextVectorizer, {"tf": "relative", "norm": None})]
)
def test_rows_equal_those_of_all_the_ngrams(kind, params, analyzer, ngram_range):
    terms = ["fox", "red fox", " a ", "hén", " fox "]
    params = params | ({"normalize": None} if kind is BM25Vectorizer else {})
    capped = kind(analyzer=analyzer, ngram_range=ngram_range, vocabulary=terms, **params)
    plain = kind(analyzer=capped.build_analyzer(), vocabulary=terms, **params)
    for fit in "fit", "partial_fit":
        ours, theirs = (getattr(kind(**each.get_params()), fit)(TEXTS) for each in (capped, plain))
        np.testing.assert_array_equal(
            ours.transform(TEXTS).toarray(), theirs.transform(TEXTS).toarray()
        )
    np.testing.assert_array_equal(
        capped.fit_transform(TEXTS).toarray(), plain.fit_transform(TEXTS).toarray()
    )


def use_long_documents():
    """To form every n-gram of these would take hours."""
    text = " ".join(["red fox", *random_words(6000), "ab " * 300])
    for analyzer, query in ("word", text), ("char", text), ("char_wb", text.replace(" ", "")):
        vectorizer = TextVectorizer(analyzer=analyzer, ngram_range=(1, 10**9))
        assert 0 in Index(FITTED, vectorizer).search(query)["document"]
        columns, _ = vectorizer.fit(FITTED).transform_one(query)
        assert vectorizer.vocabulary_["fox"] in columns
        assert len(vectorizer.keywords([query], 99)["term"]) == len(columns)
        fixed = CountVectorizer(analyzer=analyzer, ngram_range=(1, 10**9), vocabulary=["fox"])
        assert fixed.fit_transform([query]).nnz == 1


def test_a_long_document_costs_no_more_than_the_longest_term_needs():
    run_apart(use_long_documents)

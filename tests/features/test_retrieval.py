"""Search quality on public collections with relevance judgements."""

import csv
from collections import defaultdict

import bm25s
import numpy as np
import pytest
from rapidtfidf import ENGLISH_STOP_WORDS, BM25Vectorizer, TextVectorizer

from support.optional import Stemmer
from support.real_text import records


def average_precision(scores, relevant):
    """Over the best 1,000 documents."""
    ranks = np.flatnonzero(np.isin(np.argsort(-scores, kind="stable")[:1000], relevant)) + 1
    return np.sum(np.arange(1, len(ranks) + 1) / ranks) / len(relevant)


@pytest.fixture(scope="module")
def vaswani(corpora):
    """The documents, the queries, and for each query the rows that are relevant."""
    documents, queries = (records(corpora, f"ir/vaswani/{name}") for name in ("corpus", "queries"))
    row_of = {document["id"]: row for row, document in enumerate(documents)}
    relevant = defaultdict(list)
    with open(corpora / "ir/vaswani/qrels.tsv", encoding="utf-8", newline="") as file:
        for judgement in csv.DictReader(file, delimiter="\t"):
            relevant[judgement["query_id"]].append(row_of[judgement["doc_id"]])
    return (
        [document["text"] for document in documents],
        [query["text"] for query in queries],
        [relevant[query["id"]] for query in queries],
    )


def test_bm25_ranks_vaswani_as_well_as_bm25s(vaswani):
    documents, queries, relevant = vaswani
    vectorizer = BM25Vectorizer(
        k1=1.2, stop_words="english", stemmer="english", segmenter="pattern"
    )
    index = vectorizer.fit_transform(documents)
    scores = (vectorizer.transform_queries(queries) @ index.T).toarray()
    assert round(np.mean(list(map(average_precision, scores, relevant))), 3) == 0.291

    def tokenize(texts):
        options = {
            "stopwords": [*ENGLISH_STOP_WORDS, "ain", "don", "ll", "ve"],
            "stemmer": Stemmer.Stemmer("english"),
        }
        return bm25s.tokenize(texts, return_ids=False, show_progress=False, **options)

    peer = bm25s.BM25(k1=1.2, dtype="float64")
    peer.index(tokenize(documents), show_progress=False)
    expected = [peer.get_scores(query) for query in tokenize(queries)]
    np.testing.assert_allclose(scores, expected, rtol=0, atol=1e-12)


@pytest.fixture(scope="module")
def wiki(corpora):
    return records(corpora, "multilingual_wiki")


def accuracy(wiki, language, segmenter):
    """The share of questions whose nearest paragraph is their own."""
    paragraphs = [record for record in wiki if record["lang"] == language]
    questions = [question for record in paragraphs for question in record["questions"]]
    answers = [row for row, record in enumerate(paragraphs) for _ in record["questions"]]
    vectorizer = TextVectorizer(tf="log", segmenter=segmenter)
    index = vectorizer.fit_transform([record["text"] for record in paragraphs])
    return np.mean((vectorizer.transform(questions) @ index.T).toarray().argmax(axis=1) == answers)


@pytest.mark.parametrize(
    ("language", "least"), [("hin", 0.87), ("tha", 0.89), ("zho-CN", 0.90), ("eng", 0.90)]
)
def test_the_script_segmenter_finds_a_questions_paragraph(wiki, language, least):
    assert accuracy(wiki, language, "script") >= least


@pytest.mark.parametrize(("language", "share"), [("hin", 0.62), ("tha", 0.76), ("zho-CN", 0.10)])
def test_the_default_pattern_finds_far_fewer(wiki, language, share):
    assert accuracy(wiki, language, "pattern") == pytest.approx(share, abs=0.01)

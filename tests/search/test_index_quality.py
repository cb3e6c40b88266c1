"""Search quality on a public collection with relevance judgements."""

import csv
from collections import defaultdict

import numpy as np
from rapidtfidf import BM25Vectorizer, Index

from support.real_text import records


def test_the_mean_average_precision_on_vaswani(corpora):
    documents, queries = (records(corpora, f"ir/vaswani/{name}") for name in ("corpus", "queries"))
    relevant = defaultdict(list)
    with open(corpora / "ir/vaswani/qrels.tsv", encoding="utf-8", newline="") as file:
        for judgement in csv.DictReader(file, delimiter="\t"):
            relevant[judgement["query_id"]].append(judgement["doc_id"])
    vectorizer = BM25Vectorizer(k1=1.2, stop_words="english", stemmer="english")
    index = Index([document["text"] for document in documents], vectorizer)
    ids = np.array([document["id"] for document in documents])

    def average_precision(query):
        found, wanted = ids[index.search(query["text"], 1000)["document"]], relevant[query["id"]]
        ranks = np.flatnonzero(np.isin(found, wanted)) + 1
        return np.sum(np.arange(1, len(ranks) + 1) / ranks) / len(wanted)

    assert round(np.mean(list(map(average_precision, queries))), 3) >= 0.291

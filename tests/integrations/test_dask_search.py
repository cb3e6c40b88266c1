"""Shards give the hits of one index."""

import os
import signal

import dask
import dask.bag as db
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import rapidtfidf
import rapidtfidf.dask
from distributed import Client
from rapidtfidf import BM25Vectorizer, HashingVectorizer, TextVectorizer

from support.children import skip_a_cluster_under_wine

RANKS = np.random.default_rng(0).zipf(1.3, (150, 12)) % 300
# Each text twice, so that scores tie across shards.
TEXTS = [" ".join(f"w{rank}" for rank in row[: row[0] + 2]) for row in RANKS] * 2
QUERIES = [*TEXTS[:20], "", "unknown", "w1", "w1 w2 unknown"]
PARTS = [[], TEXTS[:1], TEXTS[1:140], [], TEXTS[140:]]


def sharded(texts, vectorizer, **limits):
    shards = rapidtfidf.dask.index(texts, vectorizer)
    assert len(shards) == len(TEXTS)
    return shards.search(iter(QUERIES), **limits)


def uneven_bag():
    return db.from_delayed([dask.delayed(list)(part) for part in PARTS])


def series():
    return dd.from_pandas(pd.Series(TEXTS), npartitions=3)


def assert_as_one_index(found, vectorizer, **limits):
    expected = rapidtfidf.Index(TEXTS, vectorizer).search(QUERIES, **limits)
    assert len(expected["query"]) > len(QUERIES)
    assert found.keys() == expected.keys()
    for column in expected:
        assert found[column].tolist() == expected[column].tolist()


@pytest.mark.parametrize("texts", [uneven_bag, series])
@pytest.mark.parametrize(
    ("vectorizer", "limits"),
    [
        (BM25Vectorizer(), {"k": 3}),
        (TextVectorizer(min_df=3, dtype=np.float32), {"k": 50, "threshold": 0.6}),
        (None, {"k": None}),
        (TextVectorizer(max_df=0.5, order="first_seen"), {}),
        (TextVectorizer().fit(TEXTS[:30]), {}),
        (HashingVectorizer(n_features=64), {}),
    ],
    ids=["bm25", "pruned", "default", "unknown-terms", "fitted", "hashing"],
)
def test_shards_give_the_hits_of_one_index(texts, vectorizer, limits):
    with dask.config.set(scheduler="threads"):
        assert_as_one_index(sharded(texts(), vectorizer, **limits), vectorizer, **limits)


def test_the_shards_of_a_killed_worker_are_made_again():
    skip_a_cluster_under_wine()
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with Client(n_workers=2, threads_per_worker=1, **options) as client:
        shards = rapidtfidf.dask.index(uneven_bag(), TextVectorizer())
        assert_as_one_index(shards.search(QUERIES), TextVectorizer())
        held = client.has_what()
        busiest = max(held, key=lambda worker: len(held[worker]))
        os.kill(client.run(os.getpid)[busiest], getattr(signal, "SIGKILL", signal.SIGTERM))
        assert_as_one_index(shards.search(QUERIES), TextVectorizer())

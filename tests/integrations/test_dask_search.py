"""The manual's recipe for searching shards gives the hits of one index."""

import re
from pathlib import Path

import dask
import dask.bag as db
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import rapidtfidf
from distributed import Client
from rapidtfidf import BM25Vectorizer, TextVectorizer

from support.children import skip_a_cluster_under_wine

PAGE = Path(__file__).parents[2] / "docs/search.md"
RANKS = np.random.default_rng(0).zipf(1.3, (150, 12)) % 300
# Each text twice, so that scores tie across shards.
TEXTS = [" ".join(f"w{rank}" for rank in row[: row[0] + 2]) for row in RANKS] * 2
QUERIES = [*TEXTS[:20], "", "unknown", "w1"]
PARTS = [[], TEXTS[:1], TEXTS[1:140], [], TEXTS[140:]]


@pytest.fixture(scope="module")
def sharded():
    blocks = re.findall(r"^```python\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.M | re.S)
    (recipe,) = (block for block in blocks if "def search_shards" in block)
    names = {"Index": rapidtfidf.Index}
    exec(recipe[: recipe.index("\nshards, starts =")], names)

    def sharded(texts, vectorizer, **limits):
        shards, starts = names["index_shards"](texts, vectorizer)
        return names["search_shards"](shards, starts, QUERIES, **limits)

    return sharded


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
    ],
    ids=["bm25", "cosine"],
)
def test_shards_give_the_hits_of_one_index(sharded, texts, vectorizer, limits):
    with dask.config.set(scheduler="threads"):
        assert_as_one_index(sharded(texts(), vectorizer, **limits), vectorizer, **limits)


def test_shards_on_a_cluster_give_the_hits_of_one_index(sharded):
    skip_a_cluster_under_wine()
    with Client(processes=False, n_workers=2, threads_per_worker=1, dashboard_address=None):
        assert_as_one_index(sharded(uneven_bag(), BM25Vectorizer()), BM25Vectorizer())

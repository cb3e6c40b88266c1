"""Dask gives the bits of one process, on its local schedulers and on a real cluster."""

import os
import signal
from pathlib import Path

import dask
import dask.bag as db
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import rapidtfidf
import rapidtfidf.dask
import scipy.sparse as sp
from distributed import Client, LocalCluster, get_task_stream
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    TextVectorizer,
    TfidfVectorizer,
)
from sklearn.base import clone

from support.children import skip_a_cluster_under_wine
from support.comparison import assert_same_matrix

RANKS = np.random.default_rng(0).zipf(1.3, (600, 20)) % 2000
TEXTS = [" ".join(f"Wé{rank}" for rank in row[: row[0] + 3]) for row in RANKS]
# More partitions than one task adds up, and some of them empty.
CUTS = [0, 0, *range(1, 600, 60), 541, 600, 600]

VECTORIZERS = [
    CountVectorizer(min_df=5, max_df=0.5),
    CountVectorizer(vocabulary=["wé2", "absent", "wé1"], binary=True),
    TfidfVectorizer(ngram_range=(1, 2), max_features=300, dtype=np.float32),
    TfidfVectorizer(tokenizer=lambda text: text.split(), token_pattern=None),
    HashingVectorizer(n_features=64),
    TextVectorizer(order="first_seen", min_df=0.005, tf="relative"),
    BM25Vectorizer(order="frequency", max_features=100, stemmer="english"),
]
every_vectorizer = pytest.mark.parametrize(
    "vectorizer", VECTORIZERS, ids=lambda v: type(v).__name__
)


@pytest.fixture(autouse=True)
def threaded():
    with dask.config.set(scheduler="threads"):
        yield


@pytest.fixture(scope="module")
def parquet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parquet")
    table = pd.DataFrame({"text": pd.Series(TEXTS, dtype="string")})
    for nth in range(len(CUTS) - 1):
        table[CUTS[nth] : CUTS[nth + 1]].to_parquet(folder / f"{nth:02}.parquet")
    return folder


@pytest.fixture
def series(parquet):
    return dd.read_parquet(parquet)["text"]


@pytest.fixture(scope="module")
def cluster():
    skip_a_cluster_under_wine()
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


@pytest.fixture
def client(cluster, threaded):
    with Client(cluster) as client:
        client.wait_for_workers(2)
        yield client


def assert_like_one_process(vectorizer, texts):
    fitted, expected = rapidtfidf.dask.fit(vectorizer, texts), clone(vectorizer).fit(TEXTS)
    assert type(fitted) is type(vectorizer)
    assert getattr(fitted, "vocabulary_", None) == getattr(expected, "vocabulary_", None)
    blocks = dask.compute(*rapidtfidf.dask.transform(fitted, texts).to_delayed().ravel())
    assert {block.format for block in blocks} == {"csr"}
    assert_same_matrix(sp.vstack(blocks), expected.transform(TEXTS))


@every_vectorizer
def test_a_series_and_a_bag_give_the_bits_of_one_process(vectorizer, series):
    assert_like_one_process(vectorizer, series)
    assert_like_one_process(vectorizer, db.from_sequence(TEXTS, npartitions=70).map(str))


@pytest.mark.parametrize("where", ["threaded", "client"])
def test_blocks_are_sparse_arrays_if_the_client_chose_those(series, request, where):
    request.getfixturevalue(where)
    fitted = TfidfVectorizer().fit(TEXTS)
    rapidtfidf.set_sparse_interface("sparray")
    try:
        array = rapidtfidf.dask.transform(fitted, series)
        blocks, whole = dask.compute(*array.to_delayed().ravel()), array.compute()
        assert {type(matrix) for matrix in (*blocks, whole)} == {sp.csr_array}
        assert_same_matrix(whole, fitted.transform(TEXTS))
    finally:
        rapidtfidf.set_sparse_interface(None)


def test_a_bag_needs_no_set_up():
    with dask.config.set(scheduler=None):
        assert_like_one_process(TfidfVectorizer(), db.from_sequence(TEXTS, npartitions=2))


@every_vectorizer
def test_a_cluster_gives_the_bits_of_one_process(vectorizer, series, client):
    with get_task_stream(client) as stream:
        assert_like_one_process(vectorizer, series)
    assert series.map_partitions(len).compute().tolist().count(0) == 3
    assert len(stream.data) >= len(CUTS) - 1


def test_a_worker_may_be_killed_midway(series, client, tmp_path):
    client_process, marker, fatal = os.getpid(), tmp_path / "killed", TEXTS[400]

    def die_once(text):
        if text == fatal and os.getpid() != client_process and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return text

    assert_like_one_process(TextVectorizer(preprocessor=die_once, order="first_seen"), series)
    assert marker.exists()


def test_text_stays_on_the_workers_and_each_gets_the_model_once(series, client, tmp_path):
    class Witness:
        def __init__(self, folder):
            self.folder = folder

        def __call__(self, text):
            Path(self.folder, f"read {os.getpid()} {rapidtfidf.get_num_threads()}").touch()
            return text

        def __setstate__(self, state):
            vars(self).update(state)
            with open(Path(self.folder, f"arrived {os.getpid()}"), "a") as file:
                file.write("x")

    fitted = rapidtfidf.dask.fit(TfidfVectorizer(preprocessor=Witness(str(tmp_path))), series)
    for log in tmp_path.glob("arrived *"):
        log.unlink()
    assert rapidtfidf.dask.transform(fitted, series).compute().shape[0] == len(TEXTS)
    workers = client.run(os.getpid).values()
    readers = {path.name for path in tmp_path.glob("read *")}
    assert readers
    assert readers <= {f"read {pid} 1" for pid in workers}
    arrivals = [path.read_text() for pid in workers for path in tmp_path.glob(f"arrived {pid}")]
    assert set(arrivals) == {"x"}


def test_tasks_use_one_thread_each(series):
    seen = set()
    vectorizer = CountVectorizer(preprocessor=lambda t: seen.add(rapidtfidf.get_num_threads()) or t)
    with rapidtfidf.threads(5):
        rapidtfidf.dask.transform(rapidtfidf.dask.fit(vectorizer, series), series).compute()
    assert seen == {1}


def test_no_document_is_read_until_the_array_is_computed(series):
    seen = []
    vectorizer = HashingVectorizer(preprocessor=lambda text: seen.append(text) or text)
    array = rapidtfidf.dask.transform(vectorizer, series)
    assert seen == []
    array.compute()
    assert sorted(seen) == sorted(TEXTS)


def test_the_array_keeps_the_model_as_it_was(series):
    model = TextVectorizer().partial_fit(TEXTS[:50])
    expected, array = model.transform(TEXTS), rapidtfidf.dask.transform(model, series)
    model.idf_[:] = 0
    model.partial_fit(TEXTS[50:])
    assert (array.shape[1], array.dtype, array.npartitions) == (
        expected.shape[1],
        np.float64,
        len(CUTS) - 1,
    )
    assert_same_matrix(array.compute(), expected)


def test_the_given_vectorizer_is_left_unfitted(series):
    rapidtfidf.dask.fit(vectorizer := TfidfVectorizer(), series)
    with pytest.raises(rapidtfidf.NotFittedError):
        rapidtfidf.dask.transform(vectorizer, series)


def test_a_null_is_named_with_its_partition_or_else_empty():
    texts = dd.from_pandas(pd.Series(["fox", "hen", "owl", None]), npartitions=2)
    with pytest.raises(ValueError, match=r"(?s)row 1.*partition 1"):
        rapidtfidf.dask.fit(TextVectorizer(), texts)
    assert rapidtfidf.dask.fit(TextVectorizer(missing="empty"), texts).n_documents_ == 4


def test_wrong_arguments_are_refused(series):
    for vectorizer, texts, cause in [
        (TfidfVectorizer(), series.to_frame(), "one column"),
        (TfidfVectorizer(), TEXTS, "Series or Bag"),
        (rapidtfidf.TfidfTransformer(), series, "vectorizer"),
        (TfidfVectorizer(min_df=-1), series, "min_df"),
    ]:
        with pytest.raises((TypeError, ValueError), match=cause):
            rapidtfidf.dask.fit(vectorizer, texts)

"""A predictor under threads, forks, Ctrl-C and a shortage of memory.

The processes get it as a file, so that none has to import scikit-learn.
"""

import itertools
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import rapidtfidf

from support.children import on_linux, run_apart, with_fork
from support.generated import numbered
from support.memory import QUIET, address_space, address_space_in_use, under_rising_caps
from support.signals import LONGEST_WAIT, stopped_by_ctrl_c

DOCUMENTS = numbered(2000)
# glibc would otherwise meet later calls from the memory that it kept after the first.
CAPPED = QUIET | {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "16384"}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    from rapidtfidf.sklearn import to_predictor
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline, make_union

    letters = rapidtfidf.HashingVectorizer(
        analyzer="char", ngram_range=(1, 3), n_features=4096, alternate_sign=False
    )
    pipeline = make_pipeline(make_union(rapidtfidf.TfidfVectorizer(), letters), MultinomialNB())
    path = tmp_path_factory.mktemp("predictor") / "file"
    to_predictor(pipeline.fit(DOCUMENTS, np.arange(len(DOCUMENTS)) % 20)).save(path)
    return str(path)


def share_among_threads_and_forks(path):
    expected = rapidtfidf.load(path).predict_proba(DOCUMENTS)
    predictor = rapidtfidf.load(path)

    def is_right(nth):
        rows = slice(nth, nth + [1, 3, 50, 1000][nth % 4])
        return np.array_equal(predictor.predict_proba(DOCUMENTS[rows]), expected[rows])

    with ThreadPoolExecutor(4) as pool:
        results = pool.map(is_right, range(80))
        for _ in range(3):
            if os.fork() == 0:
                # The alarm ends a child that hangs.
                signal.alarm(30)
                os._exit(0 if all(map(is_right, range(4))) else 1)
            assert os.wait()[1] == 0
        assert all(results)


@with_fork
def test_threads_and_forked_children_share_a_predictor(path):
    run_apart(share_among_threads_and_forks, path, RAPIDTFIDF_NUM_THREADS="3", **QUIET)


def test_the_documents_may_come_from_code_that_predicts(path):
    predictor = rapidtfidf.load(path)
    found = predictor.predict(text for text in DOCUMENTS[:9] if predictor.predict([text]).size)
    np.testing.assert_array_equal(found, predictor.predict(DOCUMENTS[:9]))


def interrupt_each_long_call(path):
    predictor, long = rapidtfidf.load(path), " ".join(DOCUMENTS[:100])
    before = predictor.predict_proba(DOCUMENTS[:9])
    for threads, documents in itertools.product([1, 3], [[long] * 10**5, itertools.repeat(long)]):
        print(threads, type(documents), file=sys.stderr)
        due = time.thread_time() + 0.05
        with (
            rapidtfidf.threads(threads),
            stopped_by_ctrl_c(lambda _, t=due: time.thread_time() > t),
        ):
            predictor.predict(documents)
        assert time.thread_time() - due < LONGEST_WAIT
    np.testing.assert_array_equal(predictor.predict_proba(DOCUMENTS[:9]), before)


def test_a_long_call_is_stopped_and_changes_nothing(path):
    run_apart(interrupt_each_long_call, path, **QUIET)


def run_out_at_every_stage(path):
    texts = [f"word{n % 1000}" for n in range(20_000)]
    expected = rapidtfidf.load(path).predict_proba(texts)
    predictor = under_rising_caps(lambda: rapidtfidf.load(path))
    found = under_rising_caps(lambda: predictor.predict_proba(texts))
    np.testing.assert_array_equal(found, expected)
    with address_space(address_space_in_use() + (20 << 20)), pytest.raises(MemoryError):
        predictor.predict_proba(itertools.repeat(""))
    np.testing.assert_array_equal(predictor.predict_proba(texts), expected)


@on_linux
def test_any_cap_on_memory_gives_a_memory_error_or_the_right_answers(path):
    run_apart(run_out_at_every_stage, path, RAPIDTFIDF_NUM_THREADS="3", **CAPPED)


def predict_more_than_fits(path):
    predictor, text = rapidtfidf.load(path), " ".join(map(str, range(250)))
    (label,) = predictor.predict([text])
    # At 12 bytes an entry, these rows would take over 100 MB, and the scores of the empty ones 80.
    texts, empty = [text] * 12_000, [""] * 500_000
    with address_space(address_space_in_use() + (30 << 20)):
        assert (predictor.predict(texts) == label).all()
        assert len(predictor.predict(empty)) == len(empty)


@on_linux
def test_a_batch_needs_memory_for_its_answers_and_not_for_its_matrix(path):
    run_apart(predict_more_than_fits, path, **CAPPED)

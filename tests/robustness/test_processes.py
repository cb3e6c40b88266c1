"""Models work in forked and spawned processes, whatever the parent was doing."""

import multiprocessing
import os
import signal
import threading

import pytest
import rapidtfidf
from rapidtfidf import TextVectorizer, TfidfVectorizer

from support.children import run_apart
from support.generated import numbered

DOCUMENTS = numbered(4000)
# Importing joblib can add its own.
START_METHODS = [each for each in multiprocessing.get_all_start_methods() if "loky" not in each]


def are_equal(first, second):
    return first.shape == second.shape and (first != second).nnz == 0


def work_in_a_pool(method):
    vectorizer = TfidfVectorizer()
    expected = vectorizer.fit_transform(DOCUMENTS)
    with multiprocessing.get_context(method).Pool(2) as pool:
        transformed = pool.map(vectorizer.transform, [DOCUMENTS] * 2)
        fitted = pool.apply(TfidfVectorizer().fit, [DOCUMENTS])
    assert all(are_equal(each, expected) for each in [*transformed, fitted.transform(DOCUMENTS)])


@pytest.mark.parametrize("method", START_METHODS)
def test_a_pool_fits_and_transforms_after_a_parallel_fit(method):
    run_apart(work_in_a_pool, method, RAPIDTFIDF_NUM_THREADS="4")


def work_in_joblib():
    import joblib

    vectorizer = TfidfVectorizer()
    expected = vectorizer.fit_transform(DOCUMENTS)
    for backend in "loky", "threading", "multiprocessing":
        # Arrays then reach the workers as read-only memory maps.
        run = joblib.Parallel(2, backend=backend, max_nbytes=1)
        results = run(joblib.delayed(vectorizer.transform)(DOCUMENTS) for _ in range(3))
        assert all(are_equal(each, expected) for each in results)


def test_every_backend_of_joblib_transforms():
    run_apart(work_in_joblib, RAPIDTFIDF_NUM_THREADS="4")


def fork_while_other_threads_work():
    rapidtfidf.set_num_threads(4)
    vectorizer, stream = TfidfVectorizer(), TextVectorizer().partial_fit(DOCUMENTS)
    expected, done = vectorizer.fit_transform(DOCUMENTS), threading.Event()

    def repeat(call):
        while not done.is_set():
            call(DOCUMENTS)

    calls = vectorizer.transform, vectorizer.fit, stream.partial_fit
    rivals = [threading.Thread(target=repeat, args=[call]) for call in calls]
    for rival in rivals:
        rival.start()
    try:
        for _ in range(25):
            if os.fork() == 0:
                # The alarm ends a child that hangs.
                signal.alarm(30)
                is_right = False
                try:
                    df = stream.partial_fit(DOCUMENTS).df_[stream.vocabulary_["has"]]
                    is_right = df == stream.n_documents_ and are_equal(
                        vectorizer.transform(DOCUMENTS), expected
                    )
                finally:
                    os._exit(0 if is_right else 1)
            assert os.wait()[1] == 0
        assert all(rival.is_alive() for rival in rivals)
    finally:
        done.set()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_while_other_threads_work_can_use_their_models():
    run_apart(fork_while_other_threads_work)

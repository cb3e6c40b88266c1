"""Ctrl-C stops a call promptly, ends its workers and leaves a whole model.

Waits are measured in processor time, so a busy machine does not lengthen them.
"""

import copy
import itertools
import sys
import threading
import time

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    TextVectorizer,
    TfidfVectorizer,
)

from support.children import run_apart
from support.generated import random_words
from support.signals import LONGEST_WAIT, on_alarm, stopped_by_ctrl_c

OLD, NEW = ["red fox", "grey fox"], ["red hen", "red owl", "an owl"]


@pytest.fixture(autouse=True)
def numpy_error_state():
    """An interrupt on the way into or out of `np.errstate` leaves its settings in force."""
    with np.errstate():
        yield


def state(vectorizer):
    matrix = vectorizer.transform(OLD + NEW)
    return vectorizer.vocabulary_, vectorizer.idf_.tolist(), matrix.toarray().tolist()


# None of these would end within a test's time. No Python code runs in them to notice a signal.
ENDLESS = {
    "empty documents": lambda: TfidfVectorizer().fit(itertools.repeat("")),
    "short documents": lambda: TfidfVectorizer().fit(itertools.repeat("red fox " * 9)),
    "long documents": lambda: TfidfVectorizer().fit(itertools.repeat("red fox " * 200_000)),
    "transform": lambda: HashingVectorizer().transform(itertools.repeat("слово " * 200_000)),
    "batch": lambda: TextVectorizer().partial_fit(itertools.repeat("red fox " * 200_000)),
    "tokens": lambda: CountVectorizer(analyzer=itertools.repeat).fit(["a"]),
    "vocabulary": lambda: CountVectorizer(vocabulary=itertools.repeat("a")).fit(OLD),
    "backtracking": lambda: CountVectorizer(token_pattern="(?:a+)+b").fit(["a" * 99] * 9999),
    "n-grams": lambda: HashingVectorizer(ngram_range=(1, 20)).transform_one("ab " * 10**7),
    "long n-grams": lambda: HashingVectorizer(ngram_range=(250, 250)).transform(
        [("ab" * 30_000 + " ") * 1000]
    ),
}


def interrupt_each_endless_call(threads):
    rapidtfidf.set_num_threads(threads)
    for name, call in ENDLESS.items():
        print(name, file=sys.stderr)
        due = time.thread_time() + 0.1
        with stopped_by_ctrl_c(lambda _, due=due: time.thread_time() > due):
            call()
        assert time.thread_time() - due < LONGEST_WAIT


@pytest.mark.parametrize("threads", [1, 3])
def test_an_endless_call_is_stopped(threads):
    run_apart(interrupt_each_endless_call, threads)


@pytest.mark.parametrize(
    ("vectorizer", "prefix", "threads"),
    [
        (TfidfVectorizer(), "", 3),
        (TfidfVectorizer(max_features=1000), "one_shared_prefix_", 1),
        (BM25Vectorizer(order="frequency", max_features=3_000_000), "", 1),
        (TfidfVectorizer(ngram_range=(2, 2)), "the ", 1),
    ],
    ids=["threads", "shared prefix", "ordered", "sorted n-grams"],
)
def test_every_phase_of_a_fit_heeds_signals_and_keeps_the_old_model(vectorizer, prefix, threads):
    documents = random_words(5_000_000, prefix)
    heard = [time.thread_time()]
    with rapidtfidf.threads(threads):
        with on_alarm(lambda *_: heard.append(time.thread_time()), every=0.002):
            width = vectorizer.fit_transform(documents).shape[1]
        heard.append(time.thread_time())
        assert max(np.diff(heard)) < LONGEST_WAIT

        before, kept = state(vectorizer.fit(OLD)), []
        for share in 0.05, 0.7:
            due = time.thread_time() + share * (heard[-1] - heard[0])
            with stopped_by_ctrl_c(lambda _, due=due: time.thread_time() > due):
                vectorizer.fit_transform(documents)
                # This run may be the faster one.
                while True:
                    pass
            is_new = vectorizer.transform(OLD).shape[1] == width
            kept.append(not is_new and state(vectorizer) == before)
            assert is_new or kept[-1]
        assert kept[0]


@pytest.mark.parametrize(
    ("kind", "method"),
    [(TfidfVectorizer, "fit_transform"), (TextVectorizer, "fit"), (BM25Vectorizer, "partial_fit")],
)
def test_an_interrupt_at_any_call_leaves_the_old_model_or_the_new(kind, method):
    def old_model():
        vectorizer = kind()
        getattr(vectorizer, method)(OLD)
        return vectorizer, state(vectorizer)

    vectorizer, old = old_model()
    getattr(vectorizer, method)(NEW)
    new, outcomes = state(vectorizer), set()
    for nth in itertools.count():
        vectorizer, calls = old_model()[0], itertools.count()

        def interrupt(frame, event, argument, calls=calls, nth=nth):
            if event in ("call", "c_return") and next(calls) == nth:
                raise KeyboardInterrupt

        sys.setprofile(interrupt)
        try:
            getattr(vectorizer, method)(NEW)
            break
        except KeyboardInterrupt:
            # Copying reads the statistics, for which another thread must be able to get its turn.
            rival = threading.Thread(target=copy.copy, args=[vectorizer], daemon=True)
            rival.start()
            rival.join(60)
            assert not rival.is_alive()
            outcomes.add([old, new].index(state(vectorizer)))
        finally:
            sys.setprofile(None)
    assert outcomes == {0, 1}


def test_a_signal_handler_may_use_the_model_that_is_at_work():
    documents, seen = random_words(2_000_000), []
    vectorizer = TfidfVectorizer().fit(OLD)
    with on_alarm(lambda *_: seen.append(vectorizer.transform(OLD).shape[1]), every=0.02):
        width = vectorizer.fit_transform(documents).shape[1]
    assert 3 in seen
    assert set(seen) <= {3, width}

"""Ctrl-C stops a search promptly, and leaves a whole index."""

import itertools
import sys
import time
from contextlib import suppress

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import HashingVectorizer, Index, TextVectorizer, nearest

from support.children import run_apart
from support.generated import random_words
from support.signals import LONGEST_WAIT, on_alarm, stopped_by_ctrl_c


def state(index):
    found = index.search(["red fox", "an owl"])
    return len(index), [column.tolist() for column in found.values()]


def interrupt_each_long_call():
    # Every row shares columns with every other, and negative values allow no bound.
    documents, vectorizer = random_words(800_000, per_document=10), HashingVectorizer(n_features=16)
    signed = vectorizer.transform(documents)
    unsigned, index, small = abs(signed), Index(documents, vectorizer), Index(["red fox", "hen"])
    before = state(index), state(small)
    calls = {
        "nearest": lambda: nearest(signed),
        "nearest with bounds": lambda: nearest(unsigned, threshold=0.8),
        "search": lambda: index.search(documents),
        "pairs": index.pairs,
        "duplicates": lambda: index.duplicates(0.99),
        "queries": lambda: small.search(itertools.repeat("owl " * 99)),
        "add": lambda: small.add(itertools.repeat("red owl " * 99)),
        "index": lambda: Index(itertools.repeat("red owl " * 99)),
    }
    for threads, (name, call) in itertools.product([1, 3], calls.items()):
        print(threads, name, file=sys.stderr)
        due = time.thread_time() + 0.05
        with (
            rapidtfidf.threads(threads),
            stopped_by_ctrl_c(lambda _, t=due: time.thread_time() > t),
        ):
            call()
        assert time.thread_time() - due < LONGEST_WAIT
    assert (state(index), state(small)) == before


def test_a_long_call_is_stopped_and_changes_nothing():
    run_apart(interrupt_each_long_call)


@pytest.mark.parametrize(
    "change", [lambda index: index.add(["red owl", "an owl"]), lambda index: index.remove([0, 2])]
)
def test_an_interrupt_at_any_call_leaves_the_old_index_or_the_new(change):
    def old_index():
        return Index(["red fox", "grey fox", "red hen"], TextVectorizer())

    index = old_index()
    change(index)
    states, outcomes = [state(old_index()), state(index)], set()
    for nth in itertools.count():
        index, calls = old_index(), itertools.count()

        def interrupt(frame, event, argument, calls=calls, nth=nth):
            if event in ("call", "c_return") and next(calls) == nth:
                raise KeyboardInterrupt

        # An interrupt on the way into or out of `np.errstate` leaves its settings in force.
        with np.errstate():
            sys.setprofile(interrupt)
            try:
                change(index)
                index.search("fox")
                break
            except KeyboardInterrupt:
                outcomes.add(states.index(state(index)))
            finally:
                sys.setprofile(None)
    assert outcomes == {0, 1}


def search_from_a_signal_handler():
    index, documents, seen = Index(["red fox"]), random_words(300_000), []

    def search(*_):
        # It cannot wait for a weighing that it has itself interrupted.
        with suppress(RuntimeError):
            seen.append(index.search("fox")["document"].tolist())

    with on_alarm(search, every=0.005):
        index.add(documents)
        index.search(documents)
    assert seen
    assert all(rows == [0] for rows in seen)


def test_a_signal_handler_that_searches_the_index_at_work_does_not_hang():
    run_apart(search_from_a_signal_handler)

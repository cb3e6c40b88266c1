"""Ctrl-C stops folding and `keywords` promptly, and threads may list keywords at once."""

import itertools
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import rapidtfidf
from rapidtfidf import TextVectorizer

from support.children import run_apart
from support.signals import LONGEST_WAIT, stopped_by_ctrl_c
from support.spelling import SETTINGS, mixed_documents

DOCUMENTS = mixed_documents(200)


def listed(vectorizer):
    return [column.tolist() for column in vectorizer.keywords(DOCUMENTS).values()]


def interrupt_each_long_call():
    vectorizer = TextVectorizer(**SETTINGS["fold-stemmed"]).fit(DOCUMENTS)
    before, text = listed(vectorizer), " ".join(DOCUMENTS)
    calls = {
        "endless documents": partial(vectorizer.keywords, itertools.repeat(text)),
        "a huge document": partial(vectorizer.keywords, [text * 1500]),
        "a huge word": partial(vectorizer.transform, ["ǅe\u0323\u0302" * 10_000_000]),
        "a heap of marks": partial(vectorizer.transform, ["a" + "\u0301\u0323" * 10_000_000]),
    }
    for threads, (name, call) in itertools.product([1, 3], calls.items()):
        print(threads, name, file=sys.stderr)
        due = time.thread_time() + 0.02
        with (
            rapidtfidf.threads(threads),
            stopped_by_ctrl_c(lambda _, t=due: time.thread_time() > t),
        ):
            call()
        assert time.thread_time() - due < LONGEST_WAIT
    assert listed(vectorizer) == before


def test_a_long_call_is_stopped_and_changes_nothing():
    run_apart(interrupt_each_long_call)


def test_many_threads_list_the_keywords_of_one():
    expected, shared = (TextVectorizer(**SETTINGS["all"]).fit(DOCUMENTS) for _ in range(2))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(listed, [shared] * 12)) == [listed(expected)] * 12

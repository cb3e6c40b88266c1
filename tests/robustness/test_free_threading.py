"""Many small calls at once. They pass with a GIL too, but truly overlap only without one."""

import copy
import os
import pickle
import signal
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from rapidtfidf import CountVectorizer, Index, TextVectorizer, TfidfVectorizer, get_num_threads

from support.children import run_apart, run_python, with_fork

IS_FREE = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
ROUNDS = 300 if IS_FREE else 30
THREADS = 4


@pytest.fixture(autouse=True)
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def at_once(work):
    """Return what each of several threads makes of its number."""
    barrier = threading.Barrier(THREADS)

    def run(nth):
        barrier.wait()
        return work(nth)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


@contextmanager
def repeating(*calls):
    """Make each call over and over, on a thread of its own."""
    done = threading.Event()

    def repeat(call):
        while not done.is_set():
            call()

    with ThreadPoolExecutor(len(calls)) as pool:
        futures = [pool.submit(repeat, call) for call in calls]
        try:
            yield
        finally:
            done.set()
        for future in futures:
            future.result()


@pytest.mark.skipif(not IS_FREE, reason="needs free-threaded Python")
def test_importing_leaves_the_gil_off(monkeypatch):
    monkeypatch.delenv("PYTHON_GIL", raising=False)
    assert run_python("import sys, rapidtfidf; print(sys._is_gil_enabled())") == "False"


@pytest.mark.parametrize("holds_tokens", [False, True], ids=["documents", "tokens"])
def test_a_list_may_be_resized_and_its_items_freed_while_it_is_read(holds_tokens):
    def refill():
        items.clear()
        items.extend("aa".upper().lower() for _ in range(500))

    def replace():
        items[-100:] = ["aa".upper().lower() for _ in range(100)]

    items, analyzer = [], (lambda _: items) if holds_tokens else "word"
    with repeating(refill, replace):
        for _ in range(10 * ROUNDS):
            documents = [""] if holds_tokens else items
            try:
                terms = CountVectorizer(analyzer=analyzer).fit(documents).vocabulary_
            except ValueError as error:
                assert "empty vocabulary" in str(error)
            else:
                assert terms == {"aa": 0}


def count_threads_while_the_environment_grows():
    with repeating(get_num_threads, get_num_threads):
        for nth in range(10 * ROUNDS):
            os.environ[f"VARIABLE_{nth}"] = "x"


def test_the_environment_may_change_while_it_is_read():
    run_apart(count_threads_while_the_environment_grows)


def test_a_thread_sees_its_own_edit_while_others_transform():
    vectorizer = CountVectorizer().fit(["fox hen"])
    columns = vectorizer.vocabulary_
    with repeating(*[lambda: vectorizer.transform_one("fox")] * 2):
        for nth in range(10 * ROUNDS):
            columns.update(fox=nth % 2, hen=1 - nth % 2)
            assert vectorizer.transform_one("fox")[0].tolist() == [nth % 2]


def test_threads_that_ask_for_the_vocabulary_first_all_get_one_dict():
    for _ in range(ROUNDS):
        vectorizer = CountVectorizer().fit(["fox hen owl"])
        first, *others = at_once(lambda _, vectorizer=vectorizer: vectorizer.vocabulary_)
        assert all(other is first for other in others)


@pytest.mark.parametrize("prepare", [copy.copy, lambda new: new], ids=["copied", "new"])
def test_no_batch_is_lost_among_threads_that_begin_a_model(prepare):
    for _ in range(ROUNDS):
        vectorizer = prepare(TextVectorizer())

        def add(nth, vectorizer=vectorizer):
            return vectorizer.partial_fit([f"fox w{nth}"]).transform([f"w{nth}"]).nnz

        assert at_once(add) == [1] * THREADS
        assert vectorizer.df_.tolist() == [THREADS] + [1] * THREADS


def test_a_stream_may_be_added_to_used_and_pickled_at_once():
    def check(model):
        indices, values = model.transform_one("fox hen")
        assert indices.tolist() == [0, 1]
        assert values[0] == values[1]

    vectorizer = TextVectorizer().partial_fit(["fox hen"])
    with repeating(
        lambda: check(vectorizer), lambda: check(pickle.loads(pickle.dumps(vectorizer)))
    ):
        at_once(lambda _: [vectorizer.partial_fit(["fox hen"]) for _ in range(ROUNDS)])
    assert vectorizer.df_.tolist() == [1 + THREADS * ROUNDS] * 2


def test_each_thread_finds_what_it_has_added_and_not_what_it_has_removed():
    def work(nth):
        for _ in range(ROUNDS):
            rows = index.add([f"fox w{nth}"])
            assert index.search(f"w{nth}")["document"].tolist() == rows.tolist()
            index.remove(rows)
            assert index.search(f"w{nth}")["document"].tolist() == []

    index = Index(["fox hen"])
    at_once(work)
    assert len(index) == 1
    assert index.add(["owl"]).tolist() == [1 + THREADS * ROUNDS]


def test_a_turn_that_has_just_ended_is_not_mistaken_for_an_outer_call():
    index = Index(["fox hen"])
    at_once(lambda _: [index.remove([]) for _ in range(100 * ROUNDS)])


def test_threads_may_share_terms_that_are_not_strings():
    def work(nth):
        return {vectorizer.transform_one([nth, -1])[0].item() for _ in range(10 * ROUNDS)}

    vectorizer = CountVectorizer(analyzer=list).fit([range(THREADS)])
    assert at_once(work) == [{nth} for nth in range(THREADS)]


def test_threads_may_share_a_predictor():
    # Not at the top, where each child process would wait for them.
    from rapidtfidf.sklearn import to_predictor
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    def work(nth):
        return [predictor.predict_proba([texts[nth]])[0] for _ in range(10 * ROUNDS)]

    texts = [f"fox w{nth}" for nth in range(THREADS)]
    predictor = to_predictor(make_pipeline(TfidfVectorizer(), MultinomialNB()).fit(texts, texts))
    assert (np.array(at_once(work)) == predictor.predict_proba(texts)[:, None]).all()


def fork_among_short_turns():
    def use():
        index.remove(index.add(["owl"]))
        assert index.search("hen")["document"].tolist() == [0]

    index = Index(["fox hen"])
    with repeating(use, use, lambda: TextVectorizer(strip_accents="ascii").partial_fit(["fox"])):
        for _ in range(ROUNDS // 3):
            if (child := os.fork()) == 0:
                signal.alarm(60)
                status = 1
                try:
                    use()
                    TextVectorizer().partial_fit(["fox"])
                    status = 0
                finally:
                    os._exit(status)
            assert os.waitpid(child, 0)[1] == 0


@with_fork
def test_a_fork_finds_no_turn_half_taken():
    run_apart(fork_among_short_turns)

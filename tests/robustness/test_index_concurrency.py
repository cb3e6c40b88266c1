"""A search sees an index whole, whatever other threads and processes are doing."""

import itertools
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import rapidtfidf
from rapidtfidf import Index, TextVectorizer

from support.children import run_apart
from support.generated import numbered

DOCUMENTS = numbered(3000)
QUERIES = ["document 7 word7 new3", "has new1 new2", "word5 new9"] * 10


def bits(table):
    return tuple(column.tobytes() for column in table.values())


def change(index, step):
    if step % 3 == 2:
        index.remove([step, step + 1000])
    else:
        index.add([f"new{step} has word{row}" for row in range(100)])


def search_while_another_thread_changes(is_fitted):
    vectorizer = TextVectorizer().fit([*DOCUMENTS, *QUERIES]) if is_fitted else TextVectorizer()
    alone, shared = Index(DOCUMENTS, vectorizer), Index(DOCUMENTS, vectorizer)
    states = [bits(alone.search(QUERIES, 300))]
    for step in range(20):
        change(alone, step)
        states.append(bits(alone.search(QUERIES, 300)))
    searched, done = threading.Semaphore(0), threading.Event()

    def search():
        seen = []
        while not done.is_set():
            seen.append(bits(shared.search(QUERIES, 300)))
            searched.release()
        return [states.index(state) for state in seen]

    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(search) for _ in range(3)]
        try:
            for step in range(20):
                assert all(searched.acquire(timeout=60) for _ in range(3))
                change(shared, step)
        finally:
            done.set()
    assert all(each.result() == sorted(each.result()) for each in searches)
    assert bits(shared.search(QUERIES, 300)) == states[-1]


def search_both_kinds_while_another_thread_changes():
    search_while_another_thread_changes(is_fitted=False)
    search_while_another_thread_changes(is_fitted=True)


def test_each_result_is_from_before_a_change_or_after_it():
    run_apart(search_both_kinds_while_another_thread_changes, RAPIDTFIDF_NUM_THREADS="2")


def test_no_add_is_lost_among_threads():
    index = Index([], keys=[])

    def add(nth):
        return index.add([f"only{nth} " * 3000] * 5, [f"key{nth}"] * 5).tolist()

    with ThreadPoolExecutor(4) as pool:
        added = list(pool.map(add, range(40)))
    assert sorted(itertools.chain(*added)) == list(range(200))
    found = index.search([f"only{n}" for n in range(40)], keys=[f"key{n}" for n in range(40)])
    assert found["document"].reshape(40, 5).tolist() == added


def test_the_documents_of_an_add_may_come_from_code_that_searches():
    index = Index(["red fox"])
    index.add(f"fox seen{len(index.search('fox')['score'])}" for _ in range(2))
    assert index.search("seen1")["document"].tolist() == [1, 2]


def fork_while_other_threads_work():
    rapidtfidf.set_num_threads(3)
    index, done = Index(DOCUMENTS, TextVectorizer()), threading.Event()

    def repeat(call):
        while not done.is_set():
            call()

    calls = lambda: index.search(QUERIES), lambda: index.remove(index.add(DOCUMENTS[:500]))
    rivals = [threading.Thread(target=repeat, args=[call]) for call in calls]
    for rival in rivals:
        rival.start()
    try:
        for _ in range(10):
            if os.fork() == 0:
                # The alarm ends a child that hangs.
                signal.alarm(30)
                is_right = False
                try:
                    rows = index.add(["stoat"]).tolist()
                    is_whole = len(index) in (3001, 3501)
                    is_right = is_whole and index.search("stoat")["document"].tolist() == rows
                finally:
                    os._exit(0 if is_right else 1)
            assert os.wait()[1] == 0
        assert all(rival.is_alive() for rival in rivals)
    finally:
        done.set()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_while_other_threads_work_can_use_their_index():
    run_apart(fork_while_other_threads_work)

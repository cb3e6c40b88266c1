"""Other threads, and callbacks that misbehave, can neither mix two models nor crash a call."""

import itertools
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    TextVectorizer,
    TfidfVectorizer,
)

from support.children import run_apart
from support.generated import numbered

FIRST, SECOND = ["Foxes run", "red foxes", "Hens"], ["The hen runs", "Red hens", "owl", "fox hen"]


@pytest.fixture
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


def bits(matrix):
    return matrix.shape, matrix.indptr.tobytes(), matrix.indices.tobytes(), matrix.data.tobytes()


@pytest.mark.usefixtures("frequent_switches")
@pytest.mark.parametrize("copies", [1, 2000], ids=["with the GIL", "without it"])
@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        (CountVectorizer, [{}, {}]),
        (TfidfVectorizer, [{"norm": "l1"}, {"norm": "l2"}]),
        (TextVectorizer, [{"stemmer": None}, {"stemmer": "english"}]),
        (BM25Vectorizer, [{"lowercase": False, "b": 0}, {"lowercase": True, "b": 1}]),
    ],
)
def test_eight_threads_get_whole_results_while_another_refits(kind, changes, copies):
    queries, fits = (FIRST + SECOND) * copies, list(zip(changes, (FIRST, SECOND), strict=True))
    expected = {bits(kind(**params).fit(texts).transform(queries)) for params, texts in fits}
    vectorizer, done = kind(**changes[0]).fit(FIRST), threading.Event()

    def refit():
        for params, texts in itertools.takewhile(
            lambda _: not done.is_set(), itertools.cycle(fits)
        ):
            vectorizer.set_params(**params).fit(texts)

    def transform(_):
        seen = set()
        for turn in itertools.count():
            seen.add(bits(vectorizer.transform(queries)))
            if turn * copies > 300 and (len(seen) > 1 or refitting.done()):
                return seen

    with ThreadPoolExecutor(9) as pool:
        refitting = pool.submit(refit)
        try:
            assert set().union(*pool.map(transform, range(8))) == expected
        finally:
            done.set()
        refitting.result()


def test_a_refit_at_any_moment_of_a_transform_gives_a_whole_result():
    def models():
        vectorizer = TextVectorizer().fit(FIRST).set_params(stemmer="english")
        return vectorizer, lambda: vectorizer.fit(SECOND)

    (vectorizer, refit), seen = models(), set()
    expected = {bits(vectorizer.transform(FIRST)), bits(refit().transform(FIRST))}
    for nth in itertools.count():
        (vectorizer, refit), calls = models(), itertools.count()
        sys.setprofile(lambda *_, calls=calls, nth=nth, refit=refit: next(calls) == nth and refit())
        try:
            matrix = vectorizer.transform(FIRST)
        finally:
            sys.setprofile(None)
        seen.add(bits(matrix))
        if next(calls) <= nth:
            break
    assert seen == expected


@pytest.mark.usefixtures("frequent_switches")
def test_threads_that_read_patterns_leave_the_warning_filters_alone():
    before = list(warnings.filters)
    with ThreadPoolExecutor(8) as pool:
        vectorizers = (CountVectorizer(token_pattern=f"x{n}|\\w+") for n in range(400))
        assert not any(pool.map(CountVectorizer.python_stages, vectorizers))
    assert warnings.filters == before


def test_a_list_that_another_thread_empties_and_refills_gives_rows_of_whole_documents():
    def fresh_documents():
        return [f"{'aa ' * 100}w{n}" for n in range(30_000)]

    documents, done, refilled = fresh_documents(), threading.Event(), threading.Event()
    vectorizer = CountVectorizer(vocabulary=["aa", "bb"])

    def churn():
        while not done.is_set():
            documents.clear()
            litter = [f"{'bb ' * 100}w{n}" for n in range(3000)]
            documents.extend(fresh_documents())
            del litter
            refilled.set()

    with ThreadPoolExecutor(1) as pool:
        churning, n_checked = pool.submit(churn), 0
        try:
            while not churning.done() and (n_checked < 10 or not refilled.is_set()):
                matrix = vectorizer.transform(documents)
                assert (matrix.toarray() == [100, 0]).all()
                n_checked += matrix.shape[0] > 0
        finally:
            done.set()
        churning.result()


@pytest.mark.parametrize(
    ("change", "rows"),
    [(list.clear, [1, 2]), (lambda items: items.append("aa " * 4), [1, 2, 3, 4])],
    ids=["emptied", "extended"],
)
def test_a_list_that_changes_as_it_is_read_is_read_as_a_for_loop_would(change, rows):
    class Meddling(bytes):
        def decode(self, *arguments):
            change(documents)
            return super().decode(*arguments)

    documents = ["aa", Meddling(b"aa aa"), "aa " * 3]
    assert CountVectorizer().fit_transform(documents).data.tolist() == rows


def test_a_list_of_tokens_may_be_emptied_while_it_is_read():
    class Meddling:
        def __hash__(self):
            tokens.clear()
            return 0

    tokens = ["aa", Meddling(), *["aa"] * 1000]
    vectorizer = CountVectorizer(analyzer=lambda _: tokens, vocabulary=["aa"])
    assert vectorizer.transform([""]).data.tolist() == [1]


@pytest.mark.parametrize("inner", ["transform", "fit", "partial_fit"])
@pytest.mark.parametrize("outer", ["transform", "fit_transform"])
def test_a_callback_may_call_its_own_vectorizer(outer, inner):
    def preprocess(text):
        if text.startswith("document 1999 "):
            inner_results.append(getattr(vectorizer, inner)(SECOND))
        return text

    documents, inner_results = numbered(4000), []
    vectorizer = TextVectorizer(preprocessor=preprocess).partial_fit(numbered(100))
    expected = getattr(TextVectorizer().fit(numbered(100)), outer)(documents)
    assert bits(getattr(vectorizer, outer)(documents)) == bits(expected)
    assert len(inner_results) == 1


def recurse_without_end():
    vectorizer = HashingVectorizer(analyzer=lambda text: vectorizer.transform([text]))
    with pytest.raises(RecursionError):
        vectorizer.transform(["fox"])
    # Later versions allow more calls in C than would fit.
    threading.stack_size(1 << 20 if sys.version_info < (3, 12) else 0)
    with pytest.raises(RecursionError), ThreadPoolExecutor() as pool:
        pool.submit(vectorizer.transform, ["fox"]).result()


def test_a_callback_that_never_stops_re_entering_gets_a_recursion_error():
    run_apart(recurse_without_end)


@pytest.mark.parametrize("hook", ["preprocessor", "tokenizer", "analyzer"])
@pytest.mark.parametrize("error", [LookupError, SystemExit, GeneratorExit, StopIteration])
def test_an_error_in_a_callback_comes_out_and_leaves_the_model(hook, error):
    def callback(text):
        if text == "last":
            raise error
        return text if hook == "preprocessor" else text.split()

    unused = {"token_pattern": None} if hook == "tokenizer" else {}
    vectorizer = TfidfVectorizer(**{hook: callback}, **unused).fit(FIRST)
    before = bits(vectorizer.transform(FIRST))
    for call in vectorizer.fit, vectorizer.transform:
        # As in any generator, StopIteration must not pass for the end of the documents.
        with pytest.raises(RuntimeError if error is StopIteration else error):
            call([*numbered(3000), "last", "fox"])
    assert bits(vectorizer.transform(FIRST)) == before


def exit_while_daemons_work():
    def slowly(items):
        for item in items:
            time.sleep(0.001)
            yield item

    def repeat(call, make_documents):
        while True:
            call(make_documents())

    documents = numbered(3000)
    # Else the daemons would still be importing scipy, and might end with Python's import lock.
    TfidfVectorizer().fit_transform(documents)
    for call, make_documents in [
        (TfidfVectorizer().fit_transform, lambda: documents),
        (HashingVectorizer().transform, lambda: slowly(documents)),
        (HashingVectorizer(analyzer=slowly).transform, lambda: documents),
        (TextVectorizer().partial_fit, lambda: documents),
    ]:
        threading.Thread(target=repeat, args=(call, make_documents), daemon=True).start()

    # On Windows, `time.sleep` fails this late.
    (held := threading.Lock()).acquire()

    class SlowToGo:
        def __del__(self, wait=held.acquire):
            wait(timeout=0.3)

    sys.modules["slow_to_go"] = SlowToGo()
    time.sleep(0.2)
    assert sum(thread.daemon for thread in threading.enumerate()) == 4


def test_the_interpreter_may_exit_while_daemon_threads_are_in_the_engine():
    run_apart(exit_while_daemons_work)


def test_an_edit_is_not_lost_while_an_earlier_one_is_being_taken_in():
    class Meddling(int):
        """Stands in for a thread that edits while the engine reads a copy of the dict."""

        def __hash__(self):
            if pending:
                columns["owl"] = columns.pop(pending.pop())
            return super().__hash__()

    vectorizer, pending = CountVectorizer().fit(["fox hen"]), []
    columns = vectorizer.vocabulary_
    columns[Meddling(7)] = 2
    pending.append("hen")
    vectorizer.transform(["owl"])
    assert not pending
    assert vectorizer.transform(["owl"]).toarray().tolist() == [[0, 1, 0]]

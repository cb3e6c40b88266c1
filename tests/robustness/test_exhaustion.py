"""When memory or threads cannot be had, a call raises or goes on. It never aborts."""

import io
import sys
import time

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    Index,
    TextVectorizer,
    TfidfVectorizer,
)

from support.children import on_linux, run_apart
from support.generated import numbered, random_words
from support.memory import (
    NOTHING_KEPT,
    QUIET,
    REFUSED,
    RIGHT,
    address_space,
    address_space_in_use,
    assert_survives_every_cap,
    outcome_in_a_fork,
)

pytestmark = on_linux


def ask_for_too_many_ngrams(threads):
    documents = random_words(400_000, per_document=2000)
    with address_space(2 << 30), rapidtfidf.threads(threads):
        for analyzer in "word", "char":
            vectorizer = TfidfVectorizer(analyzer=analyzer, ngram_range=(1, 300)).fit(["red fox"])
            before = vectorizer.vocabulary_
            with pytest.raises(MemoryError, match="not enough memory"):
                vectorizer.fit_transform(documents)
            assert vectorizer.vocabulary_ is before
            assert vectorizer.transform(["red fox"]).nnz == len(before)


@pytest.mark.parametrize("threads", [1, 4])
def test_too_many_ngrams_are_a_memory_error_and_the_model_lives_on(threads):
    run_apart(ask_for_too_many_ngrams, threads, **QUIET)


def run_out_at_every_stage(threads):
    documents = random_words(60_000, "a_long_prefix_") + numbered(1000, "слово")
    calls = [
        lambda: TfidfVectorizer(ngram_range=(1, 2), max_features=9999).fit_transform(documents),
        lambda: HashingVectorizer(analyzer="char_wb").transform([" ".join(documents)]),
        lambda: BM25Vectorizer(order="first_seen").partial_fit(documents).transform(documents),
        lambda: TextVectorizer(stemmer="english", segmenter="script").fit_transform(documents),
        lambda: CountVectorizer(analyzer=str.split).fit_transform(documents),
    ]
    rapidtfidf.set_num_threads(threads)
    for nth, call in enumerate(calls):
        expected, refusals = call(), 0
        for spare in range(1 << 20, 1 << 30, 1 << 20):
            print(nth, spare, file=sys.stderr)
            try:
                with address_space(address_space_in_use() + spare):
                    found = call()
                break
            except MemoryError:
                refusals += 1
        assert refusals
        assert (found != expected).nnz == 0


@pytest.mark.parametrize("threads", [1, 3])
def test_any_cap_on_memory_gives_a_memory_error_or_the_right_matrix(threads):
    # glibc would otherwise meet later calls from the memory that it kept after the first.
    malloc = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "65536"}
    run_apart(run_out_at_every_stage, threads, **QUIET, **malloc)


def run_out_with_a_full_heap(job):
    posts, file = random_words(3000), io.BytesIO()
    # Stop words are stored in the file's header.
    TextVectorizer(stop_words=" ".join(posts[1:]).split()).fit(posts).save(file)
    call = {
        "stream": lambda: (
            BM25Vectorizer(order="first_seen").partial_fit(posts).transform(posts[:9]).data
        ),
        "fit": lambda: TfidfVectorizer(ngram_range=(1, 2)).fit_transform(posts).data,
        "index": lambda: Index(posts, ids=range(len(posts))).search(posts[:9])["score"],
        "load": lambda: rapidtfidf.load(io.BytesIO(file.getvalue())).idf_,
    }[job]
    expected = call()
    assert_survives_every_cap(call, lambda found: np.array_equal(found, expected))


@pytest.mark.parametrize("job", ["stream", "fit", "index", "load"])
def test_a_buffer_that_just_fits_leaves_no_small_allocation_to_abort(job):
    run_apart(run_out_with_a_full_heap, job, **QUIET, **NOTHING_KEPT)


def start_threads_with_little_room():
    documents, vectorizer = numbered(3000), TextVectorizer(stemmer="english")
    # This imports scipy.
    vectorizer.fit_transform(["fox"])
    rapidtfidf.set_num_threads(4)
    fit, outcomes = lambda: vectorizer.fit_transform(documents), set()
    for spare in range(2 << 20, 8 << 20, 40 << 10):
        # Each try needs a process that has never had a thread.
        limit = address_space_in_use() + spare
        outcomes.add(outcome_in_a_fork(fit, lambda found: (found != fit()).nnz == 0, limit))
        assert outcomes <= {RIGHT, REFUSED}, (spare, outcomes)
    assert RIGHT in outcomes


def test_no_thread_is_started_that_would_lack_memory_of_its_own():
    run_apart(start_threads_with_little_room, **QUIET)


def run_out_among_arrow_chunks():
    import pyarrow as pa

    column = pa.chunked_array([pa.array(["red fox"])] * 300_000)
    vectorizer = CountVectorizer().fit(column[:1])
    with address_space(address_space_in_use() + (30 << 20)), pytest.raises(MemoryError):
        vectorizer.transform(column)


def test_too_many_arrow_chunks_are_a_memory_error():
    run_apart(run_out_among_arrow_chunks, **QUIET)


def print_whether_other_threads_worked():
    documents = numbered(100_000)
    with rapidtfidf.threads(1):
        expected = TfidfVectorizer().fit_transform(documents)
    with rapidtfidf.threads(8):
        vectorizer = TfidfVectorizer()
        assert (vectorizer.fit_transform(documents) != expected).nnz == 0
        assert (vectorizer.transform(documents) != expected).nnz == 0
    print(time.process_time() - time.thread_time() > 0.01)


@pytest.mark.parametrize(("stack_size", "expected"), [(2**21, "True"), (2**60, "False")])
def test_a_call_runs_on_one_thread_if_no_other_can_be_started(stack_size, expected):
    variables = QUIET | {"RUST_MIN_STACK": str(stack_size)}
    assert run_apart(print_whether_other_threads_worked, **variables) == expected

"""No formula crashes the process when memory runs out.

A ufunc whose operands differ in dtype casts them through a buffer. numpy allocates that buffer
after it has released the GIL, and dies of SIGSEGV if it cannot. So formulas must cast first.
"""

import random
import sys
import tracemalloc
from collections import Counter
from functools import partial

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    TextVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)

from support import reference
from support.children import on_linux, run_apart
from support.generated import random_words
from support.memory import NOTHING_KEPT, QUIET, address_space, address_space_in_use

FORMULAS = [
    *((BM25Vectorizer, {"variant": variant}) for variant in reference.BM25_IDF),
    *((TextVectorizer, {"idf": idf}) for idf in reference.IDF),
    *((TextVectorizer, {"tf": tf}) for tf in reference.TF if "log" in tf),
    (TextVectorizer, {"tf": "log", "tf_base": 3, "idf_base": 3}),
    (TfidfVectorizer, {"sublinear_tf": True}),
    (TfidfVectorizer, {"smooth_idf": False, "max_features": 9000}),
    (TfidfTransformer, {"sublinear_tf": True}),
    (TfidfTransformer, {"smooth_idf": False}),
]
every_dtype = pytest.mark.parametrize("dtype", ["float64", "float32"])


def weighing(kind, parameters, dtype, n_terms):
    """Return a call that needs an idf for many terms, and a tf for counts up to a large one."""
    posts = ["again " * 10_000, *random_words(n_terms)]
    if kind is TfidfTransformer:
        counts = CountVectorizer(dtype=np.dtype(dtype).type).fit_transform(posts)
        return lambda: kind(**parameters).fit_transform(counts)
    return lambda: kind(**parameters, dtype=np.dtype(dtype).type).fit(posts).transform(posts[:9])


def try_random_caps(calls, times):
    rng, outcomes = random.Random(0), Counter()
    for nth, call in enumerate(calls):
        expected = call()
        for _ in range(times):
            spare = rng.randrange(1 << 20, 12 << 20)
            print(nth, spare, file=sys.stderr)
            try:
                with address_space(address_space_in_use() + spare):
                    found = call()
            except MemoryError:
                outcomes["refused"] += 1
            else:
                assert (found != expected).nnz == 0
                outcomes["right"] += 1
    assert outcomes.keys() == {"refused", "right"}, outcomes


def cap_a_stream():
    posts = random_words(60_000)
    try_random_caps(
        [lambda: BM25Vectorizer(order="first_seen").partial_fit(posts).transform(posts[:9])], 150
    )


@on_linux
def test_a_random_cap_on_a_stream_gives_a_memory_error_or_the_right_matrix():
    run_apart(cap_a_stream, **QUIET, **NOTHING_KEPT, PYTHONFAULTHANDLER="1")


def cap_every_formula(dtype):
    try_random_caps((weighing(*formula, dtype, 40_000) for formula in FORMULAS), 6)


@on_linux
@every_dtype
def test_a_random_cap_on_any_formula_gives_a_memory_error_or_the_right_matrix(dtype):
    run_apart(cap_every_formula, dtype, **QUIET, **NOTHING_KEPT, PYTHONFAULTHANDLER="1")


def peaks_by_instruction(call, package, buffer_size):
    """Return the most memory that each instruction of a package took while it ran."""
    peaks, place, start = Counter(), None, 0

    def trace(frame, event, argument):
        nonlocal place, start
        if frame.f_globals.get("__name__", "").partition(".")[0] != package:
            return None
        frame.f_trace_opcodes = True
        peaks[place] = max(peaks[place], tracemalloc.get_traced_memory()[1] - start)
        place = f"{frame.f_code.co_filename}:{frame.f_lineno}", frame.f_lasti
        start = tracemalloc.get_traced_memory()[0]
        tracemalloc.reset_peak()
        return trace

    # Python 3.12 reports instructions only if some frame has asked before tracing begins.
    sys._getframe().f_trace_opcodes = True
    size_before, trace_before = np.setbufsize(buffer_size), sys.gettrace()
    tracemalloc.start()
    sys.settrace(trace)
    try:
        call()
    finally:
        sys.settrace(trace_before)
        tracemalloc.stop()
        np.setbufsize(size_before)
    del peaks[None]
    assert peaks
    return peaks


def lines_that_cast_through_a_buffer(call, package=rapidtfidf.__name__):
    """A cap seldom falls just on such a buffer, but memory that follows its size gives it away."""
    call()
    small, large = (peaks_by_instruction(call, package, size) for size in (16, 8192))
    return sorted({line for line, at in large if large[line, at] - small[line, at] > 16_384})


def test_a_cast_through_a_buffer_is_told_from_one_made_beforehand():
    df, find = np.arange(10_000), partial(lines_that_cast_through_a_buffer, package=__name__)
    assert len(find(lambda: np.log(df + 0.5) + 1)) == 1
    assert find(lambda: np.log(df.astype(np.float64) + 0.5) + 1) == []


@every_dtype
@pytest.mark.parametrize(
    ("kind", "parameters"),
    FORMULAS,
    ids=lambda value: "-".join(map(str, value.values())) if isinstance(value, dict) else None,
)
def test_no_formula_casts_through_a_buffer(kind, parameters, dtype):
    assert lines_that_cast_through_a_buffer(weighing(kind, parameters, dtype, 10_000)) == []

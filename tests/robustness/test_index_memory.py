"""When memory cannot be had, a search raises, and its index lives on."""

import io

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import Index, TextVectorizer, nearest

from support.children import on_linux, run_apart
from support.generated import random_words
from support.memory import QUIET, address_space, address_space_in_use, under_rising_caps

pytestmark = on_linux


def ask_for_too_many_hits():
    documents = ["red fox"] * 50_000
    index, rows = Index(documents, TextVectorizer()), TextVectorizer().fit_transform(documents)
    calls = [
        lambda: index.pairs(None),
        lambda: index.search(documents, None),
        lambda: nearest(rows, k=None),
    ]
    for call in calls:
        with address_space(address_space_in_use() + (60 << 20)), pytest.raises(MemoryError):
            call()
    assert index.search("fox", 2)["document"].tolist() == [0, 1]


def run_out_at_every_stage():
    words = random_words(20_000, per_document=2)
    documents = [f"{text} of{row % 9} by{row % 200}" for row, text in enumerate(words)]
    first, second, queries = documents[:5000], documents[5000:], documents[::5]
    whole = Index(documents, TextVectorizer())
    index = under_rising_caps(lambda: Index(first, TextVectorizer()))

    def assert_unchanged():
        assert len(index) == len(first)

    under_rising_caps(lambda: index.add(second), assert_unchanged)
    whole.save(file := io.BytesIO())
    loaded = under_rising_caps(lambda: rapidtfidf.load(io.BytesIO(file.getvalue())))
    # The first call on each index has to weigh it.
    np.testing.assert_equal(under_rising_caps(lambda: index.duplicates(0.8)), whole.duplicates(0.8))
    np.testing.assert_equal(under_rising_caps(loaded.pairs), whole.pairs())
    found = under_rising_caps(lambda: index.search(queries, 30))
    np.testing.assert_equal(found, whole.search(queries, 30))
    rows = whole.vectorizer.transform(documents)
    found = under_rising_caps(lambda: nearest(rows[::5], rows))
    assert (found != nearest(rows[::5], rows)).nnz == 0


def run_out_in_every_way():
    run_out_at_every_stage()
    ask_for_too_many_hits()


def test_any_cap_on_memory_gives_a_memory_error_or_the_right_hits():
    # glibc would otherwise meet later calls from the memory that it kept after the first.
    malloc = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "16384"}
    run_apart(run_out_in_every_way, RAPIDTFIDF_NUM_THREADS="3", **QUIET, **malloc)

"""Rows made from a template tie, and a search that passes over ties or masked rows loses no hit."""

import numpy as np
import pytest
from rapidtfidf import BM25Vectorizer, Index, TextVectorizer

from support.brute_force import assert_same_table, ranking_of

ROWS = 700


def messages(words: int, first_id: int = 0) -> list[str]:
    """Two templates that take turns and share half of their words, with a shop and an id."""
    bases = [" ".join(f"w{n}" for n in range(start, start + words)) for start in (0, words // 2)]
    return [f"{bases[row % 2]} shop{row % 70} id{first_id + row}" for row in range(ROWS)]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("words", [6, 48, 300])
def test_pairs_and_duplicates_are_those_of_brute_force(words, dtype):
    texts = messages(words)
    vectorizer = TextVectorizer(dtype=dtype).fit(texts)
    index, ranking = Index(texts, vectorizer), ranking_of(vectorizer, texts)
    for k in 1, 20, 400:
        assert_same_table(index.pairs(k), ranking.table(k))
    for threshold in ranking.edges(0, 1):
        assert_same_table(index.pairs(60, threshold=threshold), ranking.table(60, threshold))
        np.testing.assert_array_equal(index.duplicates(threshold), ranking.duplicates(threshold))


@pytest.mark.parametrize("kind", [TextVectorizer, BM25Vectorizer])
@pytest.mark.parametrize("allowed_one_in", [1, 3, 101, ROWS, ROWS + 1])
def test_a_masked_search_is_that_of_brute_force(kind, allowed_one_in):
    texts, queries = messages(100), messages(100, ROWS)[:50]
    vectorizer, mask = kind().fit(texts), np.arange(1, ROWS + 1) % allowed_one_in == 0
    index, ranking = Index(texts, vectorizer), ranking_of(vectorizer, texts, queries)
    for k in 1, 30:
        assert_same_table(index.search(queries, k, where=mask), ranking.table(k, allowed=mask))


def test_each_key_and_each_call_has_its_own_gaps_among_equal_rows():
    index = Index(["red fox"] * 1000, keys=[0] * 500 + [1] * 500)
    for allowed in [499, 700], [100, 999]:
        mask = np.isin(np.arange(1000), allowed)
        found = index.search(["fox"] * 40, keys=[0, 1] * 20, where=mask)
        assert found["document"].tolist() == allowed * 20

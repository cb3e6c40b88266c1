"""Under the l2 norm a score is 1 only for equal rows, and other scores keep scipy's bits."""

import numpy as np
import pytest
from rapidtfidf import HashingVectorizer, Index, TextVectorizer, nearest

from support.brute_force import Ranking, assert_same_table

every_dtype = pytest.mark.parametrize("dtype", [np.float64, np.float32])


def distinct_texts(count: int, words: int) -> list[str]:
    rng = np.random.default_rng(words)
    drawn = rng.zipf(1.2, (count, words)) % 5000
    return [" ".join([f"id{row}", *(f"w{n}" for n in each)]) for row, each in enumerate(drawn)]


@every_dtype
@pytest.mark.parametrize("threshold", [0.0, 1.0])
@pytest.mark.parametrize("times", [1, 3])
@pytest.mark.parametrize(("count", "words"), [(60, 5), (1600, 5), (1600, 120), (20, 20_000)])
def test_a_text_and_its_repetition_score_exactly_one(count, words, times, threshold, dtype):
    texts = distinct_texts(count, words)
    index = Index(texts + [f"{text} " * times for text in texts], TextVectorizer(dtype=dtype))
    rows = list(range(count))

    found = index.search(texts, k=2, threshold=threshold)
    assert found["document"].tolist() == [each for row in rows for each in (row, count + row)]
    assert (found["score"] == 1).all()

    pairs = index.pairs(1, threshold=threshold)
    assert pairs["document"].tolist() == [count + row for row in rows] + rows
    assert (pairs["score"] == 1).all()
    assert index.duplicates(1.0).tolist() == rows + rows


@every_dtype
def test_equal_rows_of_signed_hashes_score_exactly_one(dtype):
    texts = distinct_texts(200, 40)
    index = Index(texts * 2, HashingVectorizer(n_features=64, dtype=dtype))
    assert index.duplicates(1.0).tolist() == list(range(200)) * 2
    assert index.search(texts, k=1)["score"].tolist() == [1] * 200
    assert len(index.pairs(threshold=np.nextafter(1, 2))["score"]) == 0


def test_a_different_row_whose_product_rounds_to_one_ranks_below_the_equal_row():
    texts = ["aa " * 20_000 + "bb", "aa " * 20_000 + "cc", "aa"]
    vectorizer = TextVectorizer(idf=None, dtype=np.float32).fit(texts)
    rows = vectorizer.transform(texts)
    assert ((rows @ rows.T).toarray() == 1).all()

    index = Index(texts, vectorizer)
    assert index.search(texts, k=1)["document"].tolist() == [0, 1, 2]
    assert index.duplicates(1.0).tolist() == [0, 1, 2]
    assert len(Index(texts[2:], vectorizer).search(texts[0], threshold=1.0)["score"]) == 0


@every_dtype
def test_other_scores_and_nearest_keep_the_bits_of_scipy(dtype):
    texts = distinct_texts(300, 12)
    vectorizer = TextVectorizer(dtype=dtype).fit(texts)
    rows = vectorizer.transform(texts)
    expected = Ranking(rows, rows).table()
    is_equal = expected["query"] == expected["document"]
    assert (expected["score"][is_equal] != 1).any()

    np.testing.assert_array_equal(nearest(rows, rows).data, expected["score"])
    expected["score"][is_equal] = 1
    assert_same_table(Index(texts, vectorizer).search(texts), expected)


def test_a_product_without_the_l2_norm_is_left_as_it_is():
    index = Index(["aa aa", "aa aa", "aa"], TextVectorizer(idf=None, norm=None))
    assert index.search("aa aa")["score"].tolist() == [4, 4, 2]

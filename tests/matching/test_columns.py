"""`match` and `dedupe` of columns of text."""

import datetime
import random
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rapidtfidf
from plain_names import cosines
from rapidtfidf import BM25Vectorizer, CountVectorizer, TextVectorizer, dedupe, match
from rapidtfidf._matching import comparison

from support.optional import polars as pl

WORDS = ["acme", "acne", "mills", "hills", "trust", "rust", "7", "17", "II", "north"]
NAMES = ["Acme Holdings", None, "Zenith Mills", "ACME Holding", "", "acme holdings"]


def pairs(table):
    return list(zip(table["left"].tolist(), table["right"].tolist(), strict=True))


def drawn(count, seed):
    rng = random.Random(seed)
    return [" ".join(rng.sample(WORDS, rng.randint(0, 4))) for _ in range(count)]


@pytest.mark.parametrize("k", [1, 3, None])
@pytest.mark.parametrize("threshold", [0, 0.6])
def test_match_gives_the_best_scores_of_brute_force(monkeypatch, k, threshold):
    monkeypatch.setattr(comparison, "BATCH", 16)
    left, right, keys = drawn(50, 1), drawn(70, 2), [n % 3 for n in range(70)]
    scores = cosines(left + right, per_number=4)
    found = match(left, right, by=keys[:50], right_by=keys, k=k, threshold=threshold)
    assert len(set(pairs(found))) == len(found["score"]) > 20
    assert found["left"].tolist() == sorted(found["left"])
    assert found["score"] == pytest.approx([scores[a][50 + b] for a, b in pairs(found)], abs=1e-5)
    for row in range(50):
        hits = [it for it in scores[row][50 + row % 3 :: 3] if it > threshold]
        expected = sorted(hits, reverse=True)[:k]
        assert found["score"][found["left"] == row] == pytest.approx(expected, abs=1e-5)


def test_dedupe_gives_each_row_the_best_earlier_representative():
    rows = drawn(120, 3)
    scores, found = cosines(rows, per_number=4), dedupe(rows, numbers="ignore", threshold=0.7)
    chosen = found["representative"].tolist()
    assert 10 < len(set(chosen)) < 100
    for row, (representative, score) in enumerate(zip(chosen, found["score"], strict=True)):
        best = max((scores[row][it] for it in range(row) if chosen[it] == it), default=0)
        assert (representative == row) == (best < 0.7)
        assert score == pytest.approx(1 if representative == row else best, abs=1e-5)
        assert chosen[representative] == representative


def test_the_identical_row_wins_a_tie_and_then_the_same_words_in_order():
    right = ["Morgan Lee", "LEE, MORGAN", "Lee Morgan", "Lee Morgans", "Lee Morgan"]
    assert match(["Lee Morgan"], right)["right"].tolist() == [2]
    assert match(["lee morgan"], right)["right"].tolist() == [1]
    assert match(["Lee Morgan"], right, k=None, threshold=0)["right"].tolist() == [2, 4, 1, 0, 3]
    assert match(["Lee Morgan"], right, by=[1], right_by=[1, 2, 2, 1, 1])["right"].tolist() == [4]


@pytest.mark.parametrize("column", [list, iter, np.array, pd.Series, pl.Series, pa.array])
def test_any_column_will_do(column):
    assert dedupe(column(NAMES), threshold=0.6)["representative"].tolist() == [0, 1, 2, 0, 4, 0]
    assert pairs(match(column(NAMES), column(NAMES[:3]))) == [(0, 0), (2, 2), (3, 0), (5, 0)]


@pytest.mark.parametrize("vectorizer", [None, TextVectorizer(analyzer="char")])
@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, pd.NaT, "", " \t"])
def test_a_missing_text_or_key_matches_nothing(missing, vectorizer):
    options = {"threshold": 0, "vectorizer": vectorizer}
    assert dedupe([missing, missing, "a"], **options)["representative"].tolist() == [0, 1, 2]
    assert dedupe(["a", "a"], by=[missing] * 2, **options)["representative"].tolist() == [0, 1]
    keys = [(1, missing), (1, missing), (1, 2), (1.0, "2")]
    assert dedupe(["a"] * 4, by=keys, **options)["representative"].tolist() == [0, 1, 2, 2]
    assert pairs(match(["a"], ["a"], by=[missing], right_by=[missing], **options)) == []


@pytest.mark.parametrize("rows", [[], [None], ["?", "?"]])
def test_rows_without_terms_give_a_result_of_the_usual_types(rows):
    for table in match(rows, ["a"]), match(["a"], rows), match(rows, rows):
        assert [(it.dtype, len(it)) for it in table.values()] == [("i8", 0), ("i8", 0), ("f8", 0)]
    assert dedupe(rows)["representative"].tolist() == list(range(len(rows)))


@pytest.mark.parametrize(
    "keys",
    [
        [7, 7.0, "7", " 7.0", Decimal("7.00"), np.int8(7), np.float32(7)],
        [7.5, Decimal("7.50"), "7.5", "7.500"],
        [70, 70.0, Decimal("7E+1")],
        [0, -0.0, "0.0"],
        [10**16, 1e16],
        ["Perú", "Peru\u0301"],
        [datetime.date(2020, 1, 2), "2020-01-02", pd.Timestamp(2020, 1, 2)],
    ],
)
def test_a_key_is_the_same_in_every_format(keys):
    for key in keys:
        assert pairs(match(["a"], ["a", "a"], by=[keys[0]], right_by=[8, key])) == [(0, 1)]


def test_keys_that_only_look_alike_differ():
    keys = ["007", "7", "1.1", "1.10", 2**63, 2**63 + 1]
    assert dedupe(["a"] * 6, by=keys)["representative"].tolist() == list(range(6))
    assert pairs(match(["a"], ["a"] * 6, by=["1.10"], right_by=keys)) == [(0, 3)]


def test_keys_that_cannot_match_earn_a_warning():
    with pytest.warns(UserWarning, match="no key in common.*'02134'.*'2134'"):
        match(["a"], ["a"], by=["02134"], right_by=[2134])
    with pytest.warns(UserWarning, match="'US' and 'us' differ"):
        dedupe(["a", "a"], by=["US", "us"])


def test_match_keeps_numbers_apart_if_asked():
    left, right = ["Acme Trust 496"], ["Acme Trust 1496"]
    assert pairs(match(left, right, threshold=0.3)) == [(0, 0)]
    assert pairs(match(left, right, threshold=0.3, numbers="must_match")) == []


def test_a_vectorizer_gets_the_texts_as_they_are_and_is_not_changed():
    left, right, own = ["Red fox cub"], ["red hen", "Red fox"], TextVectorizer(lowercase=False)
    rows = TextVectorizer(lowercase=False).fit_transform(left + right)
    found = match(left, right, vectorizer=own, threshold=0, k=None)
    assert (pairs(found), found["score"].tolist()) == ([(0, 1)], [(rows @ rows.T)[0, 2]])
    assert not pairs(match(["a", "fox"], ["a", "hen"], vectorizer=own))
    assert not own.__sklearn_is_fitted__()
    assert match(left, right, vectorizer=own.fit(right))["score"].tolist() == [1]
    assert pairs(match(["Лиса"], ["lisa"], vectorizer=TextVectorizer(), transliterate=True))


def test_threads_do_not_change_the_result():
    rows = [f"{a} {b}" for a, b in zip(drawn(20_000, 4), drawn(20_000, 5), strict=True)]
    found = []
    for count in 1, 3:
        with rapidtfidf.threads(count):
            found.append([*dedupe(rows).values(), *match(rows[:2000], rows[2000:]).values()])
    assert all(map(np.array_equal, *found))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"left": "Acme"}, "one string"),
        ({"left": {"a", "b"}}, "left is a set"),
        ({"left": {"a": "b"}}, "not a dict"),
        ({"right": ["a", 5]}, "right is not text: row 1 has 5"),
        ({"left": pd.DataFrame({"a": ["a"]})}, "`on` must name"),
        ({"on": "name"}, "left must be a pandas or polars DataFrame"),
        ({"how": "left"}, "needs frames"),
        ({"how": "outer"}, "how must be 'inner' or 'left'"),
        ({"numbers": True}, "numbers must be"),
        ({"transliterate": "no"}, "transliterate must be"),
        ({"k": 0}, "k must be"),
        ({"threshold": 85}, "from 0 to 1, not 85"),
        ({"threshold": np.nan}, "from 0 to 1"),
        ({"by": [1]}, "by and right_by"),
        ({"by": "a", "right_by": "a"}, "keys must be a column"),
        ({"by": [1, 2], "right_by": [1]}, "2 keys for 1 texts"),
        ({"by": [[1]], "right_by": [1]}, "a key must be a single value"),
        ({"vectorizer": BM25Vectorizer()}, "norm='l2'"),
        ({"vectorizer": CountVectorizer()}, "norm='l2'"),
        ({"vectorizer": TextVectorizer}, "not its class"),
    ],
)
def test_an_error_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        match(**{"left": ["a"], "right": ["a"]} | arguments)

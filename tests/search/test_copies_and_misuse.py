"""Equal rows are searched as one and still come out by row; mistaken arguments are refused."""

import numpy as np
import pandas as pd
import pytest
from rapidtfidf import Index, TextVectorizer

TEXTS = ["red fox", "grey owl", "red fox", "grey owl", "red hen", "red fox"]


def hits(table, query):
    return table["document"][table["query"] == query].tolist()


def test_copies_of_documents_that_tie_are_interleaved_by_row():
    index = Index(["aa bb", "aa cc"] * 3, TextVectorizer())
    assert hits(index.search("aa", k=4), 0) == [0, 1, 2, 3]
    assert hits(index.search("aa", k=3, where=np.arange(6) % 3 > 0), 0) == [1, 2, 4]
    assert hits(index.pairs(k=4), 2) == [0, 4, 1, 3]


def test_a_later_copy_that_represents_itself_takes_only_later_rows():
    # Only "aa aa aa" and a row with "aa" reach 3, so copies of "aa" do not match each other.
    index = Index(["aa", "aa aa aa", "aa", "aa aa aa bb"], TextVectorizer(idf=None, norm=None))
    assert index.duplicates(3).tolist() == [0, 0, 2, 0]


@pytest.mark.parametrize(
    "keys", [dict(enumerate(TEXTS)), set(range(6)), pd.DataFrame([range(6)]), 2]
)
def test_keys_that_are_not_one_for_each_text_in_order_are_refused(keys):
    with pytest.raises(ValueError, match="one for each text, in order"):
        Index(TEXTS, keys=keys)


def test_limits_of_df_that_no_documents_can_meet_are_an_error():
    with pytest.raises(ValueError, match="max_df corresponds to 2"):
        Index([], TextVectorizer(min_df=5, max_df=2))


def test_a_class_in_place_of_a_vectorizer_is_named():
    with pytest.raises(TypeError, match=r"pass TextVectorizer\(\)"):
        Index(TEXTS, TextVectorizer)

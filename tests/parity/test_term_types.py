"""Terms mean the same in any collection, and bytes are never taken for text."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from rapidtfidf import CountVectorizer, HashingVectorizer, TextVectorizer
from sklearn.feature_extraction import text

from support.optional import polars as pl

COLLECTIONS = {
    "arrow": pa.array,
    "chunks": lambda terms: pa.chunked_array([terms[:1], terms[1:]]),
    "dictionary": lambda terms: pa.array(terms).dictionary_encode(),
    "scalars": lambda terms: list(pa.array(terms)),
    "set of scalars": lambda terms: set(pa.array(terms)),
    "dict of scalars": lambda terms: {term: n for n, term in enumerate(pa.array(terms))},
    "polars": pl.Series,
    "pandas": pd.Series,
    "pandas over arrow": lambda terms: pd.Series(terms, dtype=pd.ArrowDtype(pa.string())),
    "index": pd.Index,
    "numpy": np.array,
}
collections = pytest.mark.parametrize("make", COLLECTIONS.values(), ids=COLLECTIONS)


@collections
def test_a_vocabulary_may_be_any_column(make):
    counter = CountVectorizer(vocabulary=make(["aa", "bb"]))
    assert counter.fit_transform(["aa bb bb"]).toarray().tolist() == [[1, 2]]
    assert counter.vocabulary_ == {"aa": 0, "bb": 1}
    streamed = TextVectorizer(vocabulary=make(["aa", "bb"])).partial_fit(["bb"])
    assert streamed.partial_fit(["aa bb"]).df_.tolist() == [1, 2]


@collections
def test_stop_words_that_no_fit_checks_may_be_any_column(make):
    hasher = HashingVectorizer(stop_words=make(["aa", "bb"]))
    assert hasher.transform(["aa bb cc"]).nnz == 1
    assert hasher.get_stop_words() == {"aa", "bb"}
    assert hasher.set_params(stop_words=make(["aa", "dd"])).transform(["aa bb cc"]).nnz == 2


@pytest.mark.parametrize(
    "terms", [pd.Series({"aa": 0, "bb": 1}), np.array([b"aa"]), pa.array(["aa", None])], ids=type
)
def test_terms_that_text_cannot_give_are_warned_of(terms):
    with pytest.warns(UserWarning, match="not str"):
        CountVectorizer(vocabulary=terms).fit(["aa bb"])


@pytest.mark.parametrize("stop_words", [None, ["the"], "english", [b"the"]])
@pytest.mark.parametrize(
    "tokens",
    [[b"the", b"fox"], ["the", b"the"], [b"\xed\xa0\x80"], [b"", b"\xf8", b"\xff" * 16, "é"]],
)
def test_tokens_of_bytes_are_hashed_as_in_sklearn(tokens, stop_words):
    params = {"tokenizer": lambda _: tokens, "token_pattern": None, "stop_words": stop_words}
    ours, theirs = HashingVectorizer(**params), text.HashingVectorizer(**params)
    ours._stop_words_id = theirs._stop_words_id = id(stop_words)
    assert (ours.transform([""]) != theirs.transform([""])).nnz == 0


def test_bytes_that_look_like_a_surrogate_have_a_column():
    hasher = HashingVectorizer(analyzer=lambda _: [b"\xed\xa0\x80"])
    assert hasher.transform([""]).indices.tolist() == [865970]

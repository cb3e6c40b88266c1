"""Whatever save accepts loads as it was."""

import enum
import io
import json
from fractions import Fraction
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    TextVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
    load,
)
from rapidtfidf._storage.save import encode_params

from support.comparison import assert_same_matrix
from support.optional import polars as pl

DOCUMENTS = ["red fox"] * 6 + ["grey hen"] * 14
PAIR, EMOJI = "\ud83d\ude00", "\U0001f600"


def saved(estimator):
    estimator.save(file := io.BytesIO())
    return file.getvalue()


def reloaded(estimator):
    loaded = load(io.BytesIO(data := saved(estimator)))
    assert saved(loaded) == data
    return loaded


def metadata_of(estimator):
    data = saved(estimator)
    return json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]


def test_a_float32_share_prunes_alike_after_loading():
    original = TextVectorizer(min_df=np.float32(0.3)).fit(DOCUMENTS)
    assert reloaded(original).fit(DOCUMENTS).vocabulary_ == original.vocabulary_


@pytest.mark.parametrize("name", ["min_df", "max_df"])
@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64, np.longdouble, Fraction])
def test_statistics_are_pruned_alike_after_loading(name, kind):
    documents = ["fox"] + [" ".join(f"w{n}" for n in range(row, 100)) for row in range(99)]
    documents = [f"{document} all" if name == "min_df" else document for document in documents]
    for share in (kind(f"0.{hundredths:02}") for hundredths in range(3, 100, 3)):
        original = TextVectorizer(**{name: share}).partial_fit(documents)
        # Only the parameters of the fit prune.
        original.set_params(**{name: 1}).save(file := io.BytesIO(), statistics=True)
        loaded = load(io.BytesIO(file.getvalue()))
        assert loaded.vocabulary_ == original.vocabulary_


@pytest.mark.parametrize(
    "estimator",
    [
        CountVectorizer(min_df=np.float16(0.1), max_df=np.longdouble("0.9"), binary=np.True_),
        CountVectorizer(min_df=np.uint8(2), max_df=np.uint64(2**64 - 1), max_features=np.int8(3)),
        CountVectorizer(min_df=True, max_df=10**30, dtype=np.float32(1)),
        CountVectorizer(dtype=np.dtype(np.int32).newbyteorder()),
        TfidfVectorizer(min_df=Fraction(3, 10), max_df=np.float64(0.9), use_idf=np.False_),
        HashingVectorizer(n_features=np.int16(8), alternate_sign=np.False_),
        TextVectorizer(tf="log", tf_base=Fraction(7, 3), idf_base=np.float32(2.3)),
        BM25Vectorizer(k1=np.longdouble(4) / 3, b=np.float32(7.038531e-26)),
    ],
    ids=repr,
)
def test_a_number_keeps_its_type_and_its_value(estimator):
    def typed_params(estimator):
        return {name: (type(value), value) for name, value in estimator.get_params().items()}

    loaded = reloaded(estimator.fit(DOCUMENTS))
    assert typed_params(loaded) == typed_params(estimator)
    assert_same_matrix(loaded.transform(DOCUMENTS), estimator.transform(DOCUMENTS))


def test_the_type_of_a_number_is_stored_beside_its_plain_value():
    metadata = metadata_of(HashingVectorizer(n_features=np.int16(8)))
    assert json.loads(metadata["params"])["n_features"] == 8
    assert json.loads(metadata["numbers"]) == {"n_features": ["int16", "8"]}
    assert "numbers" not in metadata_of(HashingVectorizer(n_features=8))


def test_members_of_enums_load_as_their_values():
    norm, size = enum.Enum("Norm", {"SUM": "l1"}, type=str).SUM, enum.IntEnum("Size", "A B").B
    loaded = reloaded(HashingVectorizer(norm=norm, n_features=size, ngram_range=(np.int8(1), size)))
    assert (loaded.norm, loaded.n_features, loaded.ngram_range) == ("l1", 2, (1, 2))


@pytest.mark.parametrize("terms", [[PAIR], [PAIR, EMOJI, f"a{PAIR}{PAIR}\ud83d", "\ude00\ud83d"]])
@pytest.mark.parametrize("kind", [CountVectorizer, TextVectorizer])
@pytest.mark.parametrize(
    "make",
    [list, tuple, set, frozenset, np.array, lambda terms: {t: n for n, t in enumerate(terms)}],
)
def test_a_pair_of_surrogates_in_a_vocabulary_stays_a_pair(terms, kind, make):
    original = kind(vocabulary=make(terms), token_pattern=r"\S+").fit(terms)
    loaded = reloaded(original)
    assert type(loaded.vocabulary) is type(original.vocabulary)
    assert sorted(loaded.vocabulary) == sorted(terms)
    assert loaded.vocabulary_ == loaded.fit(terms).vocabulary_ == original.vocabulary_


@pytest.mark.parametrize("kind", [CountVectorizer, TextVectorizer])
@pytest.mark.parametrize(
    "params", [{"stop_words": [PAIR], "token_pattern": r"\S+"}, {"token_pattern": f"[^ {PAIR}]+"}]
)
def test_a_pair_of_surrogates_in_the_analysis_stays_a_pair(kind, params):
    original = kind(vocabulary=[PAIR, EMOJI], **params).fit([EMOJI])
    loaded = reloaded(original)
    assert loaded.get_params() == original.get_params()
    assert loaded.transform([f"{PAIR} {EMOJI}"]).toarray().tolist() == [[0, 1]]


@given(st.lists(st.text(st.sampled_from(f'a"\\\0é{PAIR}{EMOJI}')), min_size=1, unique=True))
def test_any_terms_come_back(terms):
    assert reloaded(CountVectorizer(vocabulary=terms)).vocabulary == terms


@pytest.mark.parametrize("make", [list, tuple, np.array, lambda n: pd.Index(n, dtype=object)])
def test_the_names_of_columns_come_back(make):
    transformer = TfidfTransformer().fit([[1, 2]])
    transformer.feature_names_in_ = make([PAIR, EMOJI])
    assert load(io.BytesIO(saved(transformer))).feature_names_in_.tolist() == [PAIR, EMOJI]


COLUMNS = {
    "arrow": pa.array,
    "arrow-chunked": lambda terms: pa.chunked_array([terms[:1], terms[1:]]),
    "arrow-dictionary": lambda terms: pa.array(terms).dictionary_encode(),
    "polars": pl.Series,
    "polars-categorical": lambda terms: pl.Series(terms, dtype=pl.Categorical),
    "pandas": lambda terms: pd.Series(terms, index=[7, 3]),
    "pandas-arrow": lambda terms: pd.array(terms, dtype=pd.ArrowDtype(pa.string())),
    "pandas-categorical": pd.Categorical,
    "numpy": np.array,
    "numpy-object": lambda terms: np.array(terms, object),
}
every_column = pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)


@every_column
@pytest.mark.parametrize("name", ["vocabulary", "stop_words"])
def test_a_column_is_stored_as_plain_terms(column, name):
    encoded = encode_params({name: column(["red", "fox"])})
    assert json.loads(json.dumps(encoded))[name] in (["red", "fox"], {"array": ["red", "fox"]})


@every_column
def test_a_vocabulary_that_is_a_column_comes_back_as_its_terms(column):
    loaded = reloaded(TextVectorizer(vocabulary=column(["red", "fox"])).fit(DOCUMENTS))
    assert list(loaded.vocabulary) == list(loaded.vocabulary_) == ["red", "fox"]


@Real.register
class Third:
    def __float__(self):
        return 1 / 3

    def __ge__(self, other):
        return other <= 1 / 3

    def __le__(self, other):
        return other >= 1 / 3


@pytest.mark.parametrize(
    ("kind", "name", "value", "reason"),
    [
        (CountVectorizer, "min_df", Third(), "min_df holds a Third"),
        (CountVectorizer, "vocabulary", {"fox": (0, 1)}, "vocabulary holds a tuple"),
        (CountVectorizer, "vocabulary", pa.array(["fox", None]), "not a string, None"),
        (CountVectorizer, "vocabulary", {"fox", 1}, "not a string, 1"),
        (CountVectorizer, "fixed_vocabulary_", "yes", "neither True nor False"),
        (TfidfTransformer, "n_features_in_", 2.0, "not a count"),
        (TfidfTransformer, "feature_names_in_", None, "not a collection"),
        (TfidfTransformer, "feature_names_in_", [("a", "b")], "not a string"),
    ],
)
def test_what_would_not_load_as_it_was_is_refused(kind, name, value, reason):
    estimator = kind().fit([[1, 2]] if kind is TfidfTransformer else DOCUMENTS)
    setattr(estimator, name, value)
    with pytest.raises(ValueError, match=f"{reason}.*pickle"):
        estimator.save(file := io.BytesIO())
    assert not file.getvalue()

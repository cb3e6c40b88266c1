"""Columns of Arrow, pandas and polars give the bits of a list."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rapidtfidf
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidtfidf import CountVectorizer, HashingVectorizer, TextVectorizer, TfidfVectorizer

from support import strategies
from support.code_points import ASSIGNED
from support.comparison import assert_same_matrix, outcome
from support.optional import polars as pl
from support.real_text import records

TEXTS = ["The red fox, and the hen", "", "ΟΔΟΣ Σοφός İstanbul", "short", "Ünï 東京 😀 𐐀𐐀", "short"]
TYPES = [
    pa.string(),
    pa.large_string(),
    pa.string_view(),
    pa.dictionary(pa.int8(), pa.string()),
    pa.dictionary(pa.uint64(), pa.large_string()),
]

ARROW_BACKED = {
    **{str(kind): lambda texts, kind=kind: pa.array(texts, kind) for kind in TYPES},
    "chunked": lambda texts: pa.chunked_array([texts[:1], [], texts[1:]], pa.string()),
    "sliced": lambda texts: pa.array([None, "before", *texts, "after"])[2:-1],
    "pandas": lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
    "pandas-arrow": lambda texts: pd.Series(texts, dtype=pd.ArrowDtype(pa.large_string())),
    "pandas-index": lambda texts: pd.Index(texts, dtype="string[pyarrow]"),
    "polars": pl.Series,
    "polars-sliced": lambda texts: pl.concat([pl.Series(["a", "b"]), pl.Series(texts)])[2:],
    "polars-categorical": lambda texts: pl.Series(texts, dtype=pl.Categorical),
}
OTHERS = {
    "pandas-object": lambda texts: pd.Series(texts, dtype=object),
    "pandas-category": lambda texts: pd.Series(texts, dtype="category"),
    "polars-object": lambda texts: pl.Series(texts, dtype=pl.Object),
    "binary": lambda texts: pa.array(texts).cast(pa.binary()),
}
COLUMNS = ARROW_BACKED | OTHERS
every_column = pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
both_paths = pytest.mark.parametrize("parameters", [{}, {"preprocessor": str.upper}], ids="-".join)


@pytest.mark.parametrize("name", COLUMNS)
def test_only_text_in_arrows_buffers_is_borrowed(name):
    assert rapidtfidf._core.is_borrowed(COLUMNS[name](TEXTS)) == (name in ARROW_BACKED)


@every_column
@both_paths
@pytest.mark.parametrize("kind", [TfidfVectorizer, HashingVectorizer])
def test_a_column_gives_the_bits_of_a_list(column, parameters, kind):
    vectorizer, expected = kind(**parameters), kind(**parameters).fit_transform(TEXTS)
    assert_same_matrix(vectorizer.fit_transform(column(TEXTS)), expected)
    assert_same_matrix(vectorizer.transform(column(TEXTS)), expected)


@every_column
@both_paths
def test_a_null_is_an_error_that_names_its_row_or_else_empty(column, parameters):
    with_null = column([*TEXTS, None, "last"])
    for kind in TextVectorizer, CountVectorizer:
        if kind is TextVectorizer or not parameters:
            with pytest.raises(ValueError, match="invalid document in row 6"):
                kind(**parameters).fit(with_null)
    assert_same_matrix(
        TextVectorizer(missing="empty", **parameters).fit_transform(with_null),
        TextVectorizer(**parameters).fit_transform([*TEXTS, "", "last"]),
    )


def test_a_null_in_the_dictionary_and_a_column_of_nulls_are_missing():
    vectorizer = TextVectorizer(missing="empty").fit(["fox"])
    coded = pa.DictionaryArray.from_arrays([1, 0, None], ["fox", None])
    assert vectorizer.transform(coded).indptr.tolist() == [0, 0, 1, 1]
    assert vectorizer.transform(pa.nulls(2)).indptr.tolist() == [0, 0, 0]


@pytest.mark.parametrize("kind", TYPES, ids=str)
def test_a_column_may_have_no_rows(kind):
    for empty in pa.array([], kind), pa.chunked_array([], kind), pa.array(["a"], kind)[1:]:
        assert HashingVectorizer().transform(empty).shape[0] == 0


@settings(max_examples=300)
@given(
    st.lists(strategies.short_documents | strategies.long_documents, min_size=1, max_size=3),
    st.sampled_from(TYPES),
    strategies.analyses(st.sampled_from(strategies.COMMON_PATTERNS))
    | st.just({"segmenter": "script"}),
    st.randoms(),
)
def test_a_sliced_chunked_column_with_nulls_gives_the_bits_of_a_list(chunks, kind, analysis, rng):
    def cell(text):
        return None if rng.random() < 0.2 else text.encode(errors="ignore").decode()

    arrays = [pa.array(map(cell, texts), kind)[rng.randrange(2) :] for texts in chunks]
    column = pa.chunked_array(arrays)[rng.randrange(2) : rng.randrange(4, 20)]
    ours, listed = (TextVectorizer(missing="empty", **analysis) for _ in range(2))
    found = outcome(lambda: ours.fit_transform(column))
    expected = outcome(lambda: listed.fit_transform(column.to_pylist()))
    assert repr(found.error) == repr(expected.error)
    if expected.error is None:
        assert_same_matrix(found.value, expected.value)
        assert ours.vocabulary_ == listed.vocabulary_
    else:
        assert "empty vocabulary" in str(expected.error)


@pytest.mark.parametrize("parameters", [{}, {"analyzer": "char", "strip_accents": "unicode"}])
def test_every_character_is_read_as_it_is_from_a_str(parameters):
    texts = [f"a{c}Σ {c}{c}" for c in ASSIGNED if not "\ud800" <= c <= "\udfff"]
    ours, listed = CountVectorizer(**parameters), CountVectorizer(**parameters)
    assert_same_matrix(ours.fit_transform(pa.array(texts)), listed.fit_transform(texts))
    assert ours.vocabulary_ == listed.vocabulary_


@pytest.mark.parametrize("name", ["tweets", "multilingual_news"])
def test_a_corpus_gives_the_bits_of_a_list(corpora, name):
    texts = [record["text"] for record in records(corpora, name)]
    expected = TfidfVectorizer().fit_transform(texts)
    for column in pa.array(texts), pl.Series(texts):
        assert_same_matrix(TfidfVectorizer().fit_transform(column), expected)


@both_paths
@pytest.mark.parametrize(
    "make", [pa.table, pa.record_batch, pd.DataFrame, pl.DataFrame, pl.LazyFrame]
)
def test_a_table_is_refused(make, parameters):
    with pytest.raises(ValueError, match="one column"):
        TfidfVectorizer(**parameters).fit(make({"text": TEXTS}))


def test_a_stream_of_tables_is_refused():
    with pytest.raises(ValueError, match="one column"):
        TfidfVectorizer().fit(pa.table({"text": TEXTS}).to_reader())


@pytest.mark.parametrize("column", [pa.array, pl.Series, lambda one: pd.Series(["fox", *one])[1:]])
def test_numbers_are_refused(column):
    with pytest.raises(ValueError, match=r"7 \(int\) is an invalid document in row 0"):
        TfidfVectorizer().fit(column([7]))


def test_lists_of_tokens_reach_an_analyzer_as_lists():
    vectorizer = CountVectorizer(analyzer=list).fit(pa.array([["b", "a"], ["a"]]))
    assert vectorizer.vocabulary_ == {"a": 0, "b": 1}


@pytest.mark.parametrize("bad", [b"caf\xe9", b"\xed\xa0\x80", b"a" * 100 + b"\xff"])
@pytest.mark.parametrize("row", [1, 300_000])
def test_text_that_is_not_utf8_is_refused_with_its_row(bad, row):
    column = pa.array([b"some words that are fine"] * row + [bad, b"fine"]).view(pa.string())
    with pytest.raises(ValueError, match=f"row {row} is not valid UTF-8"):
        TfidfVectorizer().fit(column)


def test_offsets_and_keys_that_point_outside_the_data_are_refused():
    offsets = pa.py_buffer(np.array([0, 3, 99, 6], np.int32))
    column = pa.Array.from_buffers(pa.string(), 3, [None, offsets, pa.py_buffer(b"foxhen")])
    for damaged in column, pa.DictionaryArray.from_arrays([0, -1], ["fox"], safe=False):
        with pytest.raises(ValueError, match="damaged in row 1"):
            TfidfVectorizer().fit(damaged)


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_a_negative_last_offset_is_refused(kind):
    offsets = np.array([0, 3, 6], np.int32 if kind == pa.string() else np.int64)
    column = pa.Array.from_buffers(kind, 2, [None, *map(pa.py_buffer, (offsets, b"foxhen"))])
    keyed = pa.DictionaryArray.from_arrays([0, 1], column)
    offsets[1:] = 2**30, -1
    for damaged in column, keyed, pa.chunked_array([column]):
        with pytest.raises(ValueError, match="negative length"):
            TfidfVectorizer().fit(damaged)


@pytest.mark.parametrize("consume", [TfidfVectorizer().fit, pa.chunked_array])
@pytest.mark.parametrize("method", ["__arrow_c_array__", "__arrow_c_stream__"])
def test_a_capsule_that_was_already_used_is_refused(method, consume):
    column = pa.array(TEXTS) if "array" in method else pa.chunked_array([TEXTS])
    capsules = getattr(column, method)()
    exporter = type("Exporter", (), {method: lambda *_: capsules})()
    consume(exporter)
    with pytest.raises(ValueError, match="already used"):
        TfidfVectorizer().fit(exporter)


def test_a_call_leaves_no_hold_on_the_buffers():
    before = pa.total_allocated_bytes()
    TfidfVectorizer().fit(pa.array(TEXTS)).transform(pa.chunked_array([TEXTS, TEXTS]))
    assert pa.total_allocated_bytes() <= before


def only_capsules(method, values):
    """Return an exporter that has no length, cannot be iterated and has no other method."""
    column = pa.array(values) if "array" in method else pa.chunked_array([values[:1], values[1:]])
    return type("Exporter", (), {method: lambda *_: getattr(column, method)()})()


every_export = pytest.mark.parametrize("method", ["__arrow_c_array__", "__arrow_c_stream__"])


@every_export
def test_a_stage_in_python_gets_strings_from_any_exporter(method):
    seen = []
    vectorizer = CountVectorizer(analyzer=lambda text: seen.append(text) or ["term"])
    vectorizer.fit(only_capsules(method, [*TEXTS, None]))
    assert seen == [*TEXTS, None]


@every_export
def test_a_vocabulary_may_come_from_any_exporter(method):
    terms = only_capsules(method, ["hen", "fox"])
    type(terms).__iter__ = lambda _: pytest.fail("nanoarrow's arrays refuse to be iterated")
    assert CountVectorizer(vocabulary=terms).fit(TEXTS).vocabulary_ == {"hen": 0, "fox": 1}


def test_a_stage_in_python_is_given_no_bad_text():
    vectorizer = TfidfVectorizer(preprocessor=str.lower)
    surrogate = pa.array([b"fine", b"\xed\xa0\x80"]).view(pa.string())
    with pytest.raises(ValueError, match="row 3 is not valid UTF-8"):
        vectorizer.fit(pa.chunked_array([["red", "fox"], surrogate]))
    with pytest.raises(ValueError, match="damaged in row 1"):
        vectorizer.fit(pa.DictionaryArray.from_arrays([0, -1], ["fox"], safe=False))
    with pytest.raises(ValueError, match="one column"):
        vectorizer.fit(pa.table({"text": TEXTS}).to_reader())


@pytest.mark.parametrize("column", [pa.array, pl.Series])
def test_records_reach_a_preprocessor_as_dicts(column):
    vectorizer = CountVectorizer(preprocessor=lambda record: record["text"])
    assert vectorizer.fit(column([{"text": "red fox"}])).vocabulary_ == {"fox": 0, "red": 1}

"""Bad input gets an error that names the cause, and leaves the index as it was."""

import io
from types import MappingProxyType

import numpy as np
import pytest
from rapidtfidf import Index, TextVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.feature_extraction import text as sklearn_text

DOCUMENTS, KEYS = ["red fox", "grey fox", "red hen", "an owl"], ["a", "a", "a", 2]


def make(keys=None, vectorizer=None):
    index = Index(DOCUMENTS, vectorizer or TextVectorizer(), keys=keys)
    index.remove([1])
    return index


def future_of(index, keys):
    rows = index.add(["red stoat"], keys and ["a"])
    index.save(file := io.BytesIO())
    found = index.search("red fox stoat", keys=keys and ["a"])
    return len(index), rows, found, index.pairs(), file.getvalue()


def check_refusal(call, error, cause, keys=None, vectorizer=None):
    index = make(keys, vectorizer)
    with pytest.raises(error, match=cause) as caught:
        call(index)
    np.testing.assert_equal(future_of(index, keys), future_of(make(keys, vectorizer), keys))
    return caught.value


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda index: index.search("fox", 0), r"\bk\b"),
        (lambda index: index.search([], -1), r"\bk\b"),
        (lambda index: index.pairs(0), r"\bk\b"),
        (lambda index: index.search("fox", threshold=np.nan), "threshold"),
        (lambda index: index.pairs(threshold=np.nan), "threshold"),
        (lambda index: index.duplicates(np.nan), "threshold"),
        (lambda index: index.search("fox", where=[True] * 3), "where"),
        (lambda index: index.search("fox", where=[True] * 5), "where"),
        (lambda index: index.search("fox", where=np.ones((4, 1), bool)), "where"),
        (lambda index: index.search("fox", where=[0, 1, 1, 0]), "where"),
        (lambda index: index.search("fox", keys=["a"]), "keys"),
        (lambda index: index.add(["stoat"], ["a"]), "keys"),
        (lambda index: index.search(["fox", None]), "None.*row 1"),
        (lambda index: index.add("a stoat"), "string"),
    ],
)
def test_a_bad_argument_is_named(call, cause):
    check_refusal(call, ValueError, cause)


@pytest.mark.parametrize(
    "call",
    [
        lambda index: index.search("fox"),
        lambda index: index.search("fox", keys=[]),
        lambda index: index.search("fox", keys=["a", "b"]),
        lambda index: index.search(iter(["fox", "hen"]), keys=["a"]),
        lambda index: index.add(["stoat"]),
        lambda index: index.add(["stoat"], ["new", "newer"]),
        lambda index: index.add(iter(["stoat", "vole"]), ["new"]),
        lambda _: Index(DOCUMENTS, keys=KEYS[1:]),
        lambda _: Index(iter(DOCUMENTS), keys=[*KEYS, 1]),
    ],
)
def test_there_is_one_key_for_each_text_on_both_sides(call):
    check_refusal(call, ValueError, "keys", KEYS)


@pytest.mark.parametrize("keys", [["new", None], ["new", 1.5], [np.nan] * 2, [[1], [2]], "ab"])
def test_a_key_is_a_string_or_an_integer(keys):
    errors = TypeError, ValueError
    check_refusal(lambda index: index.add(["stoat", "vole"], keys), errors, "key", KEYS)
    check_refusal(lambda index: index.search(["fox", "hen"], keys=keys), errors, "key", KEYS)


@pytest.mark.parametrize("row", [1, 4, -1, 2**32, 2**63, 2**70])
def test_a_row_that_is_not_there_is_named_and_none_is_removed(row):
    error = check_refusal(lambda index: index.remove([0, row]), IndexError, str(row))
    assert isinstance(error, ValueError)


@pytest.mark.parametrize("kind", [dict, MappingProxyType])
@pytest.mark.parametrize("vectorizer", [TextVectorizer(), TfidfVectorizer().fit(DOCUMENTS)])
@pytest.mark.parametrize(
    "call",
    [
        lambda index, kind: Index(kind({"doc1": "red kettle"})),
        lambda index, kind: Index(["fox"], keys=kind({"a": "b"})),
        lambda index, kind: index.add(kind({"doc1": "red kettle"}), ["a"]),
        lambda index, kind: index.add(["fox"], kind({"a": "b"})),
        lambda index, kind: index.search(kind({"fox": "hen"}), keys=["a"]),
        lambda index, kind: index.search("fox", keys=kind({"a": "b"})),
        lambda index, kind: index.search("fox", keys="a", where=kind({0: True})),
        lambda index, kind: index.remove(kind({0: False})),
    ],
)
def test_a_mapping_is_not_read_as_its_keys(call, vectorizer, kind):
    check_refusal(lambda index: call(index, kind), TypeError, r"values\(\)", KEYS, vectorizer)


@pytest.mark.parametrize(
    "rows",
    [
        [0.5],
        ["0"],
        [True, False, False, False],
        [False, 3],
        (3, np.False_),
        False,
        [[0, 2]],
        [None],
    ],
)
def test_only_integers_are_rows(rows):
    check_refusal(lambda index: index.remove(rows), (TypeError, ValueError), "row")


@pytest.mark.parametrize("vectorizer", [None, TextVectorizer().fit(DOCUMENTS)])
@pytest.mark.parametrize("n_good", [1, 70_000])
def test_an_add_that_fails_half_way_adds_nothing(vectorizer, n_good):
    good = ["red stoat vole"] * n_good

    def failing():
        yield from good
        raise OSError("the disk is gone")

    check_refusal(lambda index: index.add([*good, 7]), TypeError, f"row {n_good}", None, vectorizer)
    check_refusal(lambda index: index.add(failing()), OSError, "disk", None, vectorizer)


@pytest.mark.parametrize("call", [Index.pairs, lambda index: index.duplicates(0.8)])
def test_bm25_is_refused_where_scores_must_be_symmetric(call):
    with pytest.raises(ValueError, match=r"BM25.*(Text|Tfidf)Vectorizer"):
        call(Index(DOCUMENTS))


class Doubling(TfidfVectorizer):
    def transform(self, raw_documents):
        return super().transform(raw_documents) * 2


@pytest.mark.parametrize(
    ("vectorizer", "cause"),
    [
        (sklearn_text.TfidfVectorizer(), "from_sklearn|scikit-learn"),
        (Doubling(), "transform"),
        (TfidfTransformer(), "vectorizer"),
        (TfidfVectorizer, "vectorizer"),
        ("bm25", "vectorizer"),
    ],
)
def test_a_vectorizer_that_the_engine_cannot_run_is_refused(vectorizer, cause):
    with pytest.raises(TypeError, match=cause):
        Index(DOCUMENTS, vectorizer)


@pytest.mark.parametrize("documents", [DOCUMENTS, []])
def test_the_vectorizers_parameters_are_checked_at_once(documents):
    with pytest.raises(ValueError, match="min_df"):
        Index(documents, TextVectorizer(min_df=-1))


def test_one_string_is_no_collection_of_documents():
    with pytest.raises(ValueError, match="string"):
        Index("red fox")

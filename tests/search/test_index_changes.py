"""After any adds and removes, an index scores as a new one of the live documents would."""

import copy

import numpy as np
import pytest
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    Index,
    TextVectorizer,
    TfidfVectorizer,
)
from zipf_corpora import word, zipf_texts

from support.brute_force import assert_same_table, equal_keys, ranking_of, without_unknown_terms

TEXTS = zipf_texts(4, 420)
QUERIES = TEXTS[::14]
FIXED = [word(term) for term in range(50, -1, -1)] + ["unheard"]

VECTORIZERS = [
    BM25Vectorizer(),
    BM25Vectorizer(min_df=2, max_df=0.3, stemmer="english"),
    BM25Vectorizer(max_features=25, order="first_seen", dtype=np.float32),
    BM25Vectorizer(vocabulary=FIXED, variant="atire"),
    TextVectorizer(order="first_seen"),
    TextVectorizer(order="first_seen", ngram_range=(1, 2), min_df=2),
    TextVectorizer(order="frequency", max_features=40, tf="relative"),
    TextVectorizer(idf="plain", tf="log_average", min_df=0.05, norm="l1"),
    TextVectorizer(vocabulary=FIXED, tf="augmented"),
    TextVectorizer(idf=lambda df, n: n / df, analyzer=str.split),
    TfidfVectorizer(),
    TfidfVectorizer(max_features=30),
    TfidfVectorizer(max_features=30, binary=True, use_idf=False),
    TfidfVectorizer(ngram_range=(2, 3), stop_words=["bark"], sublinear_tf=True),
    TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3), max_df=20, dtype=np.float32),
    TfidfVectorizer(vocabulary=FIXED),
    CountVectorizer(max_df=0.4, max_features=50),
    CountVectorizer(vocabulary=FIXED, binary=True),
    HashingVectorizer(n_features=64),
]


def assert_like_a_new_index(index, vectorizer, documents, keys, live):
    """Both against a new index and against the product, which shares no code with either."""
    texts, rows = [documents[row] for row in live], np.array(live, np.int64)
    keys, asked = keys and [keys[row] for row in live], keys and [0, 1, "new"] * 10
    new = Index(texts, vectorizer, keys=keys)

    def renumbered(table, *columns):
        return table | {column: rows[table[column]] for column in columns}

    assert len(index) == len(live)
    found = index.search(QUERIES, keys=asked)
    assert_same_table(found, renumbered(new.search(QUERIES, keys=asked), "document"))
    is_fitted = hasattr(vectorizer, "vocabulary_")
    model = vectorizer if is_fitted else copy.deepcopy(vectorizer).fit(texts)
    allowed = equal_keys(asked, keys) if keys else True
    queries = QUERIES if is_fitted else without_unknown_terms(QUERIES, model, texts)
    expected = ranking_of(model, texts, queries).table(allowed=allowed)
    assert_same_table(index.search(queries, keys=asked), renumbered(expected, "document"))
    for name in "vocabulary_", "idf_", "df_", "n_documents_":
        np.testing.assert_equal(getattr(index.vectorizer, name, None), getattr(model, name, None))
    if not isinstance(vectorizer, BM25Vectorizer):
        assert_same_table(index.pairs(3), renumbered(new.pairs(3), "query", "document"))
        stands_for = np.full(len(documents), -1)
        stands_for[rows] = rows[new.duplicates(0.7)]
        np.testing.assert_array_equal(index.duplicates(0.7), stands_for)


@pytest.mark.parametrize("is_fitted", [False, True])
@pytest.mark.parametrize("seed", range(len(VECTORIZERS)))
def test_any_adds_and_removes_score_as_a_new_index(seed, is_fitted):
    rng, vectorizer = np.random.default_rng(seed), VECTORIZERS[seed]
    if is_fitted:
        vectorizer = copy.deepcopy(vectorizer).fit(TEXTS[20:80])
    keys = [0, 1] * 30 + [1, "new", 0] * 120 if seed % 3 == 2 else None
    n_rows, live = 40, list(range(40))
    index = Index(TEXTS[:n_rows], vectorizer, keys=keys and keys[:n_rows])
    # A positive step adds so many documents, and a negative one removes.
    for steps in [1], [-1], [-9, 5, 0, -3, 1, 1], [300], [-20, 1], [-280], [70]:
        for step in steps:
            if step >= 0:
                added = slice(n_rows, n_rows + step)
                rows = index.add(TEXTS[added], keys and keys[added])
                np.testing.assert_array_equal(rows, range(added.start, added.stop))
                n_rows, live = added.stop, [*live, *rows]
            else:
                # The first live row is where most terms were first seen.
                rows = [*rng.choice(live[1:], -step - 1, replace=False), live[0]]
                index.remove(rows)
                live = [row for row in live if row not in rows]
        assert_like_a_new_index(index, vectorizer, TEXTS[:n_rows], keys, live)


@pytest.mark.parametrize("is_fitted", [False, True])
def test_a_search_after_each_single_add_finds_the_new_row(is_fitted):
    vectorizer = TextVectorizer().fit(TEXTS) if is_fitted else TextVectorizer()
    index = Index([], vectorizer)
    for row, text in enumerate(TEXTS[:150]):
        assert index.add([text]).tolist() == [row]
        assert row in index.search(text, None, threshold=0.99)["document"]
    assert_like_a_new_index(index, vectorizer, TEXTS[:150], None, list(range(150)))


@pytest.mark.parametrize("kind", [BM25Vectorizer, TfidfVectorizer, HashingVectorizer])
def test_an_index_may_start_empty_and_become_empty(kind):
    index = Index([], kind())
    for row in 0, 1:
        assert len(index) == len(index.search("fox")["score"]) == 0
        if kind is not BM25Vectorizer:
            assert len(index.pairs()["score"]) == 0
            assert index.duplicates(0.5).tolist() == [-1] * row
        assert index.add(["red fox"]).tolist() == [row]
        assert index.search("fox")["document"].tolist() == [row]
        index.remove([row])


@pytest.mark.parametrize("kind", [BM25Vectorizer, TfidfVectorizer])
@pytest.mark.parametrize(
    ("documents", "params"),
    [(["", " "], {}), (["the", "of"], {"stop_words": "english"}), (["hen", "owl"], {"min_df": 2})],
)
def test_an_index_may_start_with_documents_that_give_no_terms(kind, documents, params):
    index = Index(documents, kind(**params))
    assert (len(index), len(index.search(documents)["score"])) == (2, 0)
    with pytest.raises(ValueError, match=r"empty vocabulary|no terms remain"):
        index._collection.require_terms()
    index.add(["fox", "fox"])
    index._collection.require_terms()
    assert index.search("fox")["document"].tolist() == [2, 3]


def test_an_empty_index_may_have_keys():
    index = Index([], keys=[])
    index.add(["fox", "fox"], ["a", "b"])
    assert index.search("fox", keys=["b"])["document"].tolist() == [1]


@pytest.mark.parametrize("kind", [TextVectorizer, TfidfVectorizer])
@pytest.mark.parametrize("params", [{"min_df": 2}, {"min_df": 2, "max_df": 0.7}])
def test_there_are_no_hits_while_no_term_is_left(kind, params):
    index = Index(["red fox", "red hen", "owl"], kind(**params))
    index.remove([0])
    assert len(index.search("red hen owl")["score"]) == len(index.pairs()["score"]) == 0
    assert index.duplicates(0.5).tolist() == [-1, 1, 2]
    index.add(["owl"])
    assert index.search("red hen owl")["document"].tolist() == [2, 3]


def test_a_mask_counts_removed_rows_too():
    index = Index(["fox"] * 4)
    index.remove([1])
    assert index.search("fox", where=[False, True, True, False])["document"].tolist() == [2]


@pytest.mark.parametrize("collect", [list, set, iter, np.array, lambda rows: np.uint8(rows)])
def test_the_rows_to_remove_may_be_any_collection(collect):
    index = Index(["fox"] * 4)
    index.remove([])
    index.remove(collect([3, 1]))
    assert index.search("fox")["document"].tolist() == [0, 2]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_changes_alone(duplicate):
    index = Index(["red fox", "red hen"], keys=["a", "a"])
    other = duplicate(index)
    other.add(["red owl"], ["b"])
    index.remove([0])
    assert index.search(["red"] * 2, keys=["a", "b"])["document"].tolist() == [1]
    assert other.search(["red"] * 2, keys=["a", "b"])["document"].tolist() == [0, 1, 2]

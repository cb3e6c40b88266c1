"""An index gives the hits of its vectorizer's matrices, and the groups of a plain walk."""

import copy
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rapidtfidf
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    Index,
    TextVectorizer,
    TfidfVectorizer,
)
from zipf_corpora import zipf_texts

from support.brute_force import assert_same_table, equal_keys, ranking_of, without_unknown_terms

DOCUMENTS = [*zipf_texts(0, 397), "", "?", "\ud800 東京都 café"]
QUERIES = [*DOCUMENTS[::20], *zipf_texts(1, 20, 3), "", "unheard", "CAFÉ café unheard"]

SYMMETRIC = [
    TfidfVectorizer(),
    TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32),
    TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, norm=None, min_df=2),
    TfidfVectorizer(tokenizer=str.split, token_pattern=None, norm="l1"),
    TextVectorizer(stemmer="english", tf="log_average", order="first_seen"),
    TextVectorizer(idf="probabilistic", tf="augmented", order="frequency", max_features=60),
    TextVectorizer(idf=lambda df, n: 3 - np.log(df)),
    CountVectorizer(),
    CountVectorizer(binary=True, dtype=bool),
    CountVectorizer(dtype=np.float32, vocabulary=["firk", "bark", "derk", "barks"]),
    HashingVectorizer(),
    HashingVectorizer(n_features=16, norm=None),
]
BM25 = [
    BM25Vectorizer(),
    BM25Vectorizer(variant="robertson", stemmer="english", dtype=np.float32),
    BM25Vectorizer(variant="atire", k1=0, ngram_range=(1, 2)),
]


def name(vectorizer):
    return type(vectorizer).__name__


def fitted(vectorizer, documents=DOCUMENTS):
    return copy.deepcopy(vectorizer).fit(documents)


@pytest.mark.parametrize("is_fitted", [False, True])
@pytest.mark.parametrize("vectorizer", SYMMETRIC + BM25, ids=name)
def test_a_search_gives_the_hits_of_the_product(vectorizer, is_fitted):
    model = fitted(vectorizer, DOCUMENTS[:150] if is_fitted else DOCUMENTS)
    index = Index(DOCUMENTS, model if is_fitted else vectorizer)
    queries = QUERIES if is_fitted else without_unknown_terms(QUERIES, model, DOCUMENTS)
    ranking = ranking_of(model, DOCUMENTS, queries)
    assert len(index) == len(DOCUMENTS)
    assert_same_table(index.search(queries), ranking.table())
    assert_same_table(ranking_of(index.vectorizer, DOCUMENTS, queries).table(), ranking.table())
    for k in 1, None:
        for threshold in 0.0, *ranking.edges(0.4, 0.9):
            found = index.search(queries, k, threshold=threshold)
            assert_same_table(found, ranking.table(k, threshold))


@pytest.mark.parametrize("vectorizer", SYMMETRIC, ids=name)
def test_pairs_and_duplicates_follow_from_the_product(vectorizer):
    index, ranking = Index(DOCUMENTS, vectorizer), ranking_of(fitted(vectorizer), DOCUMENTS)
    assert_same_table(index.pairs(), ranking.table())
    for threshold in 0.0, 0.8, *ranking.edges(0.6, 0.95):
        assert_same_table(index.pairs(3, threshold=threshold), ranking.table(3, threshold))
        np.testing.assert_array_equal(
            index.duplicates(threshold), ranking.duplicates(threshold), strict=True
        )


@pytest.mark.parametrize(
    "documents",
    [
        zipf_texts(2, 900, 6, 60),
        zipf_texts(3, 400, 90, 2000),
        ["red fox"] * 300 + ["red fox hen", "red hen"] * 150,
        [f"item number n{row % 500}" for row in range(600)],
        [" ".join(f"w{word}" for word in range(row, row + 10)) for row in range(600)],
    ],
    ids=["short", "long", "copies", "one common part", "a chain"],
)
def test_no_number_of_threads_changes_pairs_or_duplicates(documents):
    ranking = ranking_of(TextVectorizer().fit(documents), documents)
    for threshold in 0.3, 0.8, 1.0:
        pairs, duplicates = ranking.table(4, threshold), ranking.duplicates(threshold)
        for threads in 1, 4:
            with rapidtfidf.threads(threads):
                index = Index(documents, TextVectorizer())
                assert_same_table(index.pairs(4, threshold=threshold), pairs)
                np.testing.assert_array_equal(index.duplicates(threshold), duplicates)


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        (["aa bb", "bb cc", "cc dd"], [0, 0, 2]),
        (["aa bb", "cc dd", "bb cc"], [0, 1, 0]),
        (["aa bb", "cc dd", "bb cc dd"], [0, 1, 1]),
        (["", "aa", "", "aa"], [0, 1, 2, 1]),
    ],
    ids=["no chain", "the lower row on a tie", "the best score", "empty rows stay apart"],
)
def test_which_row_stands_for_a_duplicate(documents, expected):
    assert Index(documents, CountVectorizer()).duplicates(1).tolist() == expected


@pytest.mark.parametrize("vectorizer", SYMMETRIC[:2], ids=["words", "characters"])
def test_what_one_threshold_has_prepared_hides_no_hit_from_the_next(vectorizer):
    ranking = ranking_of(fitted(vectorizer), DOCUMENTS, DOCUMENTS)
    for thresholds in [0.9, 0.892, 0.89, 0.95, 0.0], [0.5, 0.9, 0.496, 0.41], [0.0, 0.8]:
        index = Index(DOCUMENTS, vectorizer)
        for threshold in thresholds:
            index.duplicates(threshold)
            found = index.search(DOCUMENTS, threshold=threshold)
            assert_same_table(found, ranking.table(10, threshold))


def test_the_default_is_bm25_and_a_string_is_one_query():
    index, model = Index(DOCUMENTS), BM25Vectorizer().fit(DOCUMENTS)
    assert type(index.vectorizer) is BM25Vectorizer
    assert index.vectorizer.get_params() == model.get_params()
    for query in QUERIES:
        assert_same_table(index.search(query), ranking_of(model, DOCUMENTS, [query]).table())


@pytest.mark.parametrize("queries", [[], "", "unheard", ["unheard", ""]])
def test_a_query_with_no_known_term_has_no_hits(queries):
    nothing = {"query": np.zeros(0, np.int64), "document": np.zeros(0, np.int64)}
    assert_same_table(Index(DOCUMENTS).search(queries), nothing | {"score": np.zeros(0)})


@pytest.mark.parametrize(
    "collect",
    [
        tuple,
        iter,
        np.array,
        pa.array,
        lambda texts: pd.Series(texts, index=range(len(texts), 0, -1)),
        lambda texts: pa.chunked_array([texts[:3], texts[3:]]),
        lambda texts: (text.encode() for text in texts),
    ],
)
def test_documents_and_queries_may_be_any_collection(collect):
    index, keys = Index(collect(DOCUMENTS[:20]), keys=["a", "b"] * 10), ["a", "b"] * 15
    index.add(collect(DOCUMENTS[20:30]), keys[20:])
    expected = Index(DOCUMENTS[:30], keys=keys).search(DOCUMENTS[:30], keys=keys)
    assert_same_table(index.search(collect(DOCUMENTS[:30]), keys=keys), expected)


def test_queries_keep_their_numbers_and_keys_across_batches():
    index, n_copies = Index(["red fox", "red hen"], keys=[0, 1]), 50_000
    found = index.search(iter(["red", "owl", "red"] * n_copies), keys=[1, 0, 0] * n_copies)
    np.testing.assert_array_equal(found["query"], np.flatnonzero([1, 0, 1] * n_copies))
    np.testing.assert_array_equal(found["document"], [1, 0] * n_copies)


def test_a_table_goes_into_a_frame_as_it_is():
    table = Index(DOCUMENTS).search(QUERIES)
    assert pd.DataFrame(table).shape == pa.table(table).shape == (len(table["score"]), 3)


@pytest.mark.parametrize(
    "labels",
    [["de", "fr", "", "東京"], [0, -1, 2**63 - 1, -(2**63)], [1, "1"], list(range(150)), ["one"]],
    ids=["strings", "integers", "mixed", "many", "one"],
)
@pytest.mark.parametrize("vectorizer", [BM25Vectorizer(), TextVectorizer()], ids=name)
def test_only_equal_keys_match_and_only_where_the_mask_allows(vectorizer, labels):
    rng, model = np.random.default_rng(0), fitted(vectorizer)
    keys = [labels[nth] for nth in rng.integers(len(labels), size=len(DOCUMENTS))]
    asked = ["unheard", *keys[: len(QUERIES) - 1]]
    queries = without_unknown_terms(QUERIES, model, DOCUMENTS)
    index, ranking = Index(DOCUMENTS, vectorizer, keys=keys), ranking_of(model, DOCUMENTS, queries)
    for where in None, *(rng.random(len(keys)) < share for share in (0, 0.03, 0.5, 1)):
        allowed = equal_keys(asked, keys) & (True if where is None else where)
        for threshold in 0.0, 0.8:
            found = index.search(queries, 3, threshold=threshold, keys=asked, where=where)
            assert_same_table(found, ranking.table(3, threshold, allowed))


@pytest.mark.parametrize("n_keys", [2, 40])
def test_keys_also_part_pairs_and_duplicates(n_keys):
    documents = DOCUMENTS[:200] + ["red fox"] * 400
    keys = np.random.default_rng(0).integers(n_keys, size=len(documents))
    index, allowed = Index(documents, TextVectorizer(), keys=keys), equal_keys(keys, keys)
    ranking = ranking_of(TextVectorizer().fit(documents), documents)
    for threshold in 0.0, 0.8:
        assert_same_table(index.pairs(threshold=threshold), ranking.table(10, threshold, allowed))
        expected = ranking.duplicates(threshold, allowed)
        np.testing.assert_array_equal(index.duplicates(threshold), expected)


@pytest.mark.parametrize("labels", [[7, 8], ["de", "fr"]])
@pytest.mark.parametrize(
    "collect",
    [tuple, iter, np.array, pd.Series, pd.Categorical, pa.array, lambda k: [*np.array(k)]],
)
def test_a_key_is_the_same_in_any_collection(collect, labels):
    for of_rows, of_queries in (collect, list), (list, collect):
        index = Index(["red", "red"], keys=of_rows(labels))
        assert index.search("red", keys=of_queries(labels[1:]))["document"].tolist() == [1]


@pytest.mark.parametrize("vectorizer", [BM25Vectorizer(), TextVectorizer()], ids=name)
def test_a_mask_that_hides_the_best_rows_lets_the_next_ones_in(vectorizer):
    documents = ["bark derk"] * 300 + DOCUMENTS
    model, index = fitted(vectorizer, documents), Index(documents, vectorizer)
    queries = without_unknown_terms(["bark derk", *QUERIES], model, documents)
    ranking = ranking_of(model, documents, queries)
    where = np.arange(len(documents)) >= 298
    for mask in where, where.tolist(), pd.Series(where), np.repeat(where, 2)[::2]:
        assert_same_table(index.search(queries, 5, where=mask), ranking.table(5, 0.0, where))


@pytest.mark.parametrize("is_fitted", [False, True])
@pytest.mark.parametrize("kind", [TfidfVectorizer, TextVectorizer, BM25Vectorizer])
def test_the_users_vectorizer_and_the_index_leave_each_other_alone(kind, is_fitted):
    def use(index):
        index.add(["owl bark"])
        index.remove([0])
        return index.search(QUERIES)

    stop_words = ["barks"]
    vectorizer = kind(stop_words=stop_words)
    if is_fitted:
        vectorizer.fit(DOCUMENTS[:99])
    before = pickle.dumps(vectorizer)
    expected = use(Index(DOCUMENTS, vectorizer))
    assert pickle.dumps(vectorizer) == before

    index = Index(DOCUMENTS, vectorizer)
    assert index.vectorizer is not vectorizer
    stop_words.append("bark")
    if is_fitted:
        vectorizer.idf_[:] = 7
        vectorizer.vocabulary_["owl"] = vectorizer.vocabulary_.pop("bark")
    vectorizer.set_params(ngram_range=(2, 2)).fit(["grey owl"])
    assert_same_table(use(index), expected)


@pytest.mark.parametrize("vectorizer", [TfidfVectorizer(), fitted(TfidfVectorizer())])
def test_edits_to_the_vectorizer_that_an_index_hands_out_change_no_score(vectorizer):
    index, untouched = Index(DOCUMENTS, vectorizer), Index(DOCUMENTS, vectorizer)
    index.vectorizer.idf_[::2] = 7
    index.vectorizer.vocabulary_["unheard"] = index.vectorizer.vocabulary_.pop("bark", 0)
    index.vectorizer.set_params(lowercase=False).fit(["grey owl"])
    for name in "vocabulary_", "idf_", "lowercase":
        np.testing.assert_equal(
            getattr(index.vectorizer, name), getattr(untouched.vectorizer, name)
        )
    for each in index, pickle.loads(pickle.dumps(index)):
        assert_same_table(each.search(QUERIES), untouched.search(QUERIES))


def test_edits_to_a_fitted_vectorizer_before_indexing_count():
    vectorizer = TfidfVectorizer().fit(DOCUMENTS)
    vectorizer.idf_[::2] = 7
    vectorizer.vocabulary_["unheard"] = vectorizer.vocabulary_.pop("bark")
    expected = ranking_of(vectorizer, DOCUMENTS, QUERIES).table()
    assert_same_table(Index(DOCUMENTS, vectorizer).search(QUERIES), expected)


def test_a_subclass_keeps_its_own_analysis():
    class Backwards(TfidfVectorizer):
        def build_tokenizer(self):
            return lambda text: [word[:-4:-1] for word in text.split()]

    model = Backwards().fit(DOCUMENTS)
    queries = without_unknown_terms(QUERIES, model, DOCUMENTS)
    expected = ranking_of(model, DOCUMENTS, queries).table()
    assert_same_table(Index(DOCUMENTS, Backwards()).search(queries), expected)

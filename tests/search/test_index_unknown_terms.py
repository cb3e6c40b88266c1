"""Where an index fits its vectorizer, a query's norm counts the terms that no document holds."""

import copy
import math
from collections import Counter

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import BM25Vectorizer, CountVectorizer, Index, TextVectorizer, TfidfVectorizer
from zipf_corpora import zipf_texts

from support.brute_force import assert_same_table, ranking_of

DOCUMENTS = [f"every one {text}" for text in zipf_texts(0, 60)]
QUERIES = [
    *(f"{text} unheard {text} of unheard" for text in DOCUMENTS[::6]),
    *zipf_texts(1, 10, 3),
    f"{DOCUMENTS[1]} {'stoats ' * 300} stoat é",
    DOCUMENTS[2],
    "unheard",
    "",
]
TFS = ["count", "binary", "relative", "augmented", "log", "log1p", "log_average"]


def scores_of(index, queries, n_rows):
    hits, scores = index.search(queries, None), np.zeros((len(queries), n_rows))
    scores[hits["query"], hits["document"]] = hits["score"]
    return scores


def expected_scores(vectorizer, documents, queries):
    """Weigh the queries by a model that also has their unknown terms, with the rarest idf."""
    model = copy.deepcopy(vectorizer).fit(documents)
    analyze, terms = model.build_analyzer(), model.get_feature_names_out().tolist()
    df = Counter(term for document in documents for term in set(analyze(document)))
    rare = next(column for column, term in enumerate(terms) if df[term] == 1)
    unknown = sorted({term for query in queries for term in analyze(query)} - df.keys())
    wider = copy.deepcopy(vectorizer).set_params(vocabulary=terms + unknown)
    wider.fit([*documents, *queries])
    if hasattr(model, "idf_"):
        wider.idf_[:] = np.append(model.idf_, [model.idf_[rare]] * len(unknown))
    return (wider.transform(queries)[:, : len(terms)] @ model.transform(documents).T).toarray()


def test_a_longer_name_is_no_perfect_match():
    trigrams = TextVectorizer(analyzer="char_wb", ngram_range=(3, 3), strip_accents="unicode")
    hits = Index(["Ford", "Banana"], trigrams).search("Ford Hospitality Mutual Group")
    assert hits["score"].tolist() == pytest.approx([math.sqrt(4 / 26)])


@pytest.mark.parametrize(
    "vectorizer",
    [
        *(TextVectorizer(tf=tf, norm=norm) for tf in TFS for norm in ("l1", "l2")),
        TextVectorizer(idf=None),
        TextVectorizer(idf="plain", idf_base=2, order="first_seen", dtype=np.float32),
        TextVectorizer(idf=lambda df, n: 1 + np.log(df.max() / df)),
        TextVectorizer(max_df=0.3, ngram_range=(1, 2)),
        TextVectorizer(max_df=5, tf="augmented"),
        TextVectorizer(min_df=0.001),
        TextVectorizer(analyzer=str.split),
        TfidfVectorizer(),
        TfidfVectorizer(smooth_idf=False, sublinear_tf=True, dtype=np.float32),
        TfidfVectorizer(use_idf=False, binary=True, norm="l1"),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4)),
    ],
    ids=repr,
)
def test_an_unknown_term_weighs_as_a_term_of_one_document(vectorizer):
    found = scores_of(Index(DOCUMENTS, vectorizer), QUERIES, len(DOCUMENTS))
    rtol = 1e-5 if vectorizer.dtype is np.float32 else 1e-12
    np.testing.assert_allclose(found, expected_scores(vectorizer, DOCUMENTS, QUERIES), rtol)


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"max_df": 1},
        {"tf": "augmented", "norm": "l1"},
        {"analyzer": "char"},
        {"analyzer": "char", "max_df": 1, "tf": "log"},
        {"analyzer": "char_wb"},
        {"analyzer": "char_wb", "ngram_range": (4, 9)},
        {"tokenizer": lambda text: text.split(","), "token_pattern": None},
    ],
)
def test_ngrams_longer_than_any_term_count_too(params):
    documents = ["ab ba ab", "ab ba ab", "cé", "ab,x"]
    queries = [
        "cé ab ba ab ab ba ab ba ab cé",
        "ab ba ab",
        "cé  cécécécécé a cécécécé",
        "x,y,a b,c,y,a,b c",
        "x",
    ]
    vectorizer = TextVectorizer(**{"ngram_range": (1, 10**6)} | params)
    found = scores_of(Index(documents, vectorizer), queries, len(documents))
    assert found.any()
    np.testing.assert_allclose(found, expected_scores(vectorizer, documents, queries), 1e-12)


def test_words_with_one_stem_are_one_unknown_term():
    index = Index(["fox", "hen"], TextVectorizer(stemmer="english"))
    assert index.search("foxes owl owls")["score"].tolist() == pytest.approx([math.sqrt(1 / 5)])


def test_the_terms_of_a_removed_document_are_unknown():
    index = Index(["red fox", "hen", "owl owl"], TextVectorizer())
    index.remove([2])
    assert index.search("hen owl")["score"].tolist() == pytest.approx([math.sqrt(1 / 2)])


@pytest.mark.parametrize(
    "vectorizer",
    [
        TextVectorizer(min_df=2),
        TextVectorizer(min_df=0.05),
        TfidfVectorizer(max_features=30),
        TextVectorizer(vocabulary=["bark", "every", "firk"]),
        TextVectorizer().fit(DOCUMENTS),
        TextVectorizer(norm=None, tf="augmented"),
        CountVectorizer(),
        BM25Vectorizer(),
    ],
    ids=repr,
)
def test_they_count_only_in_a_norm_and_where_a_fit_would_keep_them(vectorizer):
    index = Index(DOCUMENTS, vectorizer)
    queries = [f"{text} unheard unheard unheard firk" for text in DOCUMENTS[::6]]
    expected = ranking_of(index.vectorizer, DOCUMENTS, queries).scores
    np.testing.assert_allclose(scores_of(index, queries, len(DOCUMENTS)), expected, 1e-12)


def test_neither_batches_nor_threads_change_a_score():
    index, queries = Index(DOCUMENTS, TextVectorizer(idf="plain")), QUERIES * 400
    singly = [index.search(query, 1)["score"] for query in QUERIES]
    with rapidtfidf.threads(1):
        expected = index.search(queries, 1)
    np.testing.assert_array_equal(expected["score"], np.concatenate(singly * 400))
    with rapidtfidf.threads(4):
        assert_same_table(index.search(iter(queries), 1), expected)

"""Normal forms, unigrams and stop lists give the same terms by every route into the engine."""

from collections import Counter

import dask
import dask.bag as db
import numpy as np
import pyarrow as pa
import pytest
import rapidtfidf
import rapidtfidf.dask
from rapidtfidf import BM25Vectorizer, Index, TextVectorizer
from rapidtfidf.sklearn import to_predictor
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

from support.comparison import assert_same_matrix, rows
from support.crafted_files import loaded, saved
from support.spelling import SETTINGS, mixed_documents

DOCUMENTS = mixed_documents(60)


@pytest.fixture(params=SETTINGS)
def settings(request):
    return SETTINGS[request.param]


def assert_counts_as_build_analyzer(settings, documents, given=None):
    vectorizer = TextVectorizer(idf=None, norm=None, **settings)
    expected = list(map(Counter, map(vectorizer.build_analyzer(), documents)))
    given = documents if given is None else given
    for matrix in vectorizer.fit_transform(given), vectorizer.transform(given):
        assert rows(matrix, vectorizer.get_feature_names_out()) == expected


@pytest.mark.parametrize(
    "convert", [list, pa.array, lambda texts: [text.encode() for text in texts]]
)
def test_the_engine_counts_what_build_analyzer_gives(settings, convert):
    assert_counts_as_build_analyzer(settings, DOCUMENTS, convert(DOCUMENTS))


def test_nothing_composes_across_documents(settings):
    documents = [
        "cafe",
        "\u0301tude ハ",
        "\u309aス \u1100",
        "\u1161\u11a8 I",
        "\u0307s",
        "\xad",
        "",
    ]
    assert_counts_as_build_analyzer(settings, documents)
    assert_counts_as_build_analyzer(settings, documents, pa.array(documents))


def test_lone_surrogates(settings):
    gaps = (" ", "\ud800", "\udc00\u0301", " \ud83d\xad\ude00 ")
    assert_counts_as_build_analyzer(settings, mixed_documents(20, gaps=gaps))


@pytest.mark.parametrize("name", ["nfc", "fold-turkish", "all"])
def test_a_huge_document_that_threads_share(name):
    # These spaces are poor places for a cut: what follows each acts on it, or is dropped.
    part = "".join(mixed_documents(40, gaps=(" ", " \u0301", "\xad ", " \xad", "\u3000")))
    with rapidtfidf.threads(3):
        assert_counts_as_build_analyzer(SETTINGS[name], [part * (400_000 // len(part)), "fox"])


@pytest.mark.parametrize(
    "stage",
    [
        {"tokenizer": str.split, "token_pattern": None},
        {"token_pattern": r"(\w)\w+(?=\s)"},
        {"strip_accents": str.swapcase, "stop_words": None},
    ],
)
@pytest.mark.filterwarnings("ignore:Your stop_words")
def test_a_stage_in_python(stage):
    assert_counts_as_build_analyzer(SETTINGS["fold-stemmed"] | stage, DOCUMENTS)


def test_batches_merges_and_dask_equal_one_fit(settings):
    def new():
        return BM25Vectorizer(**settings)

    expected = new().fit_transform(DOCUMENTS)
    first, second = DOCUMENTS[:25], DOCUMENTS[25:]
    with dask.config.set(scheduler="synchronous"):
        on_dask = rapidtfidf.dask.fit(new(), db.from_sequence(DOCUMENTS, npartitions=3))
    for vectorizer in (
        loaded(saved(new().partial_fit(first))).partial_fit(second),
        new().partial_fit(first).merge(new().partial_fit(second)),
        on_dask,
    ):
        assert_same_matrix(vectorizer.transform(DOCUMENTS), expected)


@pytest.mark.parametrize("other", [{"normalize": "fold"}, {"stop_words": "german"}])
def test_fits_that_spell_otherwise_do_not_merge(other):
    one, another = (TextVectorizer(**each).partial_fit(DOCUMENTS) for each in ({}, other))
    with pytest.raises(ValueError, match=next(iter(other))):
        one.merge(another)


def test_an_index_scores_as_its_vectorizer(settings):
    index = Index(DOCUMENTS[:25], TextVectorizer(**settings))
    index = loaded(saved(index))
    index.add(DOCUMENTS[25:])
    matrix = TextVectorizer(**settings).fit_transform(DOCUMENTS)
    hits, scores = index.search(DOCUMENTS, k=None), np.zeros((60, 60))
    scores[hits["query"], hits["document"]] = hits["score"]
    np.testing.assert_allclose(scores, (matrix @ matrix.T).toarray(), rtol=1e-12)


def test_a_predictor_scores_as_its_pipeline(settings):
    pipeline = make_pipeline(TextVectorizer(**settings), RidgeClassifier())
    expected = pipeline.fit(DOCUMENTS, np.arange(60) % 3).decision_function(DOCUMENTS)
    predictor = loaded(saved(to_predictor(pipeline)))
    np.testing.assert_allclose(predictor.decision_function(DOCUMENTS), expected, atol=1e-12)

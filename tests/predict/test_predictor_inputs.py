"""A predictor takes all that `transform` takes, and refuses the rest as it does."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rapidtfidf
from rapidtfidf import CountVectorizer, TextVectorizer, TfidfVectorizer
from rapidtfidf.sklearn import to_predictor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline, make_union

from support.optional import polars as pl
from support.pipelines import METHODS, TEXTS, answers, assert_agrees, fitted, texts_of

FEATURES = {
    "one": TfidfVectorizer,
    "union": lambda: make_union(TfidfVectorizer(), CountVectorizer(analyzer="char_wb")),
    "callable": lambda: make_union(TfidfVectorizer(), CountVectorizer(analyzer=str.split)),
}
FORMS = {
    "tuple": tuple,
    "iterator": iter,
    "bytes": lambda texts: [text.encode() for text in texts],
    "numpy": np.array,
    "objects": lambda texts: np.array(texts, object),
    "pandas": lambda texts: pd.Series(texts, index=range(len(texts), 0, -1)),
    "polars": pl.Series,
    "arrow": lambda texts: pa.chunked_array([texts[:3], texts[3:]]),
    "dictionary": lambda texts: pa.array(texts).dictionary_encode(),
}


@pytest.fixture(scope="module", params=FEATURES)
def pipeline(request):
    return fitted(FEATURES[request.param](), LogisticRegression(max_iter=4))


@pytest.fixture(scope="module")
def predictor(pipeline):
    return to_predictor(pipeline)


@pytest.mark.parametrize("form", FORMS)
def test_any_collection_of_documents(predictor, form):
    for name, expected in answers(predictor).items():
        np.testing.assert_array_equal(getattr(predictor, name)(FORMS[form](TEXTS)), expected)


def test_a_row_depends_on_neither_its_batch_nor_the_threads(predictor, pipeline):
    texts = [*texts_of(100, seed=2), "red hen " * 20_000, *TEXTS * 300, "\ud800 owl"]
    assert_agrees(predictor, pipeline, texts[:120] + texts[-1:])
    alone = {text: predictor.decision_function([text])[0] for text in set(texts)}
    for threads in 1, 3:
        with rapidtfidf.threads(threads):
            for documents in texts, iter(texts):
                found = predictor.decision_function(documents)
                np.testing.assert_array_equal(found, [alone[text] for text in texts])


def test_an_answer_is_the_callers_own(predictor):
    expected = {name: answer.copy() for name, answer in answers(predictor, TEXTS[:1]).items()}
    for answer in answers(predictor, TEXTS[:1]).values():
        answer[:] = 0
    np.testing.assert_equal(answers(predictor, TEXTS[:1]), expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "documents",
    ["red fox", ["red", None], ["red", np.nan], pa.array(["red", None]), [b"\xff"], [1], None],
    ids=["one string", "None", "NaN", "null", "not UTF-8", "a number", "no collection"],
)
def test_bad_documents_get_the_error_of_transform(predictor, pipeline, documents, method):
    with pytest.raises((TypeError, ValueError, AttributeError)) as expected:
        TfidfVectorizer().fit(TEXTS).transform(documents)
    with pytest.raises(expected.type) as found:
        getattr(predictor, method)(documents)
    assert str(found.value) == str(expected.value)


def test_the_error_of_an_iterator_passes_through(predictor):
    with pytest.raises(ZeroDivisionError):
        predictor.predict(str(1 / n) for n in (1, 0))


def test_missing_documents_may_count_as_empty():
    pipeline = fitted(TextVectorizer(missing="empty"), MultinomialNB())
    for texts in ["red", None, np.nan], pa.array(["red", None]):
        assert_agrees(to_predictor(pipeline), pipeline, texts)


def test_documents_may_be_the_names_of_files(tmp_path):
    pipeline = fitted(TfidfVectorizer(), MultinomialNB())
    expected = pipeline.predict_proba(["café hen"])
    (path := tmp_path / "text").write_bytes("café hen".encode("latin-1"))
    pipeline[0].set_params(input="filename", encoding="latin-1")
    np.testing.assert_allclose(to_predictor(pipeline).predict_proba([path]), expected)


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (LogisticRegression(), "binary"),
        (MultinomialNB(), "multiclass"),
        (OneVsRestClassifier(MultinomialNB()), "multilabel"),
        (Ridge(), "number"),
        (Ridge(), "numbers"),
    ],
)
def test_no_documents_give_no_rows(model, target):
    pipeline = fitted(TfidfVectorizer(), model, target=target)
    found = answers(to_predictor(pipeline), [])
    for name, expected in answers(pipeline).items():
        np.testing.assert_array_equal(found[name], expected[:0], strict=True)


def test_a_mapping_is_not_read_as_its_keys():
    pipeline = make_pipeline(TfidfVectorizer(), MultinomialNB()).fit(["red fox", "owl"], [0, 1])
    with pytest.raises(TypeError, match="not a dict"):
        to_predictor(pipeline).predict({"body": ["red fox", "owl"]})

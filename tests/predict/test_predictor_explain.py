"""`explain` splits a linear score among the terms of a document."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from rapidtfidf.sklearn import to_predictor
from scipy.special import logit
from sklearn.feature_extraction.text import (
    CountVectorizer,
    HashingVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.svm import LinearSVC

from support.crafted_files import loaded, saved
from support.pipelines import fitted

TEXT = "The red fox ran to the café, and the red owl flew"


def union(**options):
    letters = make_pipeline(CountVectorizer(analyzer="char_wb"), TfidfTransformer())
    members = [("words", TfidfVectorizer()), ("none", "drop"), ("letters", letters)]
    return FeatureUnion(members, transformer_weights={"letters": 0.3}, **options)


def by_label(table):
    """For each label, in order, its pairs of term and contribution."""
    assert list(table) == ["label", "term", "contribution"]
    found = {}
    for label, *pair in zip(*(column.tolist() for column in table.values()), strict=True):
        found.setdefault(label, []).append(tuple(pair))
    return found


@pytest.fixture(scope="module")
def predictor():
    return to_predictor(fitted(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression()))


@pytest.mark.parametrize(
    ("model", "target", "labels", "score"),
    [
        (LogisticRegression(), "binary", ["yes"], "decision_function"),
        (LinearSVC(fit_intercept=False), "multiclass", None, "decision_function"),
        (RidgeClassifier(), "multilabel", None, "decision_function"),
        (OneVsRestClassifier(LinearSVC()), "binary", ["yes"], "decision_function"),
        (OneVsRestClassifier(LinearSVC()), "multilabel", None, "decision_function"),
        (MultinomialNB(), "multiclass", None, "predict_joint_log_proba"),
        (MultinomialNB(), "binary", None, "predict_joint_log_proba"),
        (ComplementNB(), "multiclass", None, "predict_joint_log_proba"),
        (Ridge(), "number", [0], "predict"),
        (Ridge(), "numbers", [0, 1, 2], "predict"),
    ],
)
def test_the_rows_of_a_label_add_up_to_its_score(model, target, labels, score):
    pipeline = fitted(union(), model, target=target)
    predictor = to_predictor(pipeline)
    for text in TEXT, "", "qqq":
        found = by_label(predictor.explain(text, k=None))
        assert list(found) == (labels or model.classes_.tolist())
        sums = [sum(share for _, share in rows) for rows in found.values()]
        expected = getattr(model, score)(pipeline[0].transform([text])).ravel()
        np.testing.assert_allclose(sums, expected, 1e-12, 1e-12)


def test_naive_bayes_against_the_rest_adds_up_to_the_log_odds():
    pipeline = fitted(union(), OneVsRestClassifier(MultinomialNB()), target="multilabel")
    found = by_label(to_predictor(pipeline).explain(TEXT, None))
    sums = [sum(share for _, share in rows) for rows in found.values()]
    np.testing.assert_allclose(sums, logit(pipeline.predict_proba([TEXT])[0]), 1e-9)


@pytest.mark.parametrize(
    "features",
    [
        TfidfVectorizer(),
        union(),
        FeatureUnion([("outer", union())], transformer_weights={"outer": 2}),
        FeatureUnion([("words", CountVectorizer())], verbose_feature_names_out=False),
    ],
    ids=["one", "union", "nested", "unprefixed"],
)
def test_a_contribution_is_the_terms_weight_times_its_coefficient(features):
    model = LogisticRegression()
    predictor = to_predictor(fitted(features, model))
    row, names = features.transform([TEXT]), features.get_feature_names_out()
    table = predictor.explain(TEXT, k=None)
    np.testing.assert_equal(loaded(saved(predictor)).explain(TEXT, k=None), table)
    for nth, (*rows, last) in enumerate(by_label(table).values()):
        expected = zip(names[row.indices], row.data * model.coef_[nth, row.indices], strict=True)
        assert dict(rows) == pytest.approx(dict(expected), abs=1e-12)
        assert rows == sorted(rows, key=lambda pair: -abs(pair[1]))
        assert last == (None, model.intercept_[nth])


@pytest.mark.parametrize("k", [1, np.int64(3), 10, 10**6])
def test_k_keeps_the_greatest_and_the_intercept(predictor, k):
    whole = by_label(predictor.explain(TEXT, None))
    expected = {label: [*rows[:-1][:k], rows[-1]] for label, rows in whole.items()}
    assert by_label(predictor.explain(TEXT, k)) == expected


def test_ten_terms_are_the_default(predictor):
    text = f"{TEXT} hen egg cod net sea"
    assert {len(rows) for rows in by_label(predictor.explain(text)).values()} == {11}


def test_a_hashed_column_is_named_by_the_terms_that_fall_in_it():
    vectorizer, model = HashingVectorizer(n_features=4, alternate_sign=False), LinearSVC()
    predictor = to_predictor(fitted(vectorizer, model, target="binary"))
    *rows, _ = by_label(predictor.explain(TEXT, None))["yes"]
    terms = [term for name, _ in rows for term in name.split("|")]
    assert sorted(terms) == sorted(set(vectorizer.build_analyzer()(TEXT)))
    shares = vectorizer.transform([TEXT]).toarray()[0] * model.coef_[0]
    for name, share in rows:
        (column,) = vectorizer.transform([name]).indices
        assert share == pytest.approx(shares[column])


def test_data_frames_take_the_table(predictor):
    table = predictor.explain(TEXT, 2)
    assert pd.DataFrame(table).shape == pa.table(table).shape == (12, 3)


@pytest.mark.parametrize("k", [-1, 1.5, "3"])
def test_a_bad_k_is_named(predictor, k):
    with pytest.raises((TypeError, ValueError), match=r"\bk\b"):
        predictor.explain(TEXT, k)


@pytest.mark.parametrize("text", [[TEXT], None, 3])
def test_what_is_not_one_document_is_refused(predictor, text):
    with pytest.raises((TypeError, ValueError), match=r"document|text"):
        predictor.explain(text)

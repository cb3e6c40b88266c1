"""A predictor gives the answers of each linear model, for each kind of target."""

import numpy as np
import pytest
import scipy.sparse as sp
from linear_models import BRIEF, CASES
from rapidtfidf import CountVectorizer, TfidfVectorizer
from rapidtfidf.sklearn import to_predictor
from sklearn.base import clone
from sklearn.linear_model import (
    LogisticRegression,
    PoissonRegressor,
    Ridge,
    RidgeClassifier,
    SGDClassifier,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.svm import LinearSVC

from support.crafted_files import loaded, saved
from support.pipelines import CLASSES, TARGETS, TEXTS, assert_agrees, fitted, methods_of

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")

LOGISTIC = LogisticRegression(**BRIEF)
HUBER = SGDClassifier(loss="modified_huber", **BRIEF)
ONE_OF_EACH = [LOGISTIC, HUBER, SGDClassifier(loss="log_loss", **BRIEF), LinearSVC(**BRIEF)]


def pipeline_of(model, target):
    return fitted(TfidfVectorizer(), clone(model), target=target)


def check(pipeline, **options):
    predictor = to_predictor(pipeline)
    assert_agrees(predictor, pipeline, **options)
    assert_agrees(loaded(saved(predictor)), pipeline, **options)


@pytest.mark.parametrize(("model", "target"), CASES, ids=lambda each: " ".join(str(each).split()))
def test_every_model_and_target(model, target):
    pipeline = pipeline_of(model, target)
    assert_agrees(to_predictor(pipeline), pipeline)


@pytest.mark.parametrize("target", ["binary", "multiclass"])
@pytest.mark.parametrize("model", [*ONE_OF_EACH, MultinomialNB(), RidgeClassifier()], ids=repr)
def test_float32_keeps_its_type(model, target):
    check(fitted(TfidfVectorizer(dtype=np.float32), clone(model), target=target), tolerance=1e-5)


def test_the_float32_bound_is_relative():
    target = 1e6 * (1 + CLASSES)
    check(
        fitted(TfidfVectorizer(dtype=np.float32), PoissonRegressor(), target=target), tolerance=1e-5
    )


LABELS = [
    [7, -3, 2**62],
    np.array([7, 3, 250], np.uint8),
    np.array([7, 3, 2**63 + 1], np.uint64),
    np.array([7, -3, 0], np.int16),
    [2.0, -1.0, 0.0],
    np.array([2, -1, 0], np.float32),
    [True, False],
    np.array(["2001-02-03", "1950-01-01", "2001-02-04"], "datetime64[D]"),
    ["b", "", "東京\0都 😀"],
    ["10", "9", "True"],
    np.array(["b", "a\0b", "a much longer one"], object),
]


@pytest.mark.parametrize("model", [LOGISTIC, OneVsRestClassifier(MultinomialNB())], ids=repr)
@pytest.mark.parametrize("labels", LABELS, ids=ascii)
def test_labels_keep_their_type(labels, model):
    check(pipeline_of(model, np.asarray(labels)[CLASSES % len(labels)]))


@pytest.mark.parametrize("model", [LOGISTIC, LinearSVC(**BRIEF), MultinomialNB()], ids=repr)
@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix, lambda y: y.astype(bool)])
@pytest.mark.parametrize("constants", [{}, {1: 0}, {1: 1, 2: 0}], ids=str)
def test_many_labels_of_which_some_never_vary(constants, form, model):
    target = TARGETS["multilabel"].copy()
    target[:, list(constants)] = list(constants.values())
    check(pipeline_of(OneVsRestClassifier(model), form(target)))


@pytest.mark.parametrize("model", [LOGISTIC, LinearSVC(**BRIEF), MultinomialNB()], ids=repr)
@pytest.mark.parametrize("constant", [0, 1])
def test_a_first_label_that_never_varies(constant, model):
    """scikit-learn reads its methods, and so its threshold, from the first label's model."""
    target = TARGETS["multilabel"].copy()
    target[:, 0] = constant
    pipeline = pipeline_of(OneVsRestClassifier(model), target)
    predictor = to_predictor(pipeline)
    np.testing.assert_array_equal(predictor.predict(TEXTS), pipeline.predict(TEXTS))
    for name in methods_of(model)[1:]:
        expected = getattr(pipeline, name)(TEXTS)
        np.testing.assert_allclose(getattr(predictor, name)(TEXTS), expected, 1e-12, 1e-12)


@pytest.mark.parametrize("form", [sp.csr_matrix, lambda y: y.astype(bool), lambda y: y[:, :2]])
def test_ridge_with_many_labels(form):
    check(pipeline_of(RidgeClassifier(), form(TARGETS["multilabel"])))


@pytest.mark.parametrize("model", [MultinomialNB(), ComplementNB()], ids=repr)
def test_a_single_class(model):
    check(pipeline_of(model, ["only"] * len(CLASSES)))


def test_a_class_with_a_prior_of_zero():
    check(pipeline_of(MultinomialNB(class_prior=[0.5, 0, 0.25, 0.25]), "multiclass"))


def test_a_target_that_is_one_column():
    check(pipeline_of(Ridge(), TARGETS["numbers"][:, :1]))


@pytest.mark.parametrize("n_classes", [3, 7, 8, 9, 17, 24])
def test_any_number_of_classes(n_classes):
    check(pipeline_of(LOGISTIC, np.arange(len(CLASSES)) % n_classes))


def scorers_of(pipeline):
    return getattr(pipeline[-1], "estimators_", [pipeline[-1]])


@pytest.mark.parametrize("target", ["binary", "multiclass"])
@pytest.mark.parametrize("model", [*ONE_OF_EACH, OneVsRestClassifier(LOGISTIC)], ids=repr)
def test_sparsified_coefficients(model, target):
    pipeline = pipeline_of(model, target)
    for scorer in scorers_of(pipeline):
        scorer.coef_[:, ::2] = 0
        scorer.sparsify()
    check(pipeline)


@pytest.mark.parametrize("target", ["binary", "multiclass"])
@pytest.mark.parametrize("model", [*ONE_OF_EACH, *map(OneVsRestClassifier, ONE_OF_EACH)], ids=repr)
@pytest.mark.parametrize("intercept", [0, -5, 5, -800, 800])
def test_exact_ties_and_extreme_scores(intercept, model, target):
    pipeline, rng = fitted(CountVectorizer(), clone(model), target=target), np.random.default_rng(0)
    for scorer in scorers_of(pipeline):
        scorer.coef_[:] = rng.integers(-1, 2, scorer.coef_.shape)
        scorer.intercept_[:] = intercept
    assert_agrees(to_predictor(pipeline), pipeline)


@pytest.mark.parametrize("target", ["binary", "multiclass", "multilabel"])
@pytest.mark.parametrize("model", [MultinomialNB(fit_prior=False), ComplementNB()], ids=repr)
def test_ties_of_naive_bayes_against_the_rest(model, target):
    check(pipeline_of(OneVsRestClassifier(model), target))

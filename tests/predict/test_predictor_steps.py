"""Pipelines with selectors, scalers, an SVD and wrapped models answer as scikit-learn does."""

import pickle
import random
import re
import warnings

import numpy as np
import pytest
import sklearn
from rapidtfidf.sklearn import to_predictor
from sklearn import feature_selection as fs
from sklearn import preprocessing as pp
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import SVC, LinearSVC

from support.crafted_files import edited, loaded, saved
from support.pipelines import CLASSES, DOCUMENTS, TARGETS, TEXTS, assert_agrees, fitted, trained

pytestmark = pytest.mark.filterwarnings("ignore")

HAS_TEMPERATURE = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 8)
CALIBRATIONS = ["sigmoid", "isotonic", *["temperature"] * HAS_TEMPERATURE]
OUTPUTS = np.column_stack([TARGETS["binary"], TARGETS["multiclass"]])


def sparse_steps(rng):
    choices = [
        fs.SelectKBest(fs.chi2, k=9),
        fs.SelectPercentile(fs.chi2, percentile=80),
        fs.VarianceThreshold(),
        fs.SelectFromModel(RidgeClassifier(), threshold="0.5*median"),
        pp.MaxAbsScaler(**{"clip": True} if hasattr(pp.MaxAbsScaler(), "clip") else {}),
        pp.StandardScaler(with_mean=False),
        pp.Normalizer(rng.choice(["l1", "l2", "max"])),
        pp.Binarizer(threshold=0.01),
        TfidfTransformer(use_idf=rng.random() < 0.5),
    ]
    return rng.sample(choices, rng.randint(0, 3))


def dense_steps(rng):
    scaled = [pp.MaxAbsScaler(), pp.StandardScaler(with_mean=False), fs.SelectKBest(k=3)]
    norm, centred = (
        pp.Normalizer(rng.choice(["l1", "l2", "max"])),
        [pp.StandardScaler(), pp.MinMaxScaler()],
    )
    later = rng.sample([*scaled, norm, norm], rng.randint(0, 2)) + rng.sample(
        centred, rng.randint(0, 1)
    )
    return [TruncatedSVD(4, random_state=0), *map(sklearn.clone, later)]


def features(rng, is_dense, dtype):
    def one():
        kind = rng.choice([TfidfVectorizer, CountVectorizer])
        return [kind(ngram_range=(1, rng.randint(1, 2)), dtype=dtype), *sparse_steps(rng)]

    if rng.random() < 0.7:
        return one() + (dense_steps(rng) if is_dense else [])
    second = make_pipeline(*one(), *(dense_steps(rng) if is_dense else []))
    union = make_union(make_pipeline(*one()), second).set_params(
        transformer_weights={"pipeline-2": 0.5}
    )
    is_centred = isinstance(second[-1], pp.MinMaxScaler) or getattr(second[-1], "with_mean", False)
    return [union, *([] if is_centred else [pp.Normalizer()])]


def drawn(seed):
    """Return a fitted model, and the bound of its error."""
    rng = random.Random(seed)
    is_dense, dtype = rng.random() < 0.4, rng.choice([np.float64] * 4 + [np.float32])
    steps, target = features(rng, is_dense, dtype), rng.choice(["binary", "multiclass"])
    svc = SVC(kernel="linear", **{"probability": True, "random_state": 0} if seed % 2 else {})
    models = [LinearSVC(random_state=0), LogisticRegression(), RidgeClassifier()]
    models += [svc if target == "binary" else OneVsRestClassifier(svc)]
    models += (
        []
        if is_dense
        else [BernoulliNB(binarize=0.1), MultinomialNB(), OneVsRestClassifier(BernoulliNB())]
    )
    model, method = rng.choice(models), rng.choice(CALIBRATIONS)

    def calibrated(*inner):
        inner = make_pipeline(*inner) if len(inner) > 1 else inner[0]
        return CalibratedClassifierCV(inner, method=method, cv=2, ensemble=rng.random() < 0.6)

    cut, way = rng.randint(0, len(steps)), rng.random()
    if way < 0.4:
        whole, method = make_pipeline(*steps, model), None
    elif way < 0.9 or target == "binary":
        whole = calibrated(*steps[cut:], model)
        whole = make_pipeline(*steps[:cut], whole) if cut else whole
    else:
        whole = make_pipeline(*steps, OneVsRestClassifier(calibrated(model)))
    return trained(whole, target), 1e-12 if dtype is np.float64 else 1e-5


@pytest.mark.parametrize("seed", range(150))
def test_a_drawn_pipeline_through_a_file(seed):
    pipeline, bound = drawn(seed)
    predictor = to_predictor(pipeline)
    again = pickle.loads(pickle.dumps(predictor)) if seed % 5 == 0 else loaded(saved(predictor))
    assert_agrees(again, pipeline, tolerance=bound, with_ties=False)


def test_a_term_that_a_selector_drops_still_counts_in_the_norm_before_it():
    pipeline = fitted(TfidfVectorizer(), fs.SelectKBest(fs.chi2, k=3), LinearSVC())
    kept, dropped = (
        pipeline[0].get_feature_names_out()[it][0]
        for it in (pipeline[1].get_support(), ~pipeline[1].get_support())
    )
    texts = [kept, f"{kept} {dropped}"]
    scores = to_predictor(pipeline).decision_function(texts)
    np.testing.assert_array_equal(scores, pipeline.decision_function(texts))
    assert (scores[0] != scores[1]).any()


def test_a_logarithm_skips_the_terms_that_were_dropped():
    steps = (
        CountVectorizer(),
        fs.SelectKBest(fs.chi2, k=9),
        pp.MaxAbsScaler(),
        TfidfTransformer(sublinear_tf=True),
    )
    pipeline = fitted(*steps, Ridge(), target=CLASSES)
    assert_agrees(to_predictor(pipeline), pipeline)


@pytest.mark.parametrize("method", CALIBRATIONS)
def test_a_frozen_pipeline_may_be_calibrated(method):
    frozen = FrozenEstimator(fitted(TfidfVectorizer(), LinearSVC()))
    model = trained(CalibratedClassifierCV(frozen, method=method), "multiclass")
    assert_agrees(to_predictor(model), model)


@pytest.mark.parametrize("is_whole", [False, True])
def test_a_fold_may_lack_a_class(is_whole):
    rows = np.arange(len(DOCUMENTS))
    folds = [(rows[CLASSES < 3], rows), (rows[:16], rows[16:]), (rows[CLASSES > 1], rows)]
    inner = make_pipeline(TfidfVectorizer(), LinearSVC()) if is_whole else LinearSVC()
    model = CalibratedClassifierCV(inner, cv=folds)
    model = trained(model if is_whole else make_pipeline(TfidfVectorizer(), model), CLASSES)
    assert_agrees(to_predictor(model), model)


def test_labels_may_each_be_calibrated_or_constant():
    target = np.column_stack([TARGETS["multilabel"], np.ones(len(DOCUMENTS), int)])
    model = OneVsRestClassifier(CalibratedClassifierCV(LinearSVC(), cv=2))
    pipeline = fitted(TfidfVectorizer(), model, target=target)
    assert_agrees(to_predictor(pipeline), pipeline)


def test_an_svc_gives_a_decision_of_zero_to_its_second_class():
    pipeline = make_pipeline(CountVectorizer(), SVC(kernel="linear")).fit(["red", "blue"], [0, 1])
    assert pipeline.decision_function([""]) == 0
    assert_agrees(to_predictor(pipeline), pipeline, ["", "red", "blue"])


@pytest.mark.parametrize(
    "target", [OUTPUTS, TARGETS["multilabel"], CLASSES[:, None]], ids=["text", "flags", "one"]
)
@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        LinearSVC(),
        BernoulliNB(),
        CalibratedClassifierCV(LinearSVC(), cv=2),
        make_pipeline(fs.SelectKBest(k=9), MultinomialNB()),
    ],
    ids=lambda model: type(model).__name__,
)
def test_each_output_has_its_own_classes(model, target):
    pipeline = fitted(TfidfVectorizer(), MultiOutputClassifier(model), target=target)
    predictor = loaded(saved(to_predictor(pipeline)))
    np.testing.assert_equal(predictor.classes_, pipeline.classes_)
    np.testing.assert_array_equal(predictor.predict(TEXTS), pipeline.predict(TEXTS), strict=True)
    assert hasattr(predictor, "predict_proba") == hasattr(pipeline, "predict_proba")
    if hasattr(pipeline, "predict_proba"):
        for ours, theirs in zip(
            predictor.predict_proba(TEXTS), pipeline.predict_proba(TEXTS), strict=True
        ):
            np.testing.assert_allclose(ours, theirs, 0, 1e-12, strict=True)


def test_the_vectorizer_and_the_model_may_come_apart():
    pipeline = fitted(TfidfVectorizer(), fs.SelectKBest(k=9), LogisticRegression())
    assert_agrees(to_predictor(pipeline[0], pipeline[1:]), pipeline)
    assert_agrees(to_predictor(pipeline[:2], pipeline[2]), pipeline)
    with pytest.raises(ValueError, match="the model has 9 features, but the steps before it give"):
        to_predictor(pipeline[0], pipeline[2])


def sums(table, *by):
    totals = {}
    for *key, amount in zip(*(table[name].tolist() for name in (*by, "contribution")), strict=True):
        totals[*key] = totals.get(tuple(key), 0) + amount
    return totals


@pytest.mark.parametrize("seed", range(12))
def test_an_explanation_adds_up_through_the_steps(seed):
    rng = random.Random(seed)
    pipeline = fitted(*features(rng, seed % 2, np.float64), LinearSVC())
    totals = sums(to_predictor(pipeline).explain(TEXTS[0], None), "label")
    np.testing.assert_allclose(
        list(totals.values()), pipeline.decision_function(TEXTS[:1])[0], atol=1e-12
    )


def test_one_calibrated_model_is_explained_by_its_scores_and_several_say_why_not():
    model = CalibratedClassifierCV(LinearSVC(), cv=2, ensemble=False)
    pipeline = fitted(TfidfVectorizer(), model)
    scores = model.calibrated_classifiers_[0].estimator.decision_function(
        pipeline[0].transform(TEXTS[:1])
    )
    totals = sums(to_predictor(pipeline).explain(TEXTS[0], None), "label")
    np.testing.assert_allclose(list(totals.values()), scores[0])
    with pytest.raises(ValueError, match=r"mean of 2 calibrated.*ensemble=False"):
        to_predictor(fitted(TfidfVectorizer(), model.set_params(ensemble=True))).explain("fox")


def test_each_output_is_explained_by_its_own_features():
    model = MultiOutputClassifier(make_pipeline(fs.SelectKBest(k=9), LinearSVC()))
    pipeline = fitted(TfidfVectorizer(), model, target=OUTPUTS)
    row = pipeline[0].transform(TEXTS[:1])
    table = to_predictor(pipeline).explain(TEXTS[0], None)
    totals = sums(table, "output", "label")
    assert list(totals) == [(0, "yes"), *((1, label) for label in pipeline.classes_[1])]
    expected = np.concatenate([each.decision_function(row).ravel() for each in model.estimators_])
    np.testing.assert_allclose(list(totals.values()), expected)
    assert len(table["term"]) == len(totals) * (row.nnz + 1)


def test_any_altered_number_in_the_head_gives_a_predictor_or_a_value_error():
    steps = TfidfVectorizer(), TruncatedSVD(2), pp.Normalizer(), LinearSVC()
    data = saved(
        to_predictor(
            trained(
                CalibratedClassifierCV(make_pipeline(*steps), method="isotonic", cv=2), "multiclass"
            )
        )
    )
    facts, refused = [], 0
    edited(data, lambda header: facts.append(header["__metadata__"]["fitted"]))
    for found in re.finditer(r"(?<![\d.\w-])\d+(?![\d.])|\[\]", facts[0]):
        for other in "0", "3", str(2**40), "[[]]":
            text = facts[0][: found.start()] + other + facts[0][found.end() :]
            try:
                with warnings.catch_warnings(action="ignore"):
                    loaded(
                        edited(data, lambda it, text=text: it["__metadata__"].update(fitted=text))
                    ).predict(TEXTS)
            except ValueError:
                refused += 1
    assert refused

"""Our classes inside scikit-learn's tools. These tests also run on its oldest supported version."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
import rapidtfidf
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from rapidtfidf.sklearn import from_sklearn, to_sklearn
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import text
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_is_fitted

WEATHER = [
    "Rain and wind reach the coast tonight",
    "A cold wind brings snow to the hills",
    "Snow turns to rain, and the rain stays",
    "The coast stays cold under low cloud",
    "Cloud clears and the night brings frost",
    "Frost on the hills, fog on the coast",
]
COOKING = [
    "Melt the butter and stir in the flour",
    "Whisk the eggs with sugar and cold cream",
    "Bake until the sugar turns brown",
    "Stir the cream into the sauce, stir again",
    "Flour the tin and bake on a low shelf",
    "Brown butter makes the sauce for the eggs",
]
DOCUMENTS = WEATHER + COOKING
LABELS = [0] * len(WEATHER) + [1] * len(COOKING)
UNSEEN = ["Crème fraîche, butter and more butter", "", "wind and rain on the hills"]
COUNTS = text.CountVectorizer().fit(DOCUMENTS).transform(DOCUMENTS)

STATEFUL = ["CountVectorizer", "TfidfVectorizer", "TfidfTransformer"]
CLASSES = [*STATEFUL, "HashingVectorizer"]
MODELS = [
    *((name, {}) for name in CLASSES),
    ("CountVectorizer", {"analyzer": "char_wb", "ngram_range": (2, 3), "binary": True}),
    ("CountVectorizer", {"vocabulary": ["wind", "butter", "absent"], "dtype": np.int16}),
    ("CountVectorizer", {"tokenizer": str.split, "token_pattern": None, "max_features": 9}),
    ("TfidfVectorizer", {"stop_words": "english", "ngram_range": (1, 2), "sublinear_tf": True}),
    ("TfidfVectorizer", {"dtype": np.float32, "min_df": 2, "norm": "l1", "smooth_idf": False}),
    ("TfidfVectorizer", {"use_idf": False, "strip_accents": "unicode"}),
    ("TfidfVectorizer", {"vocabulary": {"wind": 1, "butter": 0}}),
    ("TfidfTransformer", {"use_idf": False, "sublinear_tf": True}),
    ("HashingVectorizer", {"n_features": 16, "alternate_sign": False, "norm": None}),
]


def training_input(name):
    return COUNTS if name == "TfidfTransformer" else DOCUMENTS


def new_input(name):
    return COUNTS[:3] * 2 if name == "TfidfTransformer" else UNSEEN


def assert_identical(ours, theirs):
    assert (type(ours), ours.shape, ours.dtype) == (type(theirs), theirs.shape, theirs.dtype)
    assert_array_equal(ours.indptr, theirs.indptr)
    assert_array_equal(ours.indices, theirs.indices)
    assert_array_equal(ours.data, theirs.data)


def assert_close(ours, theirs):
    assert (type(ours), ours.dtype) == (type(theirs), theirs.dtype)
    assert_allclose(ours.toarray(), theirs.toarray(), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "grid"),
    [
        ("TextVectorizer", {"words__tf": ["binary", "log"]}),
        ("BM25Vectorizer", {"words__b": [0, 1]}),
    ],
)
def test_a_grid_search_tries_the_other_weightings(name, grid):
    words = getattr(rapidtfidf, name)(stemmer="english", stop_words="english")
    pipeline = Pipeline([("words", words), ("model", MultinomialNB())])
    search = GridSearchCV(pipeline, grid, cv=3, scoring="neg_log_loss", error_score="raise")
    assert search.fit(DOCUMENTS, LABELS).predict(["buttered", "raining"]).tolist() == [1, 0]
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    check_is_fitted(search.best_estimator_["words"])
    with pytest.raises(NotFittedError):
        check_is_fitted(clone(search.best_estimator_["words"]))


def test_a_grid_search_in_two_processes_scores_alike():
    def search(library):
        pipeline = Pipeline([("words", library.TfidfVectorizer()), ("model", MultinomialNB())])
        grid = {"words__ngram_range": [(1, 1), (1, 2)], "words__stop_words": [None, "english"]}
        options = {"cv": 3, "scoring": "neg_log_loss", "error_score": "raise"}
        jobs = 2 if library is rapidtfidf else 1
        return GridSearchCV(pipeline, grid, n_jobs=jobs, **options).fit(DOCUMENTS, LABELS)

    ours, theirs = search(rapidtfidf), search(text)
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert ours.best_params_ == theirs.best_params_
    assert type(ours.best_estimator_["words"]) is rapidtfidf.TfidfVectorizer
    assert_allclose(ours.predict_proba(UNSEEN), theirs.predict_proba(UNSEEN))


@pytest.mark.parametrize("first", ["CountVectorizer", "HashingVectorizer"])
def test_a_pipeline_may_end_in_our_transformer(first):
    ours, theirs = (
        make_pipeline(getattr(library, first)(), library.TfidfTransformer()).fit(DOCUMENTS)
        for library in (rapidtfidf, text)
    )
    assert list(ours.named_steps) == list(theirs.named_steps)
    assert_close(ours.transform(UNSEEN), theirs.transform(UNSEEN))


def test_a_pipeline_passes_feature_names_through():
    ours, theirs = (
        make_pipeline(library.CountVectorizer(), library.TfidfTransformer()).fit(DOCUMENTS)
        for library in (rapidtfidf, text)
    )
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())


def test_a_caching_pipeline_reuses_the_fitted_vectorizer(tmp_path):
    def fit():
        steps = rapidtfidf.TfidfVectorizer(), MultinomialNB()
        return make_pipeline(*steps, memory=str(tmp_path)).fit(DOCUMENTS, LABELS)

    first, second = fit(), fit()
    assert len(list(tmp_path.rglob("output.pkl"))) == 1
    assert_array_equal(first.predict_proba(UNSEEN), second.predict_proba(UNSEEN))


def test_a_pipeline_works_under_metadata_routing():
    def fit(library):
        model = MultinomialNB().set_fit_request(sample_weight=True)
        pipeline = make_pipeline(library.CountVectorizer(), library.TfidfTransformer(), model)
        return pipeline.fit(DOCUMENTS, LABELS, sample_weight=np.arange(len(LABELS)))

    with sklearn.config_context(enable_metadata_routing=True):
        assert_allclose(fit(rapidtfidf).predict_proba(UNSEEN), fit(text).predict_proba(UNSEEN))


def test_a_column_transformer_gives_the_same_columns_and_names():
    table = pd.DataFrame({"title": DOCUMENTS, "body": DOCUMENTS[::-1], "size": range(12)})
    ours, theirs = (
        ColumnTransformer(
            [
                ("title", library.TfidfVectorizer(), "title"),
                ("body", library.CountVectorizer(min_df=2), "body"),
                ("size", StandardScaler(), ["size"]),
            ],
            sparse_threshold=1,
        )
        for library in (rapidtfidf, text)
    )
    assert_close(ours.fit_transform(table), theirs.fit_transform(table))
    assert_close(ours.transform(table[3:5]), theirs.transform(table[3:5]))
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())


def test_a_feature_union_gives_the_same_columns_and_names():
    ours, theirs = (
        FeatureUnion(
            [
                ("words", library.TfidfVectorizer()),
                ("letters", library.CountVectorizer(analyzer="char", ngram_range=(2, 2))),
            ],
            transformer_weights={"letters": 0.5},
        )
        for library in (rapidtfidf, text)
    )
    assert_close(ours.fit_transform(DOCUMENTS), theirs.fit_transform(DOCUMENTS))
    assert_close(ours.transform(UNSEEN), theirs.transform(UNSEEN))
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())


@pytest.mark.parametrize("name", CLASSES)
def test_a_pipeline_diagram_shows_our_step(name):
    pipeline = Pipeline([("step", getattr(rapidtfidf, name)()), ("model", SGDClassifier())])
    assert name in estimator_html_repr(pipeline)
    assert name in estimator_html_repr(pipeline.fit(training_input(name), LABELS))


@pytest.mark.parametrize("name", STATEFUL)
def test_check_is_fitted_follows_fit(name):
    estimator = getattr(rapidtfidf, name)()
    with pytest.raises(NotFittedError):
        check_is_fitted(estimator)
    check_is_fitted(estimator.fit(training_input(name)))


def test_a_hashing_vectorizer_needs_no_fit():
    check_is_fitted(rapidtfidf.HashingVectorizer())


@pytest.mark.parametrize("name", STATEFUL)
@pytest.mark.parametrize("error", [NotFittedError, rapidtfidf.NotFittedError])
def test_either_not_fitted_error_catches_ours(name, error):
    estimator = getattr(rapidtfidf, name)()
    with pytest.raises(error):
        estimator.transform(training_input(name))
    with pytest.raises(error):
        estimator.get_feature_names_out()


@pytest.mark.parametrize(("name", "parameters"), MODELS)
def test_a_clone_has_the_parameters_and_not_the_model(name, parameters):
    fitted = getattr(rapidtfidf, name)(**parameters).fit(training_input(name))
    copy = clone(fitted)
    assert type(copy) is type(fitted)
    assert copy.get_params() == fitted.get_params()
    assert not hasattr(copy, "vocabulary_")
    assert not hasattr(copy, "idf_")


@pytest.mark.skipif("sparse_interface" not in sklearn.get_config(), reason="older scikit-learn")
@pytest.mark.parametrize("name", CLASSES)
def test_the_result_follows_sparse_interface(name):
    estimator, data = getattr(rapidtfidf, name)(), training_input(name)
    for setting, kind in [("sparray", sparse.csr_array), ("spmatrix", sparse.csr_matrix)]:
        with sklearn.config_context(sparse_interface=setting):
            assert type(clone(estimator).fit_transform(data)) is kind
    estimator.fit(data)
    for setting, kind in [("spmatrix", sparse.csr_matrix), ("sparray", sparse.csr_array)]:
        with sklearn.config_context(sparse_interface=setting):
            assert type(estimator.transform(data)) is kind


@pytest.mark.parametrize(("name", "parameters"), MODELS)
@pytest.mark.parametrize(
    ("convert", "source", "target"),
    [(from_sklearn, text, rapidtfidf), (to_sklearn, rapidtfidf, text)],
)
def test_a_converted_model_is_the_same_model(convert, source, target, name, parameters):
    original = getattr(source, name)(**parameters).fit(training_input(name))
    converted = convert(original)
    assert type(converted) is getattr(target, name)
    assert converted.get_params() == original.get_params()
    if name in STATEFUL:
        check_is_fitted(converted)
    for attribute in ("vocabulary_", "fixed_vocabulary_", "n_features_in_"):
        assert getattr(converted, attribute, None) == getattr(original, attribute, None)
    assert_array_equal(getattr(converted, "idf_", []), getattr(original, "idf_", []), strict=True)
    assert_identical(converted.transform(new_input(name)), original.transform(new_input(name)))


@pytest.mark.parametrize(("convert", "source"), [(from_sklearn, text), (to_sklearn, rapidtfidf)])
class TestConversion:
    def test_shares_no_state(self, convert, source):
        original = source.TfidfVectorizer().fit(DOCUMENTS)
        before = original.transform(UNSEEN)
        converted = convert(original)
        converted.idf_[::2] = 9
        converted.vocabulary_["cream cheese"] = converted.vocabulary_.pop("butter")
        assert_identical(original.transform(UNSEEN), before)

    def test_keeps_the_weighting_of_the_fit(self, convert, source):
        original = source.TfidfVectorizer().fit(DOCUMENTS)
        original.set_params(norm="l1", sublinear_tf=True)
        converted = convert(original)
        assert converted.get_params() == original.get_params()
        assert_identical(converted.transform(UNSEEN), original.transform(UNSEEN))

    def test_keeps_column_names(self, convert, source):
        table = pd.DataFrame({"rain": [1, 0], "snow": [2, 1]})
        converted = convert(source.TfidfTransformer().fit(table))
        assert list(converted.get_feature_names_out()) == ["rain", "snow"]

    def test_refuses_another_kind_of_estimator(self, convert, source):
        with pytest.raises(TypeError, match="StandardScaler"):
            convert(StandardScaler())


@pytest.mark.parametrize("name", ["CountVectorizer", "TfidfVectorizer"])
def test_onnx_runs_a_converted_vectorizer(name):
    onnxruntime = pytest.importorskip("onnxruntime")
    # It lags behind scikit-learn, and then cannot be imported.
    to_onnx = pytest.importorskip("skl2onnx", exc_type=ImportError).to_onnx
    from skl2onnx.common.data_types import StringTensorType

    # ONNX lower-cases with a system locale that may not be installed.
    vectorizer = getattr(rapidtfidf, name)(lowercase=False).fit(DOCUMENTS)
    model = to_onnx(to_sklearn(vectorizer), initial_types=[("text", StringTensorType([None, 1]))])
    session = onnxruntime.InferenceSession(model.SerializeToString())
    (matrix,) = session.run(None, {"text": np.array(DOCUMENTS).reshape(-1, 1)})
    assert_allclose(matrix, vectorizer.transform(DOCUMENTS).toarray(), atol=1e-6)


def test_a_classifier_predicts_the_same_newsgroups(corpora):
    with gzip.open(corpora / "20newsgroups.jsonl.gz", "rt", encoding="utf-8") as lines:
        posts = pd.DataFrame(map(json.loads, lines))
    train, test = posts[posts["split"] == "train"], posts[posts["split"] == "test"]
    ours, theirs = (
        make_pipeline(library.TfidfVectorizer(), MultinomialNB(alpha=0.01))
        .fit(train["text"], train["label"])
        .predict(test["text"])
        for library in (rapidtfidf, text)
    )
    assert_array_equal(ours, theirs)
    assert np.mean(ours == test["label"]) > 0.8

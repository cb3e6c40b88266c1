"""What a predictor cannot reproduce is refused, by name."""

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf.sklearn import to_predictor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier

from support.pipelines import CLASSES, DOCUMENTS, fitted, trained


def own(base):
    return type(f"Own{base.__name__}", (base,), {"__module__": __name__})


UNSUPPORTED = {
    "DecisionTreeClassifier": [TfidfVectorizer(), DecisionTreeClassifier()],
    "binarize": [TfidfVectorizer(), TruncatedSVD(random_state=0), BernoulliNB()],
    "Normalizer after a step that centres": [
        TfidfVectorizer(),
        TruncatedSVD(),
        StandardScaler(),
        Normalizer(),
        LogisticRegression(),
    ],
    "SVC that is not binary": [TfidfVectorizer(), SVC(kernel="linear")],
    "steps before it": [
        OneVsRestClassifier(
            CalibratedClassifierCV(make_pipeline(TfidfVectorizer(), MultinomialNB()), cv=2)
        )
    ],
    "SVR": [TfidfVectorizer(), SVR(kernel="linear")],
    "SVC": [TfidfVectorizer(), OneVsRestClassifier(SVC())],
    "OneVsOneClassifier": [TfidfVectorizer(), OneVsOneClassifier(MultinomialNB())],
    "estimator', a .*DecisionTree": [
        TfidfVectorizer(),
        CalibratedClassifierCV(DecisionTreeClassifier(), cv=2),
    ],
    "OwnTruncatedSVD": [TfidfVectorizer(), own(TruncatedSVD)(), LogisticRegression()],
    "FunctionTransformer": [FunctionTransformer(list), TfidfVectorizer(), MultinomialNB()],
    "OwnSelectKBest": [
        make_union(make_pipeline(CountVectorizer(), own(SelectKBest)())),
        MultinomialNB(),
    ],
    "OwnTfidfVectorizer": [own(TfidfVectorizer)(), MultinomialNB()],
    "OwnTextVectorizer": [own(rapidtfidf.TextVectorizer)(), MultinomialNB()],
    "OwnCountVectorizer": [own(rapidtfidf.CountVectorizer)(), MultinomialNB()],
    "OwnTfidfTransformer": [CountVectorizer(), own(TfidfTransformer)(), MultinomialNB()],
    "OwnFeatureUnion": [own(FeatureUnion)([("words", CountVectorizer())]), MultinomialNB()],
    "OwnPipeline": [own(Pipeline)([("words", CountVectorizer())]), MultinomialNB()],
    "OwnLogisticRegression": [CountVectorizer(), own(LogisticRegression)()],
    "OwnMultinomialNB": [CountVectorizer(), OneVsRestClassifier(own(MultinomialNB)())],
    "OwnOneVsRestClassifier": [CountVectorizer(), own(OneVsRestClassifier)(MultinomialNB())],
}


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_an_unsupported_step_is_named(name):
    pipeline = fitted(*UNSUPPORTED[name], target=CLASSES)
    with pytest.raises(TypeError, match=name) as error:
        to_predictor(pipeline)
    assert "from_sklearn" in str(error.value)


@pytest.mark.parametrize(
    ("step", "method"), [(0, "transform"), (0, "build_analyzer"), (1, "transform"), (2, "predict")]
)
def test_a_method_replaced_on_an_instance_is_refused(step, method):
    pipeline = fitted(CountVectorizer(), TfidfTransformer(), MultinomialNB())
    setattr(pipeline[step], method, print)
    with pytest.raises(TypeError, match=type(pipeline[step]).__name__):
        to_predictor(pipeline)


def test_a_vectorizer_of_open_files_is_refused():
    pipeline = fitted(TfidfVectorizer(), MultinomialNB()).set_params(tfidfvectorizer__input="file")
    with pytest.raises(TypeError, match="open files"):
        to_predictor(pipeline)


def test_a_pipeline_needs_both_its_ends():
    pipeline = fitted(CountVectorizer(), TfidfTransformer(), MultinomialNB())
    for part in pipeline[:1], pipeline[:2], pipeline[1:], pipeline[2:], pipeline[0], pipeline[2]:
        with pytest.raises(TypeError):
            to_predictor(part)


@pytest.mark.parametrize("value", [None, "model.pkl", Pipeline, [CountVectorizer()]], ids=repr)
def test_what_is_no_model_is_a_type_error(value):
    with pytest.raises(TypeError):
        to_predictor(value)


@pytest.mark.parametrize("step", range(3))
def test_an_unfitted_step_is_called_one(step):
    pipeline = fitted(CountVectorizer(), TfidfTransformer(), LogisticRegression())
    pipeline.steps[step] = "new", type(pipeline[step])()
    with pytest.raises(ValueError, match=r"not fitted"):
        to_predictor(pipeline)


def test_an_unfitted_pipeline_or_search_is_called_one():
    pipeline = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(MultinomialNB()))
    for model in pipeline, GridSearchCV(pipeline, {}):
        with pytest.raises(ValueError, match=r"not fitted"):
            to_predictor(model)


def test_a_search_that_kept_no_model_says_so():
    search = GridSearchCV(make_pipeline(TfidfVectorizer(), MultinomialNB()), {}, cv=2, refit=False)
    with pytest.raises((TypeError, ValueError), match="refit"):
        to_predictor(trained(search, "binary"))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("wrap", [lambda model: model, OneVsRestClassifier], ids=["alone", "ovr"])
@pytest.mark.parametrize("kind", [MultinomialNB, ComplementNB])
def test_naive_bayes_without_smoothing_is_refused(kind, wrap):
    pipeline = make_pipeline(CountVectorizer(), wrap(kind(alpha=0)))
    pipeline.fit(["red fox", "grey hen", "brown owl"], [0, 1, 2])
    with pytest.raises(ValueError, match=f"{kind.__name__} has coefficients .* finite.*alpha"):
        to_predictor(pipeline)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("part", ["coefficients", "sparse coefficients", "intercepts"])
def test_a_model_that_is_not_finite_is_refused(part, value):
    pipeline = fitted(CountVectorizer(), OneVsRestClassifier(LogisticRegression()), target=CLASSES)
    member = pipeline[-1].estimators_[1]
    (member.intercept_ if part == "intercepts" else member.coef_[0])[0] = value
    if part.startswith("sparse"):
        member.sparsify()
    with pytest.raises(ValueError, match=f"{part.split()[-1]} that are not finite"):
        to_predictor(pipeline)


def test_coefficients_for_another_vocabulary_are_refused():
    pipeline = fitted(TfidfVectorizer(), LogisticRegression())
    pipeline[0].fit(DOCUMENTS[:1])
    with pytest.raises(ValueError, match=r"features|columns"):
        to_predictor(pipeline)

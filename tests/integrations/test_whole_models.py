"""from_sklearn and to_sklearn on models that hold vectorizers."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
import rapidtfidf
from numpy.testing import assert_array_equal
from rapidtfidf.sklearn import from_sklearn, to_sklearn
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.feature_extraction import text
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from support.comparison import SKLEARN_IS_EXACT, assert_same_values

pytestmark = [
    pytest.mark.filterwarnings("error:.*stays as it is"),
    pytest.mark.parametrize(
        ("convert", "source", "target"),
        [(from_sklearn, text, rapidtfidf), (to_sklearn, rapidtfidf, text)],
        ids=["from", "to"],
    ),
]

NAMES = "CountVectorizer", "TfidfVectorizer", "HashingVectorizer", "TfidfTransformer"
WORDS = ["rain", "wind", "snow", "butter", "sugar", "flour", "goal", "match", "team", "the", "and"]
LABELS = np.arange(24) % 3
_random = np.random.default_rng(0)
DOCUMENTS = [" ".join([WORDS[3 * label], *_random.choice(WORDS, 7)]) for label in LABELS]
UNSEEN = ["snow and the team and snow", "sugar butter rain goal wind", "", "zebra"]


def plain(library):
    return Pipeline([("words", library.TfidfVectorizer()), ("model", MultinomialNB())])


def counted(library):
    weights = library.TfidfTransformer(sublinear_tf=True)
    return make_pipeline(library.CountVectorizer(ngram_range=(1, 2)), weights, MultinomialNB())


def union(library):
    hashed = make_pipeline(library.HashingVectorizer(n_features=16), library.TfidfTransformer())
    letters = library.TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3))
    return make_pipeline(make_union(hashed, letters), LogisticRegression())


def search(library):
    grid = {"words": [library.CountVectorizer(), library.TfidfVectorizer(norm="l1")]}
    return GridSearchCV(plain(library), grid, cv=2)


def pair(library):
    return [("plain", plain(library)), ("counted", counted(library))]


MODELS = {
    "pipeline": plain,
    "counts then weights": counted,
    "union": union,
    "search": search,
    "calibrated": lambda library: CalibratedClassifierCV(plain(library), cv=2),
    "voting": lambda library: VotingClassifier(pair(library), voting="soft"),
    "stacking": lambda library: StackingClassifier(pair(library), cv=2),
    "one against the rest": lambda library: OneVsRestClassifier(plain(library)),
    "frozen": lambda library: FrozenEstimator(plain(library).fit(DOCUMENTS, LABELS)),
}


def instances(model, library):
    """Those that a pickle would hold, which is a search apart from the conversion's own."""
    kinds, found = tuple(getattr(library, name) for name in NAMES), {}

    class Finder(pickle.Pickler):
        def persistent_id(self, each):
            if isinstance(each, kinds):
                found[id(each)] = each
            return 0 if type(each).__name__ in NAMES else None

    Finder(io.BytesIO()).dump(model)
    return list(found.values())


def assert_same_bits(actual, expected):
    assert_same_values(actual, expected, SKLEARN_IS_EXACT)


def assert_converted(converted, original, source, target):
    assert type(converted) is type(original)
    assert len(instances(converted, target)) == len(instances(original, source)) > 0
    assert instances(converted, source) == instances(original, target) == []


@pytest.mark.parametrize("name", MODELS)
def test_a_fitted_model_predicts_the_same(convert, source, target, name):
    original = MODELS[name](source).fit(DOCUMENTS, LABELS)
    expected = original.predict_proba(UNSEEN)
    converted = convert(original)
    assert_converted(converted, original, source, target)
    assert_same_bits(converted.predict_proba(UNSEEN), expected)
    assert_same_bits(pickle.loads(pickle.dumps(converted)).predict_proba(UNSEEN), expected)
    converted.fit(DOCUMENTS[:12], 2 - LABELS[:12])
    assert_array_equal(original.predict_proba(UNSEEN), expected)


@pytest.mark.parametrize("make", [union, search])
def test_an_unfitted_model_can_be_fitted_afterwards(convert, source, target, make):
    original = make(source)
    converted = convert(original)
    assert_converted(converted, original, source, target)
    assert not any(hasattr(each, "vocabulary_") for each in instances(converted, target))
    assert_array_equal(
        clone(converted).fit(DOCUMENTS, LABELS).predict(UNSEEN),
        original.fit(DOCUMENTS, LABELS).predict(UNSEEN),
    )


def test_columns_keep_their_names_and_their_kind_of_output(convert, source, target):
    table = pd.DataFrame({"title": DOCUMENTS, "body": DOCUMENTS[::-1], "stars": LABELS})
    columns = make_column_transformer(
        (source.TfidfVectorizer(), "title"),
        (make_pipeline(source.CountVectorizer(), source.TfidfTransformer()), "body"),
        (StandardScaler(), ["stars"]),
    )
    original = make_pipeline(columns, TruncatedSVD(random_state=0).set_output(transform="pandas"))
    converted = convert(original.fit(table))
    assert_converted(converted, original, source, target)
    assert_array_equal(converted[0].get_feature_names_out(), columns.get_feature_names_out())
    actual, expected = converted.transform(table), original.transform(table)
    assert list(actual.columns) == list(expected.columns)
    assert_same_bits(actual.to_numpy(), expected.to_numpy())


def test_what_was_shared_stays_shared(convert, source, target):
    shared = source.TfidfVectorizer().fit(DOCUMENTS)
    original = make_union(shared, make_pipeline(shared), FunctionTransformer(shared.transform))
    alone, piped, called = (step for _, step in convert(original).transformer_list)
    assert type(alone) is target.TfidfVectorizer
    assert piped[0] is alone
    assert called.func == alone.transform


def test_vectorizers_are_found_in_an_array_and_past_a_circle(convert, source, target):
    original = StandardScaler()
    original.me, original.parts = original, np.array([[None, source.CountVectorizer()]])
    converted = convert(original)
    assert converted.me is converted
    assert type(converted.parts[0, 1]) is target.CountVectorizer


def test_a_subclass_stays_whole_with_one_warning(convert, source, target):
    class Special(source.TfidfVectorizer):
        pass

    both = Pipeline([("both", make_union(Special(), source.CountVectorizer()))])
    original = GridSearchCV(Pipeline([*both.steps, ("model", MultinomialNB())]), {}, cv=2)
    original.fit(DOCUMENTS, LABELS)
    with pytest.warns(UserWarning) as caught:
        converted = convert(original)
    (warning,) = caught
    place = "GridSearchCV.estimator.steps['both'].transformer_list['special']"
    assert str(warning.message).startswith(f"{place}, with 1 more like it, stays as it is")
    assert "a subclass would lose its methods" in str(warning.message)
    assert warning.filename == __file__
    special, counts = (step for _, step in converted.best_estimator_[0].transformer_list)
    assert (type(special), type(counts)) == (Special, target.CountVectorizer)
    assert special is not original.best_estimator_[0].transformer_list[0][1]
    assert instances(vars(special), target) == []
    assert_same_bits(converted.predict_proba(UNSEEN), original.predict_proba(UNSEEN))


def test_a_model_that_is_partly_converted_is_finished(convert, source, target):
    converted = convert(make_pipeline(target.CountVectorizer(), source.TfidfTransformer()))
    assert list(map(type, converted)) == [target.CountVectorizer, target.TfidfTransformer]


def test_nothing_to_convert_is_an_error(convert, source, target):
    with pytest.raises(TypeError, match=r"Pipeline: it neither is nor holds .*TfidfVectorizer"):
        convert(plain(target))
    with pytest.raises(TypeError, match="only these classes themselves"):
        convert(target.TfidfVectorizer())
    patched = plain(source)
    patched["words"].build_tokenizer = lambda: str.split
    with pytest.raises(TypeError, match=r"steps\['words'\] .* build_tokenizer is overridden"):
        convert(patched)

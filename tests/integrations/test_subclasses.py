"""Subclasses that were written for scikit-learn get their metadata, or are told what is unused."""

import pickle
import warnings

import pytest
import rapidtfidf
import sklearn
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.feature_extraction import text
from sklearn.pipeline import make_pipeline

TEXTS, LABELS = ["red fox", "grey hen"], [0, 1]
# From scikit-learn 1.10.
HAS_AUTO_REQUESTS = "enable_metadata_auto_requests" in sklearn.get_config()


@pytest.fixture(params=[rapidtfidf, text], ids=["ours", "theirs"])
def weighted(request):
    class Weighted(request.param.TfidfVectorizer):
        def fit(self, raw_documents, y=None, sample_weight=None):
            self.weights_ = sample_weight
            return super().fit(raw_documents)

        def fit_transform(self, raw_documents, y=None, sample_weight=None):
            self.weights_ = sample_weight
            return super().fit_transform(raw_documents)

    with sklearn.config_context(enable_metadata_routing=True):
        yield Weighted


def routed(vectorizer, **metadata):
    classifier = DummyClassifier().set_fit_request(sample_weight=True)
    return make_pipeline(clone(vectorizer), classifier).fit(TEXTS, LABELS, **metadata)[0].weights_


def test_metadata_goes_where_it_is_requested(weighted):
    assert routed(weighted().set_fit_request(sample_weight=True), sample_weight=[1, 2]) == [1, 2]
    assert routed(weighted().set_fit_request(sample_weight="w"), w=[3, 4]) == [3, 4]
    assert routed(weighted().set_fit_request(sample_weight=False), sample_weight=[1, 2]) is None
    with pytest.raises(UnsetMetadataPassedError):
        routed(weighted().set_fit_request(sample_weight=None), sample_weight=[1, 2])


def test_sample_weight_comes_unasked_only_with_automatic_requests(weighted):
    settings = {}
    if HAS_AUTO_REQUESTS:
        assert routed(weighted(), sample_weight=[1, 2]) == [1, 2]
        assert routed(weighted().set_fit_request(), sample_weight=[1, 2]) == [1, 2]
        settings["enable_metadata_auto_requests"] = False
    with sklearn.config_context(**settings), pytest.raises(UnsetMetadataPassedError):
        routed(weighted(), sample_weight=[1, 2])


def test_a_class_may_decline_automatic_requests(weighted):
    class Reserved(weighted):
        _auto_request_sample_weight = False

    with pytest.raises(UnsetMetadataPassedError):
        routed(Reserved(), sample_weight=[1, 2])


def test_a_class_may_request_for_all_its_instances(weighted):
    class Eager(weighted):
        __metadata_request__fit = {"sample_weight": True}  # noqa: RUF012

    assert routed(Eager(), sample_weight=[1, 2]) == [1, 2]


def test_requests_that_cannot_be_met_are_refused(weighted):
    with pytest.raises(TypeError, match="groups"):
        weighted().set_fit_request(groups=True)
    with sklearn.config_context(enable_metadata_routing=False), pytest.raises(RuntimeError):
        weighted().set_fit_request(sample_weight=True)
    assert not hasattr(rapidtfidf.TfidfVectorizer(), "set_fit_request")


def test_a_request_survives_pickling():
    with sklearn.config_context(enable_metadata_routing=True):
        transformer = rapidtfidf.TfidfTransformer().set_transform_request(copy=True)
    restored = pickle.loads(pickle.dumps(transformer))
    assert restored.get_metadata_routing().transform.requests == {"copy": True}


PRIVATE_METHODS = [
    (kind.__name__, name)
    for kind in (text.TfidfVectorizer, text.HashingVectorizer)
    for base in kind.__mro__
    if base.__module__ == text.__name__
    for name, member in vars(base).items()
    if name[0] == "_" != name[1] and callable(member) and not name.endswith("_ngrams")
]


@pytest.mark.parametrize(("kind", "name"), PRIVATE_METHODS)
def test_an_override_that_will_not_be_called_is_warned_of(kind, name):
    subclass = type("Custom", (getattr(rapidtfidf, kind),), {name: lambda *_: None})
    with pytest.warns(UserWarning, match=f"Custom overrides {name}"):
        subclass().fit(TEXTS)


def test_the_warning_comes_at_the_first_fit_alone():
    subclass = type("Custom", (rapidtfidf.CountVectorizer,), {"_limit_features": None})
    with warnings.catch_warnings(record=True, action="always") as caught:
        subclass().fit(TEXTS).fit(TEXTS).transform(TEXTS)
    assert len(caught) == 1

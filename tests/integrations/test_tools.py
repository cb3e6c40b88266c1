"""The lighter tools in the table of docs/migration.md do what it says."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from rapidtfidf import TfidfVectorizer
from rapidtfidf.sklearn import to_sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

DOCUMENTS = ["rain on the coast", "wind and rain", "rain again", "melt the butter", "add butter"]
LABELS = ["weather", "weather", "weather", "cooking", "cooking"]


def tool(name):
    """Such tools lag behind scikit-learn, and then cannot be imported."""
    return pytest.importorskip(name, exc_type=ImportError)


@pytest.fixture
def model():
    # ONNX lower-cases with a system locale that may not be installed.
    vectorizer = TfidfVectorizer(lowercase=False)
    return make_pipeline(vectorizer, LogisticRegression()).fit(DOCUMENTS, LABELS)


def test_eli5_names_the_terms_and_highlights_them_after_conversion(model):
    eli5 = tool("eli5")
    (overall,) = eli5.explain_weights(model).targets
    assert "rain" in [each.feature for each in overall.feature_weights.pos]
    ours, theirs = (
        eli5.explain_prediction(each[1], "more rain", vec=each[0]).targets[0]
        for each in (model, to_sklearn(model))
    )
    assert ours.feature_weights == theirs.feature_weights
    assert ours.weighted_spans is None
    ((term, places, _),) = theirs.weighted_spans.docs_weighted_spans[0].spans
    assert (term, places) == ("rain", [(5, 9)])


def test_skops_must_be_told_to_trust_our_class(model):
    skops = tool("skops.io")
    for saved, trusted in [(model, ["rapidtfidf.TfidfVectorizer"]), (to_sklearn(model), [])]:
        data = skops.dumps(saved)
        assert skops.get_untrusted_types(data=data) == trusted
        loaded = skops.loads(data, trusted=trusted)
        assert_array_equal(loaded.predict_proba(DOCUMENTS), saved.predict_proba(DOCUMENTS))


def test_skl2onnx_exports_a_pipeline_after_conversion(model):
    onnxruntime, skl2onnx = tool("onnxruntime"), tool("skl2onnx")
    types = [("text", skl2onnx.common.data_types.StringTensorType([None, 1]))]
    with pytest.raises(RuntimeError, match=r"rapidtfidf\.TfidfVectorizer"):
        skl2onnx.to_onnx(model, initial_types=types)
    exported = skl2onnx.to_onnx(to_sklearn(model), initial_types=types, options={"zipmap": False})
    session = onnxruntime.InferenceSession(exported.SerializeToString())
    labels, chances = session.run(None, {"text": np.array(DOCUMENTS).reshape(-1, 1)})
    assert_array_equal(labels, model.predict(DOCUMENTS))
    assert_allclose(chances, model.predict_proba(DOCUMENTS), atol=1e-6)


def test_imbalanced_learn_resamples_our_rows():
    sampler = tool("imblearn.over_sampling").RandomOverSampler(random_state=0)
    model = tool("imblearn.pipeline").make_pipeline(
        TfidfVectorizer(), sampler, LogisticRegression()
    )
    theirs = to_sklearn(model).fit(DOCUMENTS, LABELS)
    model.fit(DOCUMENTS, LABELS)
    assert len(sampler.sample_indices_) == 6
    assert_allclose(model.predict_proba(DOCUMENTS), theirs.predict_proba(DOCUMENTS))

"""Predictors that a release wrote open in every later one.

Nothing under stored/ may change. A new format gets a new folder: run this file with its name.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf.sklearn import to_predictor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

from support.stored import unpickled

STORED = Path(__file__).parents[1] / "stored"
DOCUMENTS = ["The red foxes ran, and ran", "a grey owl", "the red hen, the café", "a hen 東京都"]


def observed(model):
    names = "predict", "predict_proba", "decision_function"
    found = {name: getattr(model, name)([*DOCUMENTS, ""]) for name in names if hasattr(model, name)}
    return {name: [each.dtype.name, each.tolist()] for name, each in found.items()}


@pytest.mark.parametrize("suffix", [".predictor", ".pickle"])
@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/predictors/*.json")), ids=lambda p: f"{p.parts[-3]}-{p.stem}"
)
def test_a_stored_predictor_answers_as_its_pipeline_did(path, suffix):
    file, expected = path.with_suffix(suffix), json.loads(path.read_text())
    model = rapidtfidf.load(file) if suffix == ".predictor" else unpickled(file)
    found = observed(model)
    assert found.keys() == expected.keys()
    for name, (dtype, values) in expected.items():
        assert found[name][0] == dtype
        if dtype.startswith("float"):
            np.testing.assert_allclose(found[name][1], values, rtol=1e-5, atol=1e-6)
        else:
            assert found[name][1] == values


def store(folder):
    hashed = make_pipeline(HashingVectorizer(n_features=16), TfidfTransformer())
    members = [("letters", TfidfVectorizer(analyzer="char_wb")), ("hashed", hashed)]
    union = FeatureUnion(members, transformer_weights={"hashed": 0.5})
    huber = SGDClassifier(loss="modified_huber", alpha=1, random_state=0)
    counts, many = rapidtfidf.CountVectorizer(), [[1, 0], [0, 0], [1, 1], [0, 1]]
    pipelines = {
        "softmax": (TfidfVectorizer(), LogisticRegression(), ["fox", "owl", "hén", "hén"]),
        "union": (union, LinearSVC(random_state=0), [True, False, True, False]),
        "huber": (TfidfVectorizer(dtype=np.float32), huber, [7, -1, 3, 3]),
        "bayes": (counts, MultinomialNB(), np.array(["a", "b", "b", "c"], object)),
        "multilabel": (TfidfVectorizer(), OneVsRestClassifier(LogisticRegression()), many),
        "regression": (TfidfVectorizer(ngram_range=(1, 2)), Ridge(), many),
    }
    lsa = make_pipeline(TfidfVectorizer(), TruncatedSVD(2, random_state=0), Normalizer())
    pipelines["calibrated"] = (
        lsa,
        CalibratedClassifierCV(LinearSVC(), method="isotonic", cv=2),
        [0, 1, 0, 1],
    )
    folder.mkdir(parents=True)
    for name, (features, model, target) in pipelines.items():
        pipeline = make_pipeline(features, model).fit(DOCUMENTS, target)
        predictor = to_predictor(pipeline)
        predictor.save(folder / f"{name}.predictor")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(predictor, 5))
        (folder / f"{name}.json").write_text(json.dumps(observed(pipeline)) + "\n")


if __name__ == "__main__":
    store(STORED / sys.argv[1] / "predictors")

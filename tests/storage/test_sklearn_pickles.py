"""A pickle of scikit-learn's finds our classes, if a program has assigned them into its module."""

import pickle

import numpy as np
import pytest
import rapidtfidf
import scipy.sparse as sp
from sklearn.feature_extraction import text
from sklearn.pipeline import make_pipeline

from support.comparison import assert_same_matrix

DOCUMENTS = ["The red fox, the red hen", "A grey fox", "Grey owls"]
ALL = ["CountVectorizer", "TfidfVectorizer", "HashingVectorizer", "TfidfTransformer"]


def load_as_ours(theirs, names, monkeypatch):
    data = pickle.dumps(theirs)
    for name in names:
        monkeypatch.setattr(text, name, getattr(rapidtfidf, name))
    return pickle.loads(data)


@pytest.mark.parametrize("names", [ALL, ALL[:3]], ids=["all", "vectorizers"])
@pytest.mark.parametrize(
    "theirs",
    [
        text.CountVectorizer(min_df=2),
        text.TfidfVectorizer(sublinear_tf=True, stop_words="english"),
        text.TfidfVectorizer(use_idf=False, vocabulary=["red", "fox"]),
        text.HashingVectorizer(n_features=16),
        make_pipeline(text.CountVectorizer(), text.TfidfTransformer(norm="l1")),
    ],
)
def test_its_fit_is_adopted(theirs, names, monkeypatch):
    expected = theirs.fit(DOCUMENTS).transform(DOCUMENTS)
    ours = load_as_ours(theirs, names, monkeypatch)
    for each in pickle.loads(pickle.dumps(ours)), ours:
        assert_same_matrix(each.transform(DOCUMENTS), expected)


def test_an_idf_from_before_scikit_learn_1_5_is_adopted(monkeypatch):
    theirs = text.TfidfVectorizer().fit(DOCUMENTS)
    expected, inner = theirs.idf_, vars(theirs._tfidf)
    inner["_idf_diag"] = sp.csr_matrix(np.diag(inner.pop("idf_")))
    assert load_as_ours(theirs, ALL, monkeypatch).idf_.tolist() == expected.tolist()

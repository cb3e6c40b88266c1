"""Small fitted pipelines, and the check that a predictor answers as one does."""

import random
import warnings

import numpy as np
import scipy.sparse as sp
from sklearn.pipeline import make_pipeline

METHODS = "predict", "predict_proba", "decision_function"

TOPICS = [
    ["red", "fox", "foxes", "ran", "running", "den"],
    ["hen", "egg", "Eggs", "café", "barn", "laid"],
    ["owl", "night", "東京都", "wing", "flew", "Über"],
    ["cod", "net", "sea", "salt", "swam", "42"],
]


def texts_of(n_documents, seed):
    """Document n is mostly on topic n % 4."""
    rng, common = random.Random(seed), ["the", "and", *(words[0] for words in TOPICS)]
    return [
        " ".join(rng.choices(TOPICS[n % 4] * 2 + common, k=rng.randint(2, 12)))
        for n in range(n_documents)
    ]


DOCUMENTS = texts_of(24, seed=0)
TEXTS = [*texts_of(8, seed=1), "", " ", "qqq zzz", "red hen owl cod", "fox " * 300, "owl \0 😀 cod"]

CLASSES = np.arange(len(DOCUMENTS)) % 4
TARGETS = {
    "binary": np.array(["no", "yes"])[CLASSES % 2],
    "multiclass": np.array(["fox", "hen", "owl", "cod"])[CLASSES],
    "multilabel": np.column_stack([CLASSES < 2, CLASSES % 2, CLASSES == 3]),
    "number": CLASSES + 0.5,
    "numbers": np.column_stack([CLASSES + 0.5, 1.0 - CLASSES**2, CLASSES % 2]),
}


def trained(model, target, documents=DOCUMENTS):
    """Fit to one of `TARGETS` by name, or to the given values."""
    with warnings.catch_warnings(action="ignore"):
        return model.fit(documents, TARGETS[target] if isinstance(target, str) else target)


def fitted(*steps, target="multiclass"):
    return trained(make_pipeline(*steps), target)


def methods_of(model):
    return [name for name in METHODS if hasattr(model, name)]


def answers(model, texts=TEXTS):
    found = {name: getattr(model, name)(texts) for name in methods_of(model)}
    return {name: each.toarray() if sp.issparse(each) else each for name, each in found.items()}


def margins(pipeline, texts):
    scores = getattr(pipeline, methods_of(pipeline)[-1])(texts)
    return abs(scores) if scores.ndim == 1 else np.diff(np.sort(scores)[:, -2:]).ravel()


def assert_agrees(predictor, pipeline, texts=TEXTS, tolerance=1e-12, with_ties=True):
    """Without ties, labels must agree only where the margin exceeds the tolerance."""
    assert methods_of(predictor) == methods_of(pipeline)
    is_classifier = hasattr(pipeline, "classes_")
    assert hasattr(predictor, "classes_") == is_classifier
    if is_classifier:
        np.testing.assert_array_equal(predictor.classes_, pipeline.classes_, strict=True)
    for name in methods_of(pipeline):
        with warnings.catch_warnings(action="ignore"):
            expected = getattr(pipeline, name)(texts)
        found = getattr(predictor, name)(texts)
        assert sp.issparse(found) == sp.issparse(expected), name
        if sp.issparse(found):
            found, expected = found.toarray(), expected.toarray()
        assert (name, found.shape, found.dtype) == (name, expected.shape, expected.dtype)
        if is_classifier and name == "predict":
            clear = slice(None) if with_ties else margins(pipeline, texts) > 2 * tolerance
            np.testing.assert_array_equal(found[clear], expected[clear])
        else:
            np.testing.assert_allclose(found, expected, tolerance, tolerance, err_msg=name)

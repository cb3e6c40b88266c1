"""A predictor gives the answers of any pipeline that is made of the supported parts."""

import pickle
import random

import numpy as np
import pytest
import rapidtfidf
from linear_models import CASES
from rapidtfidf import BM25Vectorizer, TextVectorizer
from rapidtfidf.sklearn import to_predictor
from sklearn.base import clone
from sklearn.feature_extraction import text as sklearn_text
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline, make_union

from support.crafted_files import loaded, saved
from support.pipelines import TEXTS, answers, assert_agrees, fitted, trained

LIBRARIES = [rapidtfidf, sklearn_text]
ANALYSES = [
    {},
    {"ngram_range": (1, 2), "lowercase": False},
    {"stop_words": "english", "strip_accents": "unicode"},
    {"analyzer": "char", "ngram_range": (2, 2)},
    {"analyzer": "char_wb", "ngram_range": (2, 4)},
    {"token_pattern": r"(?<!the )\b\w+"},
]
SELECTIONS = [{}, {"min_df": 2}, {"max_features": 12}, {"vocabulary": ["red", "he", "en", "owl"]}]
FLAG, NORMS = [False, True], ["l2", "l1", None]
TFIDF = {"norm": NORMS, "use_idf": FLAG, "smooth_idf": FLAG, "sublinear_tf": FLAG}


def some(rng, **choices):
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.5}


def draw_vectorizer(rng, dtype, is_signed):
    library, analysis = rng.choice(LIBRARIES), rng.choice(ANALYSES) | {"dtype": dtype}
    terms, binary = analysis | rng.choice(SELECTIONS), some(rng, binary=FLAG)
    hashing = {"alternate_sign": is_signed, "n_features": rng.choice([4, 31, 256])}
    counting = terms | some(rng, dtype=[np.int64, np.int32])
    formulas = some(rng, tf=["log_average"], order=["first_seen", "frequency"], norm=NORMS)
    return rng.choice(
        [
            library.CountVectorizer(**counting, **binary),
            library.TfidfVectorizer(**terms, **binary, **some(rng, **TFIDF)),
            library.HashingVectorizer(**analysis, **binary, **hashing, **some(rng, norm=NORMS)),
            rng.choice([TextVectorizer(**terms, **formulas), BM25Vectorizer(**terms)]),
        ]
    )


def draw_steps(rng, dtypes, is_signed, depth=0):
    """The steps from text to a matrix."""
    if depth < 2 and rng.random() < 0.4 - 0.2 * depth:
        later = [rng.choice(LIBRARIES).TfidfTransformer()] if rng.random() < 0.3 else []
        return [draw_union(rng, dtypes, is_signed, depth + 1), *later]
    steps = [draw_vectorizer(rng, rng.choice(dtypes), is_signed)]
    if rng.random() < 0.4:
        transformer = rng.choice(LIBRARIES).TfidfTransformer(**some(rng, **TFIDF))
        # The logarithm of anything but a count may be negative, or no number.
        transformer.sublinear_tf &= type(steps[0]).__name__ == "CountVectorizer"
        steps.append(transformer)
    # A column that no document fills would have an infinite idf.
    if getattr(steps[0], "vocabulary", "hashed") is not None:
        for step in steps:
            step.set_params(**dict.fromkeys(step.get_params().keys() & {"smooth_idf"}, True))
    return steps


def draw_union(rng, dtypes, is_signed, depth):
    members = [draw_steps(rng, dtypes, is_signed, depth) for _ in range(rng.randint(1, 3))]
    members = [steps[0] if len(steps) == 1 else draw_chain(rng, steps) for steps in members]
    if rng.random() < 0.3:
        members.insert(rng.randint(0, len(members)), "drop")
    named = [(f"part{n}", member) for n, member in enumerate(members)]
    weights = {name: rng.choice([0, 0.3, 2, 1.5]) for name, _ in named[1:] if rng.random() < 0.6}
    return FeatureUnion(named, transformer_weights=weights or None)


def draw_chain(rng, steps):
    steps = list(steps)
    if rng.random() < 0.3:
        steps.insert(rng.randrange(len(steps)), rng.choice(["passthrough", None]))
    if rng.random() < 0.3:
        cut = rng.randrange(1, len(steps))
        steps[cut:] = [make_pipeline(*steps[cut:])]
    return make_pipeline(*steps)


@pytest.mark.parametrize("seed", range(120))
def test_a_drawn_pipeline(seed):
    rng = random.Random(seed)
    model, target = rng.choice(CASES)
    dtypes = rng.choice([[np.float64], [np.float64], [np.float32], [np.float32, np.float64]])
    is_signed = "NB" not in repr(model) and rng.random() < 0.5
    steps = [*draw_steps(rng, dtypes, is_signed), clone(model)]
    pipeline = trained(draw_chain(rng, steps), target)
    predictor = to_predictor(pipeline)
    assert_agrees(predictor, pipeline, tolerance=1e-5 if np.float32 in dtypes else 1e-12)
    again = loaded(saved(predictor)) if seed % 2 else pickle.loads(pickle.dumps(predictor))
    np.testing.assert_equal(answers(again), answers(predictor))


@pytest.mark.parametrize("search", [GridSearchCV, RandomizedSearchCV])
def test_a_search_stands_for_its_best_pipeline(search):
    pipeline = make_pipeline(sklearn_text.TfidfVectorizer(), MultinomialNB())
    search = trained(search(pipeline, {"tfidfvectorizer__max_features": [2, 30]}, cv=2), "binary")
    assert_agrees(to_predictor(search), search)


def test_a_search_as_the_last_step():
    pipeline = fitted(TextVectorizer(), GridSearchCV(MultinomialNB(), {"alpha": [9, 0.1]}, cv=2))
    assert_agrees(to_predictor(pipeline), pipeline)


def test_a_search_for_each_label():
    model = OneVsRestClassifier(GridSearchCV(MultinomialNB(), {"alpha": [9, 0.1]}, cv=2))
    pipeline = fitted(TextVectorizer(), model, target="multilabel")
    assert_agrees(to_predictor(pipeline), pipeline)


def test_a_frozen_vectorizer():
    pipeline = fitted(FrozenEstimator(sklearn_text.TfidfVectorizer().fit(TEXTS)), MultinomialNB())
    assert_agrees(to_predictor(pipeline), pipeline)


def test_a_vectorizer_that_two_members_share():
    shared = rapidtfidf.TfidfVectorizer()
    pipeline = fitted(FeatureUnion([("a", shared), ("b", shared)]), MultinomialNB())
    assert_agrees(to_predictor(pipeline), pipeline)


@pytest.mark.parametrize("library", LIBRARIES)
def test_edits_before_the_conversion_count_and_later_ones_do_not(library):
    pipeline = fitted(library.TfidfVectorizer(), MultinomialNB())
    pipeline[0].idf_[0] = 50
    before, predictor = pickle.dumps(pipeline), to_predictor(pipeline)
    pipeline[0].idf_[:] = 1
    pipeline[0].vocabulary_.clear()
    pipeline[1].feature_log_prob_[:] = 0
    pipeline[1].classes_[:] = "x"
    assert_agrees(predictor, pickle.loads(before))


def test_the_pipeline_is_left_as_it_was():
    pipeline = fitted(make_union(sklearn_text.TfidfVectorizer()), MultinomialNB())
    before = pickle.dumps(pipeline)
    to_predictor(pipeline).predict(TEXTS)
    assert pickle.dumps(pipeline) == before


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("stage", ["analyzer", "tokenizer", "preprocessor"])
def test_a_callable_runs_its_stage(stage, library):
    function = str.upper if stage == "preprocessor" else str.split
    union = make_union(library.TfidfVectorizer(**{stage: function}), library.CountVectorizer())
    pipeline = fitted(union, MultinomialNB())
    assert_agrees(pickle.loads(pickle.dumps(to_predictor(pipeline))), pipeline)


@pytest.mark.parametrize("norm", NORMS)
def test_a_weight_that_is_not_finite_gives_no_answer(norm):
    pipeline = fitted(sklearn_text.TfidfVectorizer(norm=norm), MultinomialNB())
    pipeline[0].idf_[pipeline[0].vocabulary_["red"]] = np.inf
    with pytest.raises(ValueError, match="infinit"):
        pipeline.predict(["red fox"])
    with pytest.raises(ValueError, match="finit"):
        to_predictor(pipeline).predict(["red fox"])


def test_stems_and_the_words_of_every_script():
    vectorizer = TextVectorizer(stemmer="english", segmenter="script")
    pipeline = trained(Pipeline([("words", vectorizer), ("model", MultinomialNB())]), "binary")
    assert_agrees(loaded(saved(to_predictor(pipeline))), pipeline)

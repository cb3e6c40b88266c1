"""partial_fit and merge give the model of one fit, however the documents are cut."""

import copy
import pickle
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
import rapidtfidf
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidtfidf import BM25Vectorizer, NotFittedError, TextVectorizer, load
from sklearn.base import clone

from support import strategies
from support.comparison import assert_same_matrix, assert_same_values, outcome
from support.strategies import text_analyses, text_documents

FIRST, SECOND = ["the red fox", "the xyzzy"], ["a red hen, the hen", "", "an owl"]
BOTH = FIRST + SECOND
NO_TERMS = re.compile("empty vocabulary|After pruning|max_df corresponds|no documents")

settings_of = {
    TextVectorizer: strategies.some_of(strategies.TEXTBOOK),
    BM25Vectorizer: strategies.some_of(strategies.BM25),
}


@pytest.fixture(params=[TextVectorizer, BM25Vectorizer], scope="module")
def cls(request):
    return request.param


def assert_same_model(found, expected, texts=BOTH):
    assert found.get_feature_names_out().tolist() == expected.get_feature_names_out().tolist()
    assert found.n_documents_ == expected.n_documents_
    assert found.fixed_vocabulary_ == expected.fixed_vocabulary_
    assert_same_values(found.df_, expected.df_)
    assert_same_values(found.idf_, expected.idf_)
    assert_same_matrix(found.transform(texts), expected.transform(texts))


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=200)
@given(text_documents, text_analyses, strategies.selections, st.randoms(), st.data())
def test_any_batches_and_any_merge_tree_equal_one_fit(cls, texts, analysis, selection, rng, data):
    parameters = analysis | selection | data.draw(settings_of[cls])

    def in_parts(part, depth):
        cuts = sorted(rng.randint(0, len(part)) for _ in range(rng.randrange(3)))
        model = cls(**parameters)
        for start, end in pairwise([0, *cuts, len(part)]):
            if depth and rng.random() < 0.5:
                assert model.merge(in_parts(part[start:end], depth - 1)) is model
            else:
                assert model.partial_fit(part[start:end]) is model
            if rng.random() < 0.3:
                error = outcome(lambda model=model: model.transform(texts)).error
                assert error is None or NO_TERMS.search(str(error)), error
            if rng.random() < 0.3:
                model = pickle.loads(pickle.dumps(model))
        return model

    whole, streamed = outcome(lambda: cls(**parameters).fit(texts)), in_parts(texts, depth=3)
    if whole.error:
        assert NO_TERMS.search(str(whole.error)), whole.error
        assert repr(outcome(lambda: streamed.transform(texts)).error) == repr(whole.error)
    else:
        assert_same_model(streamed, whole.value, texts)


@pytest.mark.parametrize("n", [1, 2, 7])
def test_large_batches_keep_the_order_of_appearance(n):
    numbers = np.random.default_rng(0).integers(0, 700_000, (12_000, 100)).tolist()
    texts = [" ".join(map(str, row)) for row in numbers]
    first, second, whole = (TextVectorizer(order="first_seen", min_df=2) for _ in range(3))
    with rapidtfidf.threads(n):
        first.partial_fit(texts[:500]).partial_fit(texts[500:10_000])
        first.merge(second.partial_fit(texts[10_000:]))
    assert_same_model(first, whole.fit(texts), texts[:50])


def test_batches_without_terms_count_as_documents(cls):
    model = cls().partial_fit([]).partial_fit(["", "?"])
    assert model.n_documents_ == 2
    with pytest.raises(ValueError, match="empty vocabulary"):
        model.transform(BOTH)
    assert_same_model(model.partial_fit(BOTH).partial_fit([]), cls().fit(["", "?", *BOTH]))


def test_a_batch_that_fails_changes_nothing(cls):
    def many_and_then_none():
        yield from (f"new{n} words " * 50 for n in range(30_000))
        yield None

    model = cls()
    for has_begun in False, True:
        with pytest.raises(ValueError, match="row 30000"):
            model.partial_fit(many_and_then_none())
        assert hasattr(model, "n_documents_") == has_begun
        model.partial_fit(SECOND if has_begun else FIRST)
    assert_same_model(model, cls().fit(BOTH))


def test_pruning_waits_for_the_next_use_and_happens_once():
    sizes = []
    model = TextVectorizer(idf=lambda df, n: sizes.append(n) or df)
    model.partial_fit(FIRST).partial_fit(SECOND)
    assert (model.n_documents_, sizes) == (5, [])
    model.transform(BOTH)
    assert (len(model.vocabulary_), sizes) == (7, [5])


def test_two_threads_that_prune_at_once_get_the_same_model():
    both_here = threading.Barrier(2, timeout=60)
    model = TextVectorizer(idf=lambda df, n: df + 0 * both_here.wait()).partial_fit(BOTH)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: model.vocabulary_, range(2))
    assert first is second is model.vocabulary_


def test_batches_from_several_threads_all_count(cls):
    all_here, model = threading.Barrier(4, timeout=60), cls()

    def batch():
        all_here.wait()
        yield from BOTH

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: model.partial_fit(batch()).transform(BOTH), range(4)))
    assert_same_model(model, cls().fit(BOTH * 4))


def test_a_merge_leaves_the_other_model_and_may_take_the_model_itself(cls):
    other = cls().partial_fit(FIRST)
    model = cls().merge(other).partial_fit(SECOND)
    assert_same_model(other, cls().fit(FIRST))
    assert_same_model(model.merge(model), cls().fit(BOTH * 2))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_has_its_own_statistics(cls, duplicate):
    model = cls().partial_fit(FIRST)
    assert_same_model(duplicate(model).partial_fit(SECOND), cls().fit(BOTH))
    assert_same_model(model, cls().fit(FIRST))


def test_a_fit_starts_afresh(cls):
    assert_same_model(cls().partial_fit(FIRST).fit(SECOND), cls().fit(SECOND))


def test_pruning_and_weighting_are_those_of_the_last_batch(cls):
    model = cls().partial_fit(FIRST).set_params(min_df=2, order="frequency")
    assert_same_model(model, cls().fit(FIRST))
    assert_same_model(model.partial_fit(SECOND), cls(min_df=2, order="frequency").fit(BOTH))


@pytest.mark.parametrize("first", [FIRST, [""], []], ids=len)
@pytest.mark.parametrize(
    "parameters",
    [{"min_df": 2}, {"order": "first_seen"}, {"vocabulary": ["owl", "red", "no"]}],
    ids=str,
)
def test_a_job_can_stop_and_resume_from_a_file(cls, tmp_path, parameters, first):
    cls(**parameters).partial_fit(first).save(tmp_path / "model", statistics=True)
    resumed = load(tmp_path / "model").partial_fit(SECOND * 2)
    assert_same_model(resumed, cls(**parameters).fit(first + SECOND * 2))

    resumed.save(tmp_path / "resumed", statistics=True)
    cls(**parameters).partial_fit(first + SECOND * 2).save(tmp_path / "at once", statistics=True)
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "at once").read_bytes()
    assert_same_model(load(tmp_path / "resumed"), resumed)


def test_a_file_without_statistics_is_that_of_a_plain_fit(cls, tmp_path):
    model = cls(min_df=2).partial_fit(FIRST)
    model.partial_fit(SECOND).save(tmp_path / "model", statistics=False)
    cls(min_df=2).fit(BOTH).save(tmp_path / "plain")
    assert (tmp_path / "model").read_bytes() == (tmp_path / "plain").read_bytes()
    assert model.partial_fit(["xyzzy"]).vocabulary_["xyzzy"] == 2


def test_a_fixed_vocabulary_keeps_no_other_terms(cls):
    assert b"xyzzy" not in pickle.dumps(cls(vocabulary=["red"]).partial_fit(BOTH))


def test_a_plain_fit_cannot_be_continued(cls):
    plain, begun = cls().fit(FIRST), cls().partial_fit(FIRST)
    for call in (
        lambda: plain.partial_fit(SECOND),
        lambda: plain.merge(begun),
        lambda: begun.merge(plain),
    ):
        with pytest.raises(ValueError, match=r"no statistics.*partial_fit"):
            call()
    assert_same_model(begun, plain)


@pytest.mark.parametrize(
    "change",
    [
        {"lowercase": False},
        {"stop_words": ["the"]},
        {"ngram_range": (1, 2)},
        {"stemmer": "english"},
        {"preprocessor": str.upper},
        {"vocabulary": ["red"]},
        {"order": "first_seen"},
    ],
    ids="".join,
)
def test_other_analysis_settings_are_refused_by_name(cls, change):
    (name,) = change
    with pytest.raises(ValueError, match=f"another {name}"):
        cls(**change).partial_fit(FIRST).merge(cls().partial_fit(SECOND))
    with pytest.raises(ValueError, match=f"another {name}"):
        cls().partial_fit(FIRST).set_params(**change).partial_fit(SECOND)


def test_a_merge_goes_by_the_settings_that_the_other_model_counted_with(cls):
    other = cls(lowercase=False).partial_fit(SECOND).set_params(lowercase=True)
    with pytest.raises(ValueError, match="another lowercase"):
        cls().merge(other)


def test_only_a_begun_model_of_the_same_class_can_be_merged():
    with pytest.raises(TypeError, match="cannot merge a BM25Vectorizer"):
        TextVectorizer().merge(BM25Vectorizer().partial_fit(FIRST))
    with pytest.raises(NotFittedError):
        TextVectorizer().merge(TextVectorizer())


def test_terms_must_be_strings():
    with pytest.raises(TypeError, match="terms that are str"):
        TextVectorizer(analyzer=list).partial_fit([[1, 2]])


@pytest.mark.parametrize(
    "change",
    [{"df": [0]}, {"df": [2]}, {"df": []}, {"totals": [-1]}, {"length": 1}, {"n_documents": 2**32}],
    ids=str,
)
def test_impossible_statistics_are_refused(change):
    state = TextVectorizer().partial_fit(["fox fox"]).__getstate__()
    state["_rapidtfidf"]["statistics"] |= change
    with pytest.raises(ValueError, match=r"contradict|at most"):
        TextVectorizer().__setstate__(state)


def test_copies_of_a_callable_can_be_merged():
    model = TextVectorizer(analyzer=re.compile(r"\w+").findall).partial_fit(FIRST)
    model.analyzer = partial(re.findall, r"\w+")
    with pytest.raises(ValueError, match="another analyzer"):
        model.partial_fit(SECOND)
    first, second = (clone(model).partial_fit(batch) for batch in (FIRST, SECOND))
    assert_same_model(first.merge(second), clone(model).fit(BOTH))


def test_a_vocabulary_that_has_grown_in_place_is_refused():
    model = TextVectorizer(vocabulary=["red"]).partial_fit(FIRST)
    model.vocabulary.append("owl")
    with pytest.raises(ValueError, match="another vocabulary"):
        model.partial_fit(SECOND)


def test_a_model_stored_while_a_batch_goes_in_matches_its_statistics():
    model = TextVectorizer().partial_fit(FIRST)
    model.transform(FIRST)
    caught_midway = model._copy_with()
    model.partial_fit(SECOND)
    assert_same_model(pickle.loads(pickle.dumps(caught_midway)), model)


def test_a_fixed_vocabulary_is_counted_exactly_among_very_many_other_terms():
    texts = [
        f"red {' '.join(map(str, range(n, n + 100)))} {n % 3}x" for n in range(0, 900_000, 100)
    ]
    model = BM25Vectorizer(vocabulary=["2x", "red", "899999"])
    assert_same_model(clone(model).partial_fit(texts), model.fit(texts), texts[:9])

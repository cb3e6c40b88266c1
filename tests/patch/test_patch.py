"""Under the patch, scikit-learn's objects behave as ever, and the engine does their work."""

import gc
import inspect
import logging
import pickle
import threading
import warnings
import weakref
from collections import OrderedDict
from io import StringIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rapidtfidf
import scipy.sparse as sp
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidtfidf.sklearn import patch, unpatch
from sklearn.base import clone
from sklearn.feature_extraction import text
from sklearn.feature_extraction.text import (
    CountVectorizer,
    HashingVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)

from support import strategies
from support.children import run_python
from support.cleaning import RECIPE
from support.comparison import (
    SKLEARN_IS_EXACT,
    VECTORIZERS,
    assert_matches_sklearn,
    assert_same_values,
)
from support.patching import calls_of_sklearn

TEXTS = ["Red fox, red hen", "Grey fox and the owl", "the red owl"]


@pytest.fixture(autouse=True)
def left_unpatched():
    yield
    unpatch()


def observed(action):
    """Return its result or its error, and its warnings, with their messages."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = action()
        except Exception as error:
            result = type(error), str(error)
    return result, {(it.category, str(it.message)) for it in caught}


def assert_alike(actual, expected):
    assert type(actual) is type(expected)
    if sp.issparse(expected):
        assert_matches_sklearn(actual, expected)
    elif isinstance(expected, np.ndarray):
        assert_same_values(actual, expected)
    elif isinstance(expected, sklearn.base.BaseEstimator):
        assert_alike(vars(actual), vars(expected))
    elif isinstance(expected, dict):
        assert_alike(list(actual.items()), list(expected.items()))
    elif isinstance(expected, list | tuple):
        assert len(actual) == len(expected)
        for pair in zip(actual, expected, strict=True):
            assert_alike(*pair)
    else:
        assert actual == expected


def same_under_the_patch(program):
    """Returns the names of what scikit-learn itself did under the patch."""
    expected = observed(program)
    with patch(), calls_of_sklearn() as calls:
        actual = observed(program)
    assert_alike(actual, expected)
    return calls


@settings(max_examples=300)
@given(
    st.sampled_from(VECTORIZERS).flatmap(
        lambda name: st.tuples(
            st.just(getattr(text, name)),
            strategies.parameters(name, st.sampled_from(strategies.COMMON_PATTERNS)),
        )
    ),
    strategies.short_documents,
)
def test_state_results_errors_and_warnings_are_those_of_scikit_learn(estimator, documents):
    kind, parameters = estimator

    def program():
        model = kind(**parameters)
        return observed(lambda: model.fit(documents).transform(documents + TEXTS)), model

    same_under_the_patch(program)
    expected, _ = observed(lambda: kind(**parameters).fit(documents).transform(documents))
    with patch():
        actual, _ = observed(lambda: kind(**parameters).fit_transform(documents))
    assert_alike(actual, expected)


@given(strategies.count_matrices(), strategies.some_of(strategies.WEIGHTING), st.booleans())
def test_the_transformer_is_that_of_scikit_learn(counts, parameters, copy):
    def program():
        model, mine = TfidfTransformer(**parameters).fit(counts), counts.copy()
        weights = model.transform(mine, copy=copy)
        return model, weights, weights is mine, sp.csr_array(mine)

    same_under_the_patch(program)


@pytest.mark.parametrize("kind", [CountVectorizer, TfidfVectorizer, HashingVectorizer])
@pytest.mark.parametrize(
    "parameters", [{}, {"preprocessor": RECIPE}, {"analyzer": lambda document: document.split()}]
)
@pytest.mark.parametrize("collect", [list, tuple, iter, np.array, pd.Series, dict.fromkeys])
def test_the_engine_does_the_work(kind, parameters, collect):
    def program():
        model = kind(**parameters)
        model.fit_transform(collect(TEXTS), [1, 2, 3])
        matrix = model.transform(collect(TEXTS))
        return matrix, TfidfTransformer().fit_transform(abs(matrix))

    assert same_under_the_patch(program) == set()
    with calls_of_sklearn() as unpatched:
        program()
    assert unpatched == {"_analyze", "normalize"}


class Shouting(str):
    def lower(self):
        return self.upper()


def reused_lists():
    tokens = []
    for document in TEXTS:
        tokens[:] = document.split()
        yield tokens


@pytest.mark.parametrize("kind", [CountVectorizer, TfidfVectorizer, HashingVectorizer])
@pytest.mark.parametrize(
    ("documents", "parameters"),
    [
        (list, {}),
        (lambda: "one text", {}),
        (lambda: None, {}),
        (lambda: iter(["a", "b"]), {}),
        (lambda: iter(["red fox", None]), {}),
        (lambda: ["red fox", np.nan], {}),
        (lambda: [b"red \xff"], {}),
        (lambda: [Shouting("red fox")], {}),
        (lambda: pd.DataFrame({"first column": TEXTS}), {}),
        (lambda: pa.array(TEXTS), {}),
        (lambda: [StringIO(it) for it in TEXTS], {"input": "file"}),
        (lambda: ["no such file"], {"input": "filename"}),
        (lambda: [iter(["red", 7])], {"analyzer": list}),
        (lambda: [["red", 7]], {"analyzer": list}),
        (reused_lists, {"analyzer": tuple}),
        (lambda: iter(["fox " * 300]), {"dtype": np.uint8}),
    ],
)
def test_scikit_learn_wins_where_we_differ(kind, documents, parameters):
    def program():
        model = kind(**parameters)
        fitted = observed(lambda: model.fit(documents()))
        return fitted, observed(lambda: model.transform(documents()))

    same_under_the_patch(program)


def test_documents_are_not_read_before_the_estimator_is_checked():
    documents = iter(TEXTS)
    with patch(), pytest.raises(sklearn.exceptions.NotFittedError):
        CountVectorizer().transform(documents)
    assert list(documents) == TEXTS


def test_an_error_of_a_callable_is_raised_and_not_retried():
    answers = iter([TimeoutError])

    def tokenize(document):
        for error in answers:
            raise error
        return document.split()

    with patch(), pytest.raises(TimeoutError):
        TfidfVectorizer(tokenizer=tokenize, token_pattern=None).fit(TEXTS)


def test_arguments_may_be_named_and_wrong_ones_are_refused_alike():
    model = TfidfVectorizer()
    assert not same_under_the_patch(lambda: clone(model).fit(y=1, raw_documents=TEXTS))
    same_under_the_patch(lambda: model.fit(TEXTS, weights=1))
    signature = inspect.signature(model.fit)
    with patch():
        assert inspect.signature(model.fit) == signature


def swap_columns(model):
    terms = model.vocabulary_
    terms["fox"], terms["red"] = terms["red"], terms["fox"]


@pytest.mark.parametrize(
    "edit",
    [
        swap_columns,
        lambda model: model.vocabulary_.update(cub=model.vocabulary_.pop("fox")),
        lambda model: model.vocabulary_.pop("and"),
        lambda model: model.vocabulary_.clear(),
        lambda model: model.vocabulary_.setdefault("cub", len(model.vocabulary_)),
        lambda model: setattr(model, "vocabulary_", OrderedDict(model.vocabulary_)),
        lambda model: setattr(model, "vocabulary_", dict(zip("abcdef", range(6), strict=True))),
        lambda model: delattr(model, "vocabulary_"),
        lambda model: model.idf_.__imul__(np.arange(6)),
        lambda model: model.idf_.fill(np.nan),
        lambda model: setattr(model, "idf_", np.arange(6.0)),
        lambda model: setattr(model, "idf_", np.arange(12.0)[::2]),
        lambda model: setattr(model, "idf_", np.arange(6)),
        lambda model: setattr(model, "idf_", [1.0] * 6),
        lambda model: model.stop_words.append("fox"),
        lambda model: model.set_params(lowercase=False, norm="l1", binary=True),
        lambda model: model._tfidf.set_params(norm=None, sublinear_tf=True),
        lambda model: setattr(model, "_tfidf", TfidfTransformer()),
        lambda model: setattr(model, "build_tokenizer", lambda: str.split),
        lambda model: setattr(model, "_word_ngrams", lambda tokens, stop_words: tokens[:1]),
        lambda model: model.fit(["red cub"]),
    ],
)
def test_edits_take_effect(edit):
    def program():
        model = TfidfVectorizer(stop_words=["the"]).fit(TEXTS)
        model.transform(TEXTS)
        edit(model)
        return [observed(lambda: model.transform([*TEXTS, "cub"])) for _ in range(2)]

    same_under_the_patch(program)


def test_a_pickle_has_the_same_bytes_and_opens_without_us(tmp_path):
    expected = pickle.dumps(TfidfVectorizer(max_features=4).fit(TEXTS))
    with patch():
        model = TfidfVectorizer(max_features=4).fit(TEXTS)
        model.transform(TEXTS)
        (tmp_path / "model").write_bytes(pickle.dumps(model))
    assert b"rapidtfidf" not in pickle.dumps(model)
    assert_alike(model, pickle.loads(expected))
    code = f"""
import pickle, sys
sys.modules["rapidtfidf"] = None
print(pickle.load(open({str(tmp_path / "model")!r}, "rb")).transform(["red fox"]).nnz)"""
    assert run_python(code) == "2"


def test_an_object_made_earlier_is_sped_up():
    stored = pickle.dumps(TfidfVectorizer(ngram_range=(1, 2)).fit(TEXTS))
    assert not same_under_the_patch(lambda: pickle.loads(stored).transform(TEXTS))


class Stemming(TfidfVectorizer):
    def build_tokenizer(self):
        tokenize = super().build_tokenizer()
        return lambda document: [token[:2] for token in tokenize(document)]


class Unlimited(TfidfVectorizer):
    def _limit_features(self, X, *arguments):
        return X


class Doubling(CountVectorizer):
    def transform(self, raw_documents):
        return super().transform(raw_documents) * 2


class Diamond(TfidfVectorizer, Doubling):
    pass


def test_a_public_hook_is_used_and_the_engine_does_the_rest():
    assert not same_under_the_patch(
        lambda: Stemming(stop_words=["the"]).fit(TEXTS).transform(TEXTS)
    )


def test_a_method_between_the_two_classes_is_called():
    same_under_the_patch(lambda: Diamond(norm=None).fit(TEXTS).transform(TEXTS))


def test_a_private_override_runs_scikit_learn_and_the_logger_says_so(caplog):
    caplog.set_level(logging.INFO, "rapidtfidf")
    assert "_analyze" in same_under_the_patch(lambda: Unlimited(min_df=2).fit(TEXTS))
    assert [record.levelname for record in caplog.records] == ["WARNING", "INFO"]
    assert "Unlimited overrides _limit_features" in caplog.messages[0]


@pytest.mark.parametrize(
    ("owner", "name", "value", "cause"),
    [
        (sklearn, "__version__", "2.0.0", "its version is 2.0.0"),
        (text, "ENGLISH_STOP_WORDS", frozenset(), "its fitted state"),
        (CountVectorizer, "transform", lambda self, X: 0, "replaced CountVectorizer.transform"),
    ],
)
def test_an_unknown_scikit_learn_is_left_alone(owner, name, value, cause, monkeypatch, caplog):
    monkeypatch.setattr(owner, name, value)
    assert "_analyze" in same_under_the_patch(lambda: TfidfVectorizer().fit(TEXTS))
    assert cause in caplog.text


def test_patching_nests_and_unpatching_restores_every_method():
    before = [dict(vars(kind)) for kind in (CountVectorizer, TfidfVectorizer, TfidfTransformer)]
    with patch():
        with patch():
            transform = CountVectorizer().fit(TEXTS).transform
        assert vars(CountVectorizer) != before[0]
    assert [vars(kind) for kind in (CountVectorizer, TfidfVectorizer, TfidfTransformer)] == before
    unpatch()
    with calls_of_sklearn() as calls:
        transform(TEXTS)
    assert calls == {"_analyze"}


def test_our_sparse_interface_does_not_reach_scikit_learn():
    rapidtfidf.set_sparse_interface("sparray")
    try:
        same_under_the_patch(lambda: CountVectorizer().fit(TEXTS).transform(TEXTS))
    finally:
        rapidtfidf.set_sparse_interface(None)


def test_the_cache_keeps_no_estimator_alive():
    class Owner:
        def __init__(self):
            self.model = TfidfVectorizer(analyzer=self.analyze).fit(TEXTS)
            self.model.transform(TEXTS)

        def analyze(self, document):
            return document.split()

    with patch():
        owner = weakref.ref(Owner())
        gc.collect()
        assert owner() is None
        assert not rapidtfidf._patch.cache._entries


@pytest.mark.skipif(not SKLEARN_IS_EXACT, reason="compares bits")
def test_threads_may_transform_while_the_patch_comes_and_goes():
    model = TfidfVectorizer().fit(TEXTS)
    expected, results = model.transform(TEXTS).data.tobytes(), set()

    def work():
        for _ in range(200):
            results.add(model.transform(TEXTS).data.tobytes())

    threads = [threading.Thread(target=work) for _ in range(2)]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        with patch():
            model.transform(TEXTS)
    assert results == {expected}


def test_the_notebook_extension_patches():
    rapidtfidf.load_ipython_extension(None)
    assert hasattr(CountVectorizer.transform, "__wrapped__")
    rapidtfidf.unload_ipython_extension(None)
    assert not hasattr(CountVectorizer.transform, "__wrapped__")

"""A user's callables and overridden methods take their stage's place."""

import pickle

import pytest
import rapidtfidf
from rapidtfidf import CountVectorizer
from sklearn.feature_extraction import text as sklearn_text

from support.comparison import (
    VECTORIZERS,
    agreed,
    assert_matches_sklearn,
    assert_same_model,
    compare,
)
from support.comparison import counts as count_terms
from support.strategies import same

DOCUMENTS = ["The cats chased Dogs", "dogs and cafés, cats and dogs"]
TOKEN_LISTS = [["New York", "a", "a"], [], ["a", "", "the"]]

# Each turns the method that the class provides into its replacement.
OVERRIDES = {
    "decode": lambda decode: lambda document: decode(document)[2:],
    "get_stop_words": lambda _: lambda: frozenset(["dogs"]),
    "build_preprocessor": lambda build: lambda: lambda text: build()(text).replace("s", "z"),
    "build_tokenizer": lambda build: lambda: lambda text: build()(text)[1:],
    "build_analyzer": lambda build: lambda: lambda text: (t.rstrip("s") for t in build()(text)),
}


def by_subclass(base, method):
    def override(self, *arguments):
        return OVERRIDES[method](getattr(super(subclass, self), method))(*arguments)

    subclass = type("Subclass", (base,), {method: override})
    return subclass(ngram_range=(1, 2))


def on_the_instance(base, method):
    vectorizer = base(ngram_range=(1, 2))
    setattr(vectorizer, method, OVERRIDES[method](getattr(vectorizer, method)))
    return vectorizer


@pytest.fixture(params=VECTORIZERS)
def name(request):
    return request.param


@pytest.mark.parametrize("method", OVERRIDES)
@pytest.mark.parametrize("override", [by_subclass, on_the_instance])
def test_an_overridden_method_takes_effect(name, method, override):
    ours = override(getattr(rapidtfidf, name), method)
    theirs = override(getattr(sklearn_text, name), method)
    expected = theirs.fit(DOCUMENTS).transform(DOCUMENTS)
    assert_matches_sklearn(ours.fit_transform(DOCUMENTS), expected)
    assert_matches_sklearn(ours.transform(DOCUMENTS), expected)
    assert_same_model(ours, theirs)


def test_a_method_overridden_after_a_transform_takes_effect():
    vectorizer = CountVectorizer().fit(["aa bb"])
    assert vectorizer.transform(["aa"]).toarray().tolist() == [[1, 0]]
    vectorizer.build_analyzer = lambda: lambda document: ["bb"]
    assert vectorizer.transform(["aa"]).toarray().tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("stage", "parameters"),
    [
        ("preprocessor", {"preprocessor": str.upper, "ngram_range": (1, 2)}),
        ("preprocessor", {"preprocessor": str.upper, "analyzer": "char_wb"}),
        ("tokenizer", {"tokenizer": str.rsplit, "stop_words": "english", "ngram_range": (1, 3)}),
        ("tokenizer", {"tokenizer": str.rsplit, "strip_accents": "unicode"}),
        ("analyzer", {"analyzer": str.rsplit}),
    ],
)
def test_a_callable_runs_its_stage_and_is_reported(name, stage, parameters):
    vectorizer, _ = agreed(name, DOCUMENTS, **parameters)
    assert stage in vectorizer.python_stages()


def test_a_callable_for_accents_gets_lower_cased_text():
    assert count_terms("Aa", strip_accents=lambda text: text + "B") == {"aaB": 1}


@pytest.mark.parametrize("hook", ["preprocessor", "tokenizer", "analyzer"])
def test_a_hook_gets_each_decoded_document_once_and_in_order(hook):
    seen = []

    def record(document):
        seen.append(document)
        return document

    CountVectorizer(**{hook: record}, token_pattern=None if hook == "tokenizer" else ".").fit(
        ["été".encode(), "bb"]
    )
    assert seen == ["été", "bb"]


@pytest.mark.parametrize(
    "parameters",
    [
        {"analyzer": same},
        {"analyzer": iter},
        {"tokenizer": same, "preprocessor": same},
        {"tokenizer": same, "lowercase": False, "ngram_range": (1, 2), "stop_words": ["the"]},
    ],
)
def test_documents_may_be_lists_of_tokens(name, parameters):
    _, matrix = agreed(name, TOKEN_LISTS, [["a", "unseen"]], **parameters)
    assert matrix.shape[0] == 3


@pytest.mark.parametrize("name", ["CountVectorizer", "TfidfVectorizer"])
@pytest.mark.parametrize(
    "documents",
    [
        [[10, 9, 10, -1], [2**70, 9]],
        [[("b", 1), ("a", 10)], [("a", 9), ("b", 1)]],
        [[b"b", b"\xff"], [b"b"]],
        [[1, 1.0, True, 2.5], [2]],
    ],
    ids=["ints", "tuples", "bytes", "equal numbers"],
)
@pytest.mark.parametrize("limit", [{}, {"min_df": 1, "max_features": 2}])
def test_terms_need_not_be_text(name, documents, limit):
    vectorizer, _ = agreed(name, documents, [["unseen", *documents[0]]], analyzer=same, **limit)
    assert set(vectorizer.vocabulary_) <= {term for row in documents for term in row}


def test_a_number_and_its_text_are_different_terms():
    found = count_terms([1, "1", "1"], analyzer=same, vocabulary=["1", 1], lowercase=False)
    assert found == {1: 1, "1": 2}


@pytest.mark.parametrize("document", [[["unhashable"]], [1, "a"], None], ids=str)
def test_unusable_terms_are_a_type_error(name, document):
    _, result = compare(name, [document], analyzer=same)
    assert isinstance(result.error, TypeError)


@pytest.mark.parametrize("hook", ["preprocessor", "tokenizer", "analyzer"])
def test_an_error_in_a_hook_reaches_the_caller(name, hook):
    error = LookupError("from the hook")

    def fail(document):
        raise error

    assert compare(name, DOCUMENTS, **{hook: fail})[1].error is error


def test_a_hook_may_use_another_vectorizer():
    inner = CountVectorizer().fit(["aa bb cc"])
    found = count_terms("cc aa", analyzer=lambda text: map(str, inner.transform_one(text)[0]))
    assert found == {"0": 1, "2": 1}


@pytest.mark.parametrize("method", ["build_analyzer", "build_preprocessor", "build_tokenizer"])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"ngram_range": (1, 3), "stop_words": "english", "strip_accents": "ascii"},
        {"analyzer": "char", "ngram_range": (1, 3), "lowercase": False},
        {"analyzer": "char_wb", "ngram_range": (2, 6), "strip_accents": "unicode"},
    ],
)
def test_built_stages_match_scikit_learns_and_can_be_pickled(method, parameters):
    ours = getattr(CountVectorizer(**parameters), method)()
    theirs = getattr(sklearn_text.CountVectorizer(**parameters), method)()
    for stage in ours, pickle.loads(pickle.dumps(ours)):
        assert list(map(stage, DOCUMENTS)) == list(map(theirs, DOCUMENTS))

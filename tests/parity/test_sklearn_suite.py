"""scikit-learn's tests of its text classes, loaded from the installed package and run on ours."""

import importlib.util
import sys
from types import SimpleNamespace
from unittest import mock

import pytest
import rapidtfidf
from sklearn.feature_extraction import text

REPLACED = (
    "CountVectorizer",
    "ENGLISH_STOP_WORDS",
    "HashingVectorizer",
    "TfidfTransformer",
    "TfidfVectorizer",
    "strip_accents_ascii",
    "strip_accents_unicode",
    "strip_tags",
)

# These are not run. No test is left out for a deliberate difference: none of them meets one.
PRIVATE = {
    "test_countvectorizer_sort_features_64bit_sparse_indices": "calls _sort_features",
    "test_stop_word_validation_custom_preprocessor": "calls _check_stop_words_consistency",
    "test_tfidf_vectorizer_setters": "reads _tfidf",
    "test_tfidfvectorizer_export_idf": "reads _tfidf",
    "test_vectorizer_stop_words_inconsistent": "deletes _stop_words_id",
}

# These match a sentence that we word differently. They run with that match alone switched off, so
# the type of the exception or warning is still checked.
REWORDED = {
    "test_countvectorizer_custom_vocabulary_repeated_indices": "a column that has two terms",
    "test_countvectorizer_uppercase_in_vocab": "upper case in a fixed vocabulary",
    "test_hashingvectorizer_nan_in_docs": "NaN as a document",
    "test_tfidf_vectorizer_setter": "assigning idf_ under use_idf=False",
    "test_tfidf_vectorizer_type": "an integer dtype",
    "test_vectorizer_string_object_as_input": "a bare str as the corpus",
    "test_vectorizers_invalid_ngram_range": "a reversed ngram_range",
}


def load_suite():
    """Run the module while its imports resolve to our objects: its decorators capture them too."""
    spec = importlib.util.find_spec("sklearn.feature_extraction.tests.test_text")
    module = importlib.util.module_from_spec(spec)
    with mock.patch.multiple(text, **{name: getattr(rapidtfidf, name) for name in REPLACED}):
        spec.loader.exec_module(module)
    return module


suite = load_suite()
TESTS = {name: test for name, test in vars(suite).items() if name.startswith("test_")}
globals().update({name: test for name, test in TESTS.items() if name not in PRIVATE})


@pytest.fixture(autouse=True)
def ignore_rewording(request, monkeypatch):
    if request.node.originalname in REWORDED:
        by_type_alone = SimpleNamespace(
            raises=lambda kind, match=None: pytest.raises(kind),
            warns=lambda kind, match=None: pytest.warns(kind),
        )
        monkeypatch.setattr(suite, "pytest", by_type_alone)


@pytest.fixture(autouse=True)
def importable_suite(monkeypatch):
    """Let pickle find the module's own functions, which some tests pass as parameters."""
    monkeypatch.setitem(sys.modules, suite.__name__, suite)


@pytest.mark.parametrize("name", REPLACED)
def test_the_suite_sees_our_object_and_scikit_learn_keeps_its_own(name):
    assert getattr(suite, name) is getattr(rapidtfidf, name)
    assert getattr(text, name) is not getattr(rapidtfidf, name)


def test_every_exemption_names_a_test_of_the_suite():
    assert PRIVATE.keys() | REWORDED.keys() <= TESTS.keys()

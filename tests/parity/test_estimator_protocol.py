"""The four classes look like scikit-learn's to code that inspects an estimator."""

import inspect
import subprocess
import sys
from html import unescape

import numpy as np
import pytest
import rapidtfidf
from sklearn.feature_extraction import text
from sklearn.utils import get_tags

CLASSES = ["CountVectorizer", "TfidfVectorizer", "HashingVectorizer", "TfidfTransformer"]
every_class = pytest.mark.parametrize("name", CLASSES)


def both(name):
    return getattr(rapidtfidf, name), getattr(text, name)


def parameters(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


def public_methods(cls):
    """Leave out the set_*_request methods, which we lack on purpose."""
    names = [name for name in dir(cls) if name[0] != "_" and not name.endswith("_request")]
    # Some methods of the class, such as set_output, are hidden on its instances.
    return [name for name in names if callable(getattr(cls(), name, None))]


def fit(estimator):
    takes_counts = type(estimator).__name__ == "TfidfTransformer"
    return estimator.fit([[1, 0], [2, 1]] if takes_counts else ["red fox", "red hen"])


def run(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


@every_class
def test_the_constructor_has_the_same_parameters_and_defaults(name):
    ours, theirs = both(name)
    assert parameters(ours) == parameters(theirs)


@pytest.mark.parametrize(
    ("name", "method"),
    [(name, method) for name in CLASSES for method in public_methods(getattr(text, name))],
)
def test_every_public_method_has_the_same_signature(name, method):
    ours, theirs = both(name)
    assert parameters(getattr(ours, method)) == parameters(getattr(theirs, method))


@every_class
@pytest.mark.parametrize("prepare", [fit, lambda estimator: estimator], ids=["fitted", "new"])
def test_the_same_optional_members_exist(name, prepare):
    """scikit-learn's tools choose what to call by hasattr."""
    optional = (
        "feature_names_in_",
        "fixed_vocabulary_",
        "get_feature_names_out",
        "idf_",
        "inverse_transform",
        "n_features_in_",
        "partial_fit",
        "set_output",
        "stop_words_",
        "vocabulary_",
    )
    ours, theirs = (prepare(cls()) for cls in both(name))
    assert [m for m in optional if hasattr(ours, m)] == [m for m in optional if hasattr(theirs, m)]


@every_class
@pytest.mark.parametrize("deep", [True, False])
def test_get_params_is_the_same_and_in_the_same_order(name, deep):
    ours, theirs = (list(cls().get_params(deep=deep).items()) for cls in both(name))
    assert ours == theirs


@every_class
def test_parameters_are_stored_unchecked_and_untouched(name):
    cls = getattr(rapidtfidf, name)
    values = {parameter: object() for parameter in cls().get_params()}
    assert cls(**values).get_params() == values
    estimator = cls()
    assert estimator.set_params(**values) is estimator
    assert estimator.get_params() == values
    assert {parameter: getattr(estimator, parameter) for parameter in values} == values


@every_class
def test_fit_returns_self_and_changes_no_parameter(name):
    estimator = getattr(rapidtfidf, name)()
    before = estimator.get_params()
    assert fit(estimator) is estimator
    assert estimator.get_params() == before


@every_class
def test_set_params_names_an_unknown_parameter(name):
    with pytest.raises(ValueError, match="colour"):
        getattr(rapidtfidf, name)().set_params(colour="red")


def test_the_parameters_of_a_parameter_are_reached_by_double_underscore():
    class Splitter:
        separator = ","

        def __call__(self, document):
            return document.split(self.separator)

        def get_params(self, deep=True):
            return {"separator": self.separator}

        def set_params(self, separator):
            self.separator = separator

    vectorizer = rapidtfidf.CountVectorizer(analyzer=Splitter())
    assert vectorizer.get_params()["analyzer__separator"] == ","
    assert "analyzer__separator" not in vectorizer.get_params(deep=False)
    vectorizer.set_params(analyzer__separator=";")
    assert vectorizer.fit(["a,b;c"]).vocabulary_ == {"a,b": 0, "c": 1}


def test_a_subclass_has_the_parameters_of_its_own_constructor():
    class Stemming(rapidtfidf.TfidfVectorizer):
        def __init__(self, language="english", min_df=1):
            super().__init__(min_df=min_df)
            self.language = language

    assert Stemming("dutch").get_params() == {"language": "dutch", "min_df": 1}
    assert repr(Stemming("dutch")) == "Stemming(language='dutch')"


@pytest.mark.parametrize(
    ("name", "given"),
    [
        *((name, {}) for name in CLASSES),
        ("CountVectorizer", {"ngram_range": (1, 2), "binary": True, "lowercase": True}),
        ("CountVectorizer", {"max_df": 1, "min_df": 1.0}),
        ("CountVectorizer", {"vocabulary": np.array(["fox", "hen"])}),
        ("TfidfVectorizer", {"dtype": np.float32, "stop_words": "english"}),
        ("TfidfVectorizer", {"tokenizer": str.split}),
        ("HashingVectorizer", {"n_features": 8, "norm": None}),
        ("TfidfTransformer", {"use_idf": False}),
    ],
)
def test_repr_is_the_same(name, given):
    ours, theirs = both(name)
    assert repr(ours(**given)) == repr(theirs(**given))


def test_repr_shortens_a_long_parameter():
    shown = repr(rapidtfidf.CountVectorizer(vocabulary=[f"term{n}" for n in range(10_000)]))
    assert shown.startswith("CountVectorizer(vocabulary=['term0', ")
    assert len(shown) < 1500


def notebook_html(estimator):
    if hasattr(estimator, "_repr_mimebundle_"):
        return estimator._repr_mimebundle_()["text/html"]
    return estimator._repr_html_()


@every_class
def test_a_notebook_shows_the_class_before_and_after_fit(name):
    estimator = getattr(rapidtfidf, name)()
    assert name in notebook_html(estimator)
    assert name in notebook_html(fit(estimator))


def test_a_notebook_shows_parameters_as_text_and_not_as_markup():
    html = notebook_html(rapidtfidf.CountVectorizer(token_pattern="<blink>"))
    assert "<blink>" not in html
    assert "<blink>" in unescape(html)


@every_class
def test_tags_are_the_same(name):
    ours, theirs = both(name)
    assert get_tags(ours()) == get_tags(theirs())


@every_class
def test_an_estimator_has_no_length_and_is_always_true(name):
    estimator = getattr(rapidtfidf, name)()
    assert not hasattr(estimator, "__len__")
    assert estimator
    assert fit(estimator)


def test_a_tfidf_vectorizer_is_a_count_vectorizer():
    assert issubclass(rapidtfidf.TfidfVectorizer, rapidtfidf.CountVectorizer)


@pytest.mark.parametrize("method", ["transform", "fit_transform"])
def test_the_base_class_methods_count_without_weighting(method):
    """Subclasses that weight in their own way, as for BM25, get their counts like this."""
    ours, theirs = (
        getattr(library.CountVectorizer, method)(fit(library.TfidfVectorizer()), ["red red fox"])
        for library in (rapidtfidf, text)
    )
    np.testing.assert_array_equal(ours.toarray(), theirs.toarray(), strict=True)


def test_ordinary_use_imports_neither_scikit_learn_nor_pandas():
    result = run("""
import pickle, sys, rapidtfidf
counts = rapidtfidf.CountVectorizer().fit_transform(["red fox"])
rapidtfidf.TfidfTransformer().fit_transform(counts)
rapidtfidf.HashingVectorizer().transform(["red fox"])
model = pickle.loads(pickle.dumps(rapidtfidf.TfidfVectorizer().fit(["red fox"])))
model.transform(["red"]), model.get_feature_names_out(), repr(model)
print(sorted({"sklearn", "pandas"} & sys.modules.keys()))
""")
    assert result.stdout.strip() == "[]", result.stderr


def test_scikit_learn_may_be_imported_after_us():
    result = run("""
import rapidtfidf
for _ in range(2):
    try:
        rapidtfidf.CountVectorizer().transform(["red fox"])
    except rapidtfidf.NotFittedError as error:
        from sklearn.exceptions import NotFittedError
        print(isinstance(error, NotFittedError))
""")
    assert result.stdout.split() == ["False", "True"], result.stderr

"""Estimators are thin shells: little Python in a call, few base classes, and help in one place."""

import inspect
import pydoc
import re
import sys

import pytest
import rapidtfidf

CLASSES = [
    value for name in rapidtfidf.__all__ if isinstance(value := getattr(rapidtfidf, name), type)
]
ESTIMATORS = [cls for cls in CLASSES if hasattr(cls, "fit")]
VECTORIZERS = [cls for cls in ESTIMATORS if cls.__name__.endswith("Vectorizer")]


def our_functions_in(call, *arguments):
    """Name the package's Python functions, once for each time that the call enters one."""
    entered = []

    def note(frame, event, argument):
        if event == "call" and frame.f_globals["__name__"].partition(".")[0] == "rapidtfidf":
            entered.append(frame.f_code.co_qualname)

    sys.setprofile(note)
    try:
        call(*arguments)
    finally:
        sys.setprofile(None)
    return entered


def documented_parameters(cls):
    """Return the names that head the entries of the docstring's Parameters section."""
    sections = re.split(r"^(\w[\w ]*)\n-{3,}$", inspect.cleandoc(cls.__doc__), flags=re.MULTILINE)
    entries = dict(zip(sections[1::2], sections[2::2], strict=True)).get("Parameters", "")
    heads = re.findall(r"^\w[\w, ]*", entries, re.MULTILINE)
    return {name.strip() for head in heads for name in head.split(",")} - {""}


@pytest.mark.parametrize("cls", VECTORIZERS)
def test_a_warm_transform_of_a_list_enters_at_most_three_of_our_functions(cls):
    documents = ["red fox", "grey fox"]
    vectorizer = cls().fit(documents)
    vectorizer.transform(documents)
    entered = our_functions_in(vectorizer.transform, documents)
    assert 1 <= len(entered) <= 3, entered


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_an_estimator_is_at_most_three_classes_deep(cls):
    assert len(cls.__mro__[:-1]) <= 3, cls.__mro__


@pytest.mark.parametrize("cls", CLASSES)
def test_inspect_finds_the_source_of_a_public_class(cls):
    assert re.search(rf"^class {cls.__name__}\b", inspect.getsource(cls), re.MULTILINE)


@pytest.mark.parametrize("cls", CLASSES)
def test_help_shows_a_public_class_with_its_summary(cls):
    page = pydoc.render_doc(cls, renderer=pydoc.plaintext)
    assert f"class {cls.__name__}" in page
    assert inspect.cleandoc(cls.__doc__).splitlines()[0] in page


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_a_class_documents_each_parameter_of_its_constructor_and_no_other(cls):
    assert documented_parameters(cls) == inspect.signature(cls).parameters.keys()
    assert inspect.signature(cls).parameters.keys() == cls().get_params().keys()

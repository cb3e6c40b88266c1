"""What `help` and `inspect` show of the public classes."""

import inspect
import pydoc
import re

import pytest
import rapidtfidf

CLASSES = [
    value for name in rapidtfidf.__all__ if isinstance(value := getattr(rapidtfidf, name), type)
]
ESTIMATORS = [cls for cls in CLASSES if hasattr(cls, "fit")]


def documented_parameters(cls):
    """Return the names that head the entries of the docstring's Parameters section."""
    sections = re.split(r"^(\w[\w ]*)\n-{3,}$", inspect.cleandoc(cls.__doc__), flags=re.MULTILINE)
    entries = dict(zip(sections[1::2], sections[2::2], strict=True)).get("Parameters", "")
    heads = re.findall(r"^\w[\w, ]*", entries, re.MULTILINE)
    return {name.strip() for head in heads for name in head.split(",")} - {""}


@pytest.mark.parametrize("cls", CLASSES)
def test_a_public_class_names_the_package_in_a_plain_string(cls):
    assert type(cls.__module__) is str
    assert cls.__module__ in {"rapidtfidf"}


@pytest.mark.parametrize("cls", CLASSES)
def test_help_shows_a_public_class_with_its_summary(cls):
    page = pydoc.render_doc(cls, renderer=pydoc.plaintext)
    assert f"class {cls.__name__}" in page
    assert inspect.cleandoc(cls.__doc__).splitlines()[0] in page


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_a_class_documents_each_parameter_of_its_constructor_and_no_other(cls):
    assert documented_parameters(cls) == inspect.signature(cls).parameters.keys()
    assert inspect.signature(cls).parameters.keys() == cls().get_params().keys()

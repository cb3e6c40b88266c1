"""Every example in the docstrings, the README and docs/ runs."""

import doctest
import importlib
import pkgutil
import re
import sys
from pathlib import Path
from types import ModuleType

import pytest
import rapidtfidf

from support.optional import is_lacking

ROOT = Path(__file__).parents[2]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if PYTHON_BLOCK.search(page.read_text(encoding="utf-8"))
]


def modules_of(package):
    """All modules at any depth, except `__main__`, which would run the command."""
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    names = [each.name for each in found if not each.name.endswith(".__main__")]
    return [package, *map(importlib.import_module, names)]


def docstring_examples(package):
    """Public classes may claim the package as their module, though their methods do not.

    doctest would then skip the methods, so it is given each definition separately.
    """
    tests = []
    for module in modules_of(package):
        tests += doctest.DocTestFinder(recurse=False).find(module)
        for value in vars(module).values():
            if callable(value) and getattr(value, "__module__", None) == module.__name__:
                name = f"{module.__name__}.{getattr(value, '__name__', type(value).__name__)}"
                tests += doctest.DocTestFinder().find(value, name, module=False, globs=vars(module))
    return {test.name: test for test in tests if test.examples}


EXAMPLES = docstring_examples(rapidtfidf)


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_docstring_example_prints_what_it_shows(name):
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    assert runner.run(EXAMPLES[name]).failed == 0


@pytest.mark.parametrize(
    "name", [name for name in rapidtfidf.__all__ if name.endswith(("Vectorizer", "Transformer"))]
)
def test_a_public_class_has_an_example(name):
    assert f"{getattr(rapidtfidf, name).__module__}.{name}" in EXAMPLES


def test_examples_are_found_in_subpackages_and_in_methods(tmp_path, monkeypatch):
    example = '""">>> 1"""'
    files = {
        "__init__.py": "from .inner.deep import Public\nPublic.__module__ = __name__",
        "__main__.py": "raise SystemExit",
        "inner/__init__.py": example,
        "inner/deep.py": f"def private(): {example}\nclass Public:\n  def method(self): {example}",
    }
    (tmp_path / "specimen/inner").mkdir(parents=True)
    for name, source in files.items():
        (tmp_path / "specimen" / name).write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    assert docstring_examples(importlib.import_module("specimen")).keys() == {
        "specimen.Public.method",
        "specimen.inner",
        "specimen.inner.deep.private",
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_python_blocks_of_a_page_run_in_order(page, monkeypatch):
    # A real module, so that what a block defines can be pickled.
    module = ModuleType("documentation_page")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    source = page.read_text(encoding="utf-8")
    for block in PYTHON_BLOCK.finditer(source):
        if "import polars" in block[1] and is_lacking("polars"):
            continue
        # Blank lines in front make a traceback point at the page's own line.
        padding = "\n" * source.count("\n", 0, block.start(1))
        exec(compile(padding + block[1], str(page), "exec"), vars(module))

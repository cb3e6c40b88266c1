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

ROOT = Path(__file__).parents[2]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if PYTHON_BLOCK.search(page.read_text(encoding="utf-8"))
]


def docstring_examples():
    """Public classes claim the package as their module, so it is searched as well."""
    names = [found.name for found in pkgutil.iter_modules(rapidtfidf.__path__, "rapidtfidf.")]
    modules = [rapidtfidf, *map(importlib.import_module, names)]
    finder = doctest.DocTestFinder()
    return {test.name: test for module in modules for test in finder.find(module) if test.examples}


EXAMPLES = docstring_examples()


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
    assert f"rapidtfidf.{name}" in EXAMPLES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_python_blocks_of_a_page_run_in_order(page, monkeypatch):
    # A real module, so that what a block defines can be pickled.
    module = ModuleType("documentation_page")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    source = page.read_text(encoding="utf-8")
    for block in PYTHON_BLOCK.finditer(source):
        # Blank lines in front make a traceback point at the page's own line.
        padding = "\n" * source.count("\n", 0, block.start(1))
        exec(compile(padding + block[1], str(page), "exec"), vars(module))

"""Packages that the tests need, and that have no wheel for some Python. Elsewhere none may lack."""

import importlib
import sys
import sysconfig
from importlib.util import find_spec

import pytest

IS_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
MAY_LACK = {
    "langchain_core": IS_FREE_THREADED,
    "polars": IS_FREE_THREADED,
    "spacy": IS_FREE_THREADED,
    "Stemmer": sys.version_info >= (3, 15),
}


def is_lacking(name):
    return MAY_LACK[name] and not find_spec(name)


def skip_without(name):
    if is_lacking(name):
        pytest.skip(f"{name} has no wheel for this Python", allow_module_level=True)


class Lacking:
    """Stands for a module in a table of cases, and skips the cases that call it."""

    def __init__(self, name):
        self._name = name

    def __getattr__(self, attribute):
        if attribute.startswith(("_", "pytest")):
            raise AttributeError(attribute)
        return lambda *arguments, **keywords: skip_without(self._name)


def __getattr__(name):
    """`from support.optional import polars` gives the module, or its stand-in."""
    if name not in MAY_LACK:
        raise AttributeError(name)
    return Lacking(name) if is_lacking(name) else importlib.import_module(name)

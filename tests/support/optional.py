"""Packages that the tests need, and that have no wheel for free-threaded Python."""

import importlib
import sysconfig
from importlib.util import find_spec

import pytest

IS_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))


def is_lacking(name):
    return IS_FREE_THREADED and not find_spec(name)


class Lacking:
    """Stands for a module in a table of cases, and skips the cases that call it."""

    def __init__(self, name):
        self.reason = f"{name} has no free-threaded wheel"

    def __getattr__(self, attribute):
        if attribute.startswith(("_", "pytest")):
            raise AttributeError(attribute)
        return lambda *arguments, **keywords: pytest.skip(self.reason)


polars = Lacking("polars") if is_lacking("polars") else importlib.import_module("polars")

"""Patches scikit-learn when a program imports its text module.

`rapidtfidf run` puts this folder on PYTHONPATH, so that each Python below it runs this file as it
starts. That may be an older Python, or one without rapidtfidf.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType


class PatchOnImport:
    def find_spec(self, name: str, *where: object) -> ModuleSpec | None:
        if name != "sklearn.feature_extraction.text":
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        specs = (it.find_spec(name, *where) for it in others if hasattr(it, "find_spec"))  # type: ignore[arg-type]
        spec = next(filter(None, specs), None)
        if spec and spec.loader and find_spec("rapidtfidf"):
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:
                    from rapidtfidf._patch.switch import patch

                    patch()

            spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec


def run_hidden_sitecustomize() -> None:
    """Leave `sys.path` as it would have been, and run any module of this name that is on it."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = PathFinder.find_spec(__name__)
    if spec and spec.loader:
        sys.modules[__name__] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


sys.meta_path.insert(0, PatchOnImport())
run_hidden_sitecustomize()

"""Stands for `scipy.sparse`, which is imported only when a matrix is first needed.

That import takes longer than numpy's and ours together, and an index or a predictor never needs it.
"""

import functools
import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ._core import ForkSafeLock

# A child that was forked in the middle of the import would wait for it for ever.
_IMPORTING = ForkSafeLock()


@functools.cache
def module() -> ModuleType:
    return _IMPORTING.run(lambda: import_module("scipy.sparse"))


if TYPE_CHECKING:
    from scipy.sparse import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # Tools that inspect modules look for such names.
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(module(), name)

    def issparse(x: Any) -> bool:
        return "scipy.sparse" in sys.modules and module().issparse(x)

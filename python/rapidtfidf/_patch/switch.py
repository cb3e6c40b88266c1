"""`patch` and `unpatch`. Importing this module does not import scikit-learn."""

from contextlib import AbstractContextManager, ExitStack
from importlib import import_module
from typing import Any


def patch() -> AbstractContextManager[Any]:
    """Make scikit-learn's own vectorizers and ``TfidfTransformer`` do their work in Rust.

    Methods are replaced, and not classes, so this also applies to subclasses, to objects made
    earlier and to old pickles. What the engine cannot do exactly as scikit-learn would is left to
    scikit-learn, and the ``rapidtfidf`` logger says why.

    In a ``with`` statement, the end of the block restores what held before.

    Examples
    --------
    >>> from rapidtfidf.sklearn import patch
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> with patch():
    ...     CountVectorizer().fit(["red fox", "grey fox"]).vocabulary_
    {'red': 2, 'fox': 0, 'grey': 1}
    """
    undo = ExitStack()
    if _methods().install():
        undo.callback(unpatch)
    return undo


def unpatch() -> None:
    """Undo ``patch``. Objects that were fitted under it go on working."""
    _methods().uninstall()


def load_ipython_extension(shell: Any) -> None:
    """``%load_ext rapidtfidf`` patches scikit-learn."""
    patch()


def unload_ipython_extension(shell: Any) -> None:
    unpatch()


def _methods() -> Any:
    # Under `rapidtfidf run` this import calls `patch`, which must find ours not half imported.
    import_module("sklearn.feature_extraction.text")
    from . import methods

    return methods

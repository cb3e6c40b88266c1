"""Sees whether scikit-learn itself has done any work, without replacing any of it."""

import sys
from contextlib import contextmanager

from sklearn.feature_extraction import text

WORKERS = {text._analyze.__code__: "_analyze", text.normalize.__wrapped__.__code__: "normalize"}


@contextmanager
def calls_of_sklearn():
    """Collect the names of its functions that analyse a document or scale a matrix."""
    calls = set()

    def note(frame, event, argument):
        if event == "call" and frame.f_code in WORKERS:
            calls.add(WORKERS[frame.f_code])

    sys.setprofile(note)
    try:
        yield calls
    finally:
        sys.setprofile(None)

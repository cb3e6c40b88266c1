"""The timed calls that load a saved model and transform one document, in either library."""

import atexit
import json
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import rapidtfidf
from sklearn.feature_extraction.text import TfidfVectorizer

from .oracles import Check


class Library(NamedTuple):
    """How one library saves and loads a fitted model."""

    store: Callable[[list[str], Path], object]
    # Source code that loads `model` from `path`.
    load: str


OURS = Library(
    lambda documents, path: rapidtfidf.TfidfVectorizer().fit(documents).save(path),
    "import rapidtfidf; model = rapidtfidf.load(path)",
)
SKLEARN = Library(
    lambda documents, path: path.write_bytes(pickle.dumps(TfidfVectorizer().fit(documents))),
    "import pickle, pathlib; model = pickle.loads(pathlib.Path(path).read_bytes())",
)


def program(library: Library, documents: list[str]) -> str:
    """Save a model, and return code that loads it and computes the first document's `weights`."""
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    library.store(documents, path := Path(folder.name, "model"))
    answer = f"weights = model.transform([{documents[0]!r}]).data.tolist()"
    return f"path = {str(path)!r}; {library.load}; {answer}"


def in_this_process(library: Library, documents: list[str]) -> Callable[[], Any]:
    code = compile(program(library, documents), "<benchmark>", "exec")

    def run() -> dict[str, Any]:
        # The model is returned too, so that freeing it is not timed.
        exec(code, variables := {})
        return variables

    return run


def in_a_new_process(library: Library, documents: list[str]) -> Callable[[], Any]:
    command = [sys.executable, "-c", program(library, documents) + "; print(weights)"]
    return lambda: {"weights": json.loads(subprocess.check_output(command))}


def first_row(documents: list[str]) -> Check:
    expected = TfidfVectorizer().fit(documents).transform(documents[:1]).data.tolist()
    return lambda found: found["weights"] == expected

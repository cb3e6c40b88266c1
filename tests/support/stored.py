"""Opens the pickles under stored/."""

import pickle
from pathlib import Path

import numpy as np
import pytest


def unpickled(path):
    data = Path(path).read_bytes()
    if b"numpy._core" in data and np.__version__.startswith("1."):
        pytest.skip("numpy 1 cannot read the arrays that numpy 2 pickled")
    return pickle.loads(data)

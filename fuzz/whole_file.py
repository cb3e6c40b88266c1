"""Whatever a model file holds, load returns a usable object or raises a ValueError.

Arguments go to libFuzzer. The checksum is made right, or no change would get past it.
"""

import sys
import tempfile
import warnings
import zlib
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rapidtfidf"]):
    import rapidtfidf

TEXTS = ["The red foxes ran", "a hen, the café 東京都"]


def use(index: rapidtfidf.Index) -> None:
    """An index takes keys or refuses them, and BM25 has no pairs, so each call may fail alone."""
    for keys in None, ["a", 1]:
        with suppress(ValueError):
            index.search(TEXTS, keys=keys)
        with suppress(ValueError):
            index.remove(index.add(TEXTS, keys)[:1])
            index.search(TEXTS, None, threshold=0.8, keys=keys)
    index.pairs()
    index.duplicates(0.8)


def ask(predictor: rapidtfidf.Predictor) -> None:
    for name in "predict", "predict_proba", "decision_function":
        if hasattr(predictor, name):
            with suppress(ValueError):
                getattr(predictor, name)(TEXTS)
    predictor.explain(TEXTS[0])


def check(data: bytes, path: Path) -> None:
    # A header may grow or shrink, so its end is found and not read.
    size = data.find(b"]}}") + 3
    size = len(data) - len(data[size:].lstrip(b" "))
    front = max(size - 8, 0).to_bytes(8, "little") + data[8:-16]
    path.write_bytes(front + zlib.crc32(front).to_bytes(4, "little") + data[-12:])
    try:
        model = rapidtfidf.load(path)
        if isinstance(model, rapidtfidf.Index):
            use(model)
        elif isinstance(model, rapidtfidf.Predictor):
            ask(model)
        elif not isinstance(model, rapidtfidf.TfidfTransformer):
            model.transform(TEXTS)
    except ValueError:
        pass


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        atheris.Setup(sys.argv, lambda data: check(data, Path(folder, "fuzzed.model")))
        atheris.Fuzz()

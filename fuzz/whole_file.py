"""Whatever a model file holds, load returns an estimator or raises a ValueError.

Arguments go to libFuzzer. The checksum is made right, or no change would get past it.
"""

import sys
import tempfile
import warnings
import zlib
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rapidtfidf"]):
    import rapidtfidf


def check(data: bytes, path: Path) -> None:
    # A header may grow or shrink, so its end is found and not read.
    size = data.find(b"]}}") + 3
    size = len(data) - len(data[size:].lstrip(b" "))
    front = max(size - 8, 0).to_bytes(8, "little") + data[8:-16]
    path.write_bytes(front + zlib.crc32(front).to_bytes(4, "little") + data[-12:])
    try:
        model = rapidtfidf.load(path)
        if not isinstance(model, rapidtfidf.TfidfTransformer):
            model.transform(["The red foxes ran", "a hen, the café 東京都"])
    except ValueError:
        pass


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        atheris.Setup(sys.argv, lambda data: check(data, Path(folder, "fuzzed.model")))
        atheris.Fuzz()

"""The command as a whole process, on large files of each format."""

import csv
import json
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

from .cases import NEWS
from .corpora import load

CORPORA = {"posts": (NEWS, 6), "tweets": ("tweets", 16)}
# The subcommand, the corpus and the file's suffix.
CASES = {
    **{
        f"fit-{corpus}-{suffix}": ("fit", corpus, suffix)
        for corpus in CORPORA
        for suffix in ("csv", "jsonl", "parquet", "txt")
    },
    "predict-tweets-csv": ("predict", "tweets", "csv"),
    "keywords-tweets-csv": ("keywords", "tweets", "csv"),
}
# Every build finds the same terms with these.
_TERMS = ["--normalize", "nfc", "--segmenter", "pattern"]


@cache
def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory()


def _write(texts: list[str], path: Path) -> None:
    if path.suffix == ".parquet":
        pq.write_table(pa.table({"id": range(len(texts)), "text": texts}), path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
        elif path.suffix == ".jsonl":
            file.writelines(json.dumps({"id": n, "text": it}) + "\n" for n, it in enumerate(texts))
        else:
            file.writelines(" ".join(text.splitlines()) + "\n" for text in texts)


def _save_predictor(texts: list[str], path: Path) -> None:
    from rapidtfidf.sklearn import to_predictor

    pipeline = make_pipeline(TfidfVectorizer(), RidgeClassifier(solver="lsqr"))
    to_predictor(pipeline.fit(texts[:5000], np.arange(len(texts[:5000])) % 3)).save(path)


def prepared(name: str, directory: Path | None) -> Callable[[], Path]:
    """Write the case's files. The call runs the command, and returns the path of its output."""
    command, corpus, suffix = CASES[name]
    folder, (source, copies) = Path(_folder().name), CORPORA[corpus]
    texts = [text.strip() for text in load(source, directory) if text.strip()]
    path, model, printed = folder / f"input.{suffix}", folder / "model", folder / "printed"
    _write(texts * copies, path)
    arguments = {
        "fit": [path, *_TERMS, "-o", model],
        "predict": [model, path],
        "keywords": [path, *_TERMS],
    }[command]
    model.unlink(missing_ok=True)
    if command == "predict":
        _save_predictor(texts, model)

    def run() -> Path:
        with printed.open("wb") as output:
            line = [sys.executable, "-m", "rapidtfidf", command, *arguments]
            subprocess.run(line, stdout=output, check=True)
        return model if command == "fit" else printed

    return run

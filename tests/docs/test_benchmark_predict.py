"""The predicting cases of the benchmark, on tiny corpora. No test here judges a time."""

import gzip
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).parents[2]))

from benches import corpora, predict, report, results, tables
from benches.__main__ import NAMES, main


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("corpora")
    for name, shape in corpora.SHAPES.items():
        texts = corpora.generate(replace(shape, documents=24, lexicon=30))
        with gzip.open(directory / f"{name}.jsonl.gz", "wt") as file:
            for row, text in enumerate(texts):
                print(json.dumps({"text": text, "label": "cab"[row % 3]}), file=file)
    return directory


def record(directory, path, *names):
    main(["--corpora", str(directory), "--repeats", "1", "--record", "--only", *names], path)
    return results.read(path)


def test_the_page_shows_every_case(directory, tmp_path):
    found = record(directory, tmp_path / "results.json", "predict")["predict"]
    page = (report.DOCS / "serving.md").read_text(encoding="utf-8")
    page = report.fill(page, report.ON_SERVING, results.read() | {"predict": found})
    assert all(f"| {name} " in page for name in NAMES["predict"])
    assert "(p99 " in page


def test_a_wrong_answer_fails_the_run(directory, tmp_path, monkeypatch):
    models = predict.models("words", directory)
    monkeypatch.setitem(models, "ours", predict.models("union", directory)["ours"])
    with pytest.raises(SystemExit, match="is wrong in: request"):
        record(directory, tmp_path / "results.json", "request")


def test_the_classes_are_the_posts_labels(directory):
    assert corpora.labels(directory).tolist() == [2, 0, 1] * 8


@pytest.mark.parametrize(
    ("found", "share"),
    [([[0, 1], [1, 0]], 0), ([[0, 1], [1, 1e-11]], 0.5), ([[np.nan, 1], [1, 0]], 0.5), ([0, 1], 1)],
)
def test_an_answer_differs_if_any_of_its_numbers_does(found, share):
    assert predict.share_that_differs(np.array(found), np.array([[0, 1], [1, 0]]), 1e-12) == share


def test_a_missed_target_and_the_peers_other_answers_are_shown():
    row = {"work": "", "target": 80, "same": True, "ours": {"seconds": 1}}
    row |= {"sklearn": {"seconds": 50}, "onnxruntime": {"seconds": 70, "differs": 0.25}}
    cells = tables.predict_cells(row)
    assert [cells[head] for head in ("times faster", "over it", "its answers that differ")] == [
        "50x (misses 80x)",
        "70x",
        "25.0%",
    ]

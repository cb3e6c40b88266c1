"""Each kind of benchmark case runs and rejects wrong output, and the pages show the results.

The corpora are tiny, and no test judges a time.
"""

import gzip
import json
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import rapidtfidf
from sklearn.linear_model import LogisticRegression

from support.optional import is_lacking

if is_lacking("polars") or is_lacking("Stemmer"):
    pytest.skip("the benchmark needs polars and PyStemmer", allow_module_level=True)
sys.path.insert(0, str(Path(__file__).parents[2]))

from benches import against, builds, corpora, memory, report, results, search, serial, stream
from benches.__main__ import main

needs_glibc = pytest.mark.skipif(not memory.AVAILABLE, reason="needs Linux and glibc")


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("corpora")
    for name, shape in (corpora.SHAPES | corpora.OPTIONAL).items():
        texts = corpora.generate(replace(shape, documents=24, lexicon=30))
        with gzip.open(directory / f"{name}.jsonl.gz", "wt") as file:
            for row, text in enumerate(texts):
                print(json.dumps({"text": text, "label": row % 3}), file=file)
    return directory


@pytest.fixture
def record(directory, tmp_path):
    """Run the named cases once with `--record`, and return everything recorded so far."""

    def record(*names):
        path = tmp_path / "results.json"
        main(["--corpora", str(directory), "--repeats", "1", "--record", "--only", *names], path)
        return results.read(path)

    return record


def corrupt(monkeypatch, owner, function):
    """Make a function return values that are slightly too small."""
    original = getattr(owner, function)

    def corrupted(*args, **kwargs):
        output = original(*args, **kwargs)
        if isinstance(output, dict):
            return output | {"score": output["score"] * 0.999}
        return output * 0.999

    monkeypatch.setattr(owner, function, corrupted)


@pytest.mark.parametrize(
    ("section", "name", "owner", "function"),
    [
        ("speed", "default", rapidtfidf.TfidfVectorizer, "fit_transform"),
        ("batches", "transform-1000", rapidtfidf.TfidfVectorizer, "transform"),
        ("features", "tf-log", rapidtfidf.TextVectorizer, "fit_transform"),
        ("search", "join-posts", rapidtfidf, "nearest"),
        ("search", "load-search", rapidtfidf.Index, "search"),
        ("matching", "dedupe", rapidtfidf, "dedupe"),
        ("similarity", "similarity-index", rapidtfidf.Index, "search"),
        ("predict", "request-union", LogisticRegression, "predict_proba"),
    ],
)
def test_a_case_is_recorded_only_if_its_output_is_correct(
    record, monkeypatch, tmp_path, section, name, owner, function
):
    recorded = record(name)
    assert list(recorded[section]) == [name]

    corrupt(monkeypatch, owner, function)
    with pytest.raises(SystemExit, match=f"is wrong in: {name}"):
        record(name)
    assert results.read(tmp_path / "results.json") == recorded


def test_recording_some_cases_keeps_the_others(record, monkeypatch):
    monkeypatch.setattr(serial, "BUDGET", 0)
    first = record("serial-default")
    second = record("similarity-import")
    assert list(second["similarity"]) == ["similarity-import"]
    assert second["serial"] == first["serial"] != {}


@needs_glibc
def test_the_memory_cases_run(directory):
    (duplicates,) = (case for case in search.GROWTH_CASES if case.name == "copies-duplicates")
    assert search.measure_one_size(duplicates, "copies:50", directory, repeats=1)["same"]
    assert stream.measure_fit("partial_fit", 1_000_000, 100)["terms"] == 99


def test_comparing_builds_times_equal_outputs_and_rejects_different_ones(
    directory, tmp_path, monkeypatch, capsys
):
    current = builds.current()
    package = shutil.copytree(current.folder / "rapidtfidf", tmp_path / "rapidtfidf")
    with (package / "__init__.py").open("a", encoding="utf-8") as file:
        file.write("HashingVectorizer = CountVectorizer\n")
    monkeypatch.setattr(against, "SAMPLE", 0)
    altered = builds.Build("altered", tmp_path)
    with pytest.raises(SystemExit, match=r"same output in: hashing$"):
        against.compare(current, altered, ["tiny", "hashing"], directory, rounds=2, threads=1)
    assert re.search(r"\| tiny .* \d\.\d+ to ", capsys.readouterr().out)


@pytest.mark.parametrize("path", report.PAGES, ids=lambda path: path.name)
def test_a_page_shows_the_recorded_results(path):
    page = path.read_text(encoding="utf-8")
    assert re.findall(r"<!-- ([\w-]+) -->", page) == report.PAGES[path]
    assert report.fill(page, report.PAGES[path], results.read()) == page

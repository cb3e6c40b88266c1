"""The benchmark harness, on tiny corpora. No test here judges a time."""

import gzip
import json
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import rapidtfidf

sys.path.insert(0, str(Path(__file__).parents[2]))

from benches import (
    cases,
    corpora,
    features,
    memory,
    report,
    results,
    serial,
    stages,
    stream,
    tables,
)
from benches.__main__ import main
from benches.speed import Timer

needs_glibc = pytest.mark.skipif(not memory.AVAILABLE, reason="needs Linux and glibc")
CASES = {case.name: case for case in cases.SPEED + cases.BATCHES}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("corpora")
    for name, shape in corpora.SHAPES.items():
        with gzip.open(directory / f"{name}.jsonl.gz", "wt") as file:
            for text in corpora.generate(replace(shape, documents=24, lexicon=300)):
                print(json.dumps({"text": text}), file=file)
    return directory


@pytest.fixture
def engine(directory, monkeypatch):
    """Stand in for stages.rs, which needs a release build, and return what it will report."""
    matrix = rapidtfidf.TfidfVectorizer().fit_transform(corpora.load(cases.NEWS, directory))
    found = dict.fromkeys(stages.FLOORS | stages.ENGINE, 1.0)
    found |= {"look-up": 3.0, "count": 7.0, "columns": matrix.shape[1], "stored": matrix.nnz}
    monkeypatch.setattr(stages, "COMMAND", [sys.executable])
    monkeypatch.setattr(stages, "time_engine", lambda _: dict(found))
    return found


def record(directory, path, *names):
    main(["--corpora", str(directory), "--repeats", "1", "--record", "--only", *names], path)
    return results.read(path)


def spoil(monkeypatch, method, change):
    original = getattr(rapidtfidf.TfidfVectorizer, method)

    def spoiled(*args):
        output = original(*args)
        change(output)
        return output

    monkeypatch.setattr(rapidtfidf.TfidfVectorizer, method, spoiled)


def flip_last_bit(output):
    values = output[1] if isinstance(output, tuple) else output.data
    values[-1:] = np.nextafter(values[-1:], 2)


def test_generated_text_is_seeded_and_has_the_asked_shape():
    shape = corpora.Shape(documents=400, mean_words=50, lexicon=1000)
    documents = corpora.generate(shape)
    assert documents == corpora.generate(shape)
    assert len(documents) == 400
    assert 45 < np.mean([len(text.split()) for text in documents]) < 55


@pytest.mark.parametrize("name", CASES)
def test_every_case_gives_scikit_learns_output(directory, name):
    row = Timer(directory, repeats=2).measure(replace(CASES[name], rounds=1))
    assert tables.is_right(row)
    assert row["all_threads"]["runs"] == 2


@pytest.mark.parametrize("feature", features.FEATURES, ids=lambda feature: feature.name)
def test_every_feature_gives_what_other_libraries_work_out(directory, feature):
    assert tables.is_right(features.measure(feature, directory, repeats=1))


def test_a_feature_held_to_another_formula_gets_no_figure(directory):
    count, binary = features.FEATURES[:2]
    row = features.measure(replace(count, oracle=binary.oracle), directory, repeats=1)
    assert tables.feature_cells(row) == {"time": "WRONG OUTPUT"}


def test_the_pattern_cases_take_the_paths_they_stand_for():
    in_python = {
        name: bool(rapidtfidf.TfidfVectorizer(**CASES[name].params).python_stages())
        for name in ("pattern", "alternation", "python-pattern")
    }
    assert in_python == {"pattern": False, "alternation": False, "python-pattern": True}


@pytest.mark.parametrize(
    ("name", "method", "change"),
    [
        ("default", "fit_transform", flip_last_bit),
        ("default", "get_feature_names_out", lambda terms: terms.put(0, "not a term")),
        ("fit", "transform", flip_last_bit),
        ("transform", "transform", flip_last_bit),
        ("one-tweet", "transform", flip_last_bit),
        ("transform-one", "transform_one", flip_last_bit),
    ],
)
def test_a_wrong_output_gets_no_figure_and_fails_the_run(
    directory, tmp_path, monkeypatch, capsys, name, method, change
):
    spoil(monkeypatch, method, change)
    with pytest.raises(SystemExit, match=f"is wrong in: {name}"):
        record(directory, tmp_path / "results.json", name)
    assert f"{name} | WRONG OUTPUT |" in " ".join(capsys.readouterr().out.split())
    assert not (tmp_path / "results.json").exists()


def test_recording_some_cases_keeps_the_others(directory, tmp_path):
    path = tmp_path / "results.json"
    first = record(directory, path, "tweets")
    second = record(directory, path, "default")
    assert list(second["speed"]) == ["default", "tweets"]
    assert second["speed"]["tweets"] == first["speed"]["tweets"]


def test_results_from_other_conditions_are_not_merged(directory, tmp_path):
    path = tmp_path / "results.json"
    results.write({"conditions": results.conditions(None)}, path)
    with pytest.raises(SystemExit, match="other conditions"):
        record(directory, path, "tweets")


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["--only", "defualt"], "no such case or section: defualt"),
        (["--repeats", "0"], "at least 1"),
        (["--corpora", "nowhere"], "nowhere has no 20newsgroups.jsonl.gz"),
    ],
)
def test_a_bad_option_is_named(capsys, argv, cause):
    with pytest.raises(SystemExit):
        main(argv)
    assert cause in capsys.readouterr().err


def test_only_time_shared_among_threads_is_left_out_of_the_serial_time():
    documents = ["some words to count " * 100] * 2000
    seconds, alone = serial.time_call(CASES["default"], documents, threads=1)
    assert alone == seconds
    seconds, alone = serial.time_call(CASES["default"], documents, threads=2)
    assert 0 < alone < seconds


def test_the_prediction_follows_amdahls_law():
    row = {"one_thread": 1.0, "two_threads": 0.625, "serial": 0.2}
    cells = tables.serial_cells(row | {"ratio_target": 1.8, "share_target": 0.05})
    assert cells["two over one"] == "1.60x (misses 1.8x)"
    assert cells["share"] == "20.0% (misses 5%)"
    assert cells["predicted, 16 cores"] == "at most 4.0x"
    assert cells["predicted, 64 cores"] == "at most 4.7x"


def test_stages_timed_together_are_told_apart(directory, engine):
    seconds = {name: row["seconds"] for name, row in stages.measure(directory).items()}
    assert [seconds[name] for name in ("split", "look-up", "count")] == [1, 2, 4]
    assert seconds["whole"] - seconds["rest"] == pytest.approx(11)


def test_stages_that_make_another_matrix_fail_the_run(directory, engine):
    engine["stored"] += 1
    with pytest.raises(SystemExit, match="different sizes"):
        stages.measure(directory)


@needs_glibc
def test_the_peak_counts_freed_memory_but_not_an_earlier_peak():
    np.ones(200_000_000, np.uint8)
    before = memory.reset_peak()
    np.ones(80_000_000, np.uint8)
    assert 70e6 < memory.peak_bytes() - before < 100e6


@needs_glibc
def test_the_stream_has_the_asked_size_and_terms():
    assert sum(map(len, stream.zipf_stream(1_000_000, 100))) == 1_000_000
    assert stream.probe("partial_fit", 1_000_000, 100)["terms"] == 99


@needs_glibc
def test_the_page_and_the_chart_show_the_recorded_results(directory, tmp_path, monkeypatch, engine):
    monkeypatch.setattr(serial, "BUDGET", 0)
    names = "default", "fit-10", "serial-default", "look-up", "memory-default", "scale-default"
    recorded = record(directory, tmp_path / "results.json", *names)
    recorded["speed"]["default"]["sklearn"]["seconds"] = 4.2
    recorded["speed"]["default"]["all_threads"]["seconds"] = 0.1

    page = report.fill((report.DOCS / "performance.md").read_text(encoding="utf-8"), recorded)
    assert all(f"| {name} " in page for name in names)
    assert "42x (misses 60x)" in page
    assert report.fill(page, recorded) == page
    assert "42×" in ElementTree.fromstring(report.chart(recorded)).itertext()

"""The benchmark harness, on tiny corpora. No test here judges a time."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import rapidtfidf
import scipy.sparse as sp

sys.path.insert(0, str(Path(__file__).parents[2]))

from benches import (
    against,
    builds,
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
    worker,
    workloads,
)
from benches.__main__ import main, parse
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
    cases = [case for case in CASES.values() if case.params.get("token_pattern")]
    in_python = [c.name for c in cases if rapidtfidf.TfidfVectorizer(**c.params).python_stages()]
    assert in_python == ["re-pattern"]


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
        (["--against", "a", "b", "c"], "one commit or two"),
        (["--against", "a", "--record"], "not allowed with"),
        (["--against", "a", "--only", "fit", "memory"], "does not cover: memory"),
        (["--against", "a", "--threads", "0"], "--threads must be at least 1"),
        (["--threads", "2"], "--threads needs --against"),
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
def test_the_pages_and_the_chart_show_the_recorded_results(
    directory, tmp_path, monkeypatch, engine
):
    monkeypatch.setattr(serial, "BUDGET", 0)
    names = "default", "fit-10", "serial-default", "look-up", "memory-default", "scale-default"
    recorded = record(directory, tmp_path / "results.json", *names)
    recorded["speed"]["default"]["sklearn"]["seconds"] = 4.2
    recorded["speed"]["default"]["all_threads"]["seconds"] = 0.1

    pages = []
    for path, blocks in report.PAGES.items():
        pages.append(report.fill(path.read_text(encoding="utf-8"), blocks, recorded))
        assert report.fill(pages[-1], blocks, recorded) == pages[-1]
    summary, full, *_ = pages
    assert all(f"| {name} " in summary + full for name in names)
    assert " 42x |" in summary
    assert recorded["conditions"]["processor"] in summary
    assert "42x (misses 60x)" in full
    assert "42×" in ElementTree.fromstring(report.chart(recorded)).itertext()


@pytest.mark.parametrize("path", report.PAGES, ids=lambda path: path.name)
def test_a_page_is_up_to_date_with_the_recorded_results(path):
    page = path.read_text(encoding="utf-8")
    assert re.findall(r"<!-- (\w+) -->", page) == report.PAGES[path]
    assert report.fill(page, report.PAGES[path], results.read()) == page


FAKE_MATURIN = """
import os, pathlib, sys, zipfile

source = pathlib.Path("source.txt")
if source.read_text() == "broken":
    sys.exit("error: expected an item")
os.mkdir(sys.argv[sys.argv.index("--out") + 1])
with zipfile.ZipFile("dist/fake.whl", "w") as wheel:
    wheel.writestr("built-from", source.read_text())
    wheel.writestr("source-date", str(source.stat().st_mtime))
    wheel.writestr("target", os.environ["CARGO_TARGET_DIR"])
"""


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Three old commits, each tagged with the text of its one file, and a stand-in for maturin."""
    monkeypatch.setattr(builds, "MATURIN", [sys.executable, "-c", FAKE_MATURIN])
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z")
    git = ["git", "-C", tmp_path, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    for text in "first", "second", "broken":
        (tmp_path / "source.txt").write_text(text)
        for words in ["add", "."], ["commit", "--quiet", "-m", text], ["tag", text]:
            subprocess.run([*git, *words], check=True)
    return tmp_path


def test_each_commit_is_built_once_from_its_own_files(repository, monkeypatch):
    second, first = builds.of_commits(["second", "first"], repository)
    assert (first.folder / "built-from").read_text() == "first"
    assert (second.folder / "built-from").read_text() == "second"
    assert (first.folder / "target").read_text() == (second.folder / "target").read_text()
    monkeypatch.setattr(builds, "MATURIN", ["false"])
    assert builds.of_commits(["HEAD~2"], repository) == [first]


def test_cargo_sees_an_old_commits_files_as_new(repository):
    (build,) = builds.of_commits(["first"], repository)
    assert time.gmtime(float((build.folder / "source-date").read_text())).tm_year > 2001


@pytest.mark.parametrize("name", ["third", "first:source.txt", "--all", ""])
def test_a_bad_commit_is_named_before_anything_is_built(repository, name):
    with pytest.raises(SystemExit, match=f"'{name}' names no commit"):
        builds.of_commits(["first", name], repository)
    assert not (repository / ".builds").exists()


def test_a_failed_build_shows_why_and_is_not_kept(repository):
    with pytest.raises(SystemExit, match=r"expected an item\s+Could not build"):
        builds.of_commits(["broken"], repository)
    assert [path.name for path in (repository / ".builds").iterdir()] == ["lock"]


def result_of(name, directory):
    workload = workloads.WORKLOADS[name](directory)
    return workload.result(workload.next_call()())


@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_every_workload_has_a_steady_digest(directory, name):
    workload = workloads.WORKLOADS[name](directory)
    once, again = (worker.sample(workload, calls, check=True)["digest"] for calls in (1, 2))
    assert once == again == workloads.digest(result_of(name, directory))


@pytest.mark.parametrize("name", workloads.SECTIONS["features"])
def test_a_workload_is_the_call_of_the_feature_that_it_is_named_for(directory, name):
    (feature,) = (each for each in features.FEATURES if each.name == name)
    output = workloads.WORKLOADS[name](directory).next_call()()
    assert feature.oracle(corpora.load(feature.corpus, directory))(output)


@pytest.mark.parametrize(
    ("name", "method", "change"),
    [
        ("default", "fit_transform", flip_last_bit),
        ("default", "get_feature_names_out", lambda terms: terms.put(0, "not a term")),
        ("fit", "transform", flip_last_bit),
        ("one-tweet", "transform", flip_last_bit),
        ("transform-one", "transform_one", flip_last_bit),
        ("load", "transform", flip_last_bit),
        ("top-terms", "top_terms", lambda lists: lists[0].reverse()),
    ],
)
def test_the_least_change_of_an_output_changes_its_digest(
    directory, monkeypatch, name, method, change
):
    before = workloads.digest(result_of(name, directory))
    spoil(monkeypatch, method, change)
    assert workloads.digest(result_of(name, directory)) != before


def test_a_digest_covers_more_than_the_bytes():
    values = [
        np.zeros(2, np.int32),
        np.zeros(2, np.float32),
        np.zeros((2, 1), np.float32),
        sp.csr_matrix((1, 2)),
        sp.csr_matrix((1, 3)),
        sp.csr_array((1, 3)),
    ]
    assert len(set(map(workloads.digest, values))) == len(values)


@pytest.mark.parametrize(("name", "fits"), [("default", 3), ("first-tweet", 3), ("transform", 1)])
def test_only_a_warm_transform_keeps_its_model_between_calls(directory, monkeypatch, name, fits):
    models = []
    monkeypatch.setattr(workloads, "timed_call", lambda _case, model, _: models.append(model))
    workload = workloads.WORKLOADS[name](directory)
    for _ in range(3):
        workload.next_call()
    assert len(set(map(id, models))) == fits


class Scripted:
    """Stands in for a worker. It notes each request, and gives the digests in order."""

    def __init__(self, requests, seconds, digests="aa"):
        self.requests, self.seconds, self.digests = requests, seconds, iter(digests)

    def sample(self, _name, calls=1, check=False):
        self.requests.append((self, calls))
        return against.Sample(self.seconds, next(self.digests) if check else None)


def test_the_builds_take_turns_in_reversing_order_with_equal_calls(monkeypatch):
    monkeypatch.setattr(against, "LONGEST_SAMPLE", float("inf"))
    requests = []
    old, new = Scripted(requests, against.SAMPLE / 2), Scripted(requests, against.SAMPLE / 8)
    row = against.measure("any", old, new, rounds=3)
    assert requests[-6:] == [(each, 8) for each in (old, new, new, old, old, new)]
    assert row == {"old": [old.seconds] * 3, "new": [new.seconds] * 3}


@pytest.mark.parametrize("digests", ["ab", "ba", "bb"])
def test_the_first_and_the_last_output_are_both_compared(digests):
    row = against.measure("any", Scripted([], 1), Scripted([], 1, digests), rounds=2)
    assert row == {"fault": "OUTPUTS DIFFER"}


def test_the_ratio_is_the_median_of_the_pairs_and_not_of_the_medians():
    cells = tables.paired_cells({"old": [2, 9, 4, 5, 60], "new": [1, 3, 4, 1, 15]})
    assert cells == {
        "old": "5.0 s",
        "new": "3.0 s",
        "ratio": "3.000",
        "quartiles": "2.000 to 4.000",
    }


def test_a_comparison_has_at_least_fifteen_rounds_unless_told_otherwise():
    assert parse(["--against", "a"]).repeats >= 15
    assert parse(["--against", "a", "--repeats", "3"]).repeats == 3


def altered_build(folder, code):
    """Copy the present build, and have it run some code when it is imported."""
    package = shutil.copytree(builds.present().folder / "rapidtfidf", folder / "rapidtfidf")
    with (package / "__init__.py").open("a", encoding="utf-8") as file:
        file.write(code)
    return builds.Build(folder.name, folder)


def compare(directory, monkeypatch, capsys, commits, *options):
    """Run the command on builds that are given, and return its output and its complaint."""
    monkeypatch.setattr(against, "SAMPLE", 0)
    monkeypatch.setattr(builds, "of_commits", lambda names: [commits[name] for name in names])
    complaint = None
    try:
        main(["--corpora", str(directory), "--repeats", "2", "--against", *commits, *options])
    except SystemExit as stop:
        complaint = stop.code
    return " ".join(capsys.readouterr().out.split()), complaint


def test_a_commit_is_compared_with_the_present_build_in_the_cases_that_it_has(
    directory, tmp_path, monkeypatch, capsys
):
    commits = {"a": altered_build(tmp_path / "a", "del BM25Vectorizer, TextVectorizer, load")}
    options = "--threads", "3", "--only", "batches", "bm25-atire"
    output, complaint = compare(directory, monkeypatch, capsys, commits, *options)
    assert complaint is None
    assert "old: a, threads: 3" in output
    assert "new: present, threads: 3" in output
    assert output.count(" to ") == len(cases.BATCHES)
    assert "| bm25-atire | | | a raised AttributeError |" in output


def test_a_new_build_that_differs_or_raises_fails_the_run(directory, tmp_path, monkeypatch, capsys):
    code = """
import functools
del BM25Vectorizer
HashingVectorizer = functools.partial(HashingVectorizer, alternate_sign=False)
"""
    commits = {"a": altered_build(tmp_path / "a", ""), "b": altered_build(tmp_path / "b", code)}
    options = "--only", "hashing", "tiny", "bm25-atire"
    output, complaint = compare(directory, monkeypatch, capsys, commits, *options)
    assert complaint.endswith("same output in: hashing, bm25-atire")
    assert "| hashing | | | OUTPUTS DIFFER |" in output
    assert "| bm25-atire | | | b raised AttributeError |" in output


def test_an_installed_package_cannot_stand_in_for_a_build(tmp_path, capfd):
    with (
        pytest.raises(SystemExit, match="build empty ended with status 1"),
        against.started(builds.Build("empty", tmp_path), None, None),
    ):
        pass
    assert f"and not from {tmp_path}" in capfd.readouterr().err

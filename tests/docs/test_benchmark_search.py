"""The search cases of the benchmark, on tiny corpora. No test here judges a time."""

import gzip
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import rapidtfidf
import scipy.sparse as sp

sys.path.insert(0, str(Path(__file__).parents[2]))

from benches import brute_force, corpora, memory, report, results, search, tables, trials
from benches.__main__ import NAMES, main

needs_glibc = pytest.mark.skipif(not memory.AVAILABLE, reason="needs Linux and glibc")
GROWTHS = {growth.name: growth for growth in search.GROWTHS}
ROWS = sp.csr_matrix([[1, 0], [1, 0], [0.5, 0.5], [0, 1]])


def tiny(name):
    shape = (corpora.SHAPES | corpora.OPTIONAL)[name]
    return corpora.generate(replace(shape, documents=24, lexicon=12)) * 2


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """All corpora but `edgar_names`."""
    directory = tmp_path_factory.mktemp("corpora")
    for name in *corpora.SHAPES, "ag_news_test":
        with gzip.open(directory / f"{name}.jsonl.gz", "wt") as file:
            file.writelines(json.dumps({"text": text}) + "\n" for text in tiny(name))
    return directory


@pytest.fixture(autouse=True)
def no_peers(monkeypatch):
    """numba takes many seconds to compile bm25s."""
    monkeypatch.setattr(trials, "find_spec", lambda name: None)


@pytest.fixture
def tiny_corpora(directory, monkeypatch):
    def load(name, _directory):
        if (whole := name.partition(":")[0]) in corpora.EXTREMES:
            return corpora.load(f"{whole}:120", None)
        if name in (search.EDGAR, search.PLACES):
            return tiny(name) * 3
        return corpora.load(name, directory)

    monkeypatch.setattr(search, "load", load)


def record(directory, path, *names):
    main(["--corpora", str(directory), "--repeats", "1", "--record", "--only", *names], path)
    return results.read(path)


@pytest.mark.parametrize("race", search.RACES, ids=lambda race: race.name)
def test_every_race_gives_the_hits_of_brute_force(tiny_corpora, race):
    row = search.measure(race, None, repeats=2)
    assert tables.is_right(row)
    assert {side["runs"] for side in (row["ours"], *row["others"].values())} == {2}


@pytest.mark.parametrize("name", GROWTHS)
def test_every_growth_case_gives_the_hits_of_brute_force(tiny_corpora, name):
    trial = GROWTHS[name].prepare(search.load(GROWTHS[name].corpora[1], None))
    assert trial.is_right(trial.ours())


@pytest.mark.parametrize(
    ("document", "score", "is_right"),
    [
        ([0, 1, 2], [1, 1, 0.5], True),
        ([1, 0, 2], [1, 1, 0.5], False),
        ([0, 1], [1, 1], False),
        ([0, 1, 2, 3], [1, 1, 0.5, 0], False),
        ([0, 1, 2], [1, 1, np.nextafter(0.5, 1)], False),
    ],
    ids=["right", "tie out of order", "hit at the threshold lost", "no hit", "last bit"],
)
def test_brute_force_accepts_only_the_exact_hits(document, score, is_right):
    found = {
        "query": np.zeros(len(score)),
        "document": np.array(document),
        "score": np.array(score),
    }
    assert brute_force.has_the_best(found, ROWS[:1], ROWS, threshold=0.5) == is_right


@pytest.mark.parametrize(
    ("found", "is_right"), [([0, 0, 0, 3], True), ([0, 0, 0, 2], False), ([0, 1, 0, 3], False)]
)
def test_brute_force_accepts_only_groups_that_do_not_chain(found, is_right):
    assert brute_force.has_the_representatives(np.array(found), ROWS, 0.5) == is_right


def test_a_wrong_join_fails_the_run(directory, tmp_path, monkeypatch):
    nearest = rapidtfidf.nearest
    monkeypatch.setattr(rapidtfidf, "nearest", lambda A, B, k, **rest: nearest(A, B, k - 1, **rest))
    with pytest.raises(SystemExit, match="is wrong in: join-posts"):
        record(directory, tmp_path / "results.json", "join-posts")


def test_a_case_without_its_corpus_is_left_out(directory, tmp_path, capsys):
    recorded = record(directory, tmp_path / "results.json", "keys", "bm25-one")
    assert list(recorded["search"]) == ["bm25-one"]
    assert "keys needs edgar_names" in capsys.readouterr().err


def test_a_case_has_a_name_of_its_own():
    names = [*NAMES, *(name for section in NAMES.values() for name in section)]
    assert {names.count(name) for name in NAMES["search"] + NAMES["growth"]} == {1}


def test_the_target_is_set_against_the_fastest_peer():
    others = {"slow": {"seconds": 30}, "fast": {"seconds": 10}}
    row = {"work": "", "target": 20, "same": True, "ours": {"seconds": 1}, "others": others}
    cells = tables.search_cells(row)
    assert [cells[head] for head in ("baseline", "times faster", "also")] == [
        "fast",
        "10x (misses 20x)",
        "30x slow",
    ]


@needs_glibc
def test_the_page_shows_the_recorded_results(directory, tmp_path):
    found = record(directory, tmp_path / "results.json", "load-search", "indexing")
    recorded = results.read() | {name: found[name] for name in report.ON_SEARCH}
    page = (report.DOCS / "search.md").read_text(encoding="utf-8")
    page = report.fill(page, report.ON_SEARCH, recorded)
    assert "indexing again |" in page
    assert " 5 to 48 |" in page

"""The shell commands in the documentation work as they are written."""

import re
import shlex
import shutil
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import dask.bag
import distributed
import pytest
import rapidtfidf.dask
import scipy.sparse as sp
from rapidtfidf import _cli
from rapidtfidf.sklearn import to_predictor
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from support.children import skip_a_cluster_under_wine
from support.optional import skip_without

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
SHELL_BLOCK = re.compile(r"^```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)

with_make = pytest.mark.skipif(sys.platform == "win32", reason="needs make")


def commands_in(page):
    blocks = SHELL_BLOCK.findall((ROOT / page).read_text(encoding="utf-8"))
    return [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]


def output_of(*command, cwd=ROOT):
    run = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    assert run.returncode == 0, run.stderr
    return run.stdout


def test_no_other_page_has_commands():
    folders = "docs", "examples", "benches"
    pages = [ROOT / "README.md", *(page for name in folders for page in ROOT.glob(f"{name}/*.md"))]
    assert {page.relative_to(ROOT).as_posix() for page in pages if commands_in(page)} == {
        "README.md",
        "docs/command-line.md",
        "docs/large-corpora.md",
        "benches/README.md",
        "examples/README.md",
    }


@with_make
def test_the_readme_gives_a_demo_that_runs():
    demo, *others = (
        words for words in commands_in("README.md") if words[0] not in ("pip", "rapidtfidf")
    )
    assert "stored values" in output_of(*demo, "--old-file=build", f"BIN={BIN}")
    # That one is running now.
    assert others == [["make", "test"]]


def test_the_readme_lists_every_extra_and_installs_only_real_ones():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `(\w+)` \|", readme, re.MULTILINE)
    assert listed == list(project["optional-dependencies"])
    (installed,) = re.findall(r"pip install '\.\[(.*)\]'", readme)
    assert set(installed.split(",")) <= set(listed)


def test_the_command_line_examples(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("reviews.csv").write_text(
        "id,title,text\na,,A fine film\nb,,The fine cast\nc,Yawns,A dull film\n"
    )
    Path("orders.csv").write_text("buyer\nZenith Mill\n")
    Path("firms.csv").write_text("name,country\nAcme,US\nZenith Mills,US\nACME,US\nAcme,FR\n")
    model = make_pipeline(rapidtfidf.TfidfVectorizer(), MultinomialNB())
    to_predictor(model.fit(["fine", "dull"], ["good", "bad"])).save("sentiment.model")
    printed = {}
    for _, *words in commands_in("docs/command-line.md"):
        assert _cli.main(words) == 0
        printed[words[0]] = capsys.readouterr().out.splitlines()
    assert rapidtfidf.load("reviews.model").vocabulary_ == {"film": 0, "fine": 1}
    assert sp.load_npz("reviews.npz").shape == (3, 2)
    assert printed["keywords"][3] == "  3  dull 0.623, Yawns 0.623, film 0.474"
    assert printed["predict"][3].split() == ["c", "bad", "0.667", "0.333"]
    assert [line.split()[1] for line in printed["search"]] == ["document", "c", "a"]
    assert printed["match"][1].endswith('"Zenith Mill","Zenith Mills"')
    assert [line.split() for line in printed["dedupe"][1:]] == [["3", "1", "1.000", "ACME", "Acme"]]
    assert ["stemmer", "'english'"] in [line.split() for line in printed["info"]]


def test_the_example_scripts(tmp_path):
    shutil.copy(ROOT / "examples/data/articles.csv", tmp_path)
    search, keywords = (
        output_of(sys.executable, ROOT / script, *arguments, cwd=tmp_path)
        for _, script, *arguments in commands_in("examples/README.md")
    )
    assert "overdue" in search.lower()
    assert "tides" in keywords
    assert "tides" in (tmp_path / "keywords.svg").read_text(encoding="utf-8")


@with_make
def test_the_benchmark_commands_are_understood(tmp_path):
    """A whole run takes many minutes, so test_benchmark.py runs it on little text."""
    skip_without("polars")
    skip_without("Stemmer")
    *runs, (_, *report), (_, *languages, _), (_, *accuracy, _) = commands_in("benches/README.md")
    assert runs
    for script in languages, accuracy:
        assert "usage" in output_of(sys.executable, *script, "--help")
    for corpus in "20newsgroups", "tweets", "multilingual_news", "place_names":
        (tmp_path / f"{corpus}.jsonl.gz").touch()
    parse = "from benches.__main__ import parse"
    for words in runs:
        recipe = output_of(*words, "--dry-run", "--no-print-directory").splitlines()[-1]
        start, arguments = recipe.replace("DIR", str(tmp_path)).split("-m benches")
        assert start == ".venv/bin/python "
        parse += f"; parse({arguments.split()})"
    output_of(sys.executable, "-c", parse)

    for folder in "benches", "docs":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "docs/speedup.svg").unlink()
    output_of(sys.executable, *report, cwd=tmp_path)
    assert (tmp_path / "docs/speedup.svg").read_bytes() == (ROOT / "docs/speedup.svg").read_bytes()


def test_the_cluster_commands():
    skip_a_cluster_under_wine()
    with socket.create_server(("127.0.0.1", 0)) as unused:
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
    (_, *scheduler), (_, *worker) = commands_in("docs/large-corpora.md")
    worker = [word.replace("tcp://SCHEDULER:8786", address) for word in worker]
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host"]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *words])
        for words in ([*scheduler, *local, address], [*worker, "--no-nanny", *local, "127.0.0.1"])
    ]
    try:
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(1, timeout=60)
            texts = dask.bag.from_sequence(["red fox", "grey fox"], npartitions=2)
            fitted = rapidtfidf.dask.fit(rapidtfidf.TextVectorizer(min_df=2), texts)
        assert fitted.vocabulary_ == {"fox": 0}
    finally:
        for process in processes:
            process.kill()
            process.wait()

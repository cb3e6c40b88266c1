"""What -o may replace, and what the file that it writes holds."""

import io
import os
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from command_files import zipped
from rapidtfidf import Index, TextVectorizer, load
from rapidtfidf.sklearn import to_predictor
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

CARD = "4111111111111111"
TEXTS = ["red fox", f"red fox {CARD}", "red hen"]
WRITERS = {"model": "fit", "index": "index", "matrix": "transform words.model"}
every_writer = pytest.mark.parametrize("verb", WRITERS.values())


@pytest.fixture(autouse=True)
def files(put):
    put("a.txt", "\n".join(TEXTS))
    TextVectorizer().fit(TEXTS).save("words.model")


def written_by(save):
    save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture(scope="module")
def contents():
    pipeline = make_pipeline(TextVectorizer(), MultinomialNB()).fit(["owl", "kite"], [0, 1])
    model = written_by(pipeline[0].save)
    matrix = written_by(lambda file: sp.save_npz(file, sp.csr_array(np.eye(2))))
    return {
        "empty": b"",
        "model": model,
        "index": written_by(Index(["owl"]).save),
        "matrix": matrix,
        "predictor": written_by(to_predictor(pipeline).save),
        "table": b"text\nowl\n",
        "one byte": b"\n",
        "arrays": written_by(lambda file: np.savez(file, data=np.eye(2), labels=[0, 1])),
        "archive": zipped({"a.csv": "text\nowl\n"}),
        "part of an archive": matrix[:50],
        "model and more": model + b"a log",
        "more and matrix": b"a log" + matrix,
    }


@pytest.mark.parametrize(("kind", "verb"), WRITERS.items())
def test_only_an_empty_file_or_its_own_kind_is_replaced_without_force(
    put, command, refusal, contents, kind, verb
):
    for name, content in contents.items():
        line = f"{verb} a.txt -o {put('out.npz', content)}"
        if name not in ("empty", kind):
            assert "--force" in refusal(line), name
            assert Path("out.npz").read_bytes() == content
            line += " --force"
        command(line)
        assert (sp.load_npz("out.npz").shape[0] == 3) if kind == "matrix" else load("out.npz")
        assert Path("out.npz").read_bytes() != content


def test_a_forgotten_name_before_a_glob_loses_no_table(put, refusal):
    put("a.csv", "text\nowl\n")
    put("b.csv", b"\xff")
    assert "-o a.csv would replace a file that is not a model" in refusal("fit -o a.csv b.csv")
    assert Path("a.csv").read_text() == "text\nowl\n"


def symlink(target, name):
    with suppress(OSError if sys.platform == "win32" else ()):
        os.symlink(target, name)
    if not os.path.islink(name):
        pytest.skip("Windows needs a privilege for symbolic links, and Wine makes none")


def test_a_link_is_judged_by_its_file(put, refusal, contents):
    symlink(put("old", contents["index"]), "link")
    assert "would replace an index with a model" in refusal("fit a.txt -o link")


@every_writer
@pytest.mark.parametrize("link", [os.link, symlink])
@pytest.mark.parametrize("names", ["a.txt -o link", "link -o a.txt", "in -o a.txt", "- -o link"])
def test_an_input_under_another_name_is_never_replaced(refusal, monkeypatch, verb, link, names):
    os.mkdir("in")
    for name in "link", "in/link":
        link(os.path.abspath("a.txt"), name)
    with open("a.txt") as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert "would overwrite an input" in refusal(f"{verb} {names} --force")
    assert Path("a.txt").read_text().splitlines() == TEXTS


@pytest.mark.parametrize(
    "line",
    [
        "transform words.model a.txt -o words.model",
        "fit a.txt --stop-words list -o list",
        "index a.txt --stop-words list -o list",
        "fit a.txt in -o in/deep/empty",
    ],
)
def test_no_kind_of_input_is_replaced_by_force(put, refusal, line):
    put("list", "red")
    put("in/deep/empty", "")
    assert "would overwrite an input" in refusal(f"{line} --force")


@every_writer
def test_a_device_needs_no_force(command, verb):
    assert command(f"{verb} a.txt -o {os.devnull}") == ""


@pytest.mark.parametrize("verb", ["fit", "fit --bm25", "index", "index --tfidf"])
@pytest.mark.parametrize(
    ("flags", "pruned", "kept"),
    [("--min-df 2", CARD, "fox"), ("--max-features 2", CARD, "fox"), ("--max-df 2", "red", CARD)],
)
def test_no_pruned_term_is_written(command, verb, flags, pruned, kept):
    command(f"{verb} a.txt -o out {flags}")
    assert kept.encode() in Path("out").read_bytes()
    assert pruned.encode() not in Path("out").read_bytes()


def test_an_index_that_cannot_prune_still_learns_new_words(command):
    command("index a.txt -o out")
    index = load("out")
    index.add(["grey owl"])
    assert index.search("owl")["document"].tolist() == [3]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no sticky folders")
def test_anothers_file_in_a_sticky_folder_is_refused_before_any_reading(put, refusal, monkeypatch):
    put("shared/model", "")
    os.chmod("shared", 0o1777)
    monkeypatch.setattr(os, "geteuid", lambda: os.stat("shared").st_uid + 1)
    assert "folder is sticky" in refusal("fit missing.txt -o shared/model")

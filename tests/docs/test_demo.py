"""The demo, run as a user runs it."""

import subprocess
import sys
from pathlib import Path
from pydoc_data.topics import topics

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

DEMO = Path(__file__).parents[2] / "examples" / "demo.py"


def demo(*args):
    command = [sys.executable, "-X", "utf8", DEMO, *args]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_without_a_file_it_vectorizes_the_help_topics():
    expected = TfidfVectorizer().fit_transform(topics.values())
    rows, columns = expected.shape
    run = demo()
    assert run.returncode == 0, run.stderr
    assert f"{rows} documents x {columns:,} terms, {expected.nnz:,} stored values" in run.stdout


def test_each_line_of_a_file_is_a_document(tmp_path):
    path = tmp_path / "my notes.txt"
    path.write_bytes("thé café café\r\n\r\nthé\u2028thé".encode())
    run = demo(path)
    assert run.returncode == 0, run.stderr
    lines = run.stdout.splitlines()
    assert lines[0] == "3 documents x 2 terms, 3 stored values"
    assert [" ".join(line.split()) for line in lines[-3:]] == [
        "line 1 café 0.93, thé 0.36",
        "line 2 (no terms)",
        "line 3 thé 1.00",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"caf\xe9 au lait", "not UTF-8"),
        (b"", "empty vocabulary"),
        (b"a ! b\n", "empty vocabulary"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(tmp_path, content, cause):
    path = tmp_path / "input.txt"
    if content is not None:
        path.write_bytes(content)
    run = demo(path)
    (message,) = run.stderr.splitlines()
    assert run.returncode == 1
    assert str(path) in message
    assert cause in message

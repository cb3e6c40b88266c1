"""The rapidtfidf command: fit, transform and keywords, their flags and their errors."""

import json
import os
import subprocess
import sys

import pytest
import scipy.sparse as sp
from rapidtfidf import BM25Vectorizer, TextVectorizer, TfidfTransformer, TfidfVectorizer, load

from support.comparison import assert_same_matrix

TEXTS = ["The red foxes saw red", "", "A café hen", "NA"]
TABLE = "id,text\n" + "".join(f"{row},{text}\n" for row, text in enumerate(TEXTS))
COMMAND = [sys.executable, "-m", "rapidtfidf"]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(TABLE, encoding="utf-8")


def test_fit_and_transform_give_the_librarys_matrix(command):
    command("fit a.csv --column text -o model")
    command("transform model a.csv a.csv --column text -o out")
    assert_same_matrix(sp.load_npz("out"), TfidfVectorizer().fit(TEXTS).transform(TEXTS * 2))


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (
            "--no-lowercase --strip-accents ascii --ngram-range 1 2 --min-df 1 --max-df 0.9",
            TextVectorizer(lowercase=False, strip_accents="ascii", ngram_range=(1, 2), max_df=0.9),
        ),
        (
            "--tf log --idf none --norm none --stemmer english --segmenter script",
            TextVectorizer(tf="log", idf=None, norm=None, stemmer="english", segmenter="script"),
        ),
        (
            "--bm25 --k1 1.2 --b 0.5 --variant atire --analyzer char --max-features 3",
            BM25Vectorizer(k1=1.2, b=0.5, variant="atire", analyzer="char", max_features=3),
        ),
        (
            "--token-pattern [a-z]+ --stop-words english",
            TextVectorizer(token_pattern="[a-z]+", stop_words="english"),
        ),
    ],
)
def test_flags_are_the_vectorizers_parameters(command, flags, expected):
    command(f"fit a.csv -o model {flags}")
    assert repr(load("model")) == repr(expected)
    assert load("model").get_params() == expected.get_params()


@pytest.mark.parametrize("form", ["table", "jsonl"])
def test_control_characters_are_escaped(command, tmp_path, form):
    text = "\x1b[2J \x07 \x7f \x9b1m \u202egnp \ud800"
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": text}))
    output = command(f"keywords a.jsonl --token-pattern [^,]+ --format {form}")
    assert output.replace("\n", "").isprintable()
    assert "1b[2J" in output


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit a.csv", "required: -o"),
        ("fit absent\x1b.csv -o out", r"absent\x1b.csv: "),
        ("fit absent.csv -o out", "absent.csv: "),
        ("fit a.csv -o a.csv", "-o a.csv would overwrite an input"),
        ("fit a.csv -o .", "not a folder"),
        ("fit a.csv -o absent/out", "no folder absent"),
        ("fit a.csv -o out --min-df 3", "lower --min-df or raise --max-df"),
        ("fit a.csv -o out --min-df 9", "--min-df is more than the 4 documents"),
        ("fit a.csv -o out --stemmer analyzer", "not 'analyzer'"),
        ("fit a.csv -o out --quote xx", "one character or 'none'"),
        ("fit a.csv -o -", "name of a file"),
        ("keywords - -", "only once"),
        ("fit a.csv -o out --ngram-range 2 1", "for --ngram-range: the least n comes first"),
        ("fit a.csv -o out --min-df 9", "fewer than --min-df's 9"),
        ("fit a.csv -o out --max-df 1.5", "--max-df must be"),
        ("fit a.csv -o out --ngram-range 2 1", "--ngram-range"),
        ("fit a.csv -o out --stemmer klingon", "--stemmer must be 'arabic'"),
        ("fit a.csv -o out --token-pattern (", "--token-pattern: not a regular expression"),
        ("fit a.csv -o out --token-pattern zebra", "--token-pattern"),
        ("fit a.csv -o out --k1 2", "--k1 needs --bm25"),
        ("fit a.csv -o out --bm25 --tf log", "--tf does not go with --bm25"),
        ("fit a.csv -o out --encoding zlib", "--encoding"),
        ("fit a.csv -o out --delimiter ;;", "--delimiter"),
        ("keywords a.csv -k 0", "at least 1"),
        ("transform a.csv a.csv -o out", "a.csv is not a rapidtfidf model"),
    ],
)
def test_an_error_names_its_cause_and_writes_nothing(refusal, tmp_path, line, cause):
    assert cause in refusal(line)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == [TABLE]


def test_a_late_error_leaves_the_earlier_output(command, refusal, tmp_path):
    command("fit a.csv -o model")
    (tmp_path / "out").write_text("earlier")
    (tmp_path / "b.csv").write_text("id,text\n" + "1,fox\n" * 5000 + "1,fox,hen\n")
    assert "b.csv: line 5002 has 3 cells" in refusal("transform model a.csv b.csv -o out --force")
    assert (tmp_path / "out").read_text() == "earlier"


def test_a_model_for_counts_is_refused(refusal):
    TfidfTransformer().fit([[1]]).save("model")
    assert "takes counts" in refusal("transform model a.csv -o out")


def test_a_reader_may_stop_early(tmp_path):
    (tmp_path / "a.txt").write_text("red fox\n" * 50_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "keywords", "a.txt"], **pipes) as process:
        assert process.stdout.readline().split() == [b"row", b"keywords"]
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar():
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([*COMMAND, "fit", "a.csv", "-o", "model"], stderr=terminal, check=True)
    os.close(terminal)
    assert b"a.csv:   0%|" in os.read(screen, 1000)
    os.close(screen)

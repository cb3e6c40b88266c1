"""Where the command ends a line, what it makes of a blank one, and which it cannot decode."""

import gzip
import json
import re
import tracemalloc

import pytest
import scipy.sparse as sp
from command_files import parquet, read, read_and_warnings, stream
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rapidtfidf import load
from rapidtfidf._cli import main
from rapidtfidf._cli.readers import formats


@pytest.mark.parametrize(
    ("name", "content", "flags", "expected"),
    [
        ("a.txt", "red fox\r\r\ngrey\rhen\r\r\n", "--line-ends lf", ["red fox", "grey\rhen"]),
        ("a.txt", "red fox\n\rgrey hen\n\r", "--line-ends lf", ["red fox", "grey hen"]),
        ("a.txt", "red fox\r\rgrey hen\r", "--blank-lines keep", ["red fox", "", "grey hen"]),
        ("a.txt", "a\rb\rc\nd\r\ne", "--line-ends any", list("abcde")),
        ("a.csv", 'id,text\r\r\n1,grey\r2,"a\rb"\r\r\n', "--line-ends any", ["grey", "a\nb"]),
        ("a.csv", 'text\n"a\rb"\nc', "", ["a\nb", "c"]),
        ("a.csv", "id,text\n1,grey\rhen\n", "--line-ends lf", ["grey\rhen"]),
        ("a.csv", 'text\r"a\r\nb"\rc\r', "", ["a\nb", "c"]),
        ("a.jsonl", '{"text":\r"a"}\r\r\n{"text": "b"}\n', "--line-ends lf", ["a", "b"]),
        ("a.jsonl", '{"text": "fox"}\r{"text": "hen"}\r', "", ["fox", "hen"]),
    ],
)
def test_any_line_end_ends_a_record_unless_a_flag_says(put, name, content, flags, expected):
    assert read_and_warnings(f"{put(name, content)} {flags}") == (expected, [])


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_lines_are_streamed(put, end):
    put("-", ("fox " * 250 + end) * 30_000)
    tracemalloc.start()
    try:
        assert sum(1 for _ in stream("-")) == 30_000
        assert tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.text("a€\r\n"), st.integers(1, 5), st.sampled_from(["utf-8", "utf-16"]))
def test_lines_do_not_depend_on_blocks(put, monkeypatch, text, block, encoding):
    monkeypatch.setattr(formats, "BLOCK", block)
    *lines, last = re.split(r"\r{0,2}\n|\r", text)
    put("-", text.encode(encoding))
    flags = f"--encoding {encoding} --blank-lines keep --line-ends any --input-format text"
    assert read("-", *flags.split()) == lines + [last] * bool(last)


# The records by default, and with keep.
BLANKS = {
    "one-column": ("a.csv", "\ntext\na\n\n \nb\n", "", "a__b", "a__b"),
    "last-null": ("a.csv", "text\na\nb\n\n", "", "ab_", "ab_"),
    "first-null": ("a.csv", "\na\nb\n", "--no-header --column 1", "_ab", "_ab"),
    "row-of-nulls": ("a.csv", "id,text\n1,a\n,\n3,b\n", "", "a_b", "a_b"),
    "two-columns": ("a.csv", "id,text\n1,a\n\n3,b\n", "", "ab", "a_b"),
    "json": ("a.jsonl", '{"text": "a"}\n\n{"text": "b"}\n', "", "ab", "a_b"),
    "text-within": ("a.txt", "a\n\nb\n", "", "a_b", "a_b"),
    "text-at-the-end": ("a.txt", "a\n\nb\n\n\n", "", "a_b", "a_b__"),
    "text-below-a-title": ("a.txt", "T\ra\rb\r\r", "--skip-lines 1", "ab", "ab_"),
}


@pytest.mark.parametrize(("name", "content", "flags", "usual", "kept"), BLANKS.values(), ids=BLANKS)
def test_blank_lines_are_kept_or_skipped_on_request(put, name, content, flags, usual, kept):
    def letters(more):
        documents, warnings = read_and_warnings(f"{put(name, content)} {flags} {more}")
        return "".join(each or "_" for each in documents), warnings

    assert letters("--blank-lines keep") == (kept, [])
    assert letters("--blank-lines skip") == ("ab", [])
    documents, warnings = letters("")
    assert documents == usual
    assert len(warnings) == ("_" in usual)
    assert all(it.startswith(f"{usual.count('_')} of") and "--blank-lines" in it for it in warnings)


COLUMNS = {"id": ["a", None, "c", "d"], "text": ["red fox", None, "", "red fox"]}
WITH_A_BLANK = {
    "a.csv": "id,text\na,red fox\n,\nc,\nd,red fox\n",
    "a.json": json.dumps(
        [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]
    ),
    "a.parquet": parquet(**COLUMNS),
}


@pytest.mark.parametrize("name", WITH_A_BLANK)
def test_a_blank_record_keeps_its_row_and_counts_in_no_fit(put, capsys, name):
    def run(line):
        assert main(line.split()) == 0
        output = capsys.readouterr()
        (warning,) = output.err.splitlines()
        assert "1 of 4 records is blank" in warning
        return list(map(json.loads, output.out.splitlines()))

    run(f"fit {put(name, WITH_A_BLANK[name])} -o model")
    assert load("model").n_documents_ == 3
    run(f"transform model {name} -o out.npz")
    assert sp.load_npz("out.npz").indptr.tolist() == [0, 2, 2, 2, 4]
    run(f"index {name} -o index")
    assert len(load("index")) == 3
    assert load("index").search("fox")["document"].tolist() == [0, 3]
    assert main(f"fit {name} -o model --blank-lines skip".split()) == 0
    assert load("model").n_documents_ == 3
    rows = run(f"keywords {name} --id-column id --format jsonl")
    assert [row["row"] for row in rows] == COLUMNS["id"]
    (pair,) = run(f"dedupe {name} --format jsonl")
    assert (pair["row"], pair["representative"]) == (4, 1)


@pytest.mark.parametrize(
    ("name", "content", "flags", "line"),
    [
        ("a.txt", b"\xe9", "", 1),
        ("a.txt", b"fox\n" * 50_000 + b"caf\xe9\nhen\n", "", 50_001),
        ("a.txt", b"fox\r" * 50_000 + b"caf\xe9\rhen\r", "", 50_001),
        ("-", b"a\r\r\nb\rc\r\r\n\xe9\r\r\n", "--skip-lines 1 --line-ends lf", 3),
        ("a.txt", b"fox\ncut \xe2\x82", "", 2),
        ("a.txt", b"fox\n\x81\n", "--encoding cp1252", 2),
        ("a.txt", "a\nਊ\n".encode("utf-16-be") + b"\xdc\0\0a", "--encoding utf-16-be", 3),
        ("a.txt", "fox\n".encode("utf-16-le"), "--encoding utf-16", 1),
        ("a.csv", b'text\n"a\nb"\n"c\n\xe9"\n', "", 5),
        ("a.jsonl.gz", gzip.compress(b'{"text": "a"}\n{"text": "\xe9"}\n'), "", 2),
        ("in/a", b"fox\n\xe9\n", "", 2),
    ],
    ids=lambda each: "bytes" if isinstance(each, bytes) else None,
)
def test_a_bad_byte_is_reported_with_its_line(put, refusal, name, content, flags, line):
    message = refusal(f"keywords {put(name, content).partition('/')[0]} {flags}")
    assert f": line {line} cannot be decoded" in message
    assert "--encoding" in message

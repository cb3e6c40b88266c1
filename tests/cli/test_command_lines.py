"""Where the command ends a line, what it makes of a blank one, and which it cannot decode."""

import gzip
import tracemalloc

import pytest
from command_files import read, read_and_warnings, stream
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rapidtfidf._cli import _lines


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "red fox\r\r\ngrey\rhen\r\r\n", ["red fox", "grey\rhen"]),
        ("a.txt", "red fox\n\rgrey hen\n\r", ["red fox", "grey hen"]),
        ("a.txt", "red fox\r\rgrey hen\r", ["red fox", "", "grey hen"]),
        ("a.txt", '"a\rb\n"c\rd\n', ['"a\rb', '"c\rd']),
        ("a.csv", 'id,text\r\r\n1,grey\rhen\r\r\n2,"a\rb"\r\r\n', ["grey\nhen", "a\nb"]),
        ("a.csv", "text\r\r\nfox\r\r\ngrey\rhen\r\r\n", ["fox", "grey\nhen"]),
        ("a.csv", 'text\r"a\r\nb"\rc\r', ["a\nb", "c"]),
        ("a.tsv", "text\r\tid\nfox\t1\r2\n", ["fox"]),
        ("a.jsonl", '{"text":\r"fox"}\r\r\n{"text": "hen"}\n', ["fox", "hen"]),
        ("a.jsonl", '{"text": "fox"}\r{"text": "hen"}\r', ["fox", "hen"]),
    ],
)
def test_returns_end_records_only_where_no_newline_does(put, name, content, expected):
    assert read_and_warnings(put(name, content)) == (expected, [])


@pytest.mark.parametrize("name", ["a.txt", "-"])
def test_the_first_newline_may_come_late(put, name):
    first = "fox\r" * 1_200_000 + "hen"
    assert read(put(name, first + "\nowl\n")) == [first, "owl"]


def test_one_line_with_returns_gets_a_warning(put):
    documents, (warning,) = read_and_warnings(put("a.txt", "fox\rhen\n"))
    assert documents == ["fox\rhen"]
    assert warning.startswith("a.txt: it is one line")


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_lines_are_streamed(put, end):
    put("-", ("fox " * 250 + end) * 30_000)
    tracemalloc.start()
    try:
        assert sum(1 for _ in stream("-")) == 30_000
        assert tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore:it is one line")
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.text("a€\r\n"), st.integers(1, 5), st.sampled_from(["utf-8", "utf-16"]))
def test_lines_do_not_depend_on_blocks(put, monkeypatch, text, block, encoding):
    monkeypatch.setattr(_lines, "_BLOCK", block)
    *lines, last = (line.strip("\r") for line in text.split("\n" if "\n" in text else "\r"))
    put("-", text.encode(encoding))
    assert read("-", "--encoding", encoding, "--blank-lines", "keep") == lines + [last] * bool(last)


# The documents by default and with keep, and the line that the warning names.
BLANKS = {
    "one-column": ("a.csv", "\ntext\na\n\n \nb\n", "", "ab", "a__b", 4),
    "last-null": ("a.csv", "text\na\nb\n\n", "", "ab", "ab_", 4),
    "first-null": ("a.csv", "\na\nb\n", "--no-header --column 1", "ab", "_ab", 1),
    "row-of-nulls": ("a.csv", "id,text\n1,a\n,\n3,b\n", "", "ab", "a_b", 3),
    "two-columns": ("a.csv", "id,text\n1,a\n\n3,b\n", "", "ab", "a_b", None),
    "json": ("a.jsonl", '{"text": "a"}\n\n{"text": "b"}\n', "", "ab", "a_b", None),
    "text-within": ("a.txt", "a\n\nb\n", "", "a_b", "a_b", None),
    "text-at-the-end": ("a.txt", "a\n\nb\n\n\n", "", "a_b__", "a_b__", 4),
    "text-below-a-title": ("a.txt", "T\ra\rb\r\r", "--skip-lines 1", "ab_", "ab_", 4),
}


@pytest.mark.parametrize(
    ("name", "content", "flags", "usual", "kept", "line"), BLANKS.values(), ids=BLANKS
)
def test_blank_lines_are_kept_or_skipped_on_request(put, name, content, flags, usual, kept, line):
    def letters(more):
        documents, warnings = read_and_warnings(f"{put(name, content)} {flags} {more}")
        return "".join(each or "_" for each in documents), warnings

    assert letters("--blank-lines keep") == (kept, [])
    assert letters("--blank-lines skip") == ("ab", [])
    documents, warnings = letters("")
    assert documents == usual
    assert len(warnings) == bool(line)
    assert all(f"{name}: line {line} " in each and "--blank-lines" in each for each in warnings)


def test_blank_lines_in_many_parts_get_one_warning(put):
    for n in range(3):
        put(f"out.csv/{n}.part", "text\n" + "fox\n" * n + "\nhen\n")
    _, (warning,) = read_and_warnings("out.csv")
    assert "0.part: line 2 is blank" in warning


def test_a_row_of_nulls_at_the_end_of_a_part_gets_a_warning(put):
    put("out.csv/0.part", "id,text\n1,fox\n,\n")
    put("out.csv/1.part", "id,text\n3,hen\n")
    _, (warning,) = read_and_warnings("out.csv")
    assert "0.part: line 3 has only empty cells" in warning


@pytest.mark.parametrize(
    ("name", "content", "flags", "line"),
    [
        ("a.txt", b"\xe9", "", 1),
        ("a.txt", b"fox\n" * 50_000 + b"caf\xe9\nhen\n", "", 50_001),
        ("a.txt", b"fox\r" * 50_000 + b"caf\xe9\rhen\r", "", 50_001),
        ("-", b"a\r\r\nb\rc\r\r\n\xe9\r\r\n", "--skip-lines 1", 3),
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

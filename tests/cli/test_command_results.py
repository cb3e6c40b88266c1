"""Results as a table, JSON Lines and CSV."""

import csv
import io
import json
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidtfidf._cli import output


@pytest.fixture
def written(capsys):
    def written(form, names, *batches):
        output.write(form, names.split(), batches, rounded=["score"])
        return capsys.readouterr().out

    return written


def test_a_table_lines_up_on_the_screen(written):
    first = [["東京", "e\u0301"], [0.12345, None], [1.0, 0.25]]
    assert written("table", "name id score", first, [["Bergen"], [7], [10]]).splitlines() == [
        "name       id  score",
        "東京  0.12345  1.000",
        "e\u0301              0.250",
        "Bergen        7  10.000",
    ]


def test_a_long_cell_is_whole_and_leaves_the_others_narrow(written):
    _, long, short = written("table", "a b", [["x" * 500, "y"], ["1", "2"]]).splitlines()
    assert (long, short) == ("x" * 500 + "  1", "y".ljust(40) + "  2")


@pytest.mark.parametrize("form", ["table", "jsonl"])
def test_control_characters_can_neither_act_nor_end_a_line(written, form):
    output = written(form, "text", [["\x1b[2J \n \r \x9b1m \u202e \u2028 \ud800"]])
    assert output.count("\n") == (2 if form == "table" else 1)
    assert output.replace("\n", "").isprintable()


def test_json_lines_keep_types_and_every_digit(written):
    lines = written("jsonl", "id score", [["7", 7], [0.1 + 0.2, 1.0]], [[None], [0.5]])
    assert list(map(json.loads, lines.splitlines())) == [
        {"id": "7", "score": 0.1 + 0.2},
        {"id": 7, "score": 1.0},
        {"id": None, "score": 0.5},
    ]


def test_csv_quotes_text_alone_under_one_header(written):
    output = written("csv", "id score", [["7", -7], [0.1 + 0.2, 1]], [[None, True], [0.5, 2]])
    assert output == '"id","score"\n"7",0.30000000000000004\n-7,1\n,0.5\ntrue,2\n'


@pytest.mark.parametrize(
    ("texts", "guard"),
    [
        (["=1+1", "+1", "-1", "@A1", "\tx", "\rx", " =1", "\n\u00a0@A1", " \tx"], "'"),
        (["a=1", "", " a", 'a","=1', "a\n=1", "a;=1", "'a"], ""),
    ],
)
def test_csv_keeps_formulas_as_text(written, texts, guard):
    _, *rows = csv.reader(io.StringIO(written("csv", "text", [texts]), newline=""))
    assert rows == [[guard + text] for text in texts]


@pytest.mark.parametrize(
    ("is_terminal", "cell"),
    [(True, r"\x1b]0;x\x07\r\n\x9b1m é"), (False, "\x1b]0;x\x07\r\n\x9b1m é")],
    ids=["terminal", "file"],
)
def test_csv_has_escapes_for_control_characters_only_on_a_terminal(monkeypatch, is_terminal, cell):
    monkeypatch.setattr(sys, "stdout", screen := io.StringIO())
    screen.isatty = lambda: is_terminal
    text = "\x1b]0;x\x07\r\n\x9b1m é"
    output.write("csv", [text], [[[text]]])
    assert screen.getvalue() == f'"{cell}"\n' * 2


def test_csv_is_utf8_in_any_locale(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(sink := io.BytesIO(), "cp1252", newline=""))
    output.write("csv", ["text"], [[["東京"]]])
    sys.stdout.flush()
    assert sink.getvalue().decode() == '"text"\n"東京"\n'


@pytest.mark.parametrize(
    ("form", "expected"), [("table", "a  b\n"), ("jsonl", ""), ("csv", '"a","b"\n')]
)
def test_no_rows_leave_the_header(written, form, expected):
    assert written(form, "a b") == written(form, "a b", [[], []]) == expected


@pytest.mark.parametrize("form", output.FORMATS)
def test_a_batch_is_printed_before_the_next_is_made(capsys, form):
    def batches():
        yield [["first"]]
        assert "first" in capsys.readouterr().out
        yield [["second"]]

    output.write(form, ["text"], batches())
    assert "second" in capsys.readouterr().out


@given(st.lists(st.floats() | st.integers(0, 60_000).map(lambda n: n / 2000)), st.booleans())
def test_numbers_are_rounded_as_python_rounds_them(numbers, is_single):
    with np.errstate(all="ignore"):
        array = np.array(numbers).astype(np.float32 if is_single else np.float64)
    assert output.to_three_places(array) == [f"{number:.3f}" for number in array.tolist()]


TEXT = st.text('a=" \n\t,[]%\0é')
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT


@given(
    st.one_of(st.lists(it, min_size=1) for it in (TEXT, st.floats(), SCALARS, st.lists(SCALARS)))
)
def test_a_column_is_written_as_each_of_its_cells_would_be(values):
    assert output._json_column(values) == list(map(json.dumps, values))
    assert list(output._csv_column(values)) == list(map(output._csv_cell, values))

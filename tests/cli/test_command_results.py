"""Results as a table, JSON Lines and CSV."""

import csv
import io
import json
import sys

import numpy as np
import plain_output
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidtfidf import _core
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


# Any character, with more of those that some format treats specially.
TEXT = st.text(
    st.sampled_from('a=-" \n\t\r,\\\0\x7f\x1c\xa0é東\u0301\u200d\U000e0001')
    | st.characters(exclude_categories=()),
    max_size=50,
)
NUMBERS = st.floats() | st.floats(width=32) | st.integers(0, 60_000).map(lambda n: n / 2000)
SCALARS = st.none() | st.booleans() | st.integers() | TEXT


@st.composite
def results(draw):
    kinds = st.sampled_from([TEXT, st.integers(), SCALARS, st.lists(SCALARS, max_size=3)])
    columns = draw(st.lists(kinds, min_size=1, max_size=3))
    batches = [
        [draw(st.lists(kind, min_size=size, max_size=size)) for kind in columns]
        for size in draw(st.lists(st.integers(1, 3), min_size=1, max_size=3))
    ]
    return [draw(TEXT) + str(at) for at in range(len(columns))], batches


def printed(form, names, batches, is_rounded=False):
    printer = _core.Printer(form, names, rounded=[is_rounded] * len(names), is_terminal=False)
    return "".join(map(printer.lines, batches))


@pytest.mark.parametrize("form", output.FORMATS)
@given(results())
def test_rows_are_printed_as_plain_python_prints_them(form, rows):
    lines = getattr(plain_output, form)(*rows)
    assert printed(form, *rows) == "".join(line + "\n" for line in lines)


def test_a_number_has_an_exponent_where_python_gives_it_one():
    numbers = [1e-4, 9.5e-5, -1e-7, 1e15, 1e16, 1.25e300, -0.0]
    assert printed("csv", ["n"], [[numbers]]).split()[1:] == list(map(repr, numbers))


@given(st.lists(NUMBERS))
def test_numbers_are_exact_or_rounded_as_python_rounds_them(numbers):
    for form in output.FORMATS:
        text = printed(form, ["n"], [[numbers]]).replace('{"n": ', "").replace("}", "")
        cells = text.split()[form != "jsonl" :]
        assert [repr(float(cell)) for cell in cells] == list(map(repr, numbers))
    _, *cells = printed("table", ["n"], [[numbers]], is_rounded=True).split()
    assert cells == list(map(plain_output.rounded, numbers))


@given(st.lists(st.lists(st.tuples(TEXT, NUMBERS), max_size=3)))
def test_keywords_are_joined_as_plain_python_joins_them(rows):
    found = {
        "document": np.repeat(np.arange(len(rows)), list(map(len, rows))),
        "word": np.array([word for row in rows for word, _ in row], object),
        "weight": np.array([weight for row in rows for _, weight in row]),
    }
    assert list(_core.keywords_as_text(found, len(rows))) == list(map(plain_output.keywords, rows))


def test_every_character_has_the_escape_and_the_width_that_python_gives_it():
    characters = "".join(map(chr, range(sys.maxunicode + 1)))
    assert _core.printable(characters) == plain_output.printable(characters)
    cells = [c for c in characters if c.isprintable()]
    rows = ["a", "b"], [[cells, cells]]
    assert printed("table", *rows).split("\n")[:-1] == list(plain_output.table(*rows))


@pytest.mark.parametrize("columns", [[[1]], [[1], [1, 2]], [[1], [1], [1]]])
def test_columns_that_do_not_fit_the_names_are_refused(columns):
    with pytest.raises(ValueError, match="each name needs a column"):
        printed("csv", ["a", "b"], [columns])

"""Each optional dependency does its job. CI runs this with the oldest allowed versions too."""

import io
import sys

import pandas as pd
import pyarrow as pa
import pytest
from rapidtfidf import HashingVectorizer, TextVectorizer, TfidfVectorizer, _cli

from support.comparison import assert_same_matrix

TEXTS = ["The red fox, and the hen", "", "Ünï 東京 😀", "red hen"]

COLUMNS = {
    "pandas-object": lambda texts: pd.Series(texts, dtype=object),
    "pandas-python": lambda texts: pd.Series(texts, dtype="string[python]"),
    "pandas-pyarrow": lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
    "pandas-array": lambda texts: pd.array(texts, dtype="string[pyarrow]"),
    "pandas-index": lambda texts: pd.Index(texts, dtype="string[pyarrow]"),
    "pandas-arrow": lambda texts: pd.Series(texts, dtype=pd.ArrowDtype(pa.large_string())),
    "pandas-category": lambda texts: pd.Series(texts, dtype="category"),
    "arrow": pa.array,
    "arrow-dictionary": lambda texts: pa.array(texts).dictionary_encode(),
    "arrow-chunked": lambda texts: pa.chunked_array([texts[:1], [], texts[1:]], pa.string()),
}
every_column = pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)


@every_column
@pytest.mark.parametrize("kind", [TfidfVectorizer, HashingVectorizer])
@pytest.mark.parametrize("parameters", [{}, {"preprocessor": str.upper}], ids="-".join)
def test_a_column_is_read_as_a_list_is(column, kind, parameters):
    expected = kind(**parameters).fit_transform(TEXTS)
    assert_same_matrix(kind(**parameters).fit_transform(column(TEXTS)), expected)


@every_column
def test_a_null_in_a_column_is_missing(column):
    assert_same_matrix(
        TextVectorizer(missing="empty").fit_transform(column([None, *TEXTS])),
        TextVectorizer().fit_transform(["", *TEXTS]),
    )


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_a_progress_bar(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts.txt").write_text("red fox\nred hen\n")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    assert _cli.main(["fit", "texts.txt", "-o", "model"]) == 0
    assert "texts.txt:   0%" in terminal.getvalue()

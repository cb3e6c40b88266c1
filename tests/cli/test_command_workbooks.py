"""The command reads a sheet of a workbook as it would the same table in CSV."""

import datetime
import io
import json

import pytest
from command_files import read

pytest.importorskip("python_calamine")
openpyxl = pytest.importorskip("openpyxl")

ROWS = [["Notes"], [], ["ID", "Text"], [7, 'red "fox",\ntwice'], [8.5, 2020], [9, None]]
TEXTS = ['red "fox",\ntwice', "2020", ""]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(sink := io.BytesIO())
    return sink.getvalue()


def test_the_only_sheet_with_cells_is_read(put):
    assert read(put("a.xlsx", workbook(notes=ROWS))) == TEXTS
    assert read(put("-", workbook(notes=ROWS)), "--input-format", "excel") == TEXTS
    assert read("a.xlsx", "--no-header", "--column", 2, "--skip-lines", 3) == TEXTS


def test_cells_are_read_as_text(put, command):
    put("a.xlsx", workbook(notes=[*ROWS, [True, "a"], [datetime.date(2020, 1, 2), "hen"]]))
    lines = command("keywords a.xlsx --id-column id --format jsonl").splitlines()
    assert [json.loads(line)["row"] for line in lines] == ["7", "8.5", "9", "TRUE", "2020-01-02"]


def test_one_of_several_sheets_must_be_chosen(put, refusal):
    put("a.xlsx", workbook(Old=[["text"], ["hen"]], New=ROWS))
    assert "--sheet among 'Old', 'New'" in refusal("keywords a.xlsx")
    assert "no sheet 'x'; --sheet can be" in refusal("keywords a.xlsx --sheet x")
    assert read("a.xlsx", "--sheet", "new") == TEXTS


def test_a_workbook_that_cannot_be_read_is_refused(put, refusal):
    content = workbook(notes=ROWS)
    assert "not a workbook that can be read" in refusal(f"keywords {put('a.xlsx', content[:-99])}")
    assert "--input-format excel" in refusal(f"keywords {put('a', content)}")


def test_a_stray_cell_in_the_far_corner_is_refused(put, refusal):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "text"
    book.save(put("a.xlsx", ""))
    assert "limit exceeded" in refusal("keywords a.xlsx")

"""Ids and keys are read beside the text, in every format."""

import datetime
import decimal
import gzip
import json

import pytest
from command_files import parquet
from rapidtfidf._cli import _arguments, _corpus

TEXTS, KEYS = ["Oslo", "", "Lima", "Pune"], ["47", "", "51", "91"]
TABLE = "Key,text,ID\n47 ,Oslo,7\n,,8\n51,Lima,9\n91,Pune,10\n"
COLUMNS = {"key": [47, None, 51.0, 91], "text": ["Oslo", None, "Lima", "Pune"], "id": [7, 8, 9, 10]}
LINES = "".join(
    json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n"
    for row in zip(*COLUMNS.values(), strict=True)
)


def read(line):
    return _corpus.whole(_arguments.parse(["dedupe", *line.split()]))


@pytest.mark.parametrize(
    ("name", "content", "flags", "kind"),
    [
        ("a.csv", TABLE, "", str),
        ("a.tsv.gz", gzip.compress(TABLE.replace(",", "\t").encode(), mtime=0), "", str),
        ("a.csv", "Cities\n" + TABLE.replace(",", ";"), "", str),
        ("a.csv", TABLE.replace(",,", r"\N,\N,"), "--escape \\", str),
        ("-", TABLE, "--column text", str),
        ("a.jsonl", LINES, "", int),
        ("a.parquet", parquet(**COLUMNS), "", int),
    ],
    ids=["csv", "gzip", "title", "nulls", "pipe", "jsonl", "parquet"],
)
def test_ids_keep_their_type_and_keys_are_text(put, name, content, flags, kind):
    corpus = read(f"{put(name, content)} --id-column id --key-column key {flags}")
    assert corpus == _corpus.Corpus(TEXTS, [kind(number) for number in COLUMNS["id"]], KEYS)


def test_columns_may_be_numbers(put):
    put("a.csv", "a;Oslo;47\nb;Lima;51\n")
    corpus = read("a.csv --no-header --column 2 --id-column 1 --key-column 3")
    assert corpus == _corpus.Corpus(["Oslo", "Lima"], ["a", "b"], ["47", "51"])


@pytest.mark.parametrize("flag", ["--id-column", "--key-column"])
def test_the_text_may_serve_twice(put, flag):
    corpus = read(f"{put('a.parquet', parquet(text=['Oslo']))} {flag} text")
    assert corpus.texts == (corpus.keys or corpus.ids) == ["Oslo"]


def test_each_part_has_its_own_order_of_columns(put):
    put("t/part-00000.csv", "id,text\na,Oslo\n")
    put("t/part-00001.csv", "text,id\nLima,b\n")
    assert read("t --id-column id") == _corpus.Corpus(["Oslo", "Lima"], ["a", "b"], None)


def test_a_whole_file_is_known_by_its_path(put):
    put("notes/a.txt", "Oslo")
    put("notes/more/b.txt", "Lima")
    assert read("notes --id-column path").ids == ["notes/a.txt", "notes/more/b.txt"]


def test_rows_are_numbered_across_files_and_batches(put):
    args = _arguments.parse(["dedupe", put("a.txt", "a\nb\nc\n"), "a.txt"])
    assert [list(batch.ids) for batch in _corpus.batches(args, 4)] == [[1, 2, 3, 4], [5, 6]]


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "id,text\n\n"), ("a.jsonl", "\n")], ids=["csv", "jsonl"]
)
def test_a_blank_line_that_is_kept_has_no_id(put, name, content):
    corpus = read(f"{put(name, content)} --id-column id --key-column id --blank-lines keep")
    assert corpus == _corpus.Corpus([""], [None], [""])


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (2**63 - 1, 2**63 - 1),
        (1.5, 1.5),
        (float("nan"), None),
        (b"\x00\xff", "00ff"),
        (decimal.Decimal("1.50"), "1.50"),
        (datetime.date(2020, 1, 2), "2020-01-02"),
    ],
)
def test_any_single_value_of_parquet_is_an_id(put, stored, expected):
    put("a.parquet", parquet(text=["Oslo"], id=[stored]))
    assert read("a.parquet --id-column id").ids == [expected]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a.csv --id-column no", "a.csv: no column 'no'; --id-column can be 'Key', 'text', 'ID'"),
        ("a.jsonl --key-column no", "line 1 has no key 'no'; --key-column can be 'text', 'id'"),
        ("a.jsonl --id-column id", "line 1 has [1] for 'id', which is not a single value"),
        ("a.parquet --id-column no", "no column 'no'; --id-column can be"),
        ("a.parquet --key-column id", "not a single value; see --key-column"),
        ("a.csv --no-header --column 2 --id-column id", "--id-column must be a number"),
        ("a.csv --no-header --column 2 --id-column 4", "line 1 has no column 4"),
        ("notes/a.txt --id-column id", "plain text, which has no column 'id'"),
        ("notes --id-column id", "--id-column can only be 'path'"),
    ],
)
def test_a_column_that_cannot_be_read_is_named_by_its_flag(put, refusal, line, cause):
    put("a.csv", TABLE)
    put("a.jsonl", '{"text": "Oslo", "id": [1]}')
    put("a.parquet", parquet(text=["Oslo"], id=[[1]]))
    put("notes/a.txt", "Oslo")
    assert cause in refusal(f"dedupe {line}")

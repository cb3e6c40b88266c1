"""Ids and keys are read beside the text, in every format."""

import datetime
import decimal
import gzip
import json

import pytest
from command_files import inputs, parquet
from rapidtfidf._cli import arguments
from rapidtfidf._cli.commands.index import as_key
from rapidtfidf._cli.readers import records
from rapidtfidf._cli.readers.records import Records

TEXTS, KEYS = ["Oslo", "", "Lima", "Pune"], ["47", "", "51", "91"]
TABLE = "Key,text,ID\n47 ,Oslo,7\n,,8\n51,Lima,9\n91,Pune,10\n"
COLUMNS = {"key": [47, None, 51.0, 91], "text": ["Oslo", None, "Lima", "Pune"], "id": [7, 8, 9, 10]}
POSTS = {"title": ["Oslo", None], "body": ["is cold", "Lima"], "id": ["a", "b"]}
NESTED = {"post": [{"en": {"text": "Oslo"}, "id": 7}, None, {"en": None, "id": 9}]}


def json_lines(columns):
    rows = zip(*columns.values(), strict=True)
    return "".join(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows)


def read(line):
    options = arguments.parse(["dedupe", *line.split()]).args[0]
    found = records.whole(options)
    return Records(found.texts, found.ids, found.keys and list(map(as_key, found.keys)))


@pytest.mark.parametrize(
    ("name", "content", "flags", "kind"),
    [
        ("a.csv", TABLE, "", str),
        ("a.tsv.gz", gzip.compress(TABLE.replace(",", "\t").encode(), mtime=0), "", str),
        ("a.csv", "Cities\n" + TABLE.replace(",", ";"), "", str),
        ("a.csv", TABLE.replace(",,", r"\N,\N,"), "--escape \\", str),
        ("-", TABLE, "--column text", str),
        ("a.jsonl", json_lines(COLUMNS), "", int),
        ("a.parquet", parquet(**COLUMNS), "", int),
    ],
    ids=["csv", "gzip", "title", "nulls", "pipe", "jsonl", "parquet"],
)
def test_ids_keep_their_type_and_keys_are_text(put, name, content, flags, kind):
    corpus = read(f"{put(name, content)} --id-column id --key-column key {flags}")
    assert corpus == Records(TEXTS, [kind(number) for number in COLUMNS["id"]], KEYS)


def test_columns_may_be_numbers(put):
    put("a.csv", "a;Oslo;47\nb;Lima;51\n")
    corpus = read("a.csv --no-header --column 2 --id-column 1 --key-column 3")
    assert corpus == Records(["Oslo", "Lima"], ["a", "b"], ["47", "51"])


@pytest.mark.parametrize("flag", ["--id-column", "--key-column"])
def test_the_text_may_serve_twice(put, flag):
    corpus = read(f"{put('a.parquet', parquet(text=['Oslo']))} {flag} text")
    assert corpus.texts == (corpus.keys or corpus.ids) == ["Oslo"]


def test_each_part_has_its_own_order_of_columns(put):
    put("t/part-00000.csv", "id,text\na,Oslo\n")
    put("t/part-00001.csv", "text,id\nLima,b\n")
    assert read("t --id-column id") == Records(["Oslo", "Lima"], ["a", "b"], None)


def test_each_part_without_a_header_has_its_own_padding(put):
    put("t/part-00000.csv", "Oslo, 6\n")
    put("t/part-00001.csv", "Lima, 7\nPune,7\n")
    assert read("t --no-header --column 1 --id-column 2").ids == ["6", " 7", "7"]


def test_a_whole_file_is_known_by_its_path(put):
    put("notes/a.txt", "Oslo")
    put("notes/more/b.txt", "Lima")
    assert read("notes --id-column path").ids == ["notes/a.txt", "notes/more/b.txt"]


def test_rows_are_numbered_across_files_and_batches(put):
    found = records.batches(inputs(put("a.txt", "a\nb\nc\n"), "a.txt"))
    assert [list(batch.ids) for batch in records.at_most(2, found)] == [[1, 2], [3], [4, 5], [6]]


@pytest.mark.parametrize(
    ("content", "ids"),
    [("id,text\n 7,a\n7,b\n", [" 7", "7"]), ("text, id\na,  7\nb, 7\n", [" 7", "7"])],
)
def test_only_the_space_that_the_header_has_too_is_no_part_of_a_cell(put, content, ids):
    assert read(f"{put('a.csv', content)} --id-column id").ids == ids


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "id,text\n\n"), ("a.jsonl", "\n")], ids=["csv", "jsonl"]
)
def test_a_blank_line_that_is_kept_has_no_id(put, name, content):
    corpus = read(f"{put(name, content)} --id-column id --key-column id --blank-lines keep")
    assert corpus == Records([""], [None], [""])


@pytest.mark.parametrize(
    ("other", "is_blank"),
    [("null", True), (r'" \t"', True), *((it, False) for it in ("0", "NaN", "[]", '"a"'))],
)
def test_an_object_is_blank_only_if_every_value_is(put, other, is_blank):
    put("a.jsonl", f'{{"text": null, "other": {other}}}\n' * 2)
    (batch,) = records.batches(inputs("a.jsonl", "--blank-lines", "skip"))
    assert batch.blank == [0, 1] * is_blank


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


@pytest.fixture(params=["jsonl", "parquet"])
def typed_file(request, put):
    def make(columns):
        content = json_lines(columns) if request.param == "jsonl" else parquet(**columns)
        return put(f"a.{request.param}", content)

    return make


def test_typed_columns_are_joined(typed_file):
    corpus = read(f"{typed_file(POSTS)} --columns title,body --id-column id")
    assert corpus == Records(["Oslo is cold", "Lima"], ["a", "b"], None)


@pytest.mark.parametrize(
    "flags", ["--columns Title,body --id-column id", "--no-header --skip-lines 1 --columns 3,1"]
)
def test_cells_are_joined_in_the_order_given(put, flags):
    put("-", "body,id,title\nis 5 below,a,Oslo\nLima,b,\n")
    assert read(f"- {flags}").texts == ["Oslo is 5 below", "Lima"]


def test_each_side_of_a_match_joins_its_own_columns(put, command):
    put("a.csv", "first,last\nAda,Byron\n")
    put("b.txt", "Ada Byron\n")
    put("c.csv", "given,family\nAda,Byron\n")
    for right in "b.txt", "c.csv --right-columns given,family":
        output = command(f"match a.csv {right} --columns first,last --format jsonl")
        assert json.loads(output)["right_text"] == "Ada Byron"


def test_a_repeated_flag_joins_its_columns(typed_file):
    assert read(f"{typed_file(POSTS)} --column title --column body").texts == [
        "Oslo is cold",
        "Lima",
    ]


@pytest.mark.parametrize("delimiter", [",", ", "])
def test_columns_of_one_name_are_joined_only_as_text(put, refusal, delimiter):
    put("a.csv", "Comment,Key,Comment,Comment\nfails,A-1,,on Linux\n".replace(",", delimiter))
    for name in "comment", "Comment":
        assert read(f"a.csv --column {name}").texts == ["fails on Linux"]
    assert "could be any of" in refusal("dedupe a.csv --column Key --id-column Comment")


def test_a_dotted_name_reaches_within(typed_file):
    corpus = read(
        f"{typed_file(NESTED)} --column post.en.text --id-column Post.ID --blank-lines keep"
    )
    assert corpus == Records(["Oslo", "", ""], [7, None, 9], None)


def test_a_key_of_that_very_name_comes_first(typed_file):
    name = typed_file({"a": [{"b": "inner"}], "a.b": ["outer"], "c.d": [{"e": "both"}]})
    assert read(f"{name} --columns a.b,c.d.e").texts == ["outer both"]


def test_a_wrong_dotted_name_is_told_the_right_ones(typed_file, refusal):
    message = refusal(f"dedupe {typed_file(NESTED)} --column post.en.txt")
    assert "--column can be 'post.en.text', 'post.id'" in message


def test_a_dotted_name_is_found_in_a_pipe_beside_a_table(put):
    put("a.csv", "post.en.text\nLima\n")
    put("-", json_lines(NESTED))
    assert read("a.csv - --column post.en.text --blank-lines keep").texts == [
        "Lima",
        "Oslo",
        "",
        "",
    ]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--columns text,no", "no column 'no'; --columns can be"),
        ("--columns text,", "names with commas between them"),
        ("--columns text,id --column text", "not allowed with"),
    ],
)
def test_columns_that_cannot_be_joined_are_refused(put, refusal, flags, cause):
    assert cause in refusal(f"dedupe {put('a.csv', TABLE)} {flags}")

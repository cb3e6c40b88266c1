"""The command reads files as users save them, or says what stands in the way."""

import bz2
import gzip
import json
import lzma
import zlib

import pyarrow as pa
import pytest
from command_files import parquet, read, read_and_warnings, zipped

pytestmark = pytest.mark.filterwarnings("ignore:.*records is blank")

TEXTS = ["Café, au lait; noir", "", "NA", 'two\n"lines"']
TABLE = 'id,text\n1,"Café, au lait; noir"\n2,\n3,NA\n4,"two\n""lines"""\n'
ROWS = TABLE.removeprefix("id,text\n")
SEMICOLONS = 'id;text\n1;"Café, au lait; noir"\n2;\n3;NA\n4;"two\n""lines"""\n'
TABS = 'id\ttext\n1\tCafé, au lait; noir\n2\t\n3\tNA\n4\t"two\n""lines"""\n'
JSON_LINES = "".join(json.dumps({"id": 1, "text": text or None}) + "\n" for text in TEXTS)

FORMS = {
    "clean": ("a.csv", TABLE, ""),
    "windows": ("A.CSV", "\ufeff" + TABLE.replace("\n", "\r\n"), ""),
    "old-mac": ("a.csv", TABLE.replace("\n", "\r"), ""),
    "no-last-newline": ("a.csv", TABLE[:-1], ""),
    "semicolons": ("a.csv", SEMICOLONS, ""),
    "named-separator": ("a.csv", "sep=;\n" + SEMICOLONS, ""),
    "tabs": ("a.tsv", TABS, ""),
    "tabs-as-txt": ("a.txt", TABS, "--column text"),
    "letter-case": ("a.csv", "ID, Text \n" + ROWS, ""),
    "spaces-after-commas": ("a.csv", TABLE.replace(',"', ', "'), ""),
    "empty-rows": ("a.csv", '\n,\nid,text\n \n""\n' + ROWS + ",\n\n", "--blank-lines skip"),
    "empty-columns": ("a.csv", "id,text,,\n" + ROWS, ""),
    "title": ("a.csv", "Messages\nDecember,\n\n" + TABLE, ""),
    "title-like-the-column": ("a.csv", "Text,\n" + TABLE, ""),
    "title-skipped": ("a.csv", "Messages, December\n" + TABLE, "--skip-lines 1"),
    "one-column": ("a.csv", 'text\n"Café, au lait; noir"\n""\nNA\n"two\n""lines"""\n', ""),
    "no-header": ("a.csv", ROWS, "--no-header --column 2"),
    "no-header-semicolons": ("a.csv", SEMICOLONS[8:], "--no-header --column 2"),
    "other-quote": (
        "a.csv",
        "id:text\n1:Café, au lait; noir\n2:\n3:NA\n4:'two\n\"lines\"'",
        "--delimiter : --quote '",
    ),
    "utf-16": ("a.csv", TABLE.encode("utf-16"), "--encoding utf-16"),
    "latin-1": ("a.csv", TABLE.encode("latin-1"), "--encoding latin-1"),
    "gzip": ("a.csv.gz", gzip.compress(TABLE.encode()), ""),
    "gzip-in-full": ("a.csv.gzip", gzip.compress(TABLE.encode()), ""),
    "bzip2": ("a.tsv.bz2", bz2.compress(TABS.encode()), ""),
    "xz": ("a.jsonl.XZ", lzma.compress(JSON_LINES.encode()), ""),
    "zip": ("a.csv.zip", zipped({"in/": "", "in/a": TABLE, "__MACOSX/._a": "fork"}), ""),
    "zstd": ("a.jsonl.zst", pa.compress(JSON_LINES.encode(), "zstd", asbytes=True), ""),
    "lz4": ("a.csv.lz4", pa.compress(TABLE.encode(), "lz4", asbytes=True), ""),
    "deflate": ("a.csv.deflate", zlib.compress(TABLE.encode()), ""),
    **{
        name: (name, parquet(text=TEXTS), "")
        for name in (
            *("a.parquet.gzip", "a.parquet.gz", "a.parquet.snappy", "a.parquet.zstd"),
            *("a.pq.br", "a.gz.parquet", "a.csv.parquet", "a.parq"),
        )
    },
    "doubled-returns": ("a.csv", TABLE.replace("\n", "\r\r\n"), ""),
    "excel-for-mac": ("a.csv", TABLE.replace("\n", "\r").replace("two\r", "two\n"), ""),
    "escaped-by-spark": ("a.csv", TABLE.replace('""lines""', r"\"lines\""), "--escape \\"),
    "escaped-by-mysql": (
        "a.csv",
        '1,Café\\, au lait; noir\n2,\\N\n3,"NA"\n4,"two\\\n\\"lines\\""\n',
        "--escape \\ --no-header --column 2",
    ),
    "escaped-by-quotes": ("a.csv", TABLE, '--escape "'),
    "json-lines": ("a.jsonl", "\ufeff" + JSON_LINES.replace("\n", "\r\n \n"), "--column TEXT"),
    "parquet": ("a.parquet", parquet(id=range(4), Text=[t or None for t in TEXTS]), ""),
    "json-array": ("a.json", json.dumps([{"id": 1, "text": t} for t in TEXTS], indent=1), ""),
    "piped-array": ("-", json.dumps([{"id": 1, "text": t} for t in TEXTS]), "--column text"),
    "padded-xz": (
        "a.csv.xz",
        b"\0\0\0\0".join(map(lzma.compress, [b"id,text\n", ROWS.encode()])),
        "",
    ),
    "two-bzip2": ("a.csv.bz2", b"".join(map(bz2.compress, [b"id,text\n", ROWS.encode()])), ""),
    "categories": ("a.parquet", parquet(text=pa.array(TEXTS).dictionary_encode()), ""),
    "piped-table": ("-", SEMICOLONS, "--column text"),
    "piped-json": ("-", JSON_LINES, "--column text"),
    "piped-parquet": ("-", parquet(text=TEXTS), "--input-format parquet"),
}


@pytest.mark.parametrize(("name", "content", "flags"), FORMS.values(), ids=FORMS)
def test_each_form_gives_the_same_documents(put, name, content, flags):
    assert read(put(name, content), *flags.split()) == TEXTS


@pytest.mark.parametrize("name", ["a.txt", "notes", "-"])
def test_each_line_of_plain_text_is_a_document(put, name):
    content = "\ufeffa,b\r\n\nnull\x0cc\u2028d\n"
    assert read(put(name, content)) == ["a,b", "", "null\x0cc\u2028d"]


def test_each_visible_file_of_a_folder_is_a_document_in_order_of_path(put):
    put("in/b.md", "x,y\r\nz")
    put("in/a/z.txt.gz", gzip.compress(b"first"))
    put("in/c", "")
    put("in/.DS_Store", b"\0\xff")
    put("in/.git/config", "hidden")
    assert read("in") == ["first", "x,y\nz", ""]


@pytest.mark.parametrize(("n", "expected"), [(0, "Title\nfox"), (1, "fox")])
def test_lines_are_skipped_in_each_file_of_a_folder(put, n, expected):
    put("in/a", "Title\nfox")
    assert read("in", "--skip-lines", n) == [expected]


def test_no_document_of_a_folder_is_overwritten(put, command, refusal, tmp_path):
    put("in/a", "red fox")
    assert "would overwrite an input" in refusal("fit in -o in/a")
    assert (tmp_path / "in/a").read_text() == "red fox"
    for _ in range(2):
        command("fit in -o in/.model")


@pytest.mark.parametrize(
    ("rows", "expected", "lines"),
    [
        (",,kg 1,fox,2 2,hen,3", ["", "fox", "hen"], [2]),
        ("1,fox,2 2,hen,3 Gesamt,,5", ["fox", "hen", ""], [4]),
        ("a,fox,2 b,hen,3 Total:,,5", ["fox", "hen", ""], [4]),
        ("1,,2 2,hen,3 3,,", ["", "hen", ""], []),
    ],
)
def test_a_row_of_units_or_totals_gets_a_warning(put, rows, expected, lines):
    documents, warnings = read_and_warnings(put("a.csv", "\n".join(["id,text,n", *rows.split()])))
    assert documents == expected
    assert [each.partition(" is read as a record")[0] for each in warnings] == [
        f"a.csv: line {line}" for line in lines
    ]


def test_inputs_of_several_formats_follow_one_another(put):
    put("in/a", "file")
    assert read(put("a.txt", "line"), put("a.csv", TABLE), "in", "--column", "text") == [
        "line",
        *TEXTS,
        "file",
    ]


def test_a_column_flag_reaches_every_input_that_has_the_column(put):
    assert (
        read(
            put("a.csv", TABLE), put("-", "\n" + JSON_LINES), put("b.txt", TABS), "--column", "text"
        )
        == TEXTS * 3
    )


def test_only_a_quoted_blank_is_a_record_in_one_column(put):
    put("a.csv", 'text\n" "\n \n"\n"\nfox\0\n')
    assert read("a.csv", "--blank-lines", "skip") == [" ", "\n", "fox\0"]


def test_an_escape_before_anything_else_is_text(put):
    put("a.csv", "text\n" + r"C:\new" + "\n" + r'"ends in \\"' + "\na\\\rb\n")
    assert read("a.csv", "--escape", "\\") == [r"C:\new", "ends in \\", "a\nb"]


def test_a_last_suffix_may_be_a_language(put):
    assert read(put("train.br", "demat\n")) == ["demat"]


def test_what_may_be_a_title_gets_a_warning_without_a_header(put):
    with pytest.warns(UserWarning, match="--skip-lines 1"):
        assert read(put("a.csv", "Title,\n1,fox\n"), "--no-header", "--column", 2) == ["", "fox"]


def test_a_cell_may_be_long_and_quotes_may_be_text(put):
    assert read(put("a.csv", "text\n" + "a" * 200_000)) == ["a" * 200_000]
    assert read(put("a.tsv", 'text\n"So" he said\n'), "--quote", "none") == ['"So" he said']


def test_a_piped_table_is_not_taken_for_lines(put, refusal):
    assert "pass --column" in refusal(f"keywords {put('-', TABLE)}")
    assert read(put("-", "id,text\n1,a\n"), "--input-format", "text") == ["id,text", "1,a"]


def test_one_nul_is_text(put):
    assert read(put("a.txt", "fox\0\nhen\n")) == ["fox\0", "hen"]


def test_json_that_only_python_writes_is_read(put):
    lines = ['{"text": "a"}', '{"text": "b", "n": NaN}', r'{"text": "\ud800"}', '{"Text": "c"}']
    assert read(put("a.jsonl", "\n".join(lines))) == ["a", "b", "\ud800", "c"]


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [
        ("text", '{"Text": "a"}', '{"Text": "", "text": "b"}'),
        ("é", '{"É": "a"}', '{"é": "b", "É": "c"}'),
        ("p.q", '{"p": {"q": "a"}}', '{"p": {"q": "c"}, "p.q": "b"}'),
    ],
)
def test_the_key_that_is_read_does_not_depend_on_the_record_before(put, column, first, second):
    assert read(put("a.jsonl", f"{first}\n{second}"), "--column", column) == ["a", "b"]


def test_a_name_with_a_sign_is_no_number(put):
    assert read(put("a.csv", "id,+1\n7,fox\n"), "--column", "+1") == ["fox"]


def test_a_byte_that_is_no_character_is_named_in_a_flag(put, refusal):
    line = f"keywords {put('a.csv', TABLE)}"
    assert "must be one character" in refusal(f"{line} --delimiter \udca7")
    assert r"no column '\udcff'" in refusal(f"{line} --column \udcff")


def test_a_warning_of_the_layout_comes_before_any_error_in_the_rows(put):
    put("a.csv", "Title\n1,fox\n")
    with pytest.warns(UserWarning, match="--skip-lines 1"), pytest.raises(ValueError, match="line"):
        read("a.csv", "--no-header", "--column", 2)


CHECKED = {"write_page_checksum": True, "compression": "none"}
FAULTS = {
    "no-column": (
        "a.csv",
        "id;body\n1;a\n",
        "",
        "no column 'text' among 'id', 'body'. See --column",
    ),
    "no-header": ("a.csv", ROWS, "", "--no-header"),
    "two-columns": ("a.csv", "Text,TEXT\na,b\n", "", "could be any of"),
    "record-like-a-header": ("a.csv", "1,fox\n2,text\n3,hen\n", "", "--skip-lines 1"),
    "cell-like-a-header": ("a.csv", ",body\n0,Text\n1,fox\n", "", "may be no title"),
    "title-alone-like-the-column": ("a.csv", "Text,,\nid,body,x\n1,fox,2\n", "", "may be a title"),
    "ragged-semicolons": ("a.csv", "1;a, b\n2;c; d, e\n", "--no-header --column 2", "--delimiter"),
    "titled-semicolons": ("a.csv", "T\na;1\nb;2\n", "--no-header --column 1", "--delimiter"),
    "shifted-cells": ("a.csv", "id,text,note\n1,a,\n2,b, c,\n", "", "line 3 has 4 cells"),
    "quotes-round-rows": ("a.tsv", 'id\ttext\n1\t"a\n2\tb\n3\t5 ft 11"\n', "", "--quote none"),
    "column-by-name": ("a.csv", ROWS, "--no-header --column text", "--column must be a number"),
    "column-too-far": ("a.csv", ROWS, "--no-header --column 3", "no column 3"),
    "unsure-delimiter": ("a.csv", "a;b\nc;d\n", "--no-header --column 1", "give the --delimiter"),
    "long-row": ("a.csv", "id,text\n1,a, b\n", "", "line 2 has 3 cells, but line 1 has 2"),
    "broken-row": ("a.csv", "text,id\na\nb,1\n", "", "line 2 has 1 cell"),
    "joined-tables": ("a.csv", TABLE * 2, "", "line 7 repeats the header"),
    "open-quote": ("a.csv", 'id,text\n1,"a\n2,b\n', "", "line 2 has a stray or unclosed quote"),
    "empty-table": ("a.csv", "", "", "empty"),
    "latin-1": ("a.csv", TABLE.encode("latin-1"), "", "--encoding"),
    "utf-16": ("a.txt", "fox".encode("utf-16-le"), "", "--encoding"),
    "cut-gzip": ("a.txt.gz", gzip.compress(b"fox" * 99)[:-9], "", "not a whole gzip file"),
    "not-gzip": ("a.txt.gz", "fox", "", "not a whole gzip file"),
    "cut-bzip2": ("a.txt.bz2", bz2.compress(b"fox")[:-9], "", "not a whole bzip2 file"),
    "not-xz": ("a.txt.xz", "fox" * 99, "", "not a whole xz file"),
    "not-zip": ("a.csv.zip", "fox", "", "not a whole zip file"),
    "two-in-a-zip": ("a.csv.zip", zipped({"a": "", "b": ""}), "", "holds 2 files"),
    "cut-zstd": ("a.zst", pa.compress(b"fox" * 99, "zstd", asbytes=True)[:-3], "", "not a whole"),
    "cut-deflate": ("a.deflate", zlib.compress(b"fox" * 99)[:-5], "", "not a whole zlib"),
    "snappy": ("a.csv.snappy", "fox", "", "unpack it"),
    "unnamed-parquet": ("a", parquet(text=TEXTS), "", "--input-format parquet"),
    "gzipped-parquet": ("a.parquet.gz", gzip.compress(parquet(text=TEXTS)), "", "unpack it"),
    "escaped-quote": ("a.csv", 'id,text\n1,"a \\"red\\" fox"\n', "", "--escape"),
    "escaped-in-line-1": ("a.csv", '1,"a \\"b\\""\n', "--no-header --column 2", "--escape"),
    "escaped-delimiter": ("a.csv", "id,text\n1,a\\, b\n", "", "--escape"),
    "escape-as-delimiter": ("a.csv", TABLE, "--escape , --delimiter ,", "must differ"),
    "cut-json": ("a.jsonl", JSON_LINES[:-3], "", "line 4 is not JSON"),
    "open-array": ("a.json", '[{"text": "a"},\n{"text": "b"}', "", "line 2 is in a JSON array"),
    "two-arrays": ("a.json", '[{"text": "a"}]\n[]', "", "line 2 goes on after the end"),
    "array-of-text": ("a.json", '["a"]', "", "line 1 is not a JSON object"),
    "table-as-text": ("a.txt", TABLE, "", "with 'id', 'text'; pass --column"),
    "unnamed-table": ("a", "Key;Summary\n1;red fox\n", "", "--input-format text"),
    "unnamed-json": ("a", JSON_LINES, "", "as JSON does; pass --column"),
    "mixed-line-ends": ("a.txt", "a\rb\nc\n", "", "line 2 does not end as"),
    "return-in-one-column": ("a.csv", "text\nfox\ngrey\rowl\n", "", "--line-ends lf"),
    "return-in-a-cell": ("a.csv", "id,text\n1,grey\rowl\n", "", "line 2 does not end as"),
    "unnamed-padded-table": ("a", "id, text\n1,fox\n", "", "pass --column"),
    "unnamed-titled-table": ("a", "Notes\nid,text\n1,fox\n", "", "pass --column"),
    "unnamed-table-of-pandas": ("a", "Unnamed: 0,review (en)\n1,fox\n", "", "pass --column"),
    "later-xz": (
        "a.xz",
        lzma.compress(b"a\n") + b"?" + lzma.compress(b"b\n")[1:],
        "",
        "not a whole",
    ),
    "later-bzip2": (
        "a.bz2",
        bz2.compress(b"a\n") + b"?" + bz2.compress(b"b")[1:],
        "",
        "not a whole",
    ),
    "nuls": ("a.txt", bytes(10_000), "", "it has NULs"),
    "parquet-checksum": (
        "a.parquet",
        parquet(CHECKED, text=["red fox"]).replace(b"fox", b"box"),
        "",
        "checksum",
    ),
    "empty-column": ("a.csv", "id,text\n1,\n2, \n", "", "every document is empty; see --column"),
    "only-a-header": ("a.csv", "id,text\n", "", "there are no documents"),
    "no-key": ("a.jsonl", '{"body": "a"}', "", "line 1 has no key 'text'; --column can be 'body'"),
    "number": ("a.jsonl", '{"text": 7}', "", "not text"),
    "cut-parquet": ("a.parquet", parquet(text=TEXTS)[:-9], "", "not a whole Parquet file"),
    "parquet-column": ("a.parquet", parquet(body=TEXTS), "", "--column can be 'body'"),
    "parquet-numbers": ("a.parquet", parquet(text=[7]), "", "int64, not text"),
}


@pytest.mark.parametrize(("name", "content", "flags", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_with_its_file(put, refusal, name, content, flags, cause):
    message = refusal(f"keywords {put(name, content)} {flags}")
    assert message.startswith(f"rapidtfidf: error: {name}: ")
    assert cause in message


@pytest.mark.parametrize(
    ("name", "flags", "n_rows"),
    [
        ("spam", "--column v2 --encoding latin-1", 5572),
        ("10kgnad_test", "--no-header --column 2 --delimiter ; --quote '", 1028),
        ("10kgnad_test", "--no-header --column 2 --quote '", 1028),
        ("banking77_train", "--column text", 10_003),
        ("ag_news_test", "--no-header --column 3", 7600),
        ("ieee_mam", "--column assignment", 4390),
    ],
)
def test_a_published_file_has_its_known_rows(corpora, name, flags, n_rows):
    assert len(read(corpora / "files" / f"{name}.csv", *flags.split())) == n_rows


@pytest.mark.parametrize(
    ("name", "flags", "flag"),
    [
        ("spam", "--column v2", "--encoding"),
        ("10kgnad_test", "--no-header --column 2", "--delimiter"),
        ("10kgnad_test", "--no-header --column 2 --delimiter ;", "--quote"),
        ("ag_news_test", "--column 3", "--no-header"),
    ],
)
def test_a_published_file_without_its_flags_asks_for_them(corpora, name, flags, flag):
    with pytest.raises(ValueError, match=flag):
        read(corpora / "files" / f"{name}.csv", *flags.split())

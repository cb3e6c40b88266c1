"""A folder holds documents, or the parts of one table."""

import bz2
import gzip
import zlib

import dask.dataframe as dd
import pandas as pd
import pytest
from command_files import parquet, read, read_and_warnings

TEXTS = ["red fox", "grey hen", "old owl"]
HEADER = "id,text\n"
FIRST, SECOND = "1,red fox\n2,grey hen\n", "3,old owl\n"
CSV = HEADER + FIRST, HEADER + SECOND
JSON_LINES = '{"text": "red fox"}\n{"text": "grey hen"}\n', '{"text": "old owl"}\n'
PARQUET = parquet(text=TEXTS[:2]), parquet(text=TEXTS[2:])
LINES = "red fox\ngrey hen\n", "old owl\n"
MARKERS = {
    "_SUCCESS": "",
    "._SUCCESS.crc": b"crc\0\xff",
    "part-00000.crc": b"crc\0\xff",
    "_metadata": b"PAR1\xff",
    "_common_metadata": b"PAR1\xff",
    "_started_12": "",
    "_committed_12": '{"added": []}',
    "_temporary/0/part-00000": "unfinished",
}


def packed(compress, contents):
    return [compress(each.encode()) for each in contents]


# The folder, the name of each part, the contents of parts 2 and 10, and the flags.
PARTS = {
    "named-by-folder": ("out.csv", "part-{:05}", CSV, ""),
    "with-a-slash": ("out.csv/", "part-{:05}", CSV, "--column text"),
    "named-by-flag": ("out", "part-r-{:05}", CSV, "--column text"),
    "named-by-format": ("out", "{}", CSV, "--input-format csv"),
    "spark": ("out", "part-{:05}-9f1c-c000.csv", CSV, ""),
    "hive": ("out", "{:06}_0", (FIRST, SECOND), "--no-header --column 2"),
    "dask": ("out.csv", "{}.part", CSV, ""),
    "any-tables": ("out", "export-{}.csv", CSV, "--column text"),
    "tables-by-name": ("out", "month-{}.csv", CSV, ""),
    "tables-by-flag": ("out", "{}", CSV, "--column text"),
    "other-order": ("out.csv", "{}.part", (CSV[0], "Text,ID\nold owl,3\n"), ""),
    "titles": ("out.csv", "{}.part", ["Title\n" + each for each in CSV], ""),
    "delimiter-of-the-first": (
        "out.csv",
        "{}.part",
        (FIRST, "3;a,old owl\n"),
        "--no-header --column 2",
    ),
    "gzip": ("out", "part-{:05}.csv.gz", packed(gzip.compress, CSV), ""),
    "bzip2": ("out.csv", "part-{:05}.bz2", packed(bz2.compress, CSV), ""),
    "deflate": ("out.csv", "part-{:05}.deflate", packed(zlib.compress, CSV), ""),
    "json": ("out", "part-{:05}.json", JSON_LINES, ""),
    "json-by-flag": ("out", "{}.part", JSON_LINES, "--column text"),
    "parquet": ("out", "part-{:05}.snappy.parquet", PARQUET, ""),
    "parquet-by-folder": ("out.parquet", "{:06}_0", PARQUET, ""),
    "partitions": ("out", "year=2020/month={}/data.parquet", PARQUET, ""),
    "partitions-like-markers": ("out", "_month={}/part-00000.csv", CSV, ""),
    "lines": ("out", "{}.txt", LINES, "--folder parts"),
}


@pytest.mark.parametrize("markers", [{}, MARKERS], ids=["bare", "marked"])
@pytest.mark.parametrize(("folder", "name", "contents", "flags"), PARTS.values(), ids=PARTS)
def test_parts_are_one_table_in_order_of_number(put, folder, name, contents, flags, markers):
    parts = {name.format(n): each for n, each in zip([1, 2, 10], ["", *contents], strict=True)}
    for path, content in (parts | markers).items():
        put(f"{folder}/{path}", content)
    assert read_and_warnings(f"{folder} {flags}") == (TEXTS, [])


@pytest.mark.parametrize("writer", ["to_csv", "to_json", "to_parquet"])
def test_what_dask_writes_is_read_in_order(tmp_path, writer):
    texts = [f"word{n}" for n in range(24)]
    getattr(dd.from_pandas(pd.DataFrame({"text": texts}), npartitions=12), writer)(str(tmp_path))
    assert read(tmp_path, "--column", "text") == texts


@pytest.mark.parametrize("empty", ["", "\n", HEADER])
def test_any_part_may_be_empty(put, empty):
    for n, content in enumerate([empty, CSV[0], empty, CSV[1], empty]):
        put(f"out/part-{n:05}.gz", gzip.compress(content.encode()))
    assert read_and_warnings("out --column text") == (TEXTS, [])


def test_a_job_that_wrote_no_part_has_no_document(put):
    put("out/_SUCCESS", "")
    assert read_and_warnings("out") == ([], [])


def test_marked_parts_of_plain_text_are_lines(put):
    for name, content in {"part-00000": LINES[0], "part-00001": LINES[1], "_SUCCESS": ""}.items():
        put(f"out/{name}", content)
    assert read_and_warnings("out") == (TEXTS, [])
    assert read_and_warnings("out --folder documents") == (["", *LINES], [])


def test_only_the_first_part_may_have_a_header(put):
    for n, content in enumerate([CSV[0], SECOND, SECOND]):
        put(f"out.csv/{n}.part", content)
    documents, (warning,) = read_and_warnings("out.csv")
    assert documents == [*TEXTS, "old owl"]
    assert "1.part: line 1 is not the first part's header" in warning


def test_markers_that_the_shell_lists_are_left_out(put):
    names = [put(f"out/{name}", MARKERS[name]) for name in ("_SUCCESS", "_committed_12")]
    names += [put(f"out/part-{n:05}", content) for n, content in enumerate(CSV)]
    assert read(*names, "--column", "text") == TEXTS


@pytest.mark.parametrize(
    "names",
    [["part-10.txt", "part-2.txt"], ["_index.md", "a.md"], ["202401_01.txt", "202401_02.txt"]],
)
def test_documents_with_names_like_parts_or_markers_stay_documents(put, names):
    for name, content in zip(names, LINES, strict=True):
        put(f"in/{name}", content)
    assert read_and_warnings("in") == (list(LINES), [])


@pytest.mark.parametrize("names", [["0.part", "1.part"], ["_SUCCESS", "a"]])
def test_one_sign_of_parts_is_not_enough(put, refusal, names):
    for name, content in zip(names, LINES, strict=True):
        put(f"in/{name}", content)
    assert "--folder parts or --folder documents" in refusal("keywords in")


def test_a_table_may_begin_with_an_underscore(put):
    put("in/_feb.csv", CSV[0])
    put("in/jan.csv", CSV[1])
    assert read("in") == TEXTS


def test_tables_are_documents_only_on_request(put, refusal):
    put("in/a.csv", CSV[0])
    put("in/b.md", "A note")
    assert "--folder documents" in refusal("keywords in")
    assert read_and_warnings("in --folder documents") == ([CSV[0], "A note"], [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("README.md", "text\nof a note\n", "are not parts of one table"),
        ("part-00001.json", JSON_LINES[0], "are not parts of one table"),
        ("part-00001.csv", "id,body\n1,a\n", "part-00001.csv: line 1 has 'id', 'body', but"),
        ("part-00001.csv", HEADER + "1,a,b\n", "part-00001.csv: line 2 has 3 cells"),
        ("part-00001.csv", "1,a,b\n", "the header of an earlier part has 2"),
        ("other.csv", "key,body\n1,a\n", "other.csv: no column 'text'"),
        ("_delta_log/0.json", "{}", "deleted rows"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*line 1 is not the first")
def test_what_does_not_belong_among_parts_is_named(put, name, content, cause):
    put("out/part-00000.csv", CSV[0])
    put(f"out/{name}", content)
    with pytest.raises(ValueError, match=cause):
        read("out", "--column", "text")

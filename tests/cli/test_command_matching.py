"""The commands index, search, match and dedupe."""

import json
import os
import sys
from decimal import Decimal

import numpy as np
import pytest
from command_files import parquet
from rapidtfidf import BM25Vectorizer, TextVectorizer, dedupe, load, match
from rapidtfidf._cli import main
from rapidtfidf._cli.commands import matching, search

TEXTS = ["red fox", "grey fox and red hen", "", "hen"]
FIRMS = ["Acme Holdings", "Société Générale", "ACME Holding", "Zenith", "Acme Holdings", ""]
ORDERS = ["Societe Generale SA", "Quux", "Acme Holdngs"]


@pytest.fixture(autouse=True)
def files(put, monkeypatch):
    for module in matching, search:
        monkeypatch.setattr(module, "_ROWS_AT_A_TIME", 2)
    put("texts.parquet", parquet(text=TEXTS, id=[10, 20, 30, 40], shelf=[1, 2, 1, 2]))
    put("queries.csv", "id,text,shelf\nx,hen,1\ny,zebra,1\nz,fox,2\n")
    rows = zip("abcdef", FIRMS, ["US", "FR", "US", "US", "UK", "US"], strict=True)
    put("firms.csv", "code,name,country\n" + "".join(",".join(row) + "\n" for row in rows))
    put("none.txt", "")
    put("orders.txt", "\n".join(ORDERS))
    put("orders.parquet", parquet(text=ORDERS, id=[7, 8, 9], land=["US", "US", "UK"]))


@pytest.fixture
def rows(command):
    """The values in each row of a command's result."""
    return lambda line: [
        tuple(json.loads(row).values()) for row in command(f"{line} --format jsonl").splitlines()
    ]


def pairs(rows):
    return [row[:2] for row in rows]


def cosines(left, right, fitted_on, **params):
    names = {"analyzer": "char_wb", "ngram_range": (2, 2), "strip_accents": "unicode"}
    vectorizer = TextVectorizer(**names | params).fit(fitted_on)
    return (vectorizer.transform(left) @ vectorizer.transform(right).T).toarray()


def best(scores, k):
    return [
        (row + 1, column + 1, pytest.approx(each[column]))
        for row, each in enumerate(scores)
        for column in np.argsort(-each, kind="stable")[:k]
        if each[column] > 0
    ]


@pytest.mark.parametrize(
    ("flags", "vectorizer"),
    [
        ("", BM25Vectorizer()),
        ("--k1 1 --stop-words english", BM25Vectorizer(k1=1.0, stop_words="english")),
        ("--tfidf --tf log", TextVectorizer(tf="log")),
    ],
)
def test_search_gives_the_product_of_the_rows(command, rows, flags, vectorizer):
    command(f"index texts.parquet -o index {flags}")
    assert load("index").vectorizer.get_params() == vectorizer.get_params()
    documents = vectorizer.fit_transform(TEXTS)
    weigh = getattr(vectorizer, "transform_queries", vectorizer.transform)
    expected = best((weigh(["hen", "zebra", "fox"]) @ documents.T).toarray(), 10)
    assert [row[:3] for row in rows("search index queries.csv")] == expected
    assert rows("search index -q hen -q zebra --query fox") == rows("search index queries.csv")


def test_search_gives_the_ids_of_both_sides(command, rows):
    command("index texts.parquet --id-column id -o index")
    assert pairs(rows("search index -k 1 queries.csv --id-column id")) == [("x", 40), ("z", 10)]


def test_a_threshold_may_equal_a_score(command, rows):
    command("index texts.parquet -o index")
    first, _ = rows("search index -q hen")
    assert rows(f"search index -q hen --threshold {first[2]}") == [first]


def test_a_row_added_in_python_has_no_id(command, rows):
    command("index texts.parquet --id-column id -o index")
    index = load("index")
    index.add(["zebra"])
    index.save("index")
    assert pairs(rows("search index -q zebra")) == [(1, None)]


def test_keys_of_different_formats_compare_as_text(command, rows):
    command("index texts.parquet --key-column shelf -o index")
    assert pairs(rows("search index queries.csv --key-column shelf")) == [(3, 2)]
    assert pairs(rows("search index -q fox -q hen --key 1")) == [(1, 1)]


def test_match_shows_both_texts_and_the_score(command):
    first, second = match(ORDERS, FIRMS)["score"]
    assert command("match orders.txt firms.csv --column name").splitlines() == [
        "left  right  score  left_text            right_text",
        f"   1      2  {first:.3f}  Societe Generale SA  Société Générale",
        f"   3      1  {second:.3f}  Acme Holdngs         Acme Holdings",
    ]


@pytest.mark.parametrize(
    ("flags", "params"),
    [
        ("--analyzer char_wb", {}),
        ("--analyzer word", {"analyzer": "word", "ngram_range": (1, 1)}),
        ("--strip-accents none --ngram-range 1 2", {"strip_accents": None, "ngram_range": (1, 2)}),
    ],
)
def test_match_fits_on_both_sides(rows, flags, params):
    found = rows(f"match orders.txt firms.csv --right-column name -k 3 --threshold 0 {flags}")
    assert [row[:3] for row in found] == best(cosines(ORDERS, FIRMS, ORDERS + FIRMS, **params), 3)


def test_the_sides_may_name_their_columns_differently(rows):
    line = "match orders.parquet firms.csv --right-column name --id-column id --right-id-column"
    assert pairs(rows(f"{line} code")) == [(7, "b"), (9, "a")]
    assert pairs(rows(f"{line}=")) == [(7, 2), (9, 1)]
    assert pairs(rows(f"{line} code --key-column land --right-key-column country")) == [(9, "e")]


def test_an_empty_side_has_no_matches(rows):
    assert rows("match none.txt orders.txt") == rows("match orders.txt none.txt") == []


def test_a_threshold_of_one_finds_all_equal_texts(put, rows):
    put("names.txt", "".join(f"Firm {number**3}\n" for number in range(40)))
    assert pairs(rows("match names.txt names.txt --threshold 1")) == [(n, n) for n in range(1, 41)]
    assert len(rows("dedupe names.txt names.txt --threshold 1")) == 40


def test_dedupe_lists_the_rows_that_others_stand_for(rows):
    scores = dedupe(FIRMS, threshold=0.6)["score"]
    assert rows("dedupe firms.csv --column name --threshold 0.6") == [
        (3, 1, scores[2], "ACME Holding", "Acme Holdings"),
        (5, 1, pytest.approx(1), "Acme Holdings", "Acme Holdings"),
    ]


def test_dedupe_keeps_within_keys(rows):
    line = "dedupe firms.csv --column name --threshold 0.6 --id-column code --key-column country"
    assert pairs(rows(line)) == [("c", "a")]


def test_a_key_is_the_same_in_every_format_and_a_missing_one_matches_nothing(put, rows):
    put("a.parquet", parquet(text=["Acme"] * 2, key=[Decimal("7.00"), None]))
    put("b.csv", "text,key\nAcme,\nAcme,7.0\nAcme,7\nAcme,\n")
    assert pairs(rows("match a.parquet b.csv --key-column key -k 9")) == [(1, 2), (1, 3)]
    assert pairs(rows("dedupe b.csv --key-column key")) == [(3, 2)]
    put("a.parquet", parquet(text=["Acme"] * 2, key=[Decimal("7.50000000"), Decimal("0E-8")]))
    put("b.csv", "text,key\nAcme,0.0\nAcme,7.5\n")
    assert pairs(rows("match a.parquet b.csv --key-column key")) == [(1, 2), (2, 1)]


def test_a_decimal_key_is_spelled_as_in_the_indexes_of_earlier_releases(put, command, rows):
    put("a.parquet", parquet(text=["Acme"], key=[Decimal("0E-8")]))
    command("index a.parquet --key-column key -o index")
    assert pairs(rows("search index -q acme --key 0E-8")) == [(1, 1)]


def test_numbers_and_scripts_have_flags(put, rows):
    put("a.txt", "Moskva Holdings Trust 496\nMoskva Holdings Trust 1496\n")
    put("b.txt", "Москва Холдингс Траст 497\n")
    assert rows("dedupe a.txt --threshold 0.5") == rows("match b.txt a.txt --threshold 0.2") == []
    assert pairs(rows("dedupe a.txt --threshold 0.5 --numbers ignore")) == [(2, 1)]
    assert pairs(rows("match b.txt a.txt --threshold 0.2 --transliterate")) == [(1, 1)]
    assert rows("match b.txt a.txt --threshold 0.2 --transliterate --numbers must_match") == []


def test_keys_are_composed(put, rows):
    put("a.csv", "text,key\nAcme,Perú\nAcme,Peru\u0301\n")
    assert pairs(rows("dedupe a.csv --key-column key")) == [(2, 1)]


@pytest.mark.filterwarnings("always:the keys")
@pytest.mark.parametrize("line", ["dedupe a.csv", "match a.csv a.csv", "index a.csv -o out"])
def test_keys_that_nearly_agree_earn_a_warning(put, capsys, line):
    put("a.csv", "text,key\nAcme,US\nAcme,u\uff53.\nAcme,us\n")
    assert main([*line.split(), "--key-column", "key"]) == 0
    (warning,) = capsys.readouterr().err.splitlines()
    assert "the keys 'US' and 'u\uff53.' differ" in warning


def test_formulas_in_ids_and_texts_stay_text(put, command):
    put("a.csv", "id,text\n@a,=SUM(A1)\n-2,=SUM(A1)\n")
    _, row = command("dedupe a.csv --id-column id --format csv").splitlines()
    assert row.startswith(""""'-2","'@a",""")
    assert row.endswith(''',"'=SUM(A1)","'=SUM(A1)"''')


@pytest.mark.parametrize(
    ("line", "bar"),
    [("match orders.txt orders.txt", "matching:"), ("dedupe orders.txt", "comparing:")],
)
def test_a_terminal_is_shown_progress(capsys, monkeypatch, line, bar):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert main(line.split()) == 0
    output = capsys.readouterr()
    assert bar in output.err
    assert "score" in output.out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("index orders.txt -o orders.txt", "would overwrite an input"),
        ("index none.txt -o out", "no documents"),
        ("index orders.txt -o out --tf log", "--tf needs --tfidf"),
        ("index orders.txt -o out --tfidf --k1 1", "--k1 does not go with --tfidf"),
        ("index orders.txt -o out --min-df 9", "--min-df is more than the 3 documents"),
        ("index orders.txt -o out --id-column id", "orders.txt: it is read as plain text"),
        ("search orders.txt", "either with -q or in files"),
        ("search orders.txt orders.txt -q fox", "either with -q or in files"),
        ("search orders.txt orders.txt --key 1", "--key goes with -q"),
        ("search orders.txt -q fox --key-column id", "-q has no columns"),
        ("search orders.txt -q fox", "orders.txt is not a rapidtfidf"),
        ("search orders.txt -q fox -k 0", "at least 1"),
        ("search orders.txt -q fox --threshold nan", "from 0 up"),
        ("match - -", "only once"),
        ("match orders.txt firms.csv", "See --right-column"),
        ("match orders.txt firms.csv --right-key-column country", "both sides or neither"),
        ("match orders.parquet orders.txt --id-column id", "else --right-id-column ''"),
        ("match orders.txt orders.txt --threshold 80", "from 0 to 1, not 80"),
        ("dedupe orders.txt --ngram-range 3 2", "--ngram-range"),
        ("dedupe orders.txt --bm25", "--bm25"),
    ],
)
def test_an_error_names_its_cause(refusal, line, cause):
    assert cause in refusal(line)
    assert not os.path.exists("out")


@pytest.mark.parametrize(
    ("making", "line", "cause"),
    [
        ("fit", "search file -q fox", "file is a TextVectorizer, not an index"),
        ("index", "transform file orders.txt -o out", "file is an index"),
        ("index", "search file -q fox --key 1", "--key needs an index with keys"),
        ("index --key-column shelf", "search file -q fox", "the queries need --key"),
        ("index --key-column shelf", "search file orders.txt", "the queries need --key-column"),
    ],
)
def test_the_wrong_kind_of_file_is_refused(command, refusal, making, line, cause):
    command(f"{making} texts.parquet -o file")
    assert cause in refusal(line)

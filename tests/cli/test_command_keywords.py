"""The command keywords: its formats, its two readings, and a saved fit."""

import csv
import json
import unicodedata
from pathlib import Path

import pytest
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    Index,
    TextVectorizer,
    TfidfVectorizer,
)
from rapidtfidf._cli import main
from rapidtfidf._cli.commands import keywords
from rapidtfidf._cli.readers import formats

TEXTS = ["The red foxes saw red", "", "A café hen", "NA"]
TABLE = "id,text\n" + "".join(f"{id_},{text}\n" for id_, text in zip("abcd", TEXTS, strict=True))


@pytest.fixture(autouse=True)
def table(put, monkeypatch):
    put("a.csv", TABLE)
    monkeypatch.setattr(formats, "BLOCK", 30)


def objects(output):
    return list(map(json.loads, output.splitlines()))


def test_a_table_shows_the_words_as_they_were_written(command):
    assert command("keywords a.csv -k 2 --stemmer english").splitlines() == [
        "row  keywords",
        "  1  red 0.756, foxes 0.378",
        "  2",
        "  3  café 0.707, hen 0.707",
        "  4  NA 1.000",
    ]


def test_a_table_is_aligned_from_its_first_row(command, put, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK", 2400)
    put("a.txt", "fox\n" * 1000)
    assert {line.index("fox") for line in command("keywords a.txt").splitlines()[1:]} == {6}


def test_only_a_table_evens_out_white_space(command, put):
    put("a.jsonl", json.dumps({"text": "Red \n\tFox"}))
    line = "keywords a.jsonl --ngram-range 2 2"
    assert command(line).splitlines()[1] == "  1  Red Fox 1.000"
    assert objects(command(f"{line} --format jsonl"))[0]["words"] == ["Red \n\tFox"]


def test_json_lines_have_a_row_only_if_it_is_named(command):
    expected = [
        {"terms": [], "weights": [], "words": []},
        {"terms": ["café"], "weights": [pytest.approx(0.5**0.5, abs=1e-15)], "words": ["café"]},
        {"terms": ["na"], "weights": [1], "words": ["NA"]},
    ]
    line = "keywords a.csv -k 1 --format jsonl"
    assert objects(command(line))[1:] == expected
    named = [{"row": id_} | each for id_, each in zip("bcd", expected, strict=True)]
    assert objects(command(f"{line} --id-column id"))[1:] == named


def test_csv_has_a_row_for_each_term(command):
    output = command("keywords a.csv -k 2 --stemmer english --id-column id --format csv")
    header, *rows = csv.reader(output.splitlines())
    assert header == ["row", "term", "word", "weight"]
    assert [row[:3] for row in rows[:2]] == [["a", "red", "red"], ["a", "fox", "foxes"]]
    assert [row[0] for row in rows[2:]] == ["c", "c", "d"]
    assert rows[-1] == ["d", "na", "NA", "1.0"]


@pytest.mark.parametrize("most_held", [1, 1 << 20], ids=["on disk", "in memory"])
def test_a_pipe_gives_what_a_file_does(command, put, monkeypatch, most_held):
    monkeypatch.setattr(keywords, "_MOST_HELD", most_held)
    put("-", TABLE)
    flags = "--column text --id-column id --format jsonl"
    assert command(f"keywords a.csv - {flags}") == command(f"keywords a.csv a.csv {flags}")


@pytest.mark.filterwarnings("always")
def test_two_readings_give_one_warning(put, capsys):
    assert main(["keywords", put("a.txt", "\nfox\n")]) == 0
    assert len(capsys.readouterr().err.splitlines()) == 1


@pytest.mark.parametrize("later", ["fox\n", "fox\n" * 3], ids=["shorter", "longer"])
def test_a_file_that_changes_between_the_readings_is_an_error(put, monkeypatch, capsys, later):
    def fit_and_rewrite(self, texts, fit=TextVectorizer.fit):
        fit(self, texts)
        Path("a.txt").write_text(later)
        return self

    monkeypatch.setattr(TextVectorizer, "fit", fit_and_rewrite)
    assert main(["keywords", put("a.txt", "fox\n" * 2)]) == 1
    assert "the input changed" in capsys.readouterr().err


@pytest.mark.parametrize("kind", [TextVectorizer, BM25Vectorizer, TfidfVectorizer, CountVectorizer])
def test_a_saved_fit_weighs_new_documents(command, put, kind):
    model = kind().fit(["red hen", "red foxes", "red kite"])
    model.save("model")
    put("-", TABLE)
    found = objects(command("keywords - --column text --model model --format jsonl"))
    assert [list(zip(each["terms"], each["weights"], strict=True)) for each in found] == (
        model.top_terms(model.transform(TEXTS))
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--model hashing", "keeps no terms"),
        ("--model index", "is an index"),
        ("--model model --normalize nfc", "--normalize does not go with --model"),
        ("--model model --bm25", "--bm25 does not go with --model"),
    ],
)
def test_what_does_not_go_with_a_saved_fit_is_refused(refusal, flags, cause):
    HashingVectorizer().save("hashing")
    Index(TEXTS).save("index")
    assert cause in refusal(f"keywords a.csv {flags}")


@pytest.mark.parametrize(
    ("flags", "term"),
    [("", "tiếng"), ("--normalize fold", "tiếng"), ("--normalize none", "tie\u0302\u0301ng")],
)
def test_decomposed_accents_are_composed_unless_that_is_turned_off(command, put, flags, term):
    put("a.txt", unicodedata.normalize("NFD", "Tiếng"))
    assert objects(command(f"keywords a.txt -k 1 --format jsonl {flags}"))[0]["terms"] == [term]

"""The examples, each run as a script on its sample and on files as users save them."""

import runpy
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.optional import skip_without

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMANDS = {
    "classify": ([], "messages.csv"),
    "keywords": ([], "articles.csv"),
    "langchain_retriever": (["library books"], "notices.txt"),
    "match_names": ([], "places.txt"),
    "search": (["library books"], "notices.txt"),
    "spacy_tokens": ([], "notices.txt"),
}
MAY_LACK = {"langchain_retriever": "langchain_core", "spacy_tokens": "spacy"}


@pytest.fixture
def run(monkeypatch, capsys):
    """Run in this process, so that the large libraries are imported once."""

    def run(name, *args):
        if name in MAY_LACK:
            skip_without(MAY_LACK[name])
        script = str(EXAMPLES / f"{name}.py")
        monkeypatch.setattr(sys, "argv", [script, *map(str, args)])
        runpy.run_path(script, run_name="__main__")
        return capsys.readouterr()

    return run


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my text"


def test_the_classifier_labels_held_out_messages_and_shows_progress(run):
    output = run("classify")
    assert "accuracy 1.00 6" in " ".join(output.out.split())
    assert "18/18" in output.err


def test_each_article_gets_its_keywords(run):
    lines = run("keywords").out.splitlines()
    assert len(lines) == 4
    assert lines[0].startswith("Keeping a starter: starter, flour, yeast, ")
    assert lines[1].startswith("Why tides turn: tides, moon, ")
    assert lines[3].startswith("A year in the hive: Bees, honey, ")


def test_the_chart_shows_titles_and_terms_as_they_are_written(run, path, tmp_path):
    title = r"From $5 to $\oops <b>"
    path.write_text(f"title,text\n{title},price price cut_off 007\nNA,\n")
    output = run("keywords", path, "--chart", tmp_path / "chart.svg")
    assert output.out.splitlines() == [f"{title}: price, 007, cut_off", "NA: "]
    drawn = set(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())
    assert {title, "price", "007", "cut_off", "NA"} <= drawn


def test_spacy_keeps_its_tokens_whole_and_drops_punctuation(run, path):
    path.write_text("Write to Desk@example.org, at 10:30!\n...\nIt isn't C++.\n")
    assert run("spacy_tokens", path).out.splitlines() == [
        "line 1: 10:30 at desk@example.org to write",
        "line 2:",
        "line 3: c++ is it n't",
    ]


def test_search_ranks_the_lines_that_share_a_stem_with_the_query(run):
    hits = run("search", "the cost of overdue books").out.splitlines()
    assert [hit.split()[2] for hit in hits] == ["2:", "3:", "4:"]
    assert run("search", "the zebra").out == "No line matches.\n"


def test_the_retriever_replaces_and_deletes_by_id():
    skip_without("langchain_core")
    names = runpy.run_path(str(EXAMPLES / "langchain_retriever.py"))
    retriever, document = names["BM25Retriever"](), names["Document"]
    assert retriever.invoke("fox") == []
    retriever.add_documents([document("red fox", id="a"), document("grey foxes", id="b")])
    retriever.add_documents([document("red hen", id="a"), document("old hens", id="c")])
    retriever.delete(["c"])
    found = retriever.invoke("fox hen")
    assert [(it.id, it.page_content) for it in found] == [("b", "grey foxes"), ("a", "red hen")]


def test_misspelled_names_are_paired_and_others_are_not(run):
    pairs = [line.split("  ")[1] for line in run("match_names").out.splitlines()]
    assert pairs == [
        "São Paulo ~ Sao Paolo",
        "Rio de Janeiro ~ RIO DE JANIERO",
        "Saint Petersburg ~ St. Petersburg",
        "Buenos Aires ~ Aires, Buenos",
    ]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_file_saved_on_windows_gives_the_same_output(run, path, name):
    args, sample = COMMANDS[name]
    text = (EXAMPLES / "data" / sample).read_text(encoding="utf-8")
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert run(name, *args, path).out == run(name, *args).out != ""


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"caf\xe9 noir", "utf-8"),
        (b"", "empty vocabulary|No columns|no text"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(run, path, name, content, cause):
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(SystemExit, match=f"my text: .*({cause})"):
        run(name, *COMMANDS[name][0], path)


@pytest.mark.parametrize("name", ["classify", "keywords"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("label;title;text\na;b;c\n", "needs the columns .* but has .*label;title;text"),
        ("label,title,text\na,b,c\na,b,one, two\n", "Expected 3 fields in line 3"),
    ],
)
def test_a_table_of_another_shape_is_refused(run, path, name, content, cause):
    path.write_text(content)
    with pytest.raises(SystemExit, match=cause):
        run(name, path)

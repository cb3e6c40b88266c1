"""--stop-words takes a language or a file."""

import pytest
from rapidtfidf import load
from rapidtfidf._cli import main


@pytest.fixture
def terms(put, command):
    def fit(text, flags):
        command(f"fit {put('a.txt', text)} -o model {flags}")
        return list(load("model").vocabulary_)

    return fit


@pytest.mark.parametrize(
    "saved",
    [
        "der\nfür\n",
        "\ufeffder\r\nfür",
        "der\rfür\r",
        "\n der \n\n\tfür\n\n",
        "DER\nFür\n",
        "der\nfu\u0308r\n",
    ],
)
@pytest.mark.parametrize("flags", ["", "--strip-accents unicode", "--normalize fold"])
def test_a_file_is_read_as_people_save_it(put, terms, saved, flags):
    assert terms("Der Fuchs für", f"--stop-words {put('list', saved)} {flags}") == ["fuchs"]


def test_a_languages_words_lose_their_accents_with_the_text(terms):
    assert terms("für Fuchs", "--stop-words german --strip-accents unicode") == ["fuchs"]


def test_case_counts_where_it_counts_in_the_text(put, terms):
    assert terms("Der der", f"--stop-words {put('list', 'Der')} --no-lowercase") == ["der"]


def test_a_language_wins_over_a_file_that_is_not_written_as_a_path(put, terms):
    put("german", "fuchs")
    assert terms("der Fuchs", "--stop-words german") == ["fuchs"]
    assert terms("der Fuchs", "--stop-words ./german") == ["der"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit a.txt -o out --stop-words germn", "'germn' is neither a file nor one of"),
        ("fit a.txt -o out --stop-words latin", "latin: not UTF-8"),
        ("fit a.txt -o out --stop-words wide", "wide: not UTF-8"),
        ("fit a.txt -o out --stop-words empty", "empty: it has no stop words"),
        ("fit a.txt -o list --stop-words list", "would overwrite an input"),
        ("index a.txt -o list --stop-words list", "would overwrite an input"),
    ],
)
def test_a_list_that_cannot_be_used_is_refused(put, refusal, line, cause):
    put("a.txt", "Fuchs")
    put("list", "der")
    put("empty", "\n")
    put("latin", "für".encode("latin-1"))
    put("wide", "der".encode("utf-16-le"))
    assert cause in refusal(line)


@pytest.mark.filterwarnings("always")
def test_stop_words_beside_characters_warn_in_terms_of_flags(put, capsys):
    assert main(["dedupe", put("a.txt", "Acme"), "--stop-words", "english"]) == 0
    assert capsys.readouterr().err == (
        "rapidtfidf: warning: --stop-words will not be used since --analyzer != 'word'\n"
    )

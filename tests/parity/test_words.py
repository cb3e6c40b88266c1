"""How text becomes terms: words, case, accents, whitespace, stop words and n-grams."""

import sys
from collections import Counter

import pytest
import rapidtfidf
from sklearn.feature_extraction import text as sklearn_text

from support.comparison import VECTORIZERS, agreed, counts

WHITESPACE = [c for c in map(chr, range(sys.maxunicode + 1)) if c.isspace()]


@pytest.mark.parametrize(
    ("document", "terms"),
    [
        ("cafe\u0301 nai\u0308ve", ["cafe", "nai", "ve"]),
        ("हिन्दी भाषा", []),
        ("भारत महान", ["रत", "मह"]),
        ("我爱北京。天安门 好", ["我爱北京", "天安门"]),
        ("x² ½¼ ⅣⅤ ⓐⓑ ①②", ["x²", "½¼", "ⅳⅴ", "①②"]),
        ("aa‿bb cc_dd __", ["aa", "bb", "cc_dd", "__"]),
        ("aa\u200dbb", ["aa", "bb"]),
        ("ab\ud800cd", ["ab", "cd"]),
        ("ab\0cd", ["ab", "cd"]),
    ],
    ids=ascii,
)
def test_a_word_is_two_or_more_of_pythons_word_characters(document, terms):
    assert counts(document) == Counter(terms)


@pytest.mark.parametrize(
    ("document", "terms"),
    [
        ("İstanbul", ["stanbul"]),
        ("ΟΔΟΣ", ["οδος"]),
        ("ΟΔΟΣ.ΑΒ", ["οδοσ", "αβ"]),
        ("\u212aM", ["km"]),
        ("Ⱥa", ["ⱥa"]),
        ("ẞS", ["ßs"]),
    ],
)
def test_the_whole_document_is_lower_cased_first(document, terms):
    assert counts(document) == Counter(terms)


def test_case_is_kept_on_request():
    assert counts("Aa aa ÉÉ", lowercase=False) == {"Aa": 1, "aa": 1, "ÉÉ": 1}


@pytest.mark.parametrize("letter", ["a", "É", "я", "京", "𐐀"])
def test_words_of_every_length_are_found_at_every_offset(letter):
    documents = [" " * gap + letter * size for gap in range(66) for size in range(70)]
    vectorizer, _ = agreed("CountVectorizer", documents)
    assert list(vectorizer.vocabulary_) == [letter.lower() * size for size in range(2, 70)]


def test_a_very_long_word_is_kept_whole():
    word = "x" * 100_000
    assert counts(f"{word}a {word}b {word}a") == {word + "a": 2, word + "b": 1}


def test_nul_and_lone_surrogates_are_characters():
    characters = ["\0", "\ud83d", "\ude00", "😀", "\0"]
    assert counts("".join(characters), analyzer="char") == Counter(characters)


def test_terms_that_differ_by_trailing_nuls_are_distinct():
    terms = ["a" + "\0" * n for n in range(20)] + ["\0" * n for n in range(1, 20)]
    assert counts(" ".join(terms), token_pattern=r"\S+") == Counter(terms)


@pytest.mark.parametrize(
    ("accents", "document", "terms"),
    [
        ("ascii", "ab™ № 𝐀𝐁", ["abTM", "No", "AB"]),
        ("unicode", "ab™ № 𝐀𝐁", ["abTM", "No", "AB"]),
        ("ascii", "straße aa—bb don’t", ["strae", "aabb", "dont"]),
        ("unicode", "ﬁn がぎ", ["fin", "かき"]),
        ("unicode", "aa´bb", ["aa", "bb"]),
    ],
)
def test_accents_are_stripped_after_lower_casing(accents, document, terms):
    assert counts(document, strip_accents=accents) == Counter(terms)


def test_a_spacing_accent_becomes_a_space():
    assert counts("a´b", strip_accents="unicode", analyzer="char") == Counter("a b")


def test_a_preprocessor_turns_off_lower_casing_and_stripping():
    assert counts(" Café ", preprocessor=str.strip, strip_accents="ascii") == {"Café": 1}


def test_strip_tags_leaves_a_space_for_each_tag():
    assert rapidtfidf.strip_tags("<p>a<br\n/>b</p> <> c < d") == " a b  <> c < d"


@pytest.mark.parametrize("space", WHITESPACE, ids=ascii)
def test_pythons_whitespace_separates(space):
    assert counts(f"a{space}b", analyzer="char_wb", ngram_range=(3, 3)) == {" a ": 1, " b ": 1}
    assert counts(f"a{space}{space}b", analyzer="char") == Counter("a b")


@pytest.mark.parametrize("character", "\u200b\ufeff", ids=ascii)
def test_zero_width_characters_are_not_whitespace(character):
    word = f"a{character}b"
    assert counts(word, analyzer="char_wb", ngram_range=(5, 5)) == {f" {word} ": 1}


def test_char_collapses_only_runs_of_whitespace_and_trims_nothing():
    assert counts("a\tb\t\tc\n", analyzer="char", ngram_range=(6, 6)) == {"a\tb c\n": 1}


@pytest.mark.parametrize(
    ("ngram_range", "document", "terms"),
    [((5, 6), "a", [" a "]), ((3, 6), "ab", [" ab", "ab ", " ab "])],
)
def test_char_wb_gives_a_short_word_once(ngram_range, document, terms):
    assert counts(document, analyzer="char_wb", ngram_range=ngram_range) == Counter(terms)


def test_the_english_stop_words_are_scikit_learns():
    assert isinstance(rapidtfidf.ENGLISH_STOP_WORDS, frozenset)
    assert rapidtfidf.ENGLISH_STOP_WORDS == sklearn_text.ENGLISH_STOP_WORDS


def test_ngrams_span_removed_stop_words():
    found = counts("cat and the dog ran", stop_words="english", ngram_range=(1, 2))
    assert found == Counter(["cat", "dog", "ran", "cat dog", "dog ran"])


@pytest.mark.parametrize("stop_word", ["The", "big cat"])
def test_a_stop_word_that_is_no_token_never_matches_and_warns(stop_word):
    parameters = {"stop_words": [stop_word], "ngram_range": (1, 2)}
    assert counts("The big cat", **parameters) == counts("The big cat", ngram_range=(1, 2))
    with pytest.warns(UserWarning, match="inconsistent"):
        rapidtfidf.CountVectorizer(**parameters).fit(["The big cat"])


def test_a_term_is_its_joined_text():
    assert counts("a,b,a b", token_pattern="[^,]+", ngram_range=(1, 2))["a b"] == 2


def test_a_fixed_ngram_is_counted_though_its_words_are_no_terms():
    assert counts("a red fox", vocabulary=["red fox"], ngram_range=(1, 2)) == {"red fox": 1}


@pytest.mark.parametrize(("analyzer", "n_terms"), [("word", 3), ("char", 15), ("char_wb", 17)])
def test_an_enormous_ngram_range_works_on_a_short_document(analyzer, n_terms):
    assert len(counts("ab cd", analyzer=analyzer, ngram_range=(1, 10**30))) == n_terms


@pytest.mark.parametrize("name", VECTORIZERS)
@pytest.mark.parametrize("analyzer", ["word", "char", "char_wb"])
def test_ngrams_never_cross_documents_and_empty_documents_keep_their_rows(name, analyzer):
    documents = ["", "aa bb", "", "cc", "dd ee ff", ""]
    _, matrix = agreed(name, documents, analyzer=analyzer, ngram_range=(2, 3))
    assert matrix[[0, 2, 5]].nnz == 0

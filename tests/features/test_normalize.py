"""`normalize` gives one term for the many ways to write a word."""

import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidtfidf import BM25Vectorizer, TextVectorizer, TfidfVectorizer

from support.code_points import ASSIGNED
from support.comparison import assert_same_matrix
from support.spelling import fold, nfc, nfd
from support.strategies import any_text

pytestmark = pytest.mark.filterwarnings("error")

# What Unicode has assigned since 16.0 is unknown to the engine, and comes back as it is.
KNOWS_MORE = int(unicodedata.unidata_version.split(".")[0]) > 16
SHARED = [c for c in ASSIGNED if not KNOWS_MORE or unicodedata.ucd_3_2_0.category(c) != "Cn"]

# Letters, marks of many classes, jamo and invisible characters, which act on their neighbours.
NEIGHBOURS = (
    "aAeiIİıoqsßẞ <=éệÅǰΐᾳᾈΣςωйЕかハﾊﾞ가각क़েෙﬁǅ™´\u0301\u0307\u0308\u0323\u0327\u0338\u0344\u0345"
    "\u05b0\u093c\u09be\u0dcf\u0dca\u0f73\u1100\u1161\u11a8\u3099\xad\u034f\u200d\ufe0f\ud800"
)


def terms(text, **settings):
    """In order of first appearance, from the engine."""
    vectorizer = TextVectorizer(order="first_seen", **settings).fit([text])
    return vectorizer.get_feature_names_out().tolist()


def preprocessor(**settings):
    return TextVectorizer(**settings).build_preprocessor()


def neighbourhoods(alphabet):
    rng = random.Random(0)
    return ["".join(rng.choices(alphabet, k=rng.randrange(7))) for _ in range(10_000)]


@pytest.mark.parametrize(
    ("stemmer", "words"),
    [
        ("portuguese", "informações informação"),
        ("portuguese", "organizações organização"),
        ("spanish", "canción canciones cancion"),
        ("french", "préférées préféré préférer"),
        ("russian", "ёлка елка ёлки"),
    ],
)
def test_accents_go_after_stemming(stemmer, words):
    (term,) = terms(words, normalize="fold", stemmer=stemmer, strip_accents="unicode")
    assert term == nfd(term)


@pytest.mark.parametrize(
    "words",
    ["İstanbul istanbul İSTANBUL", "IŞIK ışık Işık", "DİYARBAKIR Diyarbakır", "IRMAK ırmak"],
)
def test_the_turkish_stemmer_brings_turkish_capitals(words):
    assert len(terms(f"{words} {nfd(words)}", normalize="fold", stemmer="turkish")) == 1


def test_only_turkish_has_a_capital_i_without_a_dot():
    assert terms("KIR KİR", normalize="fold", stemmer="turkish") == ["kır", "kir"]
    assert terms("KIR kır", normalize="fold", stemmer="english") == ["kir", "kır"]


@pytest.mark.parametrize("invisible", "\xad\u200b\u200c\u200d\u200e\u2060\ufe0f\ufeff\U000e0100")
def test_an_invisible_character_does_not_cut_a_word(invisible):
    assert terms(f"Ver{invisible}trag {invisible}vertrag", normalize="fold") == ["vertrag"]


@pytest.mark.parametrize("normalize", ["nfc", "fold"])
@pytest.mark.parametrize(
    "text", ["tiếng Việt", "crème brûlée", "한국어 사전", "がっこう", "йогурт"]
)
def test_decomposed_text_gives_composed_terms(text, normalize):
    assert terms(nfd(text), normalize=normalize, segmenter="pattern") == text.lower().split()


@pytest.mark.parametrize(
    ("words", "term"),
    [
        ("Straße STRASSE STRAẞE", "strasse"),
        ("ﬁle file", "file"),
        ("oﬃce OFFICE", "office"),
        ("ＡＢＣ abc 𝐀𝐁𝐂 ⓐⓑⓒ", "abc"),
        ("ΟΔΟΣ οδος", "οδοσ"),
        ("ﾊﾟｽ パス", "パス"),
        ("ﺳﻼﻡ سلام", "سلام"),
        ("㎒ MHz", "mhz"),
    ],
)
def test_folding_joins_the_forms_of_a_word(words, term):
    assert terms(words, normalize="fold") == [term]


@pytest.mark.parametrize("strip_accents", ["unicode", "ascii"])
def test_folding_strips_only_latin_greek_and_cyrillic_letters(strip_accents):
    settings = {"normalize": "fold", "strip_accents": strip_accents, "token_pattern": r"\S+"}
    kept = "バス パス ハス がき かき कल कुल ไม่ ไม้ 한국 كَتَبَ كُتُب"
    assert terms(kept, **settings) == kept.split()
    assert terms("Café Việt οδός ёж", **settings) == ["cafe", "viet", "οδοσ", "еж"]


def test_an_accent_that_composes_with_nothing_cuts_no_word_if_accents_are_stripped():
    found = terms("İstanbul молоко\u0301м q\u0301uiz", normalize="fold", strip_accents="unicode")
    assert found == ["istanbul", "молоком", "quiz"]


def test_characters_lose_their_accents_before_they_are_counted():
    settings = {"normalize": "fold", "strip_accents": "unicode", "analyzer": "char"}
    assert terms("Éeパ", **settings) == ["e", "パ"]


def test_folding_can_keep_case():
    found = terms("Straße ＡＢＣ ﬁle Ver\xadtrag", normalize="fold", lowercase=False)
    assert found == ["Straße", "ABC", "file", "Vertrag"]


def test_composing_folds_nothing():
    assert terms("Straße ﬁle Ver\xadtrag", normalize="nfc") == ["straße", "ﬁle", "ver", "trag"]


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        (
            "informações informação",
            {"stemmer": "portuguese", "strip_accents": "unicode"},
            "informaco informaca",
        ),
        ("İstanbul istanbul IŞIK ışık", {"stemmer": "turkish"}, "stanbul istanbul işik ışık"),
        (nfd("Ver\xadtrag tiếng Việt"), {}, "ver trag tie ng vie"),
        ("バス パス", {"strip_accents": "unicode"}, "ハス"),
    ],
)
def test_without_normalize_terms_are_those_that_stored_models_hold(text, settings, expected):
    assert terms(text, normalize=None, segmenter="pattern", **settings) == expected.split()


@pytest.mark.parametrize(
    ("settings", "reference"),
    [
        ({"normalize": "nfc", "lowercase": False}, nfc),
        ({"normalize": "nfc"}, lambda text: nfc(text).lower()),
        ({"normalize": "fold"}, fold),
        ({"normalize": "fold", "lowercase": False}, lambda text: fold(text, lowercase=False)),
    ],
    ids=["nfc-cased", "nfc", "fold", "fold-cased"],
)
class TestAgainstUnicodedata:
    def test_every_character(self, settings, reference):
        prepare, text = preprocessor(**settings), "\n".join(SHARED)
        expected = reference(text).split("\n")
        assert prepare(text).split("\n") == expected
        assert prepare(nfd(text)).split("\n") == expected

    def test_characters_that_act_on_each_other(self, settings, reference):
        prepare = preprocessor(**settings)
        for text in neighbourhoods(NEIGHBOURS):
            assert prepare(text) == reference(text), ascii(text)

    def test_a_change_at_any_offset_in_plain_text(self, settings, reference):
        prepare = preprocessor(**settings)
        for odd in "e\u0301", "\xad", "ß", "\u1100\u1161", "𝐀", "a" + "\u0301\u0323" * 40:
            for offset in range(135):
                text = "A" * offset + odd + "b" * (134 - offset)
                assert prepare(text) == reference(text)


@given(
    any_text | st.text(st.sampled_from(NEIGHBOURS)),
    st.fixed_dictionaries(
        {
            "normalize": st.sampled_from(["nfc", "fold"]),
            "lowercase": st.booleans(),
            "strip_accents": st.sampled_from([None, "unicode", "ascii"]),
        }
    ),
    st.sampled_from(
        [{}, {"stemmer": "turkish"}, {"segmenter": "script_unigrams"}, {"analyzer": "char"}]
    ),
)
def test_any_text_and_its_decomposition_give_the_same_terms(text, spelling, splitting):
    text += " word"
    assert terms(nfd(text), **spelling, **splitting) == terms(text, **spelling, **splitting)


def test_a_fixed_vocabulary_is_folded_and_stemmed():
    vocabulary = ["running", "Straße", "Cafés", "New Universities"]
    settings = {"stemmer": "english", "strip_accents": "unicode", "ngram_range": (1, 2)}
    vectorizer = TextVectorizer(
        normalize="fold", vocabulary=vocabulary, idf=None, norm=None, **settings
    )
    matrix = vectorizer.fit_transform(["runs RUNNING STRASSE café, a new university"])
    assert matrix.toarray().tolist() == [[2, 1, 1, 1]]
    assert vectorizer.vocabulary_ == {"running": 0, "strasse": 1, "cafés": 2, "new universities": 3}
    assert vectorizer.vocabulary == ["running", "Straße", "Cafés", "New Universities"]


def test_a_fixed_vocabulary_is_composed_and_keeps_its_columns():
    vectorizer = BM25Vectorizer(normalize="nfc", vocabulary={nfd("việt"): 1, "nam": 0})
    assert vectorizer.fit_transform(["Việt"]).indices.tolist() == [1]
    assert vectorizer.vocabulary_ == {"nam": 0, "việt": 1}


def test_a_fixed_vocabulary_is_stemmed_only_once():
    # "agreed" becomes "agre", which would become "agr".
    settings = {"normalize": "fold", "stemmer": "english", "vocabulary": ["agreed", "cats"]}
    documents = ["agreed", "a cat agrees", "cats"]
    expected = TextVectorizer(**settings).fit_transform(documents)
    assert expected.nnz == 4
    refitted = TextVectorizer(**settings).fit(documents).fit(documents)
    streamed = TextVectorizer(**settings).partial_fit(documents[:1]).partial_fit(documents[1:])
    for vectorizer in refitted, streamed:
        assert_same_matrix(vectorizer.transform(documents), expected)


@pytest.mark.parametrize(
    ("settings", "vocabulary"),
    [
        ({"normalize": "fold"}, ["Straße", "strasse"]),
        ({"normalize": "nfc"}, ["café", nfd("café")]),
    ],
)
def test_fixed_terms_that_become_one_are_refused(settings, vocabulary):
    with pytest.raises(ValueError, match=f"'{vocabulary[0]}' and '{vocabulary[1]}' both become"):
        TextVectorizer(vocabulary=vocabulary, **settings).fit(["text"])


@pytest.mark.parametrize(
    "settings",
    [
        {"normalize": "NFC"},
        {"normalize": True},
        {"normalize": "nfc", "preprocessor": str.lower},
        {"normalize": "fold", "analyzer": str.split},
    ],
)
def test_a_normalize_that_cannot_apply_is_refused(settings):
    with pytest.raises(ValueError, match="normalize"):
        BM25Vectorizer(**settings).fit(["some text"])


def test_a_drop_in_has_no_normalize():
    with pytest.raises(TypeError, match="normalize"):
        TfidfVectorizer(normalize="nfc")

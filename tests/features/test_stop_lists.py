"""Stop words by language or in any collection, and Han characters as words."""

import numpy as np
import pytest
from hypothesis import given
from rapidtfidf import (
    ENGLISH_STOP_WORDS,
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    Index,
    TextVectorizer,
    TfidfVectorizer,
)
from rapidtfidf._core import STOP_LISTS

from support.spelling import nfd
from support.strategies import script_text

pytestmark = pytest.mark.filterwarnings("error")

COMMON_WORDS = {
    "arabic": "في",
    "armenian": "այդ",
    "basque": "eta",
    "catalan": "amb",
    "czech": "nebo",
    "danish": "ikke",
    "dutch": "het",
    "esperanto": "kaj",
    "estonian": "kui",
    "finnish": "että",
    "french": "nous",
    "german": "für",
    "greek": "και",
    "hindi": "और",
    "hungarian": "hogy",
    "indonesian": "yang",
    "irish": "agus",
    "italian": "della",
    "lithuanian": "arba",
    "nepali": "पनि",
    "norwegian": "ikkje",
    "persian": "از",
    "polish": "się",
    "portuguese": "não",
    "romanian": "pentru",
    "russian": "что",
    "sesotho": "hore",
    "spanish": "pero",
    "swedish": "och",
    "tamil": "ஒரு",
    "turkish": "için",
}


def terms(text, **settings):
    return TextVectorizer(**settings).fit([text]).get_feature_names_out().tolist()


@pytest.mark.parametrize("language", STOP_LISTS)
@pytest.mark.parametrize("normalize", [None, "fold"])
def test_a_language_has_its_own_list(language, normalize):
    settings = {"stop_words": language, "segmenter": "script", "normalize": normalize}
    assert terms(f"{COMMON_WORDS[language]} zebra", **settings) == ["zebra"]


@pytest.mark.parametrize("language", STOP_LISTS)
def test_a_list_brings_no_warning_that_the_user_cannot_act_on(language):
    settings = {"normalize": "fold", "strip_accents": "unicode", "stemmer": language}
    assert TextVectorizer(stop_words=language, **settings).fit_transform(["zebra"]).nnz == 1


def test_english_is_the_list_of_the_drop_ins():
    assert TextVectorizer(stop_words="english").get_stop_words() == ENGLISH_STOP_WORDS


@pytest.mark.parametrize("kind", [list, tuple, set, frozenset, dict.fromkeys, np.array])
@pytest.mark.parametrize("estimator", [TextVectorizer, BM25Vectorizer])
def test_any_collection_will_do(estimator, kind):
    vectorizer = estimator(stop_words=kind(sorted(ENGLISH_STOP_WORDS | {"fox"})))
    assert list(vectorizer.fit(["the fox and the hen"]).vocabulary_) == ["hen"]


def test_a_fit_is_safe_from_later_edits_to_a_set():
    words = {"red"}
    vectorizer = TextVectorizer(stop_words=words).fit(["red fox hen"])
    words.add("fox")
    assert vectorizer.set_params(norm="l2").transform(["fox"]).nnz == 1


@pytest.mark.parametrize("stop_words", ["klingon", "German", "de", b"the", iter(["the"]), 3])
def test_other_stop_words_are_refused_with_the_choices(stop_words):
    with pytest.raises(ValueError, match=r"stop_words.*'german'"):
        terms("some text", stop_words=stop_words)


@pytest.mark.parametrize("estimator", [CountVectorizer, TfidfVectorizer, HashingVectorizer])
def test_a_drop_in_knows_only_english(estimator):
    with pytest.raises(ValueError, match="german"):
        estimator(stop_words="german").fit_transform(["der Hund"])


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"normalize": "nfc", "stop_words": [nfd("für")]}, "Für"),
        ({"normalize": "fold", "stop_words": ["Daß", "ﬁve"]}, "DASS daß five"),
        ({"normalize": "fold", "stop_words": "german"}, nfd("DASS daß FÜR")),
        ({"normalize": "fold", "stop_words": "german", "strip_accents": "ascii"}, "für über"),
        ({"normalize": "fold", "stop_words": "turkish", "stemmer": "turkish"}, "İÇİN NASIL"),
        ({"normalize": "fold", "stop_words": "greek"}, "ΠΡΟΣ προς"),
    ],
)
def test_stop_words_are_spelt_as_the_text_is(settings, text):
    assert terms(f"{text} fox", **settings) == ["fox"]


def test_stop_words_go_before_stemming_and_accents():
    settings = {"normalize": "fold", "strip_accents": "unicode", "stemmer": "english"}
    assert terms("Running runs thé the", stop_words=["running", "the"], **settings) == [
        "run",
        "the",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("猫", "猫"),
        ("猫和狗", "猫 猫和 和 和狗 狗"),
        ("USB线", "usb 线"),
        ("東京タワー", "東 東京 京 京タ タワ ワー"),
        ("𠀀𠀁", "𠀀 𠀀𠀁 𠀁"),
        ("ไทย 한국어", "ไท ทย 한국어"),
    ],
)
def test_each_han_character_also_comes_alone(text, expected):
    assert TextVectorizer(segmenter="script_unigrams").build_analyzer()(text) == expected.split()


@given(script_text)
def test_unigrams_only_add_to_the_tokens_of_script(text):
    pairs, more = (
        TextVectorizer(segmenter=name).build_analyzer()(text)
        for name in ("script", "script_unigrams")
    )
    rest = iter(more)
    assert all(token in rest for token in pairs)


@pytest.mark.parametrize(("query", "row"), [("猫", 0), ("狗", 0), ("我", 0), ("雨", 1), ("本", 2)])
def test_a_query_of_one_character_finds_its_document(query, row):
    documents = ["我喜欢猫和狗", "今天下雨了", "この本を読む"]
    for segmenter, rows in {"script": [], "script_unigrams": [row]}.items():
        index = Index(documents, BM25Vectorizer(segmenter=segmenter))
        assert index.search(query)["document"].tolist() == rows


@pytest.mark.parametrize("word", "的了是")
def test_a_han_stop_word_needs_unigrams(word):
    with pytest.warns(UserWarning, match=f"{word}.*script_unigrams"):
        terms(f"我{word}猫", segmenter="script", stop_words=[word])
    found = terms(f"我{word}猫", segmenter="script_unigrams", stop_words=[word])
    assert set(found) == {"我", f"我{word}", f"{word}猫", "猫"}

"""Where stemming comes in the analysis, and stems that equal PyStemmer's."""

import re
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidtfidf import TextVectorizer

from support import reference
from support.optional import Stemmer
from support.real_text import records
from support.strategies import any_text

# The languages of the multilingual corpora that Snowball can stem.
CODES = {
    "arabic": "arb",
    "armenian": "hye",
    "czech": "ces",
    "english": "eng",
    "finnish": "fin",
    "french": "fra",
    "german": "deu",
    "greek": "ell",
    "hindi": "hin",
    "hungarian": "hun",
    "lithuanian": "lit",
    "persian": "fas",
    "polish": "pol",
    "romanian": "ron",
    "russian": "rus",
    "serbian": "srp-Cyrl",
    "spanish": "spa",
    "tamil": "tam",
    "turkish": "tur",
}

SYLLABLES = [
    "a e i o u y s t n r l k m d g ' ing ed ly es en er ung heit ation ment mente ando lar nin ssa",
    "a e i o u s t n r c ä ö ü ß é è ê á í ó ã õ ç ñ å ø æ ı ş ğ ă ț ą ę ł ė ų ő č ě ů ij ement",
    "а е и о у ы я ё н т с к л в ость ами ого ться ейш ија ње",
    "α ε η ι ο ω ά έ ς σ τ ν κ μ ματα ουμε ικος",
    "ا ل و ن ي ة ه ت ب م ک ی ها ات ون ال \u064e \u0640",
    "क म र न त ा ि ी े ों ् हरू को",
    "க ம ர ன த ள ் ு ை ி கள் இ",
    "ա ե ի ո ւ ն ր կ ներ ություն",
    "א ע י ו ן ט ר ס גע ונג",
]
words = st.sampled_from(SYLLABLES).flatmap(
    lambda syllables: st.lists(st.sampled_from(syllables.split()), min_size=1, max_size=7).map(
        "".join
    )
)


def columns(documents, **parameters):
    vectorizer = TextVectorizer(stemmer="english", order="first_seen", **parameters)
    return vectorizer.fit(documents).get_feature_names_out().tolist()


def assert_stems_agree(language, tokens):
    """Each token is a document, whose one column is then its stem."""
    vectorizer = TextVectorizer(
        stemmer=language, normalize=None, lowercase=False, token_pattern=r"(?s).+"
    )
    matrix = vectorizer.fit_transform(tokens)
    ours = vectorizer.get_feature_names_out()[matrix.indices]
    theirs = Stemmer.Stemmer(language).stemWords(tokens)
    assert [row for row in zip(tokens, ours, theirs, strict=True) if row[1] != row[2]] == []


def test_forms_of_a_word_share_a_column():
    vectorizer = TextVectorizer(stemmer="english", idf=None, norm=None)
    assert vectorizer.fit_transform(["Running runs RUN", "run"]).toarray().tolist() == [[3], [1]]
    assert vectorizer.df_.tolist() == [2]


def test_stop_words_are_removed_before_stemming():
    assert columns(["running cats"], stop_words=["running", "cat"]) == ["cat"]


def test_ngrams_are_made_of_stems():
    assert columns(["cats running wildly"], ngram_range=(2, 2)) == ["cat run", "run wild"]


@pytest.mark.parametrize(
    "parameters",
    [
        {"tokenizer": str.split, "token_pattern": None},
        {"preprocessor": str.strip},
        {"token_pattern": r"(?i)(?<!\S)\w+?\b"},
        {"segmenter": "script"},
    ],
    ids="-".join,
)
def test_tokens_from_any_source_are_stemmed(parameters):
    assert columns(["cats running cat"], **parameters) == ["cat", "run"]


@pytest.mark.parametrize(
    ("token", "term"),
    [
        ("a" * 4092 + "cats", "a" * 4092 + "cat"),
        ("a" * 4093 + "cats", "a" * 4093 + "cats"),
        ("é" * 2046 + "cats", "é" * 2046 + "cat"),
        ("é" * 2047 + "cats", "é" * 2047 + "cats"),
        ("\ud800cats", "\ud800cats"),
    ],
    ids=["4096-bytes", "4097-bytes", "4096-wide", "4098-wide", "surrogate"],
)
def test_huge_tokens_and_lone_surrogates_are_left_alone(token, term):
    assert columns([token], token_pattern=r"\S+") == [term]
    assert TextVectorizer(stemmer="english", token_pattern=r"\S+").build_analyzer()(token) == [term]


@pytest.mark.parametrize("language", Stemmer.algorithms())
@settings(max_examples=15)
@given(tokens=st.lists(words | words | any_text, min_size=40, max_size=40))
def test_drawn_words_get_pystemmers_stems(language, tokens):
    assert_stems_agree(
        language, ["word", *(t for t in tokens if t and reference.can_be_stemmed(t))]
    )


@pytest.fixture(scope="module")
def vocabularies(corpora):
    found = defaultdict(set)
    for name in "multilingual_news", "multilingual_wiki", "20newsgroups":
        for record in records(corpora, name):
            if (code := record.get("lang", "eng")) in CODES.values():
                found[code].update(record["text"].lower().split())
    # Words as they stand between spaces, with their marks, and as the default pattern cuts them.
    return {
        code: sorted(
            filter(reference.can_be_stemmed, {*tokens, *re.findall(r"\w\w+", " ".join(tokens))})
        )
        for code, tokens in found.items()
    }


@pytest.mark.parametrize("language", CODES)
def test_the_words_of_real_text_get_pystemmers_stems(vocabularies, language):
    tokens = vocabularies[CODES[language]]
    assert len(tokens) > 5000
    assert_stems_agree(language, tokens)

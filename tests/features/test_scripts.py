"""Words in every script: ``segmenter="script"``."""

import sys
import unicodedata
from collections import Counter

import pytest
from hypothesis import given, settings
from rapidtfidf import TextVectorizer

from support import reference
from support.comparison import rows
from support.real_text import records
from support.strategies import script_text


def counter(**analysis):
    counts = {"idf": None, "norm": None, "order": "first_seen"}
    return TextVectorizer(segmenter="script", normalize=None, **counts, **analysis)


def assert_like_reference(documents, **analysis):
    documents = ["never empty", *documents]
    vectorizer = counter(**analysis)
    found = rows(vectorizer.fit_transform(documents), vectorizer.get_feature_names_out())
    expected = reference.count(documents, segmenter="script", **analysis)
    for row, wanted in zip(found, expected, strict=True):
        assert row == wanted


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("don't a_b", ["don", "t", "a_b"]),
        ("iPhone手机", ["iphone", "手机"]),
        ("東京タワー", ["東京", "京タ", "タワ", "ワー"]),
        ("人々 猫", ["人々", "猫"]),
        ("한국어 말", ["한국어", "말"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("สวัสดี", ["สวั", "วัส", "สดี"]),
        ("ab\u200dc \u0301x", ["abc", "x"]),
        ("葛\ufe00\u0301城a猫", ["葛\u0301城", "a", "猫"]),
    ],
)
def test_known_texts_give_their_tokens(text, tokens):
    assert reference.analyze(text, segmenter="script") == tokens
    assert counter().build_analyzer()(text) == tokens
    assert counter().fit([text]).get_feature_names_out().tolist() == tokens


def test_pairs_are_tokens_to_stop_words_and_ngrams():
    vectorizer = counter(stop_words=["京タ"], ngram_range=(2, 2)).fit(["東京タワー"])
    assert vectorizer.get_feature_names_out().tolist() == ["東京 タワ", "タワ ワー"]


def test_the_segmenter_follows_a_preprocessor():
    vectorizer = counter(preprocessor=str.upper).fit(["iPhone手机"])
    assert vectorizer.get_feature_names_out().tolist() == ["IPHONE", "手机"]


@settings(max_examples=500)
@given(script_text)
def test_drawn_text_is_cut_as_the_reference_cuts_it(text):
    assert_like_reference([text])
    assert counter().build_analyzer()(text) == reference.analyze(text, segmenter="script")


def test_every_character_is_classed_as_the_reference_classes_it():
    characters = map(chr, range(sys.maxunicode + 1))
    assigned = [c for c in characters if unicodedata.category(c) not in ("Cn", "Co")]
    # Between a letter and an ideograph, each of the five classes gives other tokens.
    probes = [f"a{character}京" for character in assigned]
    documents = [" ".join(probes[start : start + 500]) for start in range(0, len(probes), 500)]
    assert_like_reference(documents, lowercase=False)


def test_long_runs_are_whole():
    vectorizer = counter()
    matrix = vectorizer.fit_transform(["東京" * 5000 + "कि\u200d" * 5000])
    expected = Counter({"東京": 5000, "京東": 4999, "कि" * 5000: 1})
    assert rows(matrix, vectorizer.get_feature_names_out()) == [expected]


def test_hundreds_of_languages_are_cut_as_the_reference_cuts_them(corpora):
    assert_like_reference([record["text"][:1000] for record in records(corpora, "udhr")])

"""`keywords` lists the terms of `top_terms`, each with the word that the document wrote."""

import io
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rapidtfidf
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    TextVectorizer,
    TfidfVectorizer,
)

from support.spelling import SETTINGS, mixed_documents, nfd

DOCUMENTS = mixed_documents(60)
FOLD = {"normalize": "fold"}
WORD_SETTINGS = {name: each for name, each in SETTINGS.items() if "analyzer" not in each} | {
    "default": {},
    "stripped": {"strip_accents": "unicode", "stemmer": "english", "ngram_range": (1, 2)},
    "ascii": {"strip_accents": "ascii"},
    "script": {"segmenter": "script"},
}


def entries(table, *columns):
    return list(zip(*(table[name].tolist() for name in columns or table), strict=True))


def words(text, **settings):
    table = TextVectorizer(**settings).fit([text]).keywords([text], k=None)
    return dict(entries(table, "term", "word"))


@pytest.mark.parametrize("k", [1, 4, None])
@pytest.mark.parametrize(
    "vectorizer",
    [
        CountVectorizer(ngram_range=(1, 2), min_df=2),
        CountVectorizer(binary=True, vocabulary=["the", "absent", "file"]),
        TfidfVectorizer(dtype=np.float32, sublinear_tf=True),
        TextVectorizer(idf="shifted", order="frequency", **SETTINGS["all"]),
        TextVectorizer(idf="probabilistic", **SETTINGS["fold-characters"]),
        BM25Vectorizer(**SETTINGS["fold-stemmed"]),
    ],
    ids=lambda vectorizer: type(vectorizer).__name__,
)
def test_terms_and_weights_are_those_of_top_terms(vectorizer, k):
    best = vectorizer.top_terms(vectorizer.fit(DOCUMENTS[:30]).transform(DOCUMENTS), k or 10**6)
    expected = [(row, *entry) for row, each in enumerate(best) for entry in each]
    assert entries(vectorizer.keywords(DOCUMENTS, k), "document", "term", "weight") == expected


@pytest.mark.parametrize(
    ("text", "settings", "term", "word"),
    [
        ("Two Universities, one university", {"stemmer": "english"}, "universiti", "Universities"),
        ("Studies  of\nthe SEAS", {"stop_words": "english", "ngram_range": (2, 2)}, "studies seas",
         "Studies  of\nthe SEAS"),
        ("red hen, Red, fox; red fox", {"ngram_range": (2, 2)}, "red fox", "Red, fox"),
        ("İİİ ẞẞ then Café", {"strip_accents": "unicode"}, "cafe", "Café"),
        ("ﷺ ﬃ (Ver\xadtrag) Vertrag", FOLD, "vertrag", "Ver\xadtrag"),
        ("STRASSE Straße", FOLD, "strasse", "STRASSE"),
        ("😀 Straße STRASSE", FOLD, "strasse", "Straße"),
        (nfd("tiếng Việt, café!"), {"normalize": "nfc"}, "café", nfd("café")),
        ("IŞIKLAR ışık", FOLD | {"stemmer": "turkish"}, "ışık", "IŞIKLAR"),
        ("ﾊﾞｽとﾊﾟｽ", FOLD | {"segmenter": "script"}, "パス", "ﾊﾟｽ"),
        ("我喜欢猫和狗", {"segmenter": "script_unigrams"}, "猫", "猫"),
        ("नमस्ते दुनिया", {"segmenter": "script", "stemmer": "hindi"}, "दुनिय", "दुनिया"),
        ("می\u200cخواهم", {"segmenter": "script"}, "میخواهم", "می\u200cخواهم"),
        ("a\ud800B Fox", {"token_pattern": r"\S+"}, "a\ud800b", "a\ud800B"),
        ("Fox", {"analyzer": "char_wb", "ngram_range": (3, 3)}, " fo", " fo"),
        ("Running", {"tokenizer": str.split, "token_pattern": None, "stemmer": "english"}, "run",
         "Running"),
        ("Running", {"tokenizer": str.rsplit, "token_pattern": None, "stemmer": "english"}, "run",
         "running"),
        ("Running", {"preprocessor": str.swapcase}, "rUNNING", "rUNNING"),
        ("Red Fox", {"analyzer": str.split}, "Fox", "Fox"),
    ],
)  # fmt: skip
def test_a_word_is_as_the_document_first_wrote_it(text, settings, term, word):
    assert words(text, **settings)[term] == word


@pytest.mark.parametrize("name", WORD_SETTINGS)
def test_a_word_is_in_its_document_and_gives_its_term(name):
    vectorizer = TextVectorizer(**WORD_SETTINGS[name]).fit(DOCUMENTS)
    analyze = vectorizer.build_analyzer()
    for row, term, word in entries(vectorizer.keywords(DOCUMENTS), "document", "term", "word"):
        assert word in DOCUMENTS[row]
        assert term in analyze(word)


@pytest.mark.parametrize("name", ["nfc-stripped", "fold-cased", "fold-stemmed", "fold-pattern"])
def test_a_word_is_the_first_of_its_term(name):
    settings = SETTINGS[name] | {"token_pattern": r"\S+"}
    analyze = TextVectorizer(**settings | {"ngram_range": (1, 1)}).build_analyzer()
    longest = settings.get("ngram_range", (1, 1))[1]
    for text in filter(None, mixed_documents(20, longest=80, gaps=(" ", "\n", "  "))):
        kept = [(analyze(m[0])[0], m) for m in re.finditer(r"\S+", text) if analyze(m[0])]
        expected = {}
        for start in range(len(kept)):
            for end in range(start, min(start + longest, len(kept))):
                term = " ".join(stem for stem, _ in kept[start : end + 1])
                expected.setdefault(term, text[kept[start][1].start() : kept[end][1].end()])
        assert words(text, **settings) == expected


def test_a_word_at_the_end_of_a_huge_document():
    text = "ﬁller Straße " * 50_000 + "Universities university"
    assert words(text, stemmer="english", **FOLD)["universiti"] == "Universities"


def test_every_kind_of_input_and_any_number_of_threads_give_one_table():
    documents = DOCUMENTS * 60
    vectorizer = TextVectorizer(**SETTINGS["all"]).fit(documents)
    with rapidtfidf.threads(1):
        expected = entries(vectorizer.keywords(documents, 3))
    encoded = [text.encode() for text in documents]
    with rapidtfidf.threads(3):
        for given in documents, iter(documents), pa.array(documents), encoded:
            assert entries(vectorizer.keywords(given, 3)) == expected


def test_files_are_read_once():
    vectorizer = TfidfVectorizer(input="file").fit([io.StringIO("red fox")])
    assert vectorizer.keywords([io.StringIO("a FOX")])["word"].tolist() == ["FOX"]


def test_documents_without_keywords_have_no_rows_but_keep_their_numbers():
    vectorizer = TextVectorizer(missing="empty").fit(["red fox"])
    assert entries(vectorizer.keywords(["", None, "owl", "Fox"])) == [(3, "fox", "Fox", 1.0)]
    for documents in [], ["owl"]:
        frame = pd.DataFrame(vectorizer.keywords(documents))
        assert (list(frame), len(frame)) == (["document", "term", "word", "weight"], 0)


@pytest.mark.parametrize("k", [0, -1, 1.5, "3"])
def test_a_bad_k_is_refused(k):
    with pytest.raises(ValueError, match="k must be"):
        TextVectorizer().fit(["red fox"]).keywords(["fox"], k)


def test_keywords_need_a_fitted_vocabulary_and_a_collection():
    assert not hasattr(HashingVectorizer(), "keywords")
    with pytest.raises(rapidtfidf.NotFittedError):
        TextVectorizer().keywords(["fox"])
    with pytest.raises(ValueError, match="str"):
        TextVectorizer().fit(["red fox"]).keywords("fox")

"""Every code point, against the running interpreter's `re`, `str` and `unicodedata`."""

import re
from collections import Counter

import pytest
import rapidtfidf

from support import reference
from support.code_points import ASSIGNED, EVERYTHING
from support.comparison import rows

WHOLE_DOCUMENT = r"[\s\S]+"


def documents_of(characters, template):
    """Put each character in the template, 64 to a document, so that all string widths occur."""
    return [
        "".join(map(template.format, characters[start : start + 64]))
        for start in range(0, len(characters), 64)
    ]


def assert_terms(documents, analyze, **parameters):
    vectorizer = rapidtfidf.CountVectorizer(**parameters)
    matrix = vectorizer.fit_transform(documents)
    actual = rows(matrix, vectorizer.get_feature_names_out())
    for document, row in zip(documents, actual, strict=True):
        assert row == Counter(analyze(document)), ascii(document)


@pytest.mark.parametrize("lowercase", [True, False])
def test_default_words_are_those_of_re(lowercase):
    assert_terms(
        documents_of(EVERYTHING, "a{}b "),
        lambda text: reference.analyze(text, lowercase=lowercase),
        lowercase=lowercase,
    )


def test_one_character_is_never_a_word_however_many_bytes_it_takes():
    assert_terms(["aa", *documents_of(ASSIGNED, "{} ")], reference.analyze)


@pytest.mark.parametrize(
    "pattern", [r"\w+", r"\W+", r"\d+", r"\s+", r"\S+", r"[^\W\d_]+", r"(?a)\w+", r"\b.", ".+"]
)
def test_character_classes_are_those_of_re(pattern):
    documents = documents_of(EVERYTHING, "{}")
    assert_terms(documents, re.compile(pattern).findall, token_pattern=pattern, lowercase=False)


@pytest.mark.parametrize("lowercase", [True, False])
@pytest.mark.parametrize("accents", [None, "ascii", "unicode"])
def test_case_and_accents_are_those_of_python(lowercase, accents):
    assert_terms(
        documents_of(EVERYTHING, "{}|"),
        lambda text: [reference.normalize(text, lowercase, accents)],
        token_pattern=WHOLE_DOCUMENT,
        lowercase=lowercase,
        strip_accents=accents,
    )


@pytest.mark.parametrize("accents", ["ascii", "unicode"])
def test_default_words_are_found_after_stripping(accents):
    assert_terms(
        documents_of(ASSIGNED, "a{}b "),
        lambda text: reference.analyze(text, strip_accents=accents),
        strip_accents=accents,
    )


@pytest.mark.parametrize("template", ["{}Σ ", "Α{}Σ ", "ΑΣ{} ", "ΑΣ{}Α "])
def test_final_sigma_sees_each_neighbour_as_python_does(template):
    documents = documents_of(ASSIGNED, template)
    assert_terms(documents, lambda text: [text.lower()], token_pattern=WHOLE_DOCUMENT)


@pytest.mark.parametrize("accents", ["ascii", "unicode"])
def test_the_public_stripping_functions_cover_every_code_point(accents):
    strip = getattr(rapidtfidf, f"strip_accents_{accents}")
    for text in documents_of(EVERYTHING, "{}"):
        assert strip(text) == reference.normalize(text, False, accents)


@pytest.mark.parametrize("analyzer", ["char", "char_wb"])
def test_character_analyzers_know_pythons_whitespace(analyzer):
    analysis = {"analyzer": analyzer, "lowercase": False}
    documents = documents_of(ASSIGNED, "a{0}{0}")
    assert_terms(documents, lambda text: reference.analyze(text, **analysis), **analysis)

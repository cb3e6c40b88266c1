"""`token_pattern` has Python's meaning, whether Rust or `re` runs it."""

import re
from collections import Counter

import pytest
import rapidtfidf

from support.comparison import VECTORIZERS, agreed, compare, counts
from support.strategies import ALPHABETS, COMMON_PATTERNS

DOCUMENTS = [
    "Don't #tag me_2 at 3.14, o'clock ##x a1b abc abcd-efg\n",
    "L'été #naïve İstanbul straße abcé éabc ٣٤ x² ΟΔΟΣ #北京 😀 a\ud800b a\0b",
    *ALPHABETS,
]

LEFT_TO_RE = [r"(?i)(\w)\1", r"(?:a*b*)+", r"(?=(\w\w))", r"\w++", r"(a)?(?(1)b|c)"]


@pytest.mark.filterwarnings("ignore:Possible set intersection:FutureWarning")
@pytest.mark.parametrize(
    ("pattern", "document", "tokens"),
    [
        (r"#(\w+)", "#aa bb", ["aa"]),
        (r"(a)?b", "ab b", ["a", ""]),
        (r"\w*", "ab, c", ["ab", "", "", "c", ""]),
        (r"\w+$", "ab cd\n", ["cd"]),
        (r"\w+$", "ab cd\n\n", []),
        (r"(?m)^\w+", "ab cd\nef", ["ab", "ef"]),
        (r"\<", "a<b", ["<"]),
        (r"[a&&b]", "a&b", ["a", "&", "b"]),
        (r"a++a", "aaa", []),
        (r"(?>a+)a", "aaa", []),
        (r"(?i)[a-z]+", "ıİſ", ["ıİſ"]),
        (r"a{,2}", "aaa", ["aa", "a", ""]),
        (r"(?a)\w+", "naïve", ["na", "ve"]),
        (r"(?a)\b\w\w\b", "naïve", ["na", "ve"]),
        (r"(?<=#)\w+(?!\w|!)", "#aa #bb! cc", ["aa"]),
        (r"\w+\Z", "ab cd", ["cd"]),
        (r"\w+\Z", "ab cd\n", []),
        (r"a|ab", "ab", ["a"]),
        (r"<.+?>", "<a><b>\n<\n>", ["<a>", "<b>"]),
        (r"(?x) \w + # a comment", "ab c", ["ab", "c"]),
        (r"(\w)+", "abc de", ["c", "e"]),
    ],
)
def test_tokens_are_those_of_re(pattern, document, tokens):
    # `re` warns of a doubtful set only when it first compiles it, and again when we first parse it.
    vectorizer = rapidtfidf.CountVectorizer(token_pattern=pattern, lowercase=False)
    assert vectorizer.build_tokenizer()(document) == tokens
    vectorizer.python_stages()
    assert counts(document, token_pattern=pattern, lowercase=False) == Counter(tokens)


@pytest.mark.parametrize("name", VECTORIZERS)
@pytest.mark.parametrize(("pattern", "error"), [(r"(a)(b)", ValueError), (r"\p{L}+", re.error)])
def test_two_groups_and_foreign_syntax_are_refused(name, pattern, error):
    _, result = compare(name, ["ab"], token_pattern=pattern)
    assert isinstance(result.error, error)


@pytest.mark.parametrize("lowercase", [True, False])
@pytest.mark.parametrize("pattern", COMMON_PATTERNS)
def test_common_patterns_run_in_rust(pattern, lowercase):
    vectorizer, _ = agreed("CountVectorizer", DOCUMENTS, token_pattern=pattern, lowercase=lowercase)
    assert vectorizer.python_stages() == {}


@pytest.mark.parametrize("pattern", [r"(?:\w){1,}", r"[0-9_\w]\w*", r"(?x) [b-za] +"])
def test_a_pattern_is_judged_by_its_parse_and_not_its_spelling(pattern):
    vectorizer, _ = agreed("CountVectorizer", DOCUMENTS, token_pattern=pattern)
    assert vectorizer.python_stages() == {}


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"\w*", r"\w*?", r"|a", r"\b|\w+", r"#(\w*)", r"(\d*)\w?", r"(?m)^|$", r"(?=\w\w)"),
        *(r"\B", r"\B\w+", r"(?a)\B.", r"\w+(?=ing\b)", r"(?<=ab)\w+", r"(?<!not )\b\w+"),
        *(r"\b(?!http|www)\w\w+\b", r"(?<=é.)\w(?!\w*(?<=b|c)$)", r"(\w+?)(?!\w{2})"),
        *(r"(?i)[a-z]+", r"(?i)\b(?!THE\b)\w+", r"(?i:A)b", r"(?i)a(?-i:b)", r"(?ai)[^k]+"),
        *(r"(\w)\1", r"(a)?b", r"(?:(a)|b)+"),
    ],
)
def test_empty_matches_look_arounds_groups_and_any_case_run_in_rust(pattern):
    documents = [*DOCUMENTS, "", "seeing abba, not The www AB Ab aB", "\n"]
    vectorizer, _ = agreed("CountVectorizer", documents, token_pattern=pattern, lowercase=False)
    assert vectorizer.python_stages() == {}


@pytest.mark.parametrize("flags", ["(?i)", "(?ai)"])
@pytest.mark.parametrize(
    "character",
    ["s", "[^k]", "İ", "[ßΣµ]", "[A-z]", r"[^\Wa-z]", "[ǅΐﬅ]", "[𐐀-𐐐]", "[𐐀a]", r"[\d😀]"],
)
def test_any_case_takes_the_characters_that_re_takes(flags, character):
    text, pattern = "".join(map(chr, range(0x2_0000))), f"{flags}{character}+"
    assert counts(text, token_pattern=pattern, lowercase=False) == Counter(
        re.findall(pattern, text)
    )


@pytest.mark.parametrize("pattern", LEFT_TO_RE)
def test_other_patterns_go_to_re_with_a_reason(pattern):
    documents = [*DOCUMENTS, "seeing abba"]
    vectorizer, _ = agreed("TfidfVectorizer", documents, token_pattern=pattern, ngram_range=(1, 2))
    stages = vectorizer.python_stages()
    assert list(stages) == ["tokenizer"]
    assert stages["tokenizer"].strip()


@pytest.mark.parametrize("pattern", [r"(?:ab){1,100000}", r"a{70000}|b", r"(?:(?:a{1,99}b){1,99})"])
def test_large_counted_repeats_work(pattern):
    agreed("CountVectorizer", ["abab aab", "a" * 10 + "b"], token_pattern=pattern)


@pytest.mark.parametrize("pattern", [r"(?:ab|c)+", r"\w+(?:-\w+)*", r"\w+?\b", r"\b\w+c\b"])
def test_a_match_may_be_very_long(pattern):
    word = "abc" * 100_000
    assert counts(word, token_pattern=pattern) == {word: 1}

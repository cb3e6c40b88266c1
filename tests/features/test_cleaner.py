"""Each step of a `Cleaner` equals its line of Python."""

import copy
import pickle
import re
import threading
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rapidtfidf
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidtfidf import ENGLISH_STOP_WORDS, Cleaner
from rapidtfidf._analysis import stemmers

from support import strategies
from support.cleaning import RECIPE, both, clean_in_python, templates_for
from support.optional import Stemmer
from support.real_text import records

words = st.sampled_from([*strategies.ENGLISH, "aa", "b", "é", "яя", "", "a b", "\ud800"])
replacements = (strategies.grammar_patterns | st.sampled_from(strategies.CHARACTER_SETS)).flatmap(
    lambda pattern: st.tuples(st.just("replace"), st.just(pattern), templates_for(pattern))
)
other_steps = st.one_of(
    st.just(("lower",)),
    st.tuples(st.just("remove_words"), st.lists(words)),
    st.tuples(st.just("stem"), st.sampled_from([str.upper, lambda w: w[1:3], lambda w: w + " x"])),
)


@settings(max_examples=400)
@given(st.lists(replacements | other_steps, max_size=4), strategies.short_documents)
def test_random_steps_equal_their_lines(steps, texts):
    cleaner, plain = both(steps)
    assert cleaner.transform(texts) == list(map(cleaner, texts)) == list(map(plain, texts))


@settings(max_examples=60)
@given(
    st.lists(
        other_steps
        | st.tuples(
            st.just("replace"),
            st.sampled_from([*strategies.COMMON_PATTERNS, *strategies.CHARACTER_SETS]),
            st.sampled_from(["", " ", r"<\g<0>>", "É"]),
        ),
        max_size=3,
    ),
    strategies.long_documents,
)
def test_long_documents_on_many_threads(steps, texts):
    cleaner, plain = both(steps)
    with rapidtfidf.threads(3):
        assert cleaner.transform(texts * 20) == list(map(plain, texts)) * 20


groups = st.recursive(
    st.sampled_from(["a", "b", "é", ".", "[ab]", r"\w", "a+", "b*", "a??", r"\b", r"\1", r"\2"]),
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("({}){}".format, inner, st.sampled_from(["", "", "?", "+", "*?", "{2}"])),
        st.builds("(?:{}|{}){}".format, inner, inner, st.sampled_from(["", "+", "{1,2}?"])),
    ),
    max_leaves=6,
)


@settings(max_examples=600)
@given(groups, st.lists(st.text("aabé ", max_size=9), min_size=3, max_size=6))
def test_groups_capture_what_those_of_re_capture(pattern, texts):
    try:
        n_groups = re.compile(pattern).groups
    except re.error:
        with pytest.raises(re.error):
            Cleaner().replace(pattern, "")
        return
    new = "".join(rf"<\g<{n}>>" for n in range(n_groups + 1))
    assert Cleaner().replace(pattern, new).transform(texts) == [
        re.sub(pattern, new, text) for text in texts
    ]


@pytest.mark.parametrize(
    ("pattern", "new", "text", "expected"),
    [
        ("x*", "-", "abxd", "-a-b--d-"),
        ("", "-", "é😀", "-é-😀-"),
        (r"\b", "|", "ab c", "|ab| |c|"),
        ("a??", "-", "aa", "-----"),
        (r"(\w+)@(\w+)", r"\2 at \1", "me@home", "home at me"),
        (r"(?P<n>\d)", r"\g<n>0\g<0>\n\\", "7", "707\n\\"),
        ("(a)|(b)", r"[\1\2]", "ab", "[a][b]"),
        (r"(.)\1{2,}", r"\1\1", "sooooo good!!!", "soo good!!"),
        (re.compile("^rt\\b", re.I | re.M), "", "RT a\nrt b", " a\n b"),
        (re.compile("a . # any", re.X | re.S), "-", "a\n", "-"),
        ("-", "", "\ud83d-\ude00", "\ud83d\ude00"),
        ("[^a-z]", " ", "aé😀b", "a  b"),
        ("a", "\0", "bab", "b\0b"),
    ],
)
def test_replace_means_what_re_sub_means(pattern, new, text, expected):
    cleaner = Cleaner().replace(pattern, new)
    assert cleaner(text) == re.sub(pattern, new, text) == expected
    assert rapidtfidf.CountVectorizer(preprocessor=cleaner).python_stages() == {}


@pytest.mark.parametrize(
    ("pattern", "new", "cause"),
    [(r"a++", "b", "possessive"), ("a", lambda match: match[0] * 2, "a callable")],
)
def test_what_only_re_can_run_stays_exact_and_is_named(pattern, new, cause):
    steps = [("lower",), ("replace", pattern, new), ("remove_words", ["c"])]
    cleaner, plain = both(steps)
    assert cleaner.transform(["Aa C d", b"A"]) == [plain("Aa C d"), plain("A")]
    (reason,) = rapidtfidf.CountVectorizer(preprocessor=cleaner).python_stages().values()
    assert cause in reason
    assert repr(pattern) in reason


def test_lower_and_split_treat_every_character_as_python_does():
    text = "Σ".join(map(chr, range(0x11_0000)))
    assert Cleaner().lower()(text) == text.lower()
    assert Cleaner().replace("Σ", "Σa").lower()(text) == text.replace("Σ", "Σa").lower()
    assert Cleaner().remove_words([])(text) == " ".join(text.split())


@pytest.mark.parametrize("language", ["english", "porter", "german", "russian"])
def test_a_language_stems_as_snowball_does(language):
    text = "generously running Häuser книги, FOXES dying skies"
    expected = " ".join(Stemmer.Stemmer(language).stemWords(text.split()))
    assert Cleaner().stem(language)(text) == expected


@pytest.mark.parametrize("name", ["20newsgroups", "tweets", "multilingual_news"])
def test_the_usual_recipe_on_real_text(corpora, name):
    texts = [record["text"] for record in records(corpora, name)][::10]
    assert RECIPE.transform(texts) == list(map(clean_in_python, texts))


def test_a_callable_is_called_once_for_each_word_and_on_the_calling_thread():
    calls = Counter()

    def stem(word):
        calls[word, threading.get_ident()] += 1
        return word[:2]

    cleaner, texts = Cleaner().stem(stem), [f"red fox {n % 1000}" for n in range(50_000)]
    with rapidtfidf.threads(3):
        rapidtfidf.TfidfVectorizer(preprocessor=cleaner).fit(texts).transform(texts)
        assert cleaner.lower().transform(texts)[123] == cleaner(texts[123]) == "re fo 12"
    assert calls == {(word, threading.get_ident()): 1 for word in set(" ".join(texts).split())}


def test_the_answers_of_a_callable_are_kept_only_up_to_a_bound(monkeypatch):
    monkeypatch.setattr(stemmers, "_MAX_CACHE_SIZE", 1000)
    stemmer = stemmers.CachedStemmer(str.upper)
    assert [stemmer(f"w{n}") for n in range(100)] == [f"W{n}" for n in range(100)]
    assert len(stemmer._stems) < 12


def test_an_error_of_the_stemmer_reaches_the_caller_and_spoils_nothing():
    cleaner = Cleaner().stem({"foxes": "fox", "owls": None}.__getitem__)
    with pytest.raises(KeyError, match="hens"):
        cleaner.transform(["foxes hens"])
    with pytest.raises(TypeError, match="gave None for 'owls'"):
        cleaner("owls")
    assert cleaner(" foxes ") == "fox"


@pytest.mark.parametrize(
    "collect", [tuple, iter, np.array, pd.Series, pa.array, lambda ts: [t.encode() for t in ts]]
)
def test_transform_takes_what_a_vectorizer_takes(collect):
    assert Cleaner().lower().transform(collect(["Red É", "", "X"])) == ["red é", "", "x"]


@pytest.mark.parametrize("cleaner", [Cleaner().lower(), Cleaner().replace("a++", "")])
def test_what_is_not_text_is_refused_by_row(cleaner):
    assert cleaner.transform([]) == []
    with pytest.raises(ValueError, match="None is an invalid document in row 1"):
        cleaner.transform(["a", None])
    with pytest.raises(TypeError, match="invalid document"):
        cleaner(7)
    with pytest.raises(ValueError, match="got one string"):
        cleaner.transform("one text")


@pytest.mark.parametrize(
    ("step", "error", "message"),
    [
        (("replace", b"a", "b"), TypeError, "pattern must be a str"),
        (("replace", "a", None), TypeError, "new must be a str or a callable"),
        (("replace", "(", ""), re.error, "unterminated"),
        (("replace", "a", r"\1"), re.error, "invalid group reference"),
        (("replace", "a", r"\q"), re.error, "bad escape"),
        (("remove_words", "the"), ValueError, "a collection of words or one of .*'english'"),
        (("stem", "klingon"), ValueError, "a callable or one of .*'porter'"),
    ],
)
def test_a_bad_step_is_refused_when_it_is_added(step, error, message):
    with pytest.raises(error, match=message):
        getattr(Cleaner(), step[0])(*step[1:])


def test_a_cleaner_never_changes():
    listed, first = ["fox"], Cleaner().lower()
    second = first.remove_words(listed)
    listed.append("red")
    assert (first("Red Fox"), second("Red Fox")) == ("red fox", "red")


def test_copies_are_equal_and_pickles_hold_no_answers():
    cleaner = RECIPE.replace(re.compile("A", re.I), "b").stem("english").stem(str.upper)
    before = pickle.dumps(cleaner)
    assert cleaner("The Cats") == "CBTS"
    assert pickle.dumps(cleaner) == before
    assert b"_analysis" not in before
    for twin in pickle.loads(before), copy.copy(cleaner), copy.deepcopy(cleaner):
        assert (twin, hash(twin), twin("The Cats")) == (cleaner, hash(cleaner), "CBTS")
    assert cleaner != RECIPE
    assert RECIPE.remove_words(ENGLISH_STOP_WORDS) == RECIPE.remove_words("english")


def test_the_repr_is_the_code_that_made_it():
    code = (
        "Cleaner().lower().replace('a+', 'b').replace(re.compile('a', re.IGNORECASE), '')"
        ".remove_words('german').remove_words(['x']).stem('english')"
    )
    assert repr(eval(code)) == code

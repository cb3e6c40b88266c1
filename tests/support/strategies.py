"""Hypothesis strategies for documents, token patterns and whole sets of parameters."""

import math
import random
import re

import numpy as np
import scipy.sparse as sp
from hypothesis import strategies as st

from support import reference

CASES = "İıIiſKÅȺⱥẞßΣσςΟΑǅǄŉᾈⒶⅣ𐐀𐐨ʰ'.:\u00ad\u0345"
ACCENTS = "aeéÉñÅøﬁ™№½²´がｶ한𝐀ǆﷺ\u0301\u0308\u0323\u093c\u093e\u3099 "
SPACES = "ab \t\n\r\x0b\x0c\x1c\x1f\x85\xa0\u1680\u2003\u2028\u3000\u200b\ufeff"
ODDITIES = "ab_ \0\x01\x7f\x80\xff\ud800\udbff\udc00\udfff\uffff\U0010ffff\u200d‿😀"

# Few letters, so that terms repeat. Between them they cover the three widths of a Python string.
ALPHABETS = [
    "ab ",
    "abAB ,",
    "abcAZz019_ -'#.,\n@[`{/:",
    "aAéÉßÿµªº×÷² ",
    "яЯжЖa ’",
    "我爱北京。a٣ ",
    "a𐐀𐐨𠀀😀 ",
    CASES + " ",
    ACCENTS,
    SPACES,
    ODDITIES,
]

any_character = st.characters(exclude_categories=())
tricky_character = st.sampled_from(sorted(set("".join(ALPHABETS))))
any_text = st.lists(any_character | tricky_character | st.just(" "), max_size=30).map("".join)

# Letters, marks, joiners and spaces, of scripts with spaces between words and without.
script_text = st.lists(
    st.sampled_from("aZ1_ '。हिन्ीสวัดี東京タワー々한𠀀ｶ\u0301\u3099\u200c\u200d\ufe0f\U000e0100")
    | any_character,
    max_size=30,
).map("".join)

# Either side of the 16 bytes that a table slot holds and the 64 that the scanner reads at once.
WORD_LENGTHS = [1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 64, 70]
ENGLISH = ["the", "The", "and", "of", "a", "nevertheless", "cat", "dog"]


@st.composite
def prose(draw, lengths):
    """Documents made of one small lexicon. They grow from a seed, as they can be long."""
    alphabet = draw(st.sampled_from(ALPHABETS))
    letters = [character for character in alphabet if character.isalnum()]
    rng = random.Random(draw(st.integers(0, 2**16)))
    # Words that share a stem differ only in their last bytes.
    stem = "".join(rng.choices(letters, k=max(WORD_LENGTHS)))
    lexicon = ENGLISH + [
        rng.choice([stem[: size - 1], "".join(rng.choices(letters, k=size - 1))])
        + rng.choice(letters)
        for size in rng.choices(WORD_LENGTHS, k=draw(st.sampled_from([3, 20, 400])))
    ]
    gaps = [" "] * len(alphabet) + list(alphabet)
    return [
        "".join(word + rng.choice(gaps) for word in rng.choices(lexicon, k=length))
        for length in draw(lengths)
    ]


def texts_over(alphabet):
    return st.lists(st.text(alphabet, max_size=40), min_size=1, max_size=6)


short_documents = st.one_of(
    st.sampled_from(ALPHABETS).flatmap(texts_over),
    st.lists(any_text, min_size=1, max_size=6),
    prose(st.lists(st.integers(0, 12), min_size=2, max_size=12)),
)

# Past 512 tokens and 4,096 bytes, where the core's batches and buffers turn over.
long_documents = prose(
    st.lists(st.sampled_from([700, 0, 3, 60, 511, 512, 513, 1100]), min_size=1, max_size=3)
)


CHARACTER_SETS = [
    *(r"\w", r"\S", r"\d", r"\W", r"\s", r"\D", ".", "a", "b", "A", "é", "я", "#", "'", " "),
    *("[a-z]", "[a-zA-Z]", "[ab]", "[^a]", "[^,]", r"[\w']", r"[^\W\d_]", r"[^\s,]", "[à-ÿ]"),
    *(r"[\x00-\x7f]", r"[^\x00-\x7f]", r"[\u4e00-\u9fff]", r"[\ud800-\udfff]", "[😀-🙏]"),
]


def patterns_from(assertions, quantifiers, flags):
    """Token patterns that Python accepts. Repeats do not nest, so `re` answers quickly."""
    character = st.sampled_from(CHARACTER_SETS)
    repeated = st.builds("{}{}".format, character, st.sampled_from(quantifiers))
    assertion = st.sampled_from(["", "", "", *assertions])
    run = st.lists(repeated, min_size=1, max_size=2).map("".join)
    fixed = st.lists(character, min_size=1, max_size=2).map("".join)
    piece = st.one_of(
        run,
        st.builds("(?:{}|{})".format, run, run),
        st.builds("(?:{}){}".format, fixed, st.sampled_from(quantifiers)),
        st.builds("(?:{}|{}){}".format, fixed, fixed, st.sampled_from(["?", "??", "{2}", "{1,3}"])),
        st.builds(r"(?:[-'.]{}+)*".format, st.sampled_from([r"\w", "[ab]", r"\d"])),
    )
    branch = st.builds("{}{}{}{}".format, assertion, piece, st.just("") | repeated, assertion)
    body = st.one_of(
        branch,
        st.builds("{}|{}".format, branch, branch),
        st.builds("{}({}){}".format, st.just("") | repeated, branch, assertion | character),
        st.builds("({})?{}".format, fixed, branch),
    )
    return st.builds("{}{}".format, st.sampled_from(["", "", "", *flags]), body)


ASSERTIONS = [r"\b", r"\b", "^", "$", r"\A", r"\Z", r"(?=\s)", r"(?!\w)", r"(?<!\w)", "(?<=a)"]
QUANTIFIERS = ["+", "", "+", "", "{2}", "{2,}", "{1,3}", "+?", "{1,2}?"]
FLAGS = ["(?u)", "(?a)", "(?s)", "(?m)"]

# The first grammar keeps mostly to what runs in Rust; the second often needs `re`.
grammar_patterns = patterns_from(ASSERTIONS, QUANTIFIERS, FLAGS) | patterns_from(
    [*ASSERTIONS, r"\B", r"(?<!\S)", "(?=ab)", r"(?!\w+\s|a)", r"(?<!\b.\w)", "(?<=a.|é\\w)"],
    [*QUANTIFIERS, "*", "?", "{,2}", "*?", "++"],
    [*FLAGS, "(?i)", "(?ai)"],
)


def is_quick_on_long_text(pattern):
    """Each open repeat can multiply the time of backtracking by the length of the text."""
    return len(re.findall(r"[+*]|,}", pattern)) <= 2


COMMON_PATTERNS = [
    r"(?u)\b\w\w+\b",
    r"\b\w+\b",
    r"\w+",
    r"\S+",
    r"[a-z]+",
    r"\b[a-zA-Z]{3,}\b",
    r"[^\W\d_]+",
    r"[\w']+",
    r"#\w+",
    r"#(\w+)",
    r"\w+|[^\w\s]",
    r"[a-z]+|\d+",
    r"\w+(?:'\w+)?",
    r"[^,]+",
]

norms = st.sampled_from(["l2", "l1", None])
ngram_ranges = st.sampled_from([(1, 1), (1, 2), (2, 2), (1, 3), (2, 4), (3, 3), (5, 6), (3, 9)])
stop_lists = st.lists(st.sampled_from([*ENGLISH, "aa", "ab", "b", "é", "яя", "a b", ""]))

NORMALIZATION = {
    "lowercase": st.booleans(),
    "strip_accents": st.sampled_from([None, "ascii", "unicode"]),
    "ngram_range": ngram_ranges,
}
WEIGHTING = {
    "norm": norms,
    "use_idf": st.booleans(),
    "smooth_idf": st.booleans(),
    "sublinear_tf": st.booleans(),
}
DF_LIMITS = {
    "min_df": st.sampled_from([1, 1, 2, 0.0, 0.3, 0.5]),
    "max_df": st.sampled_from([1.0, 1.0, 0.9, 0.5, 1, 3]),
}
HASHING = {
    "n_features": st.sampled_from([1, 2, 7, 64, 1000, 2**20, 2**31 - 2]),
    "alternate_sign": st.booleans(),
    "binary": st.booleans(),
    "norm": norms,
}


def some_of(options):
    return st.fixed_dictionaries({}, optional=options)


def merged(*parts):
    return st.tuples(*parts).map(lambda dicts: {k: v for part in dicts for k, v in part.items()})


def analyses(patterns, stop_words=stop_lists):
    """Analysis parameters that go together."""
    words = some_of({"token_pattern": patterns, "stop_words": stop_words})
    characters = st.fixed_dictionaries({"analyzer": st.sampled_from(["char", "char_wb"])})
    return merged(some_of(NORMALIZATION), words | characters)


def same(document):
    return document


# One parameter that brings in Python, draws a warning or is refused.
surprises = st.sampled_from(
    [
        {"preprocessor": str.upper},
        {"preprocessor": same},
        {"tokenizer": str.split},
        {"tokenizer": list, "token_pattern": None},
        {"analyzer": str.split},
        {"strip_accents": str.swapcase},
        {"stop_words": "english"},
        {"token_pattern": r"(\w)(\w)"},
        {"token_pattern": "("},
        {"ngram_range": (2, 1)},
        {"analyzer": "letters"},
        {"lowercase": "yes"},
    ]
)

VOCABULARY = {
    **DF_LIMITS,
    "max_features": st.integers(1, 30),
    "binary": st.booleans(),
}
fixed_vocabularies = st.lists(
    st.sampled_from([*ENGLISH, "aa", "ab", "ba", "b", " ", " a", "aa ab", "é", "\0", ""]),
    min_size=1,
    unique=True,
)
OPTIONS = {
    "CountVectorizer": {
        **VOCABULARY,
        "dtype": st.sampled_from([np.int64, np.int32, np.uint32, np.float32, np.float64]),
    },
    "TfidfVectorizer": {
        **VOCABULARY,
        **WEIGHTING,
        "dtype": st.sampled_from([np.float64, np.float32, np.int64]),
    },
    "HashingVectorizer": {**HASHING, "dtype": st.sampled_from([np.float64, np.float32])},
}


ORDERS = ["sorted", "first_seen", "frequency"]
bases = st.sampled_from([math.e, 2, 10, 1.5])
TEXTBOOK = {
    "tf": st.sampled_from(list(reference.TF)),
    "idf": st.sampled_from(list(reference.IDF)),
    "tf_base": bases,
    "idf_base": bases,
    "norm": norms,
}
BM25 = {
    "k1": st.sampled_from([0, 0.9, 1.2, 100]),
    "b": st.sampled_from([0, 0.4, 1]),
    "variant": st.sampled_from(list(reference.BM25_IDF)),
}


def rarely(strategy):
    return st.integers(0, 5).flatmap(lambda roll: strategy if roll == 3 else st.just({}))


# How TextVectorizer and BM25Vectorizer choose and order their columns.
selections = merged(
    some_of({**DF_LIMITS, "max_features": st.integers(1, 30), "order": st.sampled_from(ORDERS)}),
    rarely(st.fixed_dictionaries({"vocabulary": fixed_vocabularies})),
)


def parameters(name, patterns):
    """Whole parameter sets for the vectorizer of this name, a few of them invalid."""
    parts = [analyses(patterns, stop_lists | st.just("english")), some_of(OPTIONS[name])]
    if name != "HashingVectorizer":
        parts.append(rarely(st.fixed_dictionaries({"vocabulary": fixed_vocabularies})))
    return merged(*parts, rarely(surprises))


@st.composite
def count_matrices(draw):
    """Input for TfidfTransformer, dense or sparse, whole counts or fractions."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    shape = draw(st.integers(1, 8)), draw(st.integers(1, 40))
    values = rng.uniform(1, 50, shape) * (rng.random(shape) < draw(st.sampled_from([0.5, 0.1, 1])))
    dtype = draw(st.sampled_from([np.int64, np.int32, np.uint8, np.float64, np.float32]))
    form = draw(st.sampled_from([sp.csr_matrix, sp.csr_array, sp.csc_matrix, sp.coo_array, same]))
    return form(values.astype(dtype))


# For TextVectorizer and BM25Vectorizer, which also stem and know scripts.
text_documents = st.one_of(
    short_documents,
    long_documents,
    st.lists(script_text, min_size=1, max_size=6),
    st.lists(
        st.lists(
            st.sampled_from(["cats", "Cat", "the", "running", "runs", "Häuser", "ab", "книги"])
        ).map(" ".join),
        min_size=1,
    ),
)
_common = st.sampled_from(COMMON_PATTERNS)
_words = merged(
    some_of({**NORMALIZATION, "stop_words": stop_lists}),
    some_of({"stemmer": st.sampled_from(["english", "german", "russian"])}),
    some_of({"token_pattern": _common}) | st.just({"segmenter": "script"}),
)
text_analyses = _words | analyses(_common | grammar_patterns.filter(is_quick_on_long_text))

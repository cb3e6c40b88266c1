"""How `match` and `dedupe` read a text by default: its clean spelling, numbers and terms.

The engine runs all of this. Each pattern begins with the character that it replaces, and only then
looks behind it, so that the matcher can skip ahead.
"""

import re
import unicodedata
from functools import cache

import numpy as np

from .._analysis.cleaner import Cleaner, joined
from .._analysis.cleaning_steps import Internal
from .._analysis.spelling import Spelling
from .._estimators.text import TextVectorizer

_LETTER = r"[^\W\d_]"
_FOLD = Spelling("fold", lowercase=True, version=2)
_MINUS = "\N{MINUS SIGN}"
# Symbols that are decoration.
_NOISE = "^|~=©®°¦¬"
# No plane above the second has punctuation.
_END_OF_PUNCTUATION = 0x2_0000
# The n-grams of a number say little: 1992 and 1995 share most of theirs. So a number has terms of
# its own, and more of them where nothing else keeps different numbers apart.
_TERMS_PER_NUMBER = {"ignore": 4, "must_match": 1}

# What may come before the minus or the point with which a number begins.
_OPENING = r"""\s"“„«(\[{,;:=<>/~$€£+"""

_BEFORE_FOLDING = [
    # It would make 103 of 10³, and a loose accent of the apostrophe in O´Brien.
    ("([⁰¹²³⁴-⁹⁻])(?<=[0-9].)", r" \1"),
    ("´", "'"),
]
_VARIANTS = [
    ("[\u2010-\u2015\u2212]", "-"),
    ("[`\u2018\u2019\u02bb\u02bc]", "'"),
    ("\N{FRACTION SLASH}", "/"),
    ("[\N{ARABIC DECIMAL SEPARATOR}\N{ARABIC THOUSANDS SEPARATOR}]", ","),
]
_INITIALS = [
    # J. R. R. Tolkien, but not Fund V. L.P.
    (rf"\. (?<={_LETTER}\. )(?<![\w']{_LETTER}\. )(?={_LETTER}\.(?!{_LETTER}\b))", ""),
    # I.B.M. and A/S, but not C/C++.
    (rf"[./](?<={_LETTER}.)(?<![\w']{_LETTER}.)(?={_LETTER}(?![\w+#]))", ""),
    # AT&T
    (rf"&(?<={_LETTER}.)(?={_LETTER}\b)", ""),
]
_NUMBERS = [
    # 1,000 and 2,5 and .5
    (r",(?<=\d,)(?<!\b0,)(?=\d{3}(?!\d))", ""),
    (r",(?<=\d,)(?=\d)", "."),
    (rf"\.(?<![^{_OPENING}-]\.)(?=\d)", "0."),
    (r"[./](?:(?<!\d.)|(?!\d))", " "),
]
_SIGNS = [
    # -5, but not 2005-1.
    (rf"-(?<![^{_OPENING}]-)(?=[$€£]?\d)", _MINUS),
    # A-, BBB-, HER2- and (-), but not "pre- and post-war".
    (
        rf"-(?:(?<=\b\w-)|(?<=\b\w\w-)|(?<=\b[abc]{{3}}-)|(?<={_LETTER}\d-)|(?<=\(-))(?![\w-])",
        _MINUS,
    ),
    # +5 is 5, and #5 too. Every other plus stays, as does the sharp of C#.
    (r"\+(?<![\w+]\+)(?=\d)", " "),
    (rf"#(?<!\b{_LETTER}#)", " "),
]
_WORDS = [
    (r"'(?<=\w')(?=\w)", ""),
    # Codes are written with and without hyphens: KX-TG6700, KXTG6700.
    (rf"-(?:(?<={_LETTER}-)(?=\w{{0,12}}\d)|(?<=\d-)(?={_LETTER}))", ""),
    ("[-']", " "),
]


@cache
def cleaner(transliterate: bool) -> Cleaner:
    """Return the cleaner of names. A text of nothing but punctuation becomes empty."""
    return _replacing(_prepared(transliterate), _WORDS).remove_words(())


@cache
def numbers(transliterate: bool) -> Cleaner:
    """Return a cleaner that leaves equal strings of texts whose numbers and signs agree."""
    return _prepared(transliterate)._then(Internal("numbers"))


def transliterator() -> Cleaner:
    return Cleaner()._then(Internal("normalize", _FOLD), Internal("transliterate"))


def vectorizer(numbers: str) -> TextVectorizer:
    """Return the vectorizer of clean names."""
    terms = Cleaner()._then(Internal("name_terms", _TERMS_PER_NUMBER[numbers]))
    return TextVectorizer(
        preprocessor=terms, tokenizer=str.split, token_pattern=None, tf="binary", dtype=np.float32
    )


def _prepared(transliterate: bool) -> Cleaner:
    start = _replacing(Cleaner(), _BEFORE_FOLDING)
    start = joined([start, transliterator()]) if transliterate else start
    folded = start._then(Internal("normalize", _FOLD._replace(accents="unicode")))
    blanks = f"[\\s\\x00-\\x1f\\x7f-\\x9f{re.escape(_punctuation() + _NOISE)}]+", " "
    return _replacing(folded, [*_VARIANTS, *_INITIALS, *_NUMBERS, *_SIGNS, blanks])


def _replacing(cleaner: Cleaner, replacements: list[tuple[str, str]]) -> Cleaner:
    for pattern, new in replacements:
        cleaner = cleaner.replace(pattern, new)
    return cleaner


@cache
def _punctuation() -> str:
    """All that never tells two texts apart."""
    characters = map(chr, range(_END_OF_PUNCTUATION))
    return "".join(c for c in characters if unicodedata.category(c)[0] == "P" and c not in "./#%-'")

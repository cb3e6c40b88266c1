"""Cleaners, and the lines of Python that they must equal."""

import re

from hypothesis import strategies as st
from rapidtfidf import ENGLISH_STOP_WORDS, Cleaner

LINES = {
    "lower": lambda text: text.lower(),
    "replace": lambda text, pattern, new: re.sub(pattern, new, text),
    "remove_words": lambda text, words: " ".join(w for w in text.split() if w not in words),
    "stem": lambda text, stemmer: " ".join(stemmer(w) for w in text.split()),
}


def both(steps):
    """Return the cleaner with these steps, and a function that runs their lines."""
    cleaner = Cleaner()
    for name, *arguments in steps:
        cleaner = getattr(cleaner, name)(*arguments)

    def plain(text):
        for name, *arguments in steps:
            text = LINES[name](text, *arguments)
        return text

    return cleaner, plain


def templates_for(pattern):
    groups = [rf"\g<{n}>" for n in range(re.compile(pattern).groups + 1)]
    pieces = st.sampled_from([" ", "A", "É😀", "\udc00", r"\n", r"\\", *groups])
    return st.lists(pieces, max_size=3).map("".join)


RECIPE, clean_in_python = both(
    [
        ("replace", r"https?://\S+", " "),
        ("replace", "<[^>]+>", " "),
        ("lower",),
        ("replace", "[^a-z]+", " "),
        ("remove_words", ENGLISH_STOP_WORDS),
    ]
)

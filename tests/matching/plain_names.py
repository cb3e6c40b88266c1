"""The numbers, terms and scores of names in plain Python, to test the engine against."""

import math
import re
import unicodedata
from collections import Counter
from itertools import groupby

from rapidtfidf._matching import names

UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
TENS = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx"]
ROMAN = {TENS[value // 10] + UNITS[value % 10]: str(value) for value in range(1, 90) if value != 50}


def kind_of(c):
    if c in " -'":
        return "separator"
    if c.isdecimal() or c in "./":
        return "digit"
    return "letter" if re.match(r"\w", c) or unicodedata.category(c)[0] == "M" else "sign"


def is_roman(word):
    return word in ROMAN or set(word) <= set("ivx")


def numbers_of(prepared):
    runs = [(kind, "".join(run)) for kind, run in groupby(f" {prepared} ", kind_of)]
    found = []
    for (before, word), (kind, run), (after, _) in zip(runs, runs[1:], runs[2:], strict=False):
        if kind == "digit":
            found.append(
                "".join(str(int(c)) if c.isdecimal() else c for c in run).lstrip("0") or "0"
            )
        elif kind == "letter" and "digit" not in (before, after) and is_roman(run):
            found.append(ROMAN.get(run, run))
        elif kind == "sign":
            found.append(word + run if before == "letter" and run[0] in "+#−" else run)
    return found


def terms_of(clean, per_number):
    terms = set()
    for word in clean.split():
        padded = f"_{word}_"
        terms |= {padded[at : at + n] for n in (2, 3) for at in range(len(padded) - n + 1)}
        terms.add(f":{word}")
    return terms | {";" * (n + 1) + it for it in numbers_of(clean) for n in range(per_number)}


def cosines(texts, per_number):
    """Return the score of each text with each."""
    rows = [terms_of(names.cleaner(False)(text), per_number) for text in texts]
    df = Counter(term for row in rows for term in row)
    squares = {term: (1 + math.log((1 + len(rows)) / (1 + n))) ** 2 for term, n in df.items()}

    def dot(a, b):
        return sum(squares[term] for term in a & b)

    return [
        [dot(a, b) and dot(a, b) / math.sqrt(dot(a, a) * dot(b, b)) for b in rows] for a in rows
    ]

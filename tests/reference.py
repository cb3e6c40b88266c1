"""TF-IDF in plain Python: the definition that the product is tested against.

It uses the standard library alone. A row is a dict from term to value.
"""

import math
import re
import unicodedata
from collections import Counter

TF = {
    "count": lambda count: count,
    "binary": lambda count: 1,
    "sublinear": lambda count: 1 + math.log(count),
}

IDF = {
    None: lambda df, n: 1,
    "smooth": lambda df, n: 1 + math.log((n + 1) / (df + 1)),
    "unsmoothed": lambda df, n: 1 + math.log(n / df),
}

NORM = {
    None: lambda values: 1,
    "l1": lambda values: math.fsum(map(abs, values)),
    "l2": lambda values: math.hypot(*values),
}

SURVIVES_STRIPPING = {
    "ascii": str.isascii,
    "unicode": lambda character: unicodedata.combining(character) == 0,
}


def normalize(text, lowercase=True, strip_accents=None):
    if lowercase:
        text = text.lower()
    if strip_accents:
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(filter(SURVIVES_STRIPPING[strip_accents], decomposed))
    return text


def windows(sequence, shortest, longest):
    return [
        sequence[start : start + size]
        for size in range(shortest, min(longest, len(sequence)) + 1)
        for start in range(len(sequence) - size + 1)
    ]


def analyze(
    document,
    analyzer="word",
    lowercase=True,
    strip_accents=None,
    token_pattern=r"\b\w\w+\b",
    stop_words=None,
    ngram_range=(1, 1),
):
    """List a document's terms, with repeats."""
    text = normalize(document, lowercase, strip_accents)
    if analyzer == "char":
        return windows(re.sub(r"\s{2,}", " ", text), *ngram_range)
    if analyzer == "char_wb":
        padded = [f" {word} " for word in text.split()]
        return [term for word in padded for term in windows(word, *ngram_range) or [word]]
    tokens = [token for token in re.findall(token_pattern, text) if token not in (stop_words or ())]
    return [" ".join(window) for window in windows(tokens, *ngram_range)]


def count(documents, **analysis):
    return [Counter(analyze(document, **analysis)) for document in documents]


def document_frequencies(rows, min_df=1, max_df=1.0):
    """Map the terms within the limits, in column order, to their df. A float limit is a share."""
    low, high = (df * len(rows) if isinstance(df, float) else df for df in (min_df, max_df))
    frequencies = Counter(term for row in rows for term in row)
    return {term: df for term, df in sorted(frequencies.items()) if low <= df <= high}


def weigh(row, df, n_documents, tf="count", idf="smooth", norm="l2"):
    weights = {
        term: TF[tf](count) * IDF[idf](df[term], n_documents)
        for term, count in row.items()
        if term in df
    }
    return scale(weights, norm)


def scale(row, norm):
    length = NORM[norm](row.values()) or 1
    return {key: value / length for key, value in row.items()}


def murmur3(data):
    """MurmurHash3 (x86, 32 bits, seed 0) as a signed number."""
    mask = 2**32 - 1

    def rotate(word, bits):
        return (word << bits | word >> 32 - bits) & mask

    state = 0
    for start in range(0, len(data), 4):
        block = data[start : start + 4]
        word = int.from_bytes(block, "little") * 0xCC9E2D51 & mask
        state ^= rotate(word, 15) * 0x1B873593 & mask
        if len(block) == 4:
            state = (rotate(state, 13) * 5 + 0xE6546B64) & mask
    state ^= len(data)
    for shift, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1):
        state = (state ^ state >> shift) * factor & mask
    return state - 2**32 if state >= 2**31 else state


def hash_row(row, n_features, alternate_sign=True):
    """Map columns to signed counts. Terms that cancel leave a zero."""
    columns = Counter()
    for term, count in row.items():
        code = murmur3(term.encode())
        columns[abs(code) % n_features] += -count if alternate_sign and code < 0 else count
    return dict(columns)

"""TF-IDF in plain Python: the definition that the product is tested against.

It uses the standard library alone. A row is a dict from term to value.
"""

import math
import re
import unicodedata
from collections import Counter
from itertools import groupby

# Each gets a term's count, the counts of the document's known terms, its length and a logarithm.
TF = {
    "count": lambda c, known, length, log: c,
    "binary": lambda c, known, length, log: 1,
    "relative": lambda c, known, length, log: c / length,
    "log": lambda c, known, length, log: 1 + log(c),
    "log1p": lambda c, known, length, log: log(1 + c),
    "augmented": lambda c, known, length, log: 0.5 + 0.5 * c / max(known),
    "log_average": lambda c, known, length, log: (1 + log(c)) / (1 + log(sum(known) / len(known))),
}

IDF = {
    None: lambda df, n, log: 1,
    "smooth": lambda df, n, log: 1 + log((n + 1) / (df + 1)),
    "unsmoothed": lambda df, n, log: 1 + log(n / df) if df else 0,
    "plain": lambda df, n, log: log(n / df) if df else 0,
    "shifted": lambda df, n, log: log(n / (df + 1)),
    "probabilistic": lambda df, n, log: log(max(1, (n - df) / df)) if df else 0,
}

BM25_IDF = {
    "lucene": lambda df, n: math.log(1 + (n - df + 0.5) / (df + 0.5)),
    "robertson": lambda df, n: math.log(max(1, (n - df + 0.5) / (df + 0.5))),
    "atire": lambda df, n: math.log(n / df) if df else 0,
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

SKIPPED = re.compile("[\u200c\u200d\ufe00-\ufe0f]")
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)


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


def script_words(text):
    units = []
    for character in SKIPPED.sub("", text):
        if units and unicodedata.category(character).startswith("M"):
            units[-1] += character
        else:
            units.append(character)

    def kind(unit):
        return re.match(r"\w", unit) and ("pairs" if UNSPACED.match(unit) else "word")

    tokens = []
    for name, group in groupby(units, kind):
        run = list(group)
        if name == "pairs" and len(run) > 1:
            tokens += map("".join, windows(run, 2, 2))
        elif name:
            tokens.append("".join(run))
    return tokens


def can_be_stemmed(token):
    return not re.search("[\ud800-\udfff]", token) and len(token.encode()) <= 4096


def analyze(
    document,
    analyzer="word",
    lowercase=True,
    strip_accents=None,
    token_pattern=r"\b\w\w+\b",
    stop_words=None,
    ngram_range=(1, 1),
    segmenter="pattern",
    stem=None,
):
    """List a document's terms, with repeats."""
    text = normalize(document, lowercase, strip_accents)
    if analyzer == "char":
        return windows(re.sub(r"\s{2,}", " ", text), *ngram_range)
    if analyzer == "char_wb":
        padded = [f" {word} " for word in text.split()]
        return [term for word in padded for term in windows(word, *ngram_range) or [word]]
    tokens = script_words(text) if segmenter == "script" else re.findall(token_pattern, text)
    tokens = [token for token in tokens if token not in (stop_words or ())]
    tokens = [stem(token) if stem and can_be_stemmed(token) else token for token in tokens]
    return [" ".join(window) for window in windows(tokens, *ngram_range)]


def count(documents, **analysis):
    return [Counter(analyze(document, **analysis)) for document in documents]


def document_frequencies(rows, min_df=1, max_df=1.0):
    """Map the terms within the limits, in column order, to their df. A float limit is a share."""
    low, high = (df * len(rows) if isinstance(df, float) else df for df in (min_df, max_df))
    frequencies = Counter(term for row in rows for term in row)
    return {term: df for term, df in sorted(frequencies.items()) if low <= df <= high}


def select(rows, max_features=None, order="sorted", vocabulary=None, **limits):
    """As ``document_frequencies``. Ties at ``max_features`` go to the term that sorts first."""
    if vocabulary:
        return {term: sum(term in row for row in rows) for term in vocabulary}
    df, totals = document_frequencies(rows, **limits), sum(rows, Counter())
    by_frequency = sorted(df, key=lambda term: -totals[term])[:max_features]
    orders = {"sorted": df, "first_seen": totals, "frequency": by_frequency}
    kept = set(by_frequency)
    return {term: df[term] for term in orders[order] if term in kept}


def term_frequencies(row, terms, tf, base=math.e):
    known = {term: count for term, count in row.items() if term in terms}
    context = known.values(), sum(row.values()), lambda x: math.log(x, base)
    return {term: TF[tf](count, *context) for term, count in known.items()}


def weigh(row, df, n, tf="count", idf="smooth", norm="l2", tf_base=math.e, idf_base=math.e):
    weights = {
        term: frequency * IDF[idf](df[term], n, lambda x: math.log(x, idf_base))
        for term, frequency in term_frequencies(row, df, tf, tf_base).items()
    }
    return scale({term: weight for term, weight in weights.items() if weight}, norm)


def bm25(row, df, fitted, k1=1.5, b=0.75, variant="lucene"):
    mean_length = sum(document.total() for document in fitted) / len(fitted)
    damping = k1 * (1 - b + b * row.total() / mean_length if mean_length else 1)
    factor = k1 + 1 if variant == "atire" else 1
    weights = {
        term: factor * c / (c + damping) * BM25_IDF[variant](df[term], len(fitted))
        for term, c in row.items()
        if term in df
    }
    return {term: weight for term, weight in weights.items() if weight}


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

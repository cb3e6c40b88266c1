"""The expected output of each feature, computed with other libraries.

An oracle takes the documents, and returns a function that checks our output.
"""

import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeAlias

import bm25s
import numpy as np
import scipy.sparse as sp
import Stemmer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

Check: TypeAlias = Callable[[Any], bool]

# With these, TextVectorizer and BM25Vectorizer find the terms that the other libraries find.
SKLEARN_TOKENS = {"normalize": None, "segmenter": "pattern"}

# Each takes the counts of one document.
TF = {
    "count": lambda c: c,
    "binary": np.ones_like,
    "relative": lambda c: c / c.sum(),
    "log": lambda c: 1 + np.log(c),
    "log1p": np.log1p,
    "augmented": lambda c: 0.5 + 0.5 * c / c.max(),
    "log_average": lambda c: (1 + np.log(c)) / (1 + np.log(c.mean())),
}
IDF = {
    "smooth": lambda df, n: 1 + np.log((n + 1) / (df + 1)),
    "unsmoothed": lambda df, n: 1 + np.log(n / df),
    "plain": lambda df, n: np.log(n / df),
    "shifted": lambda df, n: np.log(n / (df + 1)),
    "probabilistic": lambda df, n: np.log(np.maximum(1, (n - df) / df)),
    None: lambda df, n: np.ones(len(df)),
}

# Unicode's Default_Ignorable_Code_Point.
INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]"
)
TRADEMARKS = re.compile("[™℠🅪🅫🅬]")
SEPARATE_SIGNS = re.compile("[¼-¾₨℀℁℅℆№℡℻⅐-⅟↉①-⑳⒈-⒛⓪㉑-㉟㊱-㊿]")


def close_to(expected: Any) -> Check:
    return lambda found: found.shape == expected.shape and bool(abs(found - expected).max() < 1e-12)


def tfidf(documents: list[str], tf: str = "count", idf: str | None = "smooth") -> Check:
    matrix = CountVectorizer(dtype=np.float64).fit_transform(documents)
    for start, end in pairwise(np.unique(matrix.indptr)):
        matrix.data[start:end] = TF[tf](matrix.data[start:end])
    matrix.data *= IDF[idf](np.bincount(matrix.indices), len(documents))[matrix.indices]
    return close_to(normalize(matrix))


def stemmed(documents: list[str]) -> Check:
    words, stem = CountVectorizer().build_analyzer(), Stemmer.Stemmer("english").stemWords
    vectorizer = TfidfVectorizer(analyzer=lambda document: stem(words(document)))
    return close_to(vectorizer.fit_transform(documents))


def normalize_text(form: str, text: str) -> str:
    if form == "nfc":
        return unicodedata.normalize("NFC", text).lower()
    text = SEPARATE_SIGNS.sub(r" \g<0> ", TRADEMARKS.sub(" ", text))
    folded = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFKC", INVISIBLE.sub("", folded))


def normalized(documents: list[str], form: str) -> Check:
    texts = [normalize_text(form, document) for document in documents]
    return close_to(TfidfVectorizer(lowercase=False).fit_transform(texts))


def index_with_bm25s(documents: list[str], **params: Any) -> bm25s.BM25:
    model = bm25s.BM25(**params)
    model.index(bm25s.tokenize(documents, stopwords=None, show_progress=False), show_progress=False)
    return model


def bm25(documents: list[str], variant: str = "lucene") -> Check:
    model = index_with_bm25s(documents, method=variant, dtype="float64")
    arrays = tuple(model.scores[name] for name in ("data", "indices", "indptr"))
    matrix = sp.csc_matrix(arrays, (len(documents), len(arrays[2]) - 1))
    # bm25s adds the empty string to its vocabulary.
    columns = [column for term, column in sorted(model.vocab_dict.items()) if term]
    return close_to(matrix[:, columns].tocsr())


def best_entries(
    documents: list[str], k: int, **params: Any
) -> tuple[Any, list[list[tuple[int, float]]]]:
    """Return the terms, and each row's best columns with their weights."""
    vectorizer = TfidfVectorizer(**params).fit(documents)
    matrix, rows = vectorizer.transform(documents), []
    for start, end in pairwise(matrix.indptr):
        columns, weights = matrix.indices[start:end], matrix.data[start:end]
        best = np.lexsort((columns, -weights))[:k]
        rows.append(list(zip(columns[best].tolist(), weights[best].tolist(), strict=True)))
    return vectorizer.get_feature_names_out(), rows


def top_terms(documents: list[str], k: int) -> Check:
    terms, rows = best_entries(documents, k)
    expected = [[(terms[column], weight) for column, weight in row] for row in rows]
    return lambda found: found == expected


def keywords(documents: list[str], k: int, stemmer: str | None = None) -> Check:
    words = CountVectorizer().build_tokenizer()
    stem = Stemmer.Stemmer(stemmer).stemWords if stemmer else list
    terms, rows = best_entries(documents, k, analyzer=lambda text: stem(words(text.lower())))
    expected = []
    for number, (document, row) in enumerate(zip(documents, rows, strict=True)):
        written = words(document)[::-1]
        first = dict(zip(stem([word.lower() for word in written]), written, strict=True))
        expected += [(number, terms[at], first[terms[at]], weight) for at, weight in row]
    return lambda table: list(zip(*table.values(), strict=True)) == expected


def top_entries(documents: list[str], k: int) -> Check:
    _, rows = best_entries(documents, k)
    expected = [*zip(*(entry for row in rows for entry in row), strict=True), map(len, rows)]
    arrays = [np.array(list(values)) for values in expected]
    return lambda found: all(map(np.array_equal, found, arrays))


def same_terms(documents: list[str]) -> Check:
    expected = CountVectorizer().fit(documents).vocabulary_
    return lambda model: model.vocabulary_ == expected


def same_model(documents: list[str]) -> Check:
    is_correct = tfidf(documents)
    return lambda model: is_correct(model.transform(documents))

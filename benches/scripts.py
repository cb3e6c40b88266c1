"""Times what users' scripts do around the vectorizer: cleaning, and code that they cannot edit."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import rapidtfidf
import scipy.sparse as sp
from rapidtfidf import ENGLISH_STOP_WORDS, Cleaner
from rapidtfidf.sklearn import patch
from sklearn.feature_extraction.text import TfidfVectorizer

from .features import Call, Feature, fit_transform
from .oracles import Check
from .speed import same_matrix

OURS = rapidtfidf.TfidfVectorizer
REQUESTS = 1000


def clean_in_python(text: str) -> str:
    text = re.sub(r"https?://\S+", " ", text)
    text = re.sub(r"<[^>]+>", " ", text)
    text = re.sub(r"[^a-z]+", " ", text.lower())
    return " ".join(word for word in text.split() if word not in ENGLISH_STOP_WORDS)


def cleaner() -> Cleaner:
    markup = Cleaner().replace(r"https?://\S+", " ").replace(r"<[^>]+>", " ")
    return markup.lower().replace(r"[^a-z]+", " ").remove_words("english")


def nltk_stemmer() -> Callable[[str], str]:
    from nltk.stem import PorterStemmer

    return PorterStemmer().stem


def cleaned(make: Callable[[], Cleaner], documents: list[str]) -> Any:
    return OURS(preprocessor=make()).fit_transform(documents)


def cleaned_in_python(documents: list[str]) -> Any:
    return TfidfVectorizer().fit_transform([clean_in_python(text) for text in documents])


def stem_distinct_words(documents: list[str]) -> Callable[[], Any]:
    words = {word for text in documents for word in clean_in_python(text).split()}
    return lambda: list(map(nltk_stemmer(), words))


def as_sklearn(documents: list[str], **params: Any) -> Check:
    expected = TfidfVectorizer(**params).fit(documents).transform(documents)
    return partial(same_matrix, expected=expected)


def as_sklearn_when_clean(documents: list[str]) -> Check:
    return as_sklearn(list(map(clean_in_python, documents)))


def as_sklearn_when_stemmed(documents: list[str]) -> Check:
    stem = cache(nltk_stemmer())
    return as_sklearn([" ".join(map(stem, clean_in_python(text).split())) for text in documents])


def whole(label: str, call: Callable[[list[str]], Any]) -> Call:
    return Call(label, lambda documents: partial(call, documents))


def requests(count: int, tweets: list[str]) -> Callable[[], Any]:
    model = TfidfVectorizer().fit(tweets)
    return lambda: [model.transform([tweet]) for tweet in tweets[:count]]


def as_sklearns_rows(count: int, tweets: list[str]) -> Check:
    expected = TfidfVectorizer().fit(tweets).transform(tweets[:count])
    return lambda rows: same_matrix(sp.vstack(rows, format="csr"), expected)


def patched(call: Call) -> Call:
    return replace(call, label=f"{call.label}, patched", context=patch)


SKLEARN_FIT = whole("scikit-learn", lambda documents: TfidfVectorizer().fit_transform(documents))
SKLEARN_REQUESTS = Call(
    f"scikit-learn, {REQUESTS:,} calls", partial(requests, REQUESTS), warms_up=True
)
SKLEARN_REQUEST = Call("scikit-learn", partial(requests, 1))
CORPORA = [("", "20newsgroups", "posts"), ("-tweets", "tweets", "tweets")]

FEATURES = [
    *(
        Feature(
            f"cleaner{suffix}",
            whole("Cleaner, fit_transform", partial(cleaned, cleaner)),
            whole("Python, then scikit-learn", cleaned_in_python),
            as_sklearn_when_clean,
            corpus,
            f"The recipe and `fit_transform`, {texts}",
        )
        for suffix, corpus, texts in CORPORA
    ),
    *(
        Feature(
            f"cleaner-nltk{suffix}",
            whole("with NLTK's stemmer", partial(cleaned, lambda: cleaner().stem(nltk_stemmer()))),
            Call("stemming each distinct word", stem_distinct_words),
            as_sklearn_when_stemmed,
            corpus,
            f"The recipe with NLTK's Porter stemmer, {texts}",
        )
        for suffix, corpus, texts in CORPORA
    ),
    Feature(
        "split",
        replace(fit_transform(OURS, tokenizer=str.split, token_pattern=None), label="str.split"),
        replace(fit_transform(OURS, token_pattern=r"\S+"), label=r'`token_pattern=r"\S+"`'),
        partial(as_sklearn, token_pattern=r"\S+"),
        description="`tokenizer=str.split`",
    ),
    Feature(
        "patch",
        patched(SKLEARN_FIT),
        SKLEARN_FIT,
        as_sklearn,
        description="Patched `fit_transform`, posts",
    ),
    Feature(
        "patch-one-tweet",
        patched(SKLEARN_REQUESTS),
        SKLEARN_REQUESTS,
        partial(as_sklearns_rows, REQUESTS),
        "tweets",
        "Patched `transform`, one tweet per call",
    ),
    Feature(
        "patch-first-tweet",
        patched(SKLEARN_REQUEST),
        SKLEARN_REQUEST,
        partial(as_sklearns_rows, 1),
        "tweets",
        "The first such call of a model that was fitted unpatched",
    ),
]

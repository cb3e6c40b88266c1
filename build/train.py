"""The work from which `make wheel` learns what to optimise. Its text is generated."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import rapidtfidf

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benches import corpora  # noqa: E402

NGRAMS = {"analyzer": "char_wb", "ngram_range": (2, 4)}
SETTINGS = [
    {"ngram_range": (1, 2)},
    NGRAMS,
    {"analyzer": "char", "ngram_range": (3, 3)},
    {"stop_words": "english", "min_df": 2, "strip_accents": "unicode", "tf": "log"},
    {"token_pattern": r"[#@]\w+|\w+(?:'\w+)?"},
    {"stemmer": "english", "segmenter": "script", "normalize": "fold"},
]


def vectorize(vectorizer: rapidtfidf.TextVectorizer, documents: list[str]) -> None:
    vectorizer.fit_transform(documents)
    vectorizer.transform(documents)
    vectorizer.keywords(documents[::4])
    for document in documents[:500]:
        vectorizer.transform([document[:200]])


def search(documents: list[str], **settings: object) -> None:
    queries = [document[:50] for document in documents[:2000]]
    rapidtfidf.Index(documents).search(queries)
    for dtype in np.float32, np.float64:
        vectorizer = rapidtfidf.TextVectorizer(dtype=dtype).set_params(**settings)
        index = rapidtfidf.Index(documents[:5000], vectorizer)
        index.pairs()
        index.duplicates(0.8)


def main() -> None:
    predictors = [rapidtfidf.load(path) for path in ROOT.glob("tests/stored/*/*/*.predictor")]
    for name, shape in corpora.SHAPES.items():
        smaller = replace(shape, documents=shape.documents // 4, lexicon=shape.lexicon // 4)
        documents = corpora.generate(smaller)
        vectorize(rapidtfidf.TextVectorizer(), documents)
        for settings in SETTINGS:
            vectorize(rapidtfidf.TextVectorizer().set_params(**settings), documents[::4])
        rapidtfidf.HashingVectorizer().transform(documents)
        search(documents, **(NGRAMS if name == "place_names" else {}))
        for predictor in predictors:
            predictor.predict(documents[::8])


if __name__ == "__main__":
    # The counters of the profile are not atomic, so threads would lose counts and slow each other.
    with rapidtfidf.threads(1):
        main()

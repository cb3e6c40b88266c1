"""Times the usual scikit-learn search, `cosine_similarity(v.transform([query]), X)`.

It is compared with the same code after the change of import, and with `Index.search`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import rapidtfidf
from rapidtfidf.sklearn import to_sklearn
from sklearn.metrics.pairwise import cosine_similarity

from .brute_force import K
from .cases import NEWS
from .search import SearchCase
from .trials import Trial

QUERIES = "queries:20"

# The top documents for one query, and their scores.
Hits = tuple[np.ndarray, np.ndarray]
Search = Callable[[str], Hits]


def top_k_by_cosine(vectorizer: Any, matrix: Any, query: str) -> Hits:
    scores = cosine_similarity(vectorizer.transform([query]), matrix)[0]
    best = np.argsort(-scores)[:K]
    return best, scores[best]


def with_new_import(vectorizer: Any, documents: list[str]) -> Search:
    return partial(top_k_by_cosine, vectorizer, vectorizer.transform(documents))


def with_index(vectorizer: Any, documents: list[str]) -> Search:
    index = rapidtfidf.Index(documents, vectorizer)

    def search(query: str) -> Hits:
        hits = index.search(query, K)
        return hits["document"], hits["score"]

    # The first search builds the inverted index, which is setup, as the baseline's matrix is.
    search(documents[0])
    return search


def is_top_k(hits: Hits, all_scores: np.ndarray) -> bool:
    """Check the hits that score above zero against scikit-learn's score for every document.

    Near ties may come in either order: `cosine_similarity` normalises the rows a second time,
    which changes the last bits.
    """
    documents, scores = (column[hits[1] > 0] for column in hits)
    expected = np.sort(all_scores[all_scores > 0])[::-1][:K]
    return (
        len(set(documents)) == len(documents) == len(expected)
        and np.allclose(scores, expected, rtol=0, atol=1e-12)
        and np.allclose(scores, all_scores[documents], rtol=0, atol=1e-12)
    )


def prepare(
    make_search: Callable[[Any, list[str]], Search], documents: list[str], queries: list[str]
) -> Trial:
    vectorizer = rapidtfidf.TfidfVectorizer().fit(documents)
    # Our fit gives scikit-learn's model, but faster.
    reference = to_sklearn(vectorizer)
    matrix = reference.transform(documents)
    expected = cosine_similarity(reference.transform(queries), matrix)
    ours = make_search(vectorizer, documents)
    return Trial(
        lambda: [ours(query) for query in queries],
        lambda found: all(is_top_k(*pair) for pair in zip(found, expected, strict=True)),
        {"scikit-learn": lambda: [top_k_by_cosine(reference, matrix, query) for query in queries]},
        calls=len(queries),
    )


CASES = [
    SearchCase(
        f"similarity-{method}{suffix}",
        f"{size}, {description}",
        (corpus, QUERIES),
        partial(prepare, make_search),
    )
    for suffix, corpus, size in [("-1000", f"{NEWS}:1000", "1,000 posts"), ("", NEWS, "All posts")]
    for method, make_search, description in [
        ("import", with_new_import, "only the import changed"),
        ("index", with_index, "`Index.search`"),
    ]
]

"""Builds the table of `Predictor.explain`: each term's contribution to a score."""

from collections import defaultdict
from typing import Any

import numpy as np

from .. import _core
from .._types import Array, Table
from .spec import PredictorSpec


def names_of(columns: Array, text: Any, vectorizers: list[Any], spec: PredictorSpec) -> list[Any]:
    """Return the term of each column of the vectorizers' rows, side by side."""
    names, first = [], 0
    for vectorizer, prefix, cleaner in zip(vectorizers, spec.prefixes, spec.cleaners, strict=True):
        terms = vectorizer._current_model().columns
        is_hashed = isinstance(terms, _core.Hasher)
        width = vectorizer.n_features if is_hashed else len(terms)
        own = columns[(first <= columns) & (columns < first + width)] - first
        clean = cleaner.transform([text])[0] if is_hashed and cleaner else text
        found = _hashed_into(own, clean, vectorizer) if is_hashed else terms.take(own)
        names += [f"{prefix}{term}" if prefix else term for term in found]
        first += width
    return names


def _hashed_into(columns: Array, text: Any, vectorizer: Any) -> list[str]:
    terms = list(dict.fromkeys(vectorizer.build_analyzer()(text)))
    hasher, tokens = vectorizer._current_model().columns, _core.Analyzer("tokens")
    model = _core.Model(tokens, hasher, _core.Weighting.counts(dtype=np.float64))
    (_, places, _), _ = model.transform([[term] for term in terms])
    by_column = defaultdict(list)
    for term, column in zip(terms, places.tolist(), strict=True):
        by_column[column].append(str(term))
    return ["|".join(by_column[column]) for column in columns.tolist()]


def table(labels: Array, links: list[str], terms: list[Any], products: Array, k: int) -> Table:
    """`products` has a column for each score, and a row for each term and for the intercepts."""
    scores, names = iter(products.T), np.fromiter([*terms, None], object)
    rows, contributions = [], []
    for link in links:
        # Between two likelihoods, the score is the log odds.
        amounts = -next(scores) + next(scores) if link == "bayes" else next(scores)
        best = np.argsort(-abs(amounts[:-1]), kind="stable")[:k]
        rows.append(np.append(best, len(terms)))
        contributions.append(amounts[rows[-1]])
    return {
        "label": np.repeat(labels, len(rows[0])),
        "term": names[np.concatenate(rows)],
        "contribution": np.concatenate(contributions),
    }

"""Builds the table of `Predictor.explain`: each term's contribution to a score."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._types import Array, Table
from .spec import Head, Input, PredictorSpec


class Score(NamedTuple):
    label: Any
    # Its position. A link "bayes" takes the next score too.
    at: int
    link: str
    output: int = 0


def scores_of(head: Head, classes: Any) -> Iterator[Score]:
    """Return the linear scores that there are to explain."""
    if head.rule == "outputs":
        for nth, (member, own) in enumerate(zip(head.members, classes, strict=True)):
            yield from (score._replace(output=nth) for score in scores_of(member, own))
    elif head.rule == "calibrated":
        if len(head.members) > 1:
            raise ValueError(
                f"no terms add up to the mean of {len(head.members)} calibrated models' "
                "probabilities; to explain one model's scores, calibrate with ensemble=False"
            )
        yield from scores_of(head.members[0], classes)
    elif head.members:
        for member, label in zip(head.members, classes[-len(head.members) :], strict=True):
            yield from list(scores_of(member, np.array([label, label], classes.dtype)))[-1:]
    else:
        labels = np.arange(len(head.links)) if classes is None else classes[-len(head.links) :]
        at = head.first
        for label, link in zip(labels, head.links, strict=True):
            yield Score(label, at, link)
            at += 1 + (link == "bayes")


def names_of(
    columns: Array, texts: list[Any], vectorizers: list[Any], spec: PredictorSpec
) -> list[Any]:
    """Return the term of each column of the row. There is a text for each vectorizer."""
    names, first = [], 0
    branches = zip(texts, vectorizers, spec.prefixes, spec.cleaners, strict=True)
    for part in spec.inputs or [Input("", "text")] * len(vectorizers):
        if part.kind != "text":
            names += [name for at, name in enumerate(part.names, first) if at in columns]
            first += len(part.names)
            continue
        text, vectorizer, prefix, cleaner = next(branches)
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


def table(
    scores: list[Score], terms: list[Any], groups: Array, products: Array, intercepts: Array, k: int
) -> Table:
    """Each term has a group, and a row of `products` for that group's scores."""
    names, rows, contributions = np.fromiter([*terms, None], object), [], []
    for score in scores:
        group, at = divmod(score.at, products.shape[1])
        own = np.flatnonzero(groups == group)
        both = np.vstack([products[own], intercepts.reshape(-1, products.shape[1])[group]])
        # Between two likelihoods, the score is the log odds.
        amounts = -both[:, at] + both[:, at + 1] if score.link == "bayes" else both[:, at]
        best = np.argsort(-abs(amounts[:-1]), kind="stable")[:k]
        rows.append(np.append(own[best], len(terms)))
        contributions.append(amounts[np.append(best, -1)])
    lengths = list(map(len, rows))
    return {
        "output": np.repeat([score.output for score in scores], lengths),
        "label": np.repeat(np.array([score.label for score in scores]), lengths),
        "term": names[np.concatenate(rows)],
        "contribution": np.concatenate(contributions),
    }

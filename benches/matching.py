"""Times `match` and `dedupe` against string_grouper, from strings to the result."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import rapidtfidf
from rapidtfidf._matching import names

from .brute_force import CHECKED, Table, sample
from .search import EDGAR, GrowthCase, SearchCase
from .trials import Trial

TOLERANCE = 1e-5


def with_string_grouper(function: str, *columns: list[str], **options: Any) -> Any:
    import pandas as pd
    import string_grouper

    threads = rapidtfidf.get_num_threads()
    call = getattr(string_grouper, function)
    return call(*map(pd.Series, columns), number_of_processes=threads, **options)


def baselines(*arguments: Any, **options: Any) -> dict[str, Callable[[], Any]]:
    call = partial(with_string_grouper, *arguments, **options)
    return {"string_grouper": call} if find_spec("string_grouper") else {}


def vectors(texts: list[str], numbers: str) -> Any:
    return names.vectorizer(numbers).fit_transform(names.cleaner(False).transform(texts))


def has_best_scores(left: list[str], right: list[str], threshold: float, found: Table) -> bool:
    rows, scores = vectors(left + right, "ignore"), np.zeros(len(left))
    scores[found["left"]] = found["score"]
    checked = sample(CHECKED, len(left))
    best = (rows[checked] @ rows[len(left) :].T).max(axis=1).toarray().ravel()
    return np.allclose(scores[checked], best * (best >= threshold), rtol=0, atol=TOLERANCE)


def has_best_representatives(texts: list[str], found: Table) -> bool:
    rows, numbers = (
        vectors(texts, "must_match"),
        np.array(names.numbers(False).transform(texts), "O"),
    )
    is_representative = found["representative"] == np.arange(len(texts))
    for row in sample(CHECKED, len(texts)):
        earlier = np.flatnonzero(is_representative[:row] & (numbers[:row] == numbers[row]))
        best = (rows[earlier] @ rows[[row]].toarray()[0]).max(initial=0)
        if abs(found["score"][row] - (best if best >= 0.85 else 1)) > TOLERANCE:
            return False
    return True


def match(texts: list[str], threshold: float) -> Trial:
    left, right = texts[::2], texts[1::2]
    return Trial(
        lambda: rapidtfidf.match(left, right, threshold=threshold),
        partial(has_best_scores, left, right, threshold),
        baselines("match_most_similar", right, left, min_similarity=threshold),
    )


def dedupe(texts: list[str]) -> Trial:
    return Trial(
        lambda: rapidtfidf.dedupe(texts),
        partial(has_best_representatives, texts),
        baselines("group_similar_strings", texts, min_similarity=0.85),
    )


CASES = [
    SearchCase("dedupe", "`dedupe` of 100,000 company names", (EDGAR,), dedupe),
    *(
        SearchCase(
            f"match-{threshold}",
            f"`match` of half of them against the others, threshold {threshold}",
            (EDGAR,),
            partial(match, threshold=threshold),
        )
        for threshold in (0.8, 0.6)
    ),
]

GROWTH_CASES = [
    GrowthCase("dedupe-companies", "`dedupe` of company names", (EDGAR, "spliced_names"), dedupe),
    GrowthCase(
        "dedupe-places", "`dedupe` of place names", ("a_tenth_of_places", "all_place_names"), dedupe
    ),
]

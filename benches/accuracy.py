"""Print how often `match` and `dedupe`, string_grouper and RapidFuzz are right on labelled data."""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rapidtfidf

from . import tables
from .corpora import records
from .matching import with_string_grouper

Records = list[dict[str, Any]]

VARIANTS = 10_000
ROWS_AT_A_TIME = 500


class Library(NamedTuple):
    # The best right row for each left row, or -1.
    match: Callable[[list[str], list[str], bool], Any]
    # The representative of each row.
    dedupe: Callable[[list[str]], Any]


def our_match(left: list[str], right: list[str], transliterate: bool) -> Any:
    found = rapidtfidf.match(left, right, threshold=0, transliterate=transliterate)
    best = np.full(len(left), -1)
    best[found["left"]] = found["right"]
    return best


def grouper_match(left: list[str], right: list[str], transliterate: bool) -> Any:
    found = with_string_grouper("match_most_similar", right, left, min_similarity=1e-9)
    return found["most_similar_index"].fillna(-1).astype(int)


def grouper_dedupe(rows: list[str]) -> Any:
    return with_string_grouper("group_similar_strings", rows)["group_rep_index"]


def fuzz_scores(left: list[str], right: list[str]) -> Any:
    """Yield each row's `token_sort_ratio` with all. Sorting the words first is far quicker."""
    from rapidfuzz import fuzz, process, utils

    left, right = (
        [" ".join(sorted(utils.default_process(text).split())) for text in side]
        for side in (left, right)
    )
    for start in range(0, len(left), ROWS_AT_A_TIME):
        part = left[start : start + ROWS_AT_A_TIME]
        yield from process.cdist(part, right, scorer=fuzz.ratio, workers=-1)


def fuzz_match(left: list[str], right: list[str], transliterate: bool) -> Any:
    return [scores.argmax() for scores in fuzz_scores(left, right)]


def fuzz_dedupe(rows: list[str]) -> Any:
    """It has no grouping of its own, so this is ours."""
    found = np.arange(len(rows))
    for row, scores in enumerate(fuzz_scores(rows, rows)):
        earlier = scores[:row] * (found[:row] == np.arange(row))
        if earlier.max(initial=0) >= 85:
            found[row] = earlier.argmax()
    return found


LIBRARIES = {
    "rapidtfidf": Library(our_match, lambda rows: rapidtfidf.dedupe(rows)["representative"]),
    "string_grouper": Library(grouper_match, grouper_dedupe),
    "RapidFuzz": Library(fuzz_match, fuzz_dedupe),
}


def texts(rows: Records) -> list[str]:
    return [row["text"] for row in rows]


def sides(rows: Records) -> list[Records]:
    return [[row for row in rows if row["side"] == side] for side in ("left", "right")]


def share_right(library: Library, left: Records, right: Records, by: str = "entity") -> float:
    best = library.match(texts(left), texts(right), by == "id")
    hits = (at >= 0 and row[by] == right[at][by] for row, at in zip(left, best, strict=True))
    return sum(hits) / len(left)


def merges(library: Library, rows: Records) -> list[bool]:
    """For each merged row, whether its representative is the same entity."""
    found = enumerate(library.dedupe(texts(rows)))
    return [rows[row]["entity"] == rows[at]["entity"] for row, at in found if at != row]


def precision_and_recall(library: Library, rows: Records) -> str:
    found, duplicates = merges(library, rows), len(rows) - len({row["entity"] for row in rows})
    return f"{np.mean(found):.3f}, {sum(found) / duplicates:.3f}"


def measures(directory: Path) -> dict[str, Callable[[Library], str]]:
    def read(name: str) -> Records:
        return list(records(name, directory))

    by_task = defaultdict(list)
    for row in read("matching/titles"):
        by_task[row["task"]].append(row)
    tasks = list(map(sides, by_task.values()))
    variants = random.Random(0).sample(read("place_name_variants"), VARIANTS)

    def merged_titles(library: Library) -> str:
        merged = sum(len(merges(library, right)) for _, right in tasks)
        return f"{merged / sum(len(right) for _, right in tasks):.1%}"

    return {
        "`match`, Wikipedia titles: best row right": lambda library: (
            f"{np.mean([share_right(library, *task) for task in tasks]):.3f}"
        ),
        "`match`, product titles: best row right": lambda library: (
            f"{share_right(library, *sides(read('matching/products'))):.3f}"
        ),
        "`match`, places in many scripts: best row right": lambda library: (
            f"{share_right(library, variants, read('place_names'), by='id'):.3f}"
        ),
        "`dedupe`, names with addresses: precision, recall": lambda library: precision_and_recall(
            library, read("matching/sites")
        ),
        "`dedupe`, patent applicants: precision, recall": lambda library: precision_and_recall(
            library, read("matching/patent_applicants")
        ),
        "`dedupe`, titles that are all distinct: share merged": merged_titles,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benches.accuracy", description=__doc__)
    parser.add_argument("corpora", type=Path, metavar="DIR")
    rows = {
        label: {name: measure(library) for name, library in LIBRARIES.items()}
        for label, measure in measures(parser.parse_args().corpora).items()
    }
    print(tables.table(rows, dict))

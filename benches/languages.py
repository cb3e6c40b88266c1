"""Finds the settings that retrieve best in each language, and prints the table of docs/words.md.

python -m benches.languages DIRECTORY
"""

import argparse
import unicodedata
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from rapidtfidf import BM25Vectorizer, Index
from rapidtfidf._core import STEMMERS

from .corpora import records

Settings: TypeAlias = dict[str, Any]

LANGUAGES = {
    "arb": "Arabic",
    "zho-CN": "Chinese",
    "eng": "English",
    "deu": "German",
    "ell": "Greek",
    "hin": "Hindi",
    "ron": "Romanian",
    "rus": "Russian",
    "spa": "Spanish",
    "tha": "Thai",
    "tur": "Turkish",
    "vie": "Vietnamese",
}
WORD_SIZES = [(1, 1), (1, 2)]
CHARACTER_SIZES = [(1, 2), (2, 3), (2, 4), (3, 3), (3, 4), (3, 5), (4, 4), (4, 5)]


def combinations(**choices: list[Any]) -> Iterator[Settings]:
    """Leave out each setting that has its default."""
    defaults = BM25Vectorizer().get_params()
    for values in product(*choices.values()):
        yield {k: v for k, v in zip(choices, values, strict=True) if v != defaults[k]}


def candidates(language: str) -> list[Settings]:
    """The simplest come first, and so win a tie."""
    own = [language.lower()] if language.lower() in STEMMERS else []
    spelling = {"normalize": [None, "fold", "nfc"], "strip_accents": [None, "unicode"]}
    words = combinations(
        **spelling,
        segmenter=["pattern", "script", "script_unigrams"],
        stemmer=[None, *own],
        stop_words=[None, *sorted({"english", *own})],
        ngram_range=WORD_SIZES,
    )
    characters = combinations(**spelling, analyzer=["char_wb"], ngram_range=CHARACTER_SIZES)
    return sorted([*words, *characters], key=len)


def is_basic(settings: Settings) -> bool:
    return (
        "normalize" not in settings
        and settings.get("segmenter") != "script_unigrams"
        and settings.get("stop_words") in (None, "english")
    )


def mean_reciprocal_rank(
    paragraphs: list[dict[str, Any]], settings: Settings, decomposed: bool = False
) -> float:
    """Of each question's own paragraph, among the best ten."""
    questions = [question for each in paragraphs for question in each["questions"]]
    answers = np.array([row for row, each in enumerate(paragraphs) for _ in each["questions"]])
    if decomposed:
        questions = [unicodedata.normalize("NFD", question) for question in questions]
    # Some candidates split their own stop words, and are warned of that.
    with warnings.catch_warnings(action="ignore"):
        index = Index([each["text"] for each in paragraphs], BM25Vectorizer(**settings))
        hits = index.search(questions, k=10)
    query = hits["query"]
    ranks = 1 + np.arange(len(query)) - np.searchsorted(query, query)
    return float(np.sum(1 / ranks[hits["document"] == answers[query]]) / len(questions))


def row_of(language: str, paragraphs: list[dict[str, Any]]) -> list[str]:
    score = partial(mean_reciprocal_rank, paragraphs)
    basic = max(filter(is_basic, candidates(language)), key=score)
    chosen = max((each for each in candidates(language) if "normalize" in each), key=score)
    written = ", ".join(f"{name}={value!r}" for name, value in chosen.items()).replace("'", '"')
    figures = score({}), score(basic), score(chosen), score(basic, True), score(chosen, True)
    return [language, f"`{written}`", *(f"{figure:.3f}" for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="holds multilingual_wiki.jsonl.gz")
    wiki = list(records("multilingual_wiki", parser.parse_args().directory))
    print("| language | settings to choose | default | basic | chosen | basic, NFD | chosen, NFD |")
    print("| --- | --- |" + " ---: |" * 5)
    for code, language in LANGUAGES.items():
        cells = row_of(language, [each for each in wiki if each["lang"] == code])
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

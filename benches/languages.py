"""Finds the settings that retrieve best in each language, and prints the tables of docs/words.md.

python -m benches.languages DIRECTORY
"""

import argparse
import re
import unicodedata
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
CHAR_SIZES = [(1, 2), (2, 3), (2, 4), (3, 3), (3, 4), (3, 5), (4, 4), (4, 5)]
STROKES = str.maketrans("đĐ", "dD")


def candidates(language: str) -> list[Settings]:
    """Return the settings to try, without defaults. The simplest come first, and so win ties."""
    own = [language.lower()] if language.lower() in STEMMERS else []
    accents = ["auto", None]
    words = combinations(
        strip_accents=accents, stemmer=[None, *own], stop_words=[None, *own], ngram_range=WORD_SIZES
    )
    characters = combinations(strip_accents=accents, analyzer=["char_wb"], ngram_range=CHAR_SIZES)
    return sorted([*words, *characters], key=len)


def combinations(**choices: list[Any]) -> Iterator[Settings]:
    defaults = BM25Vectorizer().get_params()
    for values in product(*choices.values()):
        yield {k: v for k, v in zip(choices, values, strict=True) if v != defaults[k]}


def without_accents(text: str) -> str:
    """Return the text as it would be typed on an English keyboard."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).translate(STROKES)


def mean_reciprocal_rank(
    paragraphs: list[dict[str, Any]], settings: Settings, is_unaccented: bool = False
) -> float:
    """Return MRR@10, where the relevant document is the question's own paragraph."""
    questions = [question for each in paragraphs for question in each["questions"]]
    answers = np.array([row for row, each in enumerate(paragraphs) for _ in each["questions"]])
    if is_unaccented:
        questions = list(map(without_accents, questions))
    index = Index([each["text"] for each in paragraphs], BM25Vectorizer(**settings))
    hits = index.search(questions, k=10)
    query = hits["query"]
    ranks = 1 + np.arange(len(query)) - np.searchsorted(query, query)
    return float(np.sum(1 / ranks[hits["document"] == answers[query]]) / len(questions))


def row_of(language: str, paragraphs: list[dict[str, Any]]) -> list[str]:
    score = partial(mean_reciprocal_rank, paragraphs)
    best = max(candidates(language), key=score)
    written = ", ".join(f"{name}={value!r}" for name, value in best.items()).replace("'", '"')
    return [language, f"{score({}):.3f}", f"`{written}`", f"{score(best):.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="contains multilingual_wiki.jsonl.gz")
    wiki = list(records("multilingual_wiki", parser.parse_args().directory))
    print("| language | default | best settings | best score |\n| --- | ---: | --- | ---: |")
    for code, language in LANGUAGES.items():
        cells = row_of(language, [each for each in wiki if each["lang"] == code])
        print(f"| {' | '.join(cells)} |", flush=True)

    print("\n| Vietnamese | as written | typed without accents |\n| --- | ---: | ---: |")
    score = partial(mean_reciprocal_rank, [each for each in wiki if each["lang"] == "vie"])
    for label, settings in {"default": {}, "`strip_accents=None`": {"strip_accents": None}}.items():
        print(f"| {label} | {score(settings):.3f} | {score(settings, True):.3f} |")


if __name__ == "__main__":
    main()

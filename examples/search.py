"""Rank the lines of a UTF-8 file for a query, by BM25."""

import argparse
import sys
from pathlib import Path

from rapidtfidf import BM25Vectorizer, Index

SAMPLE = Path(__file__).parent / "data" / "notices.txt"
SHOWN_HITS = 5


def search(query: str, path: Path) -> None:
    lines = path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
    if not any(lines):
        raise ValueError("it has no text")
    index = Index(lines, BM25Vectorizer(stop_words="english", stemmer="english"))

    hits = index.search(query, k=SHOWN_HITS)
    for row, score in zip(hits["document"], hits["score"], strict=True):
        print(f"{score:.2f}  line {row + 1}: {lines[row]}")
    if not hits["document"].size:
        print("No line matches.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("query")
    parser.add_argument("file", nargs="?", type=Path, default=SAMPLE)
    args = parser.parse_args()
    try:
        search(args.query, args.file)
    except (OSError, ValueError) as error:
        sys.exit(f"{args.file}: {error}")

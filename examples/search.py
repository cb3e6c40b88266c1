"""Rank the lines of a UTF-8 file for a query, by BM25."""

import argparse
import sys
from pathlib import Path

from rapidtfidf import BM25Vectorizer

SAMPLE = Path(__file__).parent / "data" / "notices.txt"
SHOWN_HITS = 5


def search(query: str, path: Path) -> None:
    lines = path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
    vectorizer = BM25Vectorizer(stop_words="english", stemmer="english")
    # With a row for each term, a query reads only the rows of its own terms.
    index = vectorizer.fit_transform(lines).T.tocsr()

    scores = (vectorizer.transform_queries([query]) @ index).tocoo()
    hits = sorted(zip(scores.data, scores.col, strict=True), key=lambda hit: (-hit[0], hit[1]))
    for score, row in hits[:SHOWN_HITS]:
        print(f"{score:.2f}  line {row + 1}: {lines[row]}")
    if not hits:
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

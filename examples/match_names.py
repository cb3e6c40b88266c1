"""Find names that are spelled nearly alike, in a UTF-8 file with one name per line."""

import argparse
import sys
from pathlib import Path

from rapidtfidf import Index, TextVectorizer

SAMPLE = Path(__file__).parent / "data" / "places.txt"
MIN_SIMILARITY = 0.5
NEIGHBOURS = 5


def match(path: Path) -> None:
    names = path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
    if not any(names):
        raise ValueError("it has no text")
    vectorizer = TextVectorizer(
        analyzer="char_wb", ngram_range=(2, 3), normalize="fold", strip_accents="unicode"
    )
    hits = Index(names, vectorizer).pairs(k=NEIGHBOURS, threshold=MIN_SIMILARITY)

    # A pair appears twice if each name is among the other's neighbours.
    found = zip(hits["query"], hits["document"], hits["score"], strict=True)
    pairs = {(min(one, other), max(one, other)): cosine for one, other, cosine in found}
    for (first, second), cosine in sorted(pairs.items()):
        print(f"{cosine:.2f}  {names[first]} ~ {names[second]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=SAMPLE)
    args = parser.parse_args()
    try:
        match(args.file)
    except (OSError, ValueError) as error:
        sys.exit(f"{args.file}: {error}")

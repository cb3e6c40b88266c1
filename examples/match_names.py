"""Find names that are spelled nearly alike, in a UTF-8 file that holds one name a line."""

import argparse
import sys
from pathlib import Path

from rapidtfidf import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

SAMPLE = Path(__file__).parent / "data" / "places.txt"
LEAST_SIMILARITY = 0.5
NEIGHBOURS = 5


def match(path: Path) -> None:
    names = path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3), strip_accents="unicode")
    matrix = vectorizer.fit_transform(names)

    # Rows have unit length, so their products are cosines. Each name also finds itself.
    nearest = sp_matmul_topn(matrix, matrix.T, top_n=NEIGHBOURS + 1, threshold=LEAST_SIMILARITY)
    pairs = nearest.maximum(nearest.T).todok()
    for (first, second), similarity in sorted(pairs.items()):
        if first < second:
            print(f"{similarity:.2f}  {names[first]} ~ {names[second]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=SAMPLE)
    args = parser.parse_args()
    try:
        match(args.file)
    except (OSError, ValueError) as error:
        sys.exit(f"{args.file}: {error}")

"""Vectorize Python's own help topics, or a UTF-8 file with one document per line."""

import argparse
import sys
from pathlib import Path
from pydoc_data.topics import topics
from time import perf_counter

from rapidtfidf import TfidfVectorizer

SHOWN_DOCUMENTS = 8
SHOWN_TERMS = 5


def read_lines(path: Path) -> dict[str, str]:
    with path.open(encoding="utf-8") as lines:
        return {f"line {number}": line for number, line in enumerate(lines, 1)}


def show(documents: dict[str, str]) -> None:
    labels, texts = list(documents), list(documents.values())
    vectorizer = TfidfVectorizer()
    start = perf_counter()
    matrix = vectorizer.fit_transform(texts)
    elapsed = perf_counter() - start

    rows, columns = matrix.shape
    print(f"{rows:,} documents x {columns:,} terms, {matrix.nnz:,} stored values")
    print(f"{sum(map(len, texts)):,} characters in {elapsed * 1000:,.1f} ms\n\nTop terms:")
    terms = vectorizer.get_feature_names_out()
    for row in range(0, rows, max(1, rows // SHOWN_DOCUMENTS))[:SHOWN_DOCUMENTS]:
        vector = matrix[row]
        best = (-vector.data).argsort(kind="stable")[:SHOWN_TERMS]
        weighted = (f"{terms[vector.indices[at]]} {vector.data[at]:.2f}" for at in best)
        print(f"  {labels[row]:<22} {', '.join(weighted) or '(no terms)'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    path = parser.parse_args().file
    if path is None:
        show(topics)
        return
    try:
        show(read_lines(path))
    except UnicodeDecodeError:
        sys.exit(f"{path}: not UTF-8 text")
    except OSError as error:
        sys.exit(f"{path}: {error.strerror}")
    except ValueError as error:
        sys.exit(f"{path}: {error}")


if __name__ == "__main__":
    main()

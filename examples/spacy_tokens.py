"""Tokenise each line of a UTF-8 file with spaCy, and print its top terms."""

import argparse
import sys
from pathlib import Path

import spacy
from rapidtfidf import TextVectorizer

SAMPLE = Path(__file__).parent / "data" / "notices.txt"

# A blank pipeline has the language's tokenizer rules, and needs no model.
english = spacy.blank("en")


def tokenize(text: str) -> list[str]:
    tokens = english.tokenizer(text)
    return [token.lower_ for token in tokens if not (token.is_punct or token.is_space)]


def show(path: Path) -> None:
    # spaCy's rules depend on case, so the tokens are lower-cased and not the text.
    vectorizer = TextVectorizer(tokenizer=tokenize, token_pattern=None, lowercase=False)
    with path.open(encoding="utf-8-sig") as lines:
        matrix = vectorizer.fit_transform(lines)
    for number, best in enumerate(vectorizer.top_terms(matrix, k=5), 1):
        print(f"line {number}:", *(term for term, _ in best))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=SAMPLE)
    args = parser.parse_args()
    try:
        show(args.file)
    except (OSError, ValueError) as error:
        sys.exit(f"{args.file}: {error}")

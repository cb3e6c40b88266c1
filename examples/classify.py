"""Train a classifier on a UTF-8 CSV file with the columns label and text, and test it."""

import argparse
import sys
from pathlib import Path

import pandas as pd
from rapidtfidf import TextVectorizer
from sklearn.metrics import classification_report
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from tqdm import tqdm

SAMPLE = Path(__file__).parent / "data" / "messages.csv"


def classify(path: Path) -> None:
    table = pd.read_csv(path, dtype=str, keep_default_na=False, index_col=False)
    if not {"label", "text"}.issubset(table):
        raise ValueError(f"needs the columns label and text, but has {list(table)}")
    train, test = train_test_split(table, stratify=table["label"], random_state=0)

    vectorizer = TextVectorizer(tf="log", stop_words="english", stemmer="english")
    model = make_pipeline(vectorizer, LinearSVC(random_state=0))
    # Documents are read once, in batches, so any iterable will do.
    model.fit(tqdm(train["text"], desc="Reading", unit=" documents"), train["label"])
    print(classification_report(test["label"], model.predict(test["text"]), zero_division=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=SAMPLE)
    args = parser.parse_args()
    try:
        classify(args.file)
    except (OSError, ValueError) as error:
        sys.exit(f"{args.file}: {error}")

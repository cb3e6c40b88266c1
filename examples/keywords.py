"""Print the keywords of each article in a UTF-8 CSV file with the columns title and text."""

import argparse
import sys
from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.figure import Figure
from rapidtfidf import TextVectorizer

SAMPLE = Path(__file__).parent / "data" / "articles.csv"
CHARTED_ARTICLES = 6

Article = tuple[str, list[tuple[str, float]]]


def find_keywords(path: Path) -> list[Article]:
    table = pd.read_csv(path, dtype=str, keep_default_na=False, index_col=False)
    if not {"title", "text"}.issubset(table):
        raise ValueError(f"needs the columns title and text, but has {list(table)}")
    vectorizer = TextVectorizer(tf="log", normalize="fold", stop_words="english", stemmer="english")
    found = vectorizer.fit(table["text"]).keywords(table["text"], k=5)
    articles: list[Article] = [(title, []) for title in table["title"]]
    for row, word, weight in zip(found["document"], found["word"], found["weight"], strict=True):
        articles[row][1].append((word, weight))
    return articles


# Otherwise matplotlib would read the text between two dollar signs as a formula.
@matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"})
def draw(articles: list[Article], path: Path) -> None:
    figure = Figure(figsize=(6, 1.8 * len(articles)), layout="constrained")
    panels = figure.subplots(len(articles), sharex=True, squeeze=False).flat
    for panel, (title, keywords) in zip(panels, articles, strict=True):
        panel.barh([word for word, _ in keywords], [weight for _, weight in keywords])
        panel.invert_yaxis()
        panel.set_title(title, loc="left")
    figure.supxlabel("TF-IDF weight")
    figure.savefig(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=SAMPLE)
    parser.add_argument("--chart", type=Path, help="draw the first articles in this .svg or .png")
    args = parser.parse_args()
    try:
        articles = find_keywords(args.file)
    except (OSError, ValueError) as error:
        sys.exit(f"{args.file}: {error}")
    for title, keywords in articles:
        print(f"{title}: {', '.join(word for word, _ in keywords)}")
    if args.chart:
        try:
            draw(articles[:CHARTED_ARTICLES], args.chart)
        except (OSError, ValueError) as error:
            sys.exit(f"{args.chart}: {error}")

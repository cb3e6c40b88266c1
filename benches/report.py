"""Rewrite the tables of the pages, and docs/speedup.svg, from the recorded results."""

import sys
from pathlib import Path
from typing import Any

from . import results, tables

DOCS = Path(__file__).parent.parent / "docs"

# The blocks of each page. Those that a user needs stand in docs/, and only there.
FOR_USERS = ["headline", "least", "batches", "memory"]
ON_SEARCH = ["search", "growth"]
ON_SERVING = ["predict"]
PAGES = {
    DOCS / "performance.md": FOR_USERS,
    Path(__file__).with_name("README.md"): [
        name
        for name in ("conditions", *tables.SECTIONS, "cases")
        if name not in FOR_USERS + ON_SEARCH + ON_SERVING
    ],
    DOCS / "search.md": ON_SEARCH,
    DOCS / "serving.md": ON_SERVING,
}

CHARTED = {
    "default": "Newsgroup posts",
    "transform": "Newsgroup posts, transform",
    "tweets": "Tweets",
    "multilingual": "Multilingual news",
    "books": "Book-length documents",
    "bigrams": "Word 1-2-grams",
    "char-wb": "Character 3-5-grams",
    "hashing": "HashingVectorizer",
    "one-tweet": "One tweet a call, transform",
    "tokenizer": "Your own Python tokenizer",
}


def chart(recorded: dict[str, Any]) -> str:
    """Draw a bar for each charted case, on a linear scale from zero."""
    speed, conditions = recorded["speed"], recorded["conditions"]
    bars = {label: tables.speedup(speed[name]) for name, label in CHARTED.items() if name in speed}
    bars["scikit-learn"] = 1.0
    left, top, step, unit = 220, 72, 28, 440 / max(bars.values())
    height = top + step * len(bars) + 12
    title = f"Times faster than scikit-learn {conditions['scikit-learn']}, with the same matrix"
    note = f"fit_transform unless noted; {conditions['threads']} threads; {conditions['text']} text"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}"'
        f' viewBox="0 0 720 {height}" font-family="Helvetica, Arial, sans-serif" font-size="14"'
        ' fill="#1f2328" role="img">',
        f"<title>{title}</title>",
        f'<rect width="720" height="{height}" rx="6" fill="#fff"/>',
        f'<text x="20" y="32" font-size="17" font-weight="bold">{title}</text>',
        f'<text x="20" y="53" font-size="13" fill="#59636e">{note}</text>',
    ]
    for line, (label, ratio) in enumerate(bars.items()):
        y, width = top + line * step, ratio * unit
        colour, value = ("#818b98", "1") if ratio == 1 else ("#1f6feb", tables.figure(ratio))
        parts += [
            f'<text x="{left - 10}" y="{y + 15}" text-anchor="end">{label}</text>',
            f'<rect x="{left}" y="{y}" width="{width:.1f}" height="20" fill="{colour}"/>',
            f'<text x="{left + width + 6:.1f}" y="{y + 15}" font-weight="bold">{value}×</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def headline(recorded: dict[str, Any]) -> str:
    speed, conditions = recorded["speed"], recorded["conditions"]
    rows = {label: speed[name] for name, label in CHARTED.items() if name in speed}
    return (
        f"Times faster than scikit-learn {conditions['scikit-learn']}, on {conditions['text']} text"
        f" ({conditions['processor']}, {conditions['threads']} threads):\n\n"
        + tables.table(rows, tables.headline_cells)
    )


def fill(page: str, names: list[str], recorded: dict[str, Any]) -> str:
    """Replace what stands between the markers of each named block."""
    speed = recorded["speed"]
    least = sorted(speed, key=lambda name: tables.speedup(speed[name]))[:6]
    blocks = {
        name: tables.table(recorded.get(name, {}), cells) for name, cells in tables.SECTIONS.items()
    }
    blocks["conditions"] = "\n".join(f"- {k}: {v}" for k, v in recorded["conditions"].items())
    blocks["headline"] = headline(recorded)
    listed = ", ".join(f"`{name}`" for name in least)
    blocks["least"] = f"[Cases](../benches/README.md#cases), from the smallest ratio up: {listed}."
    cases = speed | recorded["serial"] | recorded["scale"]
    blocks["cases"] = tables.table(cases, tables.legend_cells, align="<")
    for name in names:
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        if start not in page or end not in page:
            raise ValueError(f"the page lacks {start} or {end}")
        page = f"{page[: page.index(start)]}{start}\n\n{blocks[name]}\n\n{page[page.index(end) :]}"
    return page


def main() -> None:
    if not results.PATH.exists():
        sys.exit("Nothing is recorded yet; run: python -m benches --record")
    recorded = results.read()
    for page, names in PAGES.items():
        page.write_text(fill(page.read_text(encoding="utf-8"), names, recorded), encoding="utf-8")
    (DOCS / "speedup.svg").write_text(chart(recorded), encoding="utf-8")


if __name__ == "__main__":
    main()

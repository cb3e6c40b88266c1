"""Rewrite the tables of the pages, and docs/speedup.svg, from the recorded results."""

import sys
from pathlib import Path
from typing import Any

from . import cases, live, matching, predict, results, scripts, search, similarity, tables

DOCS = Path(__file__).parent.parent / "docs"

# The generated blocks of each page, in the page's order.
PAGES = {
    DOCS / "performance.md": ["speedups", "scripts", "batches", "memory"],
    DOCS / "migration.md": ["similarity"],
    DOCS / "search.md": ["search", "live", "growth"],
    DOCS / "matching.md": ["matching", "matching-growth"],
    DOCS / "serving.md": ["predict"],
    Path(__file__).with_name("README.md"): [
        "conditions",
        "speed",
        "features",
        "serial",
        "stages",
        "scale",
        "stream",
        "cases",
    ],
}

# The user manual shows these sections, and describes each case in words.
MANUAL_SECTIONS = {
    "batches": cases.BATCHES,
    "scripts": scripts.FEATURES,
    "memory": cases.MEMORY,
    "search": search.CASES,
    "growth": search.GROWTH_CASES,
    "live": live.CASES,
    "matching": matching.CASES,
    "matching-growth": matching.GROWTH_CASES,
    "similarity": similarity.CASES,
    "predict": predict.CASES,
}

CHARTED = [
    "default",
    "transform",
    "tweets",
    "multilingual",
    "books",
    "bigrams",
    "char-wb",
    "hashing",
    "one-tweet",
    "tokenizer",
]


def by_description(rows: dict[str, tables.Row], section: list[Any]) -> dict[str, tables.Row]:
    """Return the rows with each case's description in place of its name."""
    descriptions = {case.name: case.description for case in section}
    return {descriptions[name]: row for name, row in rows.items()}


def chart(recorded: dict[str, Any]) -> str:
    """Draw a bar for each charted case, on a linear scale from zero."""
    speed, conditions = recorded["speed"], results.conditions_of("speed", recorded)
    rows = by_description({name: speed[name] for name in CHARTED if name in speed}, cases.SPEED)
    bars = {label.replace("`", ""): tables.speedup(row) for label, row in rows.items()}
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


def speedups(recorded: dict[str, Any]) -> str:
    """Return the table of speedups over scikit-learn, largest first."""
    conditions = results.conditions_of("speed", recorded)
    rows = by_description(recorded["speed"], cases.SPEED)
    ranked = sorted(rows.items(), key=lambda item: tables.speedup(item[1]), reverse=True)
    return (
        f"Speedup over scikit-learn {conditions['scikit-learn']}, on {conditions['text']} text"
        f" ({conditions['processor']}, {conditions['threads']} threads):\n\n"
        + tables.table(dict(ranked), tables.speedup_cells)
    )


def block(name: str, recorded: dict[str, Any]) -> str:
    """Return the Markdown of one generated block."""
    match name:
        case "conditions":
            return "\n".join(f"- {key}: {value}" for key, value in recorded[name].items())
        case "speedups":
            return speedups(recorded)
        case "speed":
            return tables.table(recorded[name], tables.timing_cells)
        case "cases":
            rows = recorded["speed"] | recorded["serial"] | recorded["scale"]
            return tables.table(rows, tables.legend_cells, align="<")
    rows = recorded.get(name, {})
    if name in MANUAL_SECTIONS:
        rows = by_description(rows, MANUAL_SECTIONS[name])
    return tables.table(rows, tables.SECTIONS[name])


def caption(section: str, recorded: dict[str, Any]) -> str:
    """Name the conditions of a section that are not those of the rest."""
    conditions = results.conditions_of(section, recorded).items()
    unusual = [
        f"{key}: {it}" for key, it in conditions if recorded["conditions"].get(key, it) != it
    ]
    return f"Recorded with {'; '.join(unusual)}.\n\n" if unusual else ""


def fill(page: str, names: list[str], recorded: dict[str, Any]) -> str:
    """Replace the text between the markers of each named block."""
    for name in names:
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        if start not in page or end not in page:
            raise ValueError(f"the page lacks {start} or {end}")
        before, after = page[: page.index(start)], page[page.index(end) :]
        page = f"{before}{start}\n\n{caption(name, recorded)}{block(name, recorded)}\n\n{after}"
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

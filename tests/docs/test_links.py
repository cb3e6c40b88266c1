"""Every relative link in the Markdown pages leads to a file, and to a heading if it names one."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    page.relative_to(ROOT).as_posix()
    for folder in (".", "benches", "docs", "examples")
    for page in (ROOT / folder).glob("*.md")
)
CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`\n]*`")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)\s]+)\)")


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = HEADING.findall(prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


def broken_links(page):
    links = RELATIVE_LINK.findall(CODE_SPAN.sub("", prose_of(page)))
    return [link for link in links if not resolves(link, page)]


@pytest.mark.parametrize("page", PAGES)
def test_the_links_of_a_page_resolve(page):
    assert broken_links(ROOT / page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `a.b` call\n```sh\n# comment\n```\n"
        "[1](#the-ab-call) [2](page.md) [3](https://example.org) `f[4](x)`\n"
        "[`5`](gone.md) [6](page.md#comment)\n"
    )
    assert broken_links(page) == ["gone.md", "page.md#comment"]

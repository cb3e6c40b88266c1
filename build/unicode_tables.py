"""Print, as Rust source, how this interpreter classifies and maps each code point."""

import os
import re
import sys
import unicodedata
from collections.abc import Callable
from pathlib import Path

EVERY_CHARACTER = "".join(map(chr, range(sys.maxunicode + 1)))


def print_ranges(name: str, holds: Callable[[str], object]) -> None:
    flags = "".join("1" if holds(c) else "0" for c in EVERY_CHARACTER)
    ranges = [(run.start(), run.end() - 1) for run in re.finditer("1+", flags)]
    print(f"pub static {name}: &[(u32, u32)] = &{ranges};")


def print_mapping(name: str, convert: Callable[[str], str]) -> None:
    sources, offsets, targets = [], [0], []
    for c in EVERY_CHARACTER:
        if (target := convert(c)) != c:
            sources.append(ord(c))
            targets.extend(map(ord, target))
            offsets.append(len(targets))
    fields = f"sources: &{sources}, offsets: &{offsets}, targets: &{targets}"
    print(f"pub static {name}: Mapping = Mapping {{ {fields} }};")


def makes_sigma_final(before: str) -> bool:
    return (before + "Σ").lower().endswith("ς")


def without_marks(c: str) -> str:
    return "".join(d for d in unicodedata.normalize("NFKD", c) if not unicodedata.combining(d))


def refuse_another_python() -> None:
    """A cross build cannot run the wheel's interpreter, and maturin describes it in this file."""
    if config := os.environ.get("PYO3_CONFIG_FILE"):
        wanted = re.search(r"^version=(\S+)", Path(config).read_text("utf-8"), re.MULTILINE)
        if wanted and wanted[1] != "{}.{}".format(*sys.version_info):
            sys.exit(f"a wheel for Python {wanted[1]} needs its Unicode: set PYO3_PYTHON to one")


refuse_another_python()
print(f'pub const VERSION: &str = "{unicodedata.unidata_version}";')
print_ranges("WORD", re.compile(r"\w").match)
print_ranges("SPACE", re.compile(r"\s").match)
print_ranges("DIGIT", re.compile(r"\d").match)
print_ranges("MARK", lambda c: unicodedata.category(c).startswith("M"))
print_ranges("PRINTABLE", str.isprintable)
print_ranges("ZERO_WIDTH", lambda c: unicodedata.category(c) in ("Mn", "Me", "Cf"))
print_ranges("DOUBLE_WIDTH", lambda c: unicodedata.east_asian_width(c) in ("W", "F"))
# Python does not expose these two properties, but its treatment of sigma reveals them.
print_ranges("CASED", makes_sigma_final)
print_ranges("CASE_IGNORABLE", lambda c: makes_sigma_final("a" + c) and not makes_sigma_final(c))
WITH_CASE = {
    d for c in EVERY_CHARACTER if c.lower() != c.upper() for d in c + c.lower() + c.upper()
}
print_ranges("HAS_CASE", WITH_CASE.__contains__)
print_mapping("LOWER", str.lower)
print_mapping("WITHOUT_MARKS", without_marks)

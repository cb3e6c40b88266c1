"""ARCHITECTURE.md names real files, and the engine keeps to the order that it gives."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "ARCHITECTURE.md").read_text(encoding="utf-8")
LAYERS = re.findall(r"^\| `(\w+)/` \|", PAGE.partition("## The engine")[2], re.MULTILINE)


def test_every_folder_of_the_engine_is_listed():
    assert sorted(LAYERS) == sorted(path.name for path in ROOT.glob("src/*") if path.is_dir())


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_of_the_engine_uses_only_those_below_it(layer):
    source = "".join(path.read_text("utf-8") for path in ROOT.glob(f"src/{layer}/**/*.rs"))
    assert source
    assert "crate::{" not in source, "a grouped import would hide its folders from this test"
    assert set(re.findall(r"crate::(\w+)", source)).isdisjoint(LAYERS[: LAYERS.index(layer)])


@pytest.mark.parametrize("name", sorted(set(re.findall(r"`([\w/]+\.(?:rs|pyi?))`", PAGE))))
def test_a_named_file_exists(name):
    assert any((ROOT / folder / name).is_file() for folder in ("", "src", "python/rapidtfidf"))

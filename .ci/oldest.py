"""Print requirements that pin each dependency, optional or not, to the oldest that we allow."""

import re
import tomllib
from itertools import chain
from pathlib import Path

pyproject = Path(__file__).resolve().parent.parent / "pyproject.toml"
project = tomllib.loads(pyproject.read_text(encoding="utf-8"))["project"]

for requirement in chain(project["dependencies"], *project["optional-dependencies"].values()):
    floor = re.fullmatch(r"([^<>=]+)>=([\d.]+)", requirement)
    assert floor, f"{requirement} must name its oldest version, and no other"
    print(f"{floor[1]}=={floor[2]}")

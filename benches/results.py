"""The recorded results, with the conditions under which they were measured."""

import json
import platform
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import rapidtfidf
from rapidtfidf import _core

PATH = Path(__file__).with_name("results.json")


def conditions(directory: Path | None) -> dict[str, str]:
    cpuinfo = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else []
    found = {
        "text": "real" if directory else "generated",
        "processor": models[0] if models else platform.processor(),
        "threads": str(rapidtfidf.get_num_threads()),
        "SIMD": _core.SIMD_BACKEND,
        "system": f"{platform.system()} {platform.machine()}",
        "Python": platform.python_version(),
        "rapidtfidf": _core.__version__,
    }
    peers = "lenlp", "sp_matmul_rs", "sparse_dot_topn", "bm25s", "numba", "onnxruntime", "skl2onnx"
    for package in ("scikit-learn", "numpy", "scipy", *peers, "tantivy", "string_grouper"):
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def conditions_of(section: str, recorded: dict[str, Any]) -> dict[str, str]:
    """A whole section may have been recorded apart from the rest, as on another processor."""
    return recorded.get("other_conditions", {}).get(section, recorded["conditions"])


def read(path: Path = PATH) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8"))


def write(results: dict[str, Any], path: Path = PATH) -> None:
    path.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")

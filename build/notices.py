"""Write the licence notices of the crates that are compiled into the extension.

Cargo's build script runs this, with the file to write as its argument. Each crate's own files are
taken, and not a standard text, since they hold its copyright lines and any NOTICE.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

NOTICE_FILE = re.compile(r"(un)?licen[cs]e|notice|copying|copyright", re.IGNORECASE)
RULE = "=" * 80
PREFACE = """\
rapidtfidf's extension module is compiled from its own code, the crates below and Rust's standard
library. The last is copyright its contributors, and is used under the Apache License 2.0, whose
text comes with this package as LICENSE-APACHE.
"""


def cargo(*arguments: str) -> str:
    command = [os.environ["CARGO"], *arguments, "--features=python", "--color=never"]
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def compiled_crates(target: str) -> list[dict[str, Any]]:
    # `metadata` knows where each crate is, but also lists those of tests and of unused features.
    tree = cargo("tree", f"--target={target}", "--edges=normal,no-proc-macro", "--prefix=none")
    _, *dependencies = re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE)
    metadata = json.loads(cargo("metadata", f"--filter-platform={target}", "--format-version=1"))
    crates = {(crate["name"], crate["version"]): crate for crate in metadata["packages"]}
    return [crates[key] for key in sorted(set(dependencies))]


def notice_files(crate: dict[str, Any]) -> list[Path]:
    folder = Path(crate["manifest_path"]).parent
    files = [file for file in folder.iterdir() if NOTICE_FILE.match(file.name) and file.is_file()]
    if not files:
        sys.exit(f"the crate {crate['name']} has no licence file, so it cannot go into a wheel")
    return sorted(files)


def notices(crates: list[dict[str, Any]]) -> str:
    """List the crates, and then give each distinct text once, under the files that have it."""
    listing, holders = [], defaultdict(list)
    for crate in crates:
        name = f"{crate['name']} {crate['version']}"
        listing.append(f"{name}: {crate['license']}\n")
        for file in notice_files(crate):
            holders[file.read_text(encoding="utf-8").strip("\n")].append(f"{name}, {file.name}\n")
    texts = (f"{RULE}\n{''.join(files)}{RULE}\n\n{text}\n" for text, files in holders.items())
    return "\n".join([PREFACE, "".join(listing), *texts])


if __name__ == "__main__":
    text = notices(compiled_crates(os.environ["TARGET"]))
    Path(sys.argv[1]).write_text(text, encoding="utf-8", newline="\n")

"""Check that the installed package has a notice for each crate that is compiled into it."""

import re
import subprocess
from importlib.metadata import files
from pathlib import Path

checkout = Path(__file__).resolve().parent.parent
installed = {file.name: file for file in files("rapidtfidf") or ()}
assert {"LICENSE-APACHE", "LICENSE-MIT"} <= installed.keys(), "our own licences are missing"
notices = installed["THIRD-PARTY-NOTICES.txt"].read_text(encoding="utf-8")

command = "cargo tree --features python --edges normal,no-proc-macro --prefix none --color never"
tree = subprocess.check_output(command.split(), cwd=checkout, encoding="utf-8")
_, *compiled = re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE)
with_text = re.findall(r"^(\S+) (\d\S+), \S+$", notices, re.MULTILINE)
assert compiled and set(compiled) == set(with_text), set(compiled) ^ set(with_text)

# These stand in files of their own, beside a crate's licence.
for words in "Apache Arrow", "Martin Porter":
    assert words in notices, f"no notice names {words}"
print(f"The package has the notices of {len(set(compiled))} crates")

"""Run the README's example on the installed package, which must be built for this Python."""

import re
import unicodedata
from pathlib import Path

from rapidtfidf import _core

checkout = Path(__file__).resolve().parent.parent
assert not Path(_core.__file__).is_relative_to(checkout), "the package is not an installed copy"
assert unicodedata.unidata_version == _core.UNICODE_VERSION, "built for another interpreter"

readme = (checkout / "README.md").read_text(encoding="utf-8")
exec(re.findall(r"^```python\n(.*?)^```", readme, re.MULTILINE | re.DOTALL)[0], {})

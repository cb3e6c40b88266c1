"""All of Unicode, as the running interpreter has it."""

import sys
import unicodedata

EVERYTHING = "".join(map(chr, range(sys.maxunicode + 1)))

# Unassigned and private code points have no case or decomposition; the tests on EVERYTHING
# show that we give them none.
ASSIGNED = "".join(c for c in EVERYTHING if unicodedata.category(c) not in ("Cn", "Co"))

"""What is shown on a terminal besides results."""

import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec

_DOCUMENTS_BETWEEN_UPDATES = 64
# They are part of how Persian and Indic words are spelt.
_JOINERS = "\u200c\u200d"


def printable(text: str) -> str:
    """Write control characters as escapes, so that they can neither end a line nor act."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or c in _JOINERS else c.encode("unicode_escape").decode() for c in text
    )


def with_progress(
    documents: Iterable[str],
    name: str,
    total: int | None,
    bytes_read: Callable[[], int] | None = None,
) -> Iterator[str]:
    """Show a bar that counts bytes if it can, else documents."""
    if not sys.stderr.isatty() or not find_spec("tqdm"):
        yield from documents
        return
    from tqdm import tqdm

    unit = "B" if bytes_read else " documents"
    with tqdm(desc=printable(name), total=total, unit=unit, unit_scale=True, leave=False) as bar:
        for count, document in enumerate(documents):
            if count % _DOCUMENTS_BETWEEN_UPDATES == 0:
                bar.update((bytes_read() if bytes_read else count) - bar.n)
            yield document

"""The steps of analysis as Python functions, for users' own code to call and combine."""

import re
from collections.abc import Sequence
from typing import Any

from .. import _core
from .._errors import invalid_document
from .._types import Step
from .spelling import Spelling


def strip_accents_unicode(s: str) -> str:
    """Decompose the text (NFKD) and drop its combining marks.

    Examples
    --------
    >>> from rapidtfidf import strip_accents_unicode
    >>> strip_accents_unicode("crème brûlée, straße")
    'creme brulee, straße'
    """
    return _core.normalize(require_text(s), Spelling(accents="unicode"))


def strip_accents_ascii(s: str) -> str:
    """Decompose the text (NFKD) and drop all that is not ASCII.

    Examples
    --------
    >>> from rapidtfidf import strip_accents_ascii
    >>> strip_accents_ascii("crème brûlée, straße")
    'creme brulee, strae'
    """
    return _core.normalize(require_text(s), Spelling(accents="ascii"))


def strip_tags(s: str) -> str:
    """Put a space in place of each HTML or XML tag. This is no parser, and sanitises nothing.

    Examples
    --------
    >>> from rapidtfidf import strip_tags
    >>> strip_tags("one<br>two")
    'one two'
    """
    # No tag starts after the last ">", and to look for one there would take quadratic time.
    end = s.rfind(">") + 1
    return re.sub("<[^>]+>", " ", s[:end]) + s[end:]


def require_text(document: Any) -> str:
    if isinstance(document, str):
        return document
    raise invalid_document(document)


def preprocess(lowercase: bool, strip_accents: Step | None, doc: Any) -> Any:
    if lowercase:
        if not hasattr(doc, "lower"):
            raise invalid_document(doc)
        doc = doc.lower()
    return doc if strip_accents is None else strip_accents(doc)


def normalize(form: str, lowercase: bool, accents: str | None, doc: Any, version: int = 1) -> Any:
    if not lowercase and not hasattr(doc, "lower") and doc is not None:
        # It may be a list of tokens, on its way to the user's tokenizer.
        return doc
    return _core.normalize(require_text(doc), Spelling(form, lowercase, accents, version=version))


def script_words(
    text: str, has_unigrams: bool = False, has_single_letters: bool = True
) -> list[str]:
    return _core.script_words(require_text(text), has_unigrams, has_single_letters)


def run_all(steps: Sequence[Step], doc: Any) -> Any:
    for step in steps:
        doc = step(doc)
    return doc

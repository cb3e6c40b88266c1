"""The versions of the rules by which a model analyses text. They are stored with it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .. import _core
from .._errors import warn
from . import stemmers


class Versions(NamedTuple):
    # Ours. Since 2, folding has its corrections, and every word list is normalized as the text is.
    analysis: int
    snowball: str
    # Of Unicode's normal forms.
    forms: str


def current() -> Versions:
    return Versions(2, _core.SNOWBALL_VERSION, _core.FORM_VERSION)


def warn_if_unavailable(versions: Versions, params: Mapping[str, Any]) -> None:
    """Warn of stemmers and normal forms that a stored model needs, and that this release lacks."""
    if isinstance(params.get("stemmer"), str):
        stemmers.warn_if_unavailable(versions.snowball)
    if params.get("normalize") and versions.forms != _core.FORM_VERSION:
        warn(
            f"the model was normalised by Unicode {versions.forms!r:.40}, but this release has "
            f"{_core.FORM_VERSION!r}: characters that one of them lacks may give other terms"
        )

"""One reading of the parameters that decide a document's terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .._core import Terms
from .._types import Analyzer, Step, StripAccents
from .hooks import DEFAULT_PATTERN, Hooks
from .versions import Versions

T = TypeVar("T")


@dataclass(frozen=True)
class Settings(Hooks):
    input: str
    encoding: str
    decode_error: str
    strip_accents: StripAccents
    lowercase: bool
    preprocessor: Step | None
    tokenizer: Step | None
    stop_words: Any
    token_pattern: str | None
    ngram_range: tuple[int, int]
    analyzer: Analyzer
    # The drop-ins lack these six.
    normalize: str | None = None
    segmenter: str | None = None
    stemmer: str | None = None
    missing: str | None = None
    analysis_versions: Versions | None = None
    # A fixed vocabulary, whose entries also stand for their normal forms and stems.
    fixed_terms: Terms | None = None
    has_new_stop_list: bool = field(default=False, compare=False)

    def _extra_setting(self, name: str) -> Any:
        return getattr(self, name)

    def _is_new_stop_list(self) -> bool:
        return self.has_new_stop_list


def automatic(params: Mapping[str, Any], normalize: str, segmenter: str) -> dict[str, Any]:
    """Return the value of each parameter that is "auto". A step that the user chose is theirs."""
    is_preprocessed = params["preprocessor"] is not None or callable(params["analyzer"])
    has_pattern = params["token_pattern"] not in (DEFAULT_PATTERN, None)
    is_split = has_pattern or params["tokenizer"] is not None or params["analyzer"] != "word"
    form = params["normalize"]
    if form == "auto":
        form = None if is_preprocessed else normalize
    values = {
        "normalize": form,
        "segmenter": "pattern" if is_split else segmenter,
        # Only folding spares the marks of other scripts.
        "strip_accents": "unicode" if form == "fold" else None,
    }
    return {name: value for name, value in values.items() if params[name] == "auto"}


def picked(kind: type[T], params: Mapping[str, Any], **more: Any) -> T:
    """Make a dataclass of those parameters that it has fields for."""
    names = kind.__dataclass_fields__  # type: ignore[attr-defined]
    return kind(**{name: params[name] for name in names if name in params} | more)

"""One reading of the parameters that decide a document's terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .._types import Analyzer, Step, StripAccents
from .hooks import Hooks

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
    # The drop-ins lack these four.
    normalize: str | None = None
    segmenter: str | None = None
    stemmer: str | None = None
    missing: str | None = None
    has_new_stop_list: bool = field(default=False, compare=False)

    def _extra_setting(self, name: str) -> Any:
        return getattr(self, name)

    def _is_new_stop_list(self) -> bool:
        return self.has_new_stop_list


def picked(kind: type[T], params: Mapping[str, Any], **more: Any) -> T:
    """Make a dataclass of those parameters that it has fields for."""
    names = kind.__dataclass_fields__  # type: ignore[attr-defined]
    return kind(**{name: params[name] for name in names if name in params} | more)

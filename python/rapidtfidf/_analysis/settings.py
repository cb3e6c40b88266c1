"""A snapshot of the parameters that decide a document's terms."""

from collections.abc import Mapping
from typing import Any

from .hooks import AnalysisHooks
from .spelling import Options

_NAMES = tuple(AnalysisHooks.__annotations__)


class Settings(AnalysisHooks):
    """It stands in for a vectorizer that overrides no hook, and whose parameters may change."""

    def __init__(self, params: Mapping[str, Any], options: Options, is_new_stop_list: bool) -> None:
        self.values = {name: params[name] for name in _NAMES}
        vars(self).update(self.values)
        self.options, self.is_new_stop_list = options, is_new_stop_list

    def _analysis_options(self) -> Options:
        return self.options

    def _is_new_stop_list(self) -> bool:
        return self.is_new_stop_list

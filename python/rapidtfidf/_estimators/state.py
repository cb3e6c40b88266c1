"""What a vectorizer has learned or been assigned, and its plain form in pickles and model files."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from .._analysis.analysis import Analysis
from .._analysis.versions import Versions
from .._core import CorpusStats, FitConfig, Model, Statistics, as_idf
from .._storage.migrations import upgrade_state
from .term_dict import Vocabulary

# The parameters that apply only from the next fit, as they were at the last.
FitParams: TypeAlias = dict[str, Any] | None


@dataclass(frozen=True)
class Stream:
    """A fit in batches. Each batch gets a new `Stream`, over the same statistics."""

    statistics: Statistics
    # The `vocabulary` parameter that gave the statistics' fixed terms, and what it then held.
    vocabulary: Any = field(default_factory=object)
    contents: Any = None
    # The fit of these statistics, once it has been needed. If threads race, the first counts.
    fitted: list["FitState"] = field(default_factory=list)


class FitState(NamedTuple):
    """The result of a fit. It is swapped whole, so that no call sees half of a refit."""

    vocabulary: Vocabulary | None = None
    is_fixed: bool | None = None
    stats: CorpusStats = CorpusStats()
    params: FitParams = None
    # Those of its analysis. None stands for the current ones.
    versions: Versions | None = None
    # If set, the first three fields are empty, and are computed from this when they are needed.
    stream: Stream | None = None

    def to_plain(self) -> dict[str, Any]:
        """Return it as builtins and numpy arrays."""
        state, statistics = self, None
        if self.stream:
            statistics = self.stream.statistics.state()
            # Another thread may have added to the statistics since their terms were selected.
            n_documents = statistics["n_documents"]
            state = next(
                (s for s in self.stream.fitted if s.stats.n_documents == n_documents), self
            )
        stats, scheme = state.stats, state.params
        if stats.n_documents is not None:
            scheme = {"n_documents": stats.n_documents, "length": stats.length, "params": scheme}
        return {
            "is_fixed": state.is_fixed,
            "idf": stats.idf,
            "scheme": {"params": scheme} if state.stream else scheme,
            "df": stats.df,
            "vocabulary": None if state.vocabulary is None else state.vocabulary.to_plain(),
            "statistics": statistics,
            "versions": self.versions and tuple(self.versions),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return from_plain, (self.to_plain(),)


def from_plain(plain: dict[str, Any]) -> FitState:
    plain = upgrade_state(plain)
    terms, idf, scheme = plain.get("vocabulary"), plain.get("idf"), plain.get("scheme") or {}
    idf = None if idf is None else as_idf(idf)
    state = FitState(
        vocabulary=None if terms is None else Vocabulary.from_plain(terms),
        is_fixed=plain.get("is_fixed"),
        stats=CorpusStats(idf, plain.get("df"), scheme.get("n_documents"), scheme.get("length")),
        params=scheme.get("params", scheme) or None,
        versions=plain["versions"] and Versions(*plain["versions"]),
    )
    if (statistics := plain.get("statistics")) is None:
        return state
    stream = Stream(Statistics.from_state(statistics), fitted=[] if terms is None else [state])
    return FitState(params=state.params, versions=state.versions, stream=stream)


class FitPlan(NamedTuple):
    """A fit that is ready to run: the engine's settings, and what the result must remember."""

    config: FitConfig
    analysis: Analysis
    params: FitParams

    def state_of(self, model: Model) -> FitState:
        is_fixed = self.config.vocabulary is not None
        vocabulary = Vocabulary(model.columns)
        return FitState(vocabulary, is_fixed, model.stats, self.params, self.analysis.versions)

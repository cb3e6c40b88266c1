"""What a vectorizer has learnt or been given, and its plain form in pickles and model files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from .._analysis.versions import FIRST, Versions
from .._core import Statistics, as_idf
from .._model.formulas import Weights
from .._model.vocabulary import Vocabulary
from .._types import Array

# The parameters that wait for the next fit, as they were at the last.
Frozen: TypeAlias = dict[str, Any] | None


@dataclass(frozen=True)
class Stream:
    """The statistics of a fit in batches. Each batch gets a new stream, over the same ones."""

    statistics: Statistics
    # The `vocabulary` parameter that matched the statistics' fixed terms, and what it then held.
    given: Any = field(default_factory=object)
    contents: Any = None
    # What is learnt from these statistics, once that has been needed. Only the first counts.
    made: list["Learnt"] = field(default_factory=list)


@dataclass(frozen=True)
class Learnt:
    """It is swapped whole, so that no call sees half of a refit. Users may assign its parts."""

    vocabulary: Vocabulary | None = None
    is_fixed: bool | None = None
    weights: Weights = field(default_factory=Weights)
    frozen: Frozen = None
    # With a stream, this has only `frozen`, and stands in for what the stream will make.
    stream: Stream | None = None
    # Those of its analysis. None stands for the current ones.
    versions: Versions | None = None

    def state(self) -> dict[str, Any]:
        """Return it all as builtins and numpy arrays."""
        learnt, figures = self, None
        if self.stream:
            figures = self.stream.statistics.state()
            # Another thread may have added to the statistics since their terms were chosen.
            made = (m for m in self.stream.made if m.weights.n_documents == figures["n_documents"])
            learnt = next(made, self)
        weights, scheme = learnt.weights, learnt.frozen
        if weights.n_documents is not None:
            scheme = {"n_documents": weights.n_documents, "length": weights.length}
            scheme["params"] = learnt.frozen
        return {
            "is_fixed": learnt.is_fixed,
            "idf": weights.idf,
            "scheme": {"params": scheme} if learnt.stream else scheme,
            "df": weights.df,
            "vocabulary": None if learnt.vocabulary is None else learnt.vocabulary.state(),
            "statistics": figures,
            "versions": self.versions and tuple(self.versions),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        # For subclasses that pickle their `__dict__` as it stands.
        return learnt_from_state, (self.state(),)


def learnt_from_state(state: dict[str, Any]) -> Learnt:
    terms, idf, scheme = state.get("vocabulary"), state.get("idf"), state.get("scheme") or {}
    idf = None if idf is None else as_idf(idf)
    # A fit from before there was such a parameter did not normalise.
    frozen = {"normalize": None} | scheme["params"] if scheme.get("params") else scheme
    versions = state.get("versions", FIRST)
    learnt = Learnt(
        None if terms is None else Vocabulary.from_state(terms),
        state.get("is_fixed"),
        Weights(idf, state.get("df"), scheme.get("n_documents"), scheme.get("length")),
        frozen or None,
        versions=versions and Versions(*versions),
    )
    if (figures := state.get("statistics")) is None:
        return learnt
    stream = Stream(Statistics.from_state(figures), made=[] if terms is None else [learnt])
    return Learnt(frozen=learnt.frozen, stream=stream, versions=learnt.versions)


def learnt_from_sklearn(attributes: Mapping[str, Any]) -> Learnt:
    """Return what one of scikit-learn's vectorizers has learnt, given its `__dict__`."""
    columns = attributes.get("vocabulary_")
    terms = None if columns is None else Vocabulary({t: int(c) for t, c in columns.items()})
    is_fixed = attributes.get("fixed_vocabulary_")
    if (inner := attributes.get("_tfidf")) is None:
        return Learnt(terms, is_fixed)
    # The weighting in force is that of the last fit, which only the inner transformer has.
    frozen = {"norm": inner.norm, "sublinear_tf": bool(inner.sublinear_tf)}
    return Learnt(terms, is_fixed, Weights(sklearn_idf(vars(inner))), frozen)


def sklearn_idf(attributes: Mapping[str, Any]) -> Array | None:
    """Return a copy of a transformer's idf. Before 1.5, scikit-learn kept it on a diagonal."""
    idf = (
        attributes["_idf_diag"].diagonal() if "_idf_diag" in attributes else attributes.get("idf_")
    )
    return None if idf is None else as_idf(idf).copy()

"""What a vectorizer has learnt or been given."""

from dataclasses import dataclass, field
from typing import Any

from ._ledger import Ledger
from ._vocabulary import Vocabulary
from ._weights import Array, as_idf


@dataclass(frozen=True)
class Stream:
    """The statistics of a fit in batches. Each batch gets a new stream, over the same ledger."""

    ledger: Ledger
    # The `vocabulary` parameter that is known to match the ledger's fixed terms.
    given: Any = field(default_factory=object)
    # The model of these statistics, once one has been needed. Only the first counts.
    made: list["Model"] = field(default_factory=list)

    def model_after(self, n_documents: int) -> "Model | None":
        """Return the model, unless another thread has added to the ledger since it was made."""
        scheme = self.made[0].scheme if self.made else None
        return self.made[0] if scheme and scheme["n_documents"] == n_documents else None


@dataclass(frozen=True)
class Model:
    """It is swapped whole, so that no call sees half of a refit."""

    vocabulary: Vocabulary | None = None
    is_fixed: bool | None = None
    idf: Array | None = None
    # The weighting parameters as they were at the fit, and any figures that weighting needs.
    scheme: dict[str, Any] | None = None
    df: Array | None = None
    # With a stream, this has only the parameters, and stands in for the model that it will make.
    stream: Stream | None = None

    @property
    def frozen_params(self) -> dict[str, Any] | None:
        return self.scheme.get("params") if self.scheme else None

    def state(self) -> dict[str, Any]:
        """Return it all as builtins and numpy arrays."""
        model, statistics = self, None
        if self.stream:
            statistics = self.stream.ledger.state()
            model = self.stream.model_after(statistics["n_documents"]) or self
        terms = None if model.vocabulary is None else model.vocabulary.state()
        learnt = {name: getattr(model, name) for name in ("is_fixed", "idf", "scheme", "df")}
        return learnt | {"vocabulary": terms, "statistics": statistics}

    def __reduce__(self) -> tuple[Any, ...]:
        # For subclasses that pickle their `__dict__` as it stands.
        return _model_from_state, (self.state(),)


def _model_from_state(state: dict[str, Any]) -> Model:
    terms, idf = state["vocabulary"], state["idf"]
    model = Model(
        None if terms is None else Vocabulary.from_state(terms),
        state["is_fixed"],
        None if idf is None else as_idf(idf),
        state["scheme"],
        state.get("df"),
    )
    if (statistics := state.get("statistics")) is None:
        return model
    stream = Stream(Ledger.from_state(statistics), made=[] if terms is None else [model])
    return Model(scheme={"params": state["scheme"]["params"]}, stream=stream)

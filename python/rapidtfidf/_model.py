"""What a vectorizer has learnt or been given."""

from dataclasses import dataclass
from typing import Any

from ._vocabulary import Vocabulary
from ._weights import Array, as_idf


@dataclass(frozen=True)
class Model:
    """It is swapped whole, so that no call sees half of a refit."""

    vocabulary: Vocabulary | None = None
    is_fixed: bool | None = None
    idf: Array | None = None
    # The weighting parameters as they were at the fit, and any figures that weighting needs.
    scheme: dict[str, Any] | None = None
    df: Array | None = None

    def state(self) -> dict[str, Any]:
        """Return it all as builtins and numpy arrays."""
        terms = None if self.vocabulary is None else self.vocabulary.state()
        return vars(self) | {"vocabulary": terms}

    def __reduce__(self) -> tuple[Any, ...]:
        # For subclasses that pickle their `__dict__` as it stands.
        return _model_from_state, (self.state(),)


def _model_from_state(state: dict[str, Any]) -> Model:
    terms, idf = state["vocabulary"], state["idf"]
    return Model(
        None if terms is None else Vocabulary.from_state(terms),
        state["is_fixed"],
        None if idf is None else as_idf(idf),
        state["scheme"],
        state["df"],
    )

"""What a predictor does, apart from its vectorizers and arrays. The engine knows these fields."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from .._analysis.cleaner import Cleaner
from .._storage.migrations import upgrade_predictor


@dataclass(frozen=True)
class Step:
    """Reweights the columns of the vectorizers from `first` to before `end`."""

    first: int
    end: int
    is_single: bool
    is_sublinear: bool = False
    factor: float = 1.0
    norm: str | None = None


@dataclass(frozen=True)
class Head:
    """From linear scores to answers. `src/predict/head.rs` describes the links and the rules."""

    links: list[str]
    rule: str
    threshold: float = 0.0
    # What each class gets where none has any probability. None is NaN.
    if_none: float | None = None
    takes_logs: bool = False
    is_single: bool = False


@dataclass(frozen=True)
class Output:
    """The dtype and shape of one method's result."""

    # None for labels, which have the type of the classes.
    dtype: str | None
    is_flat: bool
    # "sparray" or "spmatrix", if it is sparse.
    interface: str | None = None


@dataclass(frozen=True)
class PredictorSpec:
    # What comes before the terms of each vectorizer, in a union.
    prefixes: list[str]
    steps: list[Step]
    head: Head
    outputs: dict[str, Output]
    # What cleans the text before each vectorizer, if anything does.
    cleaners: list[Cleaner | None]

    def plain(self) -> dict[str, Any]:
        """Return it as builtins and cleaners."""
        return asdict(self)

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        steps = [Step(**step) for step in plain["steps"]]
        outputs = {name: Output(**output) for name, output in plain["outputs"].items()}
        cleaners = upgrade_predictor(plain)["cleaners"]
        return cls(plain["prefixes"], steps, Head(**plain["head"]), outputs, cleaners)

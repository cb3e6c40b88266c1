"""What a predictor does, apart from its vectorizers and arrays. The engine knows these fields."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from .._analysis.cleaner import Cleaner
from .._storage.migrations import upgrade_predictor


@dataclass(frozen=True)
class Input:
    """A part of the row that comes from one column of a table."""

    column: str
    # "text", "number", "category", or "indicator" of a missing value.
    kind: str
    # The names of its own columns in the row, unless it is text.
    names: list[str] = field(default_factory=list)
    # The values that an imputer takes for missing, and what it puts in their place.
    missing: list[Any] = field(default_factory=list)
    fill: Any = None
    # The column of each category, and of an unknown one: -1 for none, and None for an error.
    categories: list[Any] = field(default_factory=list)
    slots: list[int] = field(default_factory=list)
    unknown: int | None = None


@dataclass(frozen=True)
class Step:
    """Reweights the parts from `first` to before `end`. `src/predict/step.rs` says how."""

    first: int
    end: int
    is_single: bool
    is_sublinear: bool = False
    factor: float = 1.0
    norm: str | None = None
    clip: list[float] | None = None
    threshold: float | None = None
    # The width of its projection, if it has one.
    projected: int = 0


@dataclass(frozen=True)
class Calibration:
    method: str
    # The classifier's method whose result is calibrated.
    response: str
    # For each curve: the position of its class, and its two parameters or its points. Under the
    # method "temperature" there is only the inverse of that.
    classes: list[int]
    parameters: list[Any]


@dataclass(frozen=True)
class Head:
    """From linear scores to answers. `src/predict/head.rs` describes the links and the rules.

    A model that wraps others has their heads as `members`: see `src/predict/answer.rs`.
    """

    links: list[str]
    rule: str
    threshold: float = 0.0
    # What each class gets where none has any probability. None is NaN.
    if_none: float | None = None
    takes_logs: bool = False
    is_single: bool = False
    # The slope and the intercept for each link "platt".
    sigmoids: list[list[float]] = field(default_factory=list)
    # The position of its first score.
    first: int = 0
    members: list["Head"] = field(default_factory=list)
    # As a member of a calibrated classifier.
    calibration: Calibration | None = None

    @property
    def n_scores(self) -> int:
        return len(self.links) + self.links.count("bayes")

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Head":
        members, own = plain.get("members", ()), plain.get("calibration")
        parts: dict[str, Any] = {
            "members": list(map(cls.from_plain, members)),
            "calibration": own and Calibration(**own),
        }
        return cls(**plain | parts)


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
    # One for each part of the row, if the predictor takes a table. Otherwise each is a vectorizer.
    inputs: list[Input]
    # Members with features of their own each have a group of columns. This is where each later
    # group begins.
    splits: list[int]

    def plain(self) -> dict[str, Any]:
        """Return it as builtins and cleaners."""
        return asdict(self)

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        plain = upgrade_predictor(plain)
        return cls(
            plain["prefixes"],
            [Step(**step) for step in plain["steps"]],
            Head.from_plain(plain["head"]),
            {name: Output(**output) for name, output in plain["outputs"].items()},
            plain["cleaners"],
            [Input(**each) for each in plain["inputs"]],
            plain["splits"],
        )

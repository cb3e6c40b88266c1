"""`Cleaner`: the user's own cleaning of text, run by the engine."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, Self

from .. import _core
from .._types import Step
from . import cleaning_steps
from .cleaning_steps import CleaningStep, EngineStep, Lower, RemoveWords, Replace, Stem
from .steps import require_text, run_all

# How a cleaner on its own reads bytes.
DECODING = "utf-8", "strict"


class Compiled(NamedTuple):
    """A cleaner that is ready to run."""

    # Up to the last step that only Python can run.
    python_steps: list[Step]
    # The rest.
    engine: _core.Cleaner
    # As `python_stages` gives them.
    reasons: dict[str, str]


class Cleaner:
    r"""Cleans text in Rust, by steps that each equal a line of Python.

    It never changes: each method for a step returns a new ``Cleaner``, with that step last. Call it
    on a text, pass it to a vectorizer as ``preprocessor``, or make it a step of a pipeline.

    Examples
    --------
    >>> from rapidtfidf import Cleaner, TfidfVectorizer
    >>> clean = Cleaner().replace(r"https?://\S+", " ").lower().replace("[^a-z]+", " ")
    >>> clean = clean.remove_words("english").stem("english")
    >>> clean("The foxes are JUMPING: http://fox.example")
    'fox jump'
    >>> TfidfVectorizer(preprocessor=clean).fit(["Foxes!", "2 owls"]).vocabulary_
    {'fox': 0, 'owl': 1}
    """

    _steps: tuple[CleaningStep, ...] = ()
    _cache: Compiled | None = None

    def lower(self) -> Self:
        """Add ``text.lower()``."""
        return self._then(Lower())

    def replace(
        self, pattern: str | re.Pattern[str], new: str | Callable[[re.Match[str]], str]
    ) -> Self:
        """Add ``re.sub(pattern, new, text)``. A compiled pattern keeps its flags."""
        return self._then(Replace.of(pattern, new))

    def remove_words(self, words: str | Iterable[str]) -> Self:
        """Add ``" ".join(w for w in text.split() if w not in words)``.

        ``words`` is a collection, which is copied, or the language of a built-in stop list.
        """
        return self._then(RemoveWords.of(words))

    def stem(self, stemmer: str | Callable[[str], str]) -> Self:
        """Add ``" ".join(stemmer(w) for w in text.split())``.

        ``stemmer`` is a Snowball language or a callable. A callable is called on the calling
        thread, once for each distinct word: its answers are kept, up to about a million.
        """
        return self._then(Stem.of(stemmer))

    def __call__(self, text: str) -> str:
        """Return one text, cleaned."""
        python_steps, engine, _ = self._compiled()
        return engine(run_all(python_steps, require_text(text)))

    def transform(self, texts: Iterable[Any]) -> list[str]:
        """Return any collection that a vectorizer takes, cleaned on all cores. Bytes are UTF-8."""
        return self._transform(texts)

    def fit(self, texts: Iterable[Any], y: Any = None) -> Self:
        """Do nothing, as there is nothing to learn."""
        return self

    def fit_transform(self, texts: Iterable[Any], y: Any = None) -> list[str]:
        """The same as ``transform``. ``y`` is not used."""
        return self.transform(texts)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return an empty dict. To search over cleanings, give whole cleaners as candidates."""
        return {}

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Return the argument, as a pipeline expects of a step that keeps its columns."""
        return input_features

    def __repr__(self) -> str:
        return ".".join([f"{type(self).__name__}()", *map(repr, self._steps)])

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._steps == other._steps

    def __hash__(self) -> int:
        return hash(self._steps)

    def __sklearn_clone__(self) -> Self:
        return self

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(),
            requires_fit=False,
            input_tags=InputTags(string=True, two_d_array=False),
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_steps": self._plain(), "_cache": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _steps=Cleaner._from_plain(state["_steps"])._steps)

    def _transform(self, texts: Iterable[Any], missing: str | None = None) -> list[str]:
        steps, engine, _ = self._compiled()
        reader = _core.Analyzer("char", steps, decoding=DECODING, missing=missing, cleaner=engine)
        return engine.transform(reader, texts)

    def _plain(self) -> list[tuple[Any, ...]]:
        return [step.plain() for step in self._steps]

    @classmethod
    def _from_plain(cls, plain: Iterable[Iterable[Any]]) -> Self:
        return cls()._then(*(cleaning_steps.from_plain(*step) for step in plain))

    def _then(self, *steps: CleaningStep) -> Self:
        longer = object.__new__(type(self))
        vars(longer).update(vars(self), _steps=self._steps + steps, _cache=None)
        return longer

    def _compiled(self) -> Compiled:
        if self._cache is None:
            self._cache = _compile(self._steps)
        return self._cache


def joined(cleaners: list[Cleaner]) -> Cleaner:
    """Return one cleaner that does the steps of all."""
    steps = (step for cleaner in cleaners for step in cleaner._steps)
    return cleaners[0] if len(cleaners) == 1 else Cleaner()._then(*steps)


def _compile(steps: Iterable[CleaningStep]) -> Compiled:
    python_steps: list[Step] = []
    waiting, reasons = list[EngineStep](), dict[str, str]()
    for step in steps:
        if compiled := step.compiled():
            waiting.append(compiled)
        elif isinstance(step, Replace):
            python_steps += [require_text, _core.Cleaner(waiting)] if waiting else [require_text]
            python_steps.append(partial(step.pattern.sub, step.new))
            waiting = []
            reasons.setdefault("preprocessor", f"the Cleaner's {step.why_in_python()}")
        if isinstance(step, Stem) and callable(step.stemmer):
            reasons["stemmer"] = "the Cleaner's stemmer is a callable, called once for each word"
    return Compiled(python_steps, _core.Cleaner(waiting), reasons)

"""What is measured, and the target of each measurement on two cores."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Call: TypeAlias = Literal[
    "fit_transform",
    "fit_transform + names",
    "fit",
    "transform",
    "first transform",
    "transform([text])",
    "transform_one(text)",
]

NEWS = "20newsgroups"


@dataclass(frozen=True)
class Case:
    name: str
    params: dict[str, Any] = field(default_factory=dict)
    corpus: str = NEWS
    call: Call = "fit_transform"
    # What a fitted model transforms, if not the corpus it was fitted on.
    queries: str | None = None
    estimator: str = "TfidfVectorizer"
    # Least speed-ups over scikit-learn, on all threads and on one.
    target: float = 1
    one_thread_target: float = 1
    # Multiplies the rounds of a call so short that a few would measure only noise.
    rounds: int = 1

    @property
    def fits(self) -> bool:
        return self.call.startswith("fit")

    @property
    def per_document(self) -> bool:
        return "text" in self.call

    def describe(self) -> str:
        settings = ", ".join(
            f"{name}={getattr(value, '__qualname__', None) or repr(value)}"
            for name, value in self.params.items()
        )
        return f"{self.estimator}({settings}).{self.call}"


def lower_and_split(document: str) -> list[str]:
    return document.lower().split()


BIGRAMS = {"ngram_range": (1, 2)}
TRIGRAMS = {"ngram_range": (1, 3), "max_features": 50_000}
PRUNED = {"stop_words": "english", "min_df": 2, "sublinear_tf": True, "strip_accents": "unicode"}

SPEED = [
    Case("default", target=60, one_thread_target=33),
    Case("feature-names", call="fit_transform + names", target=45),
    Case("fit", call="fit"),
    Case("transform", call="transform", target=70),
    Case("first-transform", call="first transform"),
    Case("first-tweet", call="first transform", queries="tweets:1"),
    Case("one-tweet", call="transform([text])", queries="tweets:1000", target=30),
    Case("transform-one", call="transform_one(text)", queries="tweets:1000", target=100),
    Case("tweets", corpus="tweets", target=50),
    Case("multilingual", corpus="multilingual_news", target=28),
    Case("stop-words", PRUNED, target=50),
    Case("bigrams", BIGRAMS, target=40),
    Case("trigrams", TRIGRAMS, target=35),
    Case("char-wb-names", {"analyzer": "char_wb", "ngram_range": (2, 4)}, "place_names", target=35),
    Case("char-wb", {"analyzer": "char_wb", "ngram_range": (3, 5)}, f"{NEWS}:5000", target=45),
    Case("char", {"analyzer": "char", "ngram_range": (3, 3)}, "tweets", target=35),
    Case("pattern", {"token_pattern": r"\b[a-zA-Z]{3,}\b"}, target=35),
    Case("alternation", {"token_pattern": r"[#@]\w+|\d+(?:\.\d+)?|\w+(?:'\w+)?"}, "tweets"),
    Case("python-pattern", {"token_pattern": r"\b(?!http|www)\w\w+\b"}, "tweets"),
    Case("re-pattern", {"token_pattern": r"\b\w\w++"}, "tweets"),
    Case("tokenizer", {"tokenizer": str.split, "token_pattern": None}, target=5),
    Case("analyzer", {"analyzer": lower_and_split}, "tweets"),
    Case("hashing", call="transform", estimator="HashingVectorizer", target=40),
    Case("transformer", corpus="counts", estimator="TfidfTransformer"),
    Case("tiny", corpus="tweets:4", rounds=20),
    Case("books", corpus="books", target=45),
    Case("one-document", corpus="one_document", target=25),
    Case("titles", corpus="titles", target=25),
    Case("new-tokens", corpus="identifiers", target=12),
]

BATCH_ROUNDS = {10: 20, 100: 8, 1000: 2}
BATCHES = [
    *(Case(f"fit-{n}", corpus=f"{NEWS}:{n}", rounds=r) for n, r in BATCH_ROUNDS.items()),
    *(
        Case(f"transform-{n}", call="transform", queries=f"{NEWS}:{n}", rounds=r)
        for n, r in BATCH_ROUNDS.items()
    ),
]


@dataclass(frozen=True)
class SerialCase:
    case: Case
    # Greatest serial time as a share of the one-thread time, and least gain from a second thread.
    share_target: float | None = None
    ratio_target: float = 1.8


SERIAL = [
    SerialCase(Case("serial-default"), 0.05),
    SerialCase(Case("serial-bigrams", BIGRAMS), 0.05),
    SerialCase(Case("serial-tweets", corpus="tweets")),
]


@dataclass(frozen=True)
class MemoryCase:
    case: Case
    # Greatest peak on two threads as a share of scikit-learn's, and on 16 as a multiple of that.
    share_target: float | None = None
    threads_target: float | None = None


# The slowest comes first, so that the others run beside it.
MEMORY = [
    MemoryCase(Case("memory-trigrams", TRIGRAMS), 0.2),
    MemoryCase(Case("memory-bigrams", BIGRAMS), 0.33, 1.5),
    MemoryCase(Case("memory-default"), 0.55, 1.5),
    MemoryCase(Case("memory-fit", call="fit")),
]


@dataclass(frozen=True)
class ScaleCase:
    case: Case
    tenfold_corpus: str
    # Greatest growth of time and of peak memory.
    time_target: float = 12
    memory_target: float = 11


SCALE = [
    ScaleCase(Case("scale-tenth", corpus="a_tenth"), NEWS),
    ScaleCase(Case("scale-default"), "ten_copies"),
    ScaleCase(Case("scale-fit", call="fit"), "ten_copies"),
    ScaleCase(Case("scale-token", corpus="one_token:20000000"), "one_token:200000000"),
    ScaleCase(Case("scale-prefix", corpus="one_prefix:100000"), "one_prefix:1000000"),
    ScaleCase(Case("scale-empty", corpus="empty:1000000"), "empty:10000000"),
    ScaleCase(Case("scale-repeated", BIGRAMS, "one_word:1000000"), "one_word:10000000"),
    ScaleCase(Case("scale-distinct", BIGRAMS, "distinct:500000"), "distinct:5000000"),
    ScaleCase(Case("scale-leader", BIGRAMS, "one_leader:300000"), "one_leader:3000000"),
]

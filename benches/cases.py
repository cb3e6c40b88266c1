"""The vectorizer cases: which call is measured, with which parameters, on which corpus."""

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
    """One call of an estimator that both scikit-learn and rapidtfidf have."""

    name: str
    params: dict[str, Any] = field(default_factory=dict)
    corpus: str = NEWS
    call: Call = "fit_transform"
    # What a fitted model transforms, if not the corpus it was fitted on.
    queries: str | None = None
    estimator: str = "TfidfVectorizer"
    # Multiplies the rounds of a call so short that a few would measure only noise.
    rounds: int = 1
    # How the user manual names the case, if it shows it.
    description: str = ""

    @property
    def fits(self) -> bool:
        return self.call.startswith("fit")

    @property
    def per_document(self) -> bool:
        return "text" in self.call

    def as_code(self) -> str:
        settings = ", ".join(
            f"{name}={getattr(value, '__qualname__', None) or repr(value)}"
            for name, value in self.params.items()
        )
        return f"{self.estimator}({settings}).{self.call}"


def split(document: str) -> list[str]:
    return document.split()


def identity(tokens: list[str]) -> list[str]:
    return tokens


def lower_and_split(document: str) -> list[str]:
    return document.lower().split()


BIGRAMS = {"ngram_range": (1, 2)}
TRIGRAMS = {"ngram_range": (1, 3), "max_features": 50_000}
PRUNED = {"stop_words": "english", "min_df": 2, "sublinear_tf": True, "strip_accents": "unicode"}

SPEED = [
    Case("default", description="Newsgroup posts"),
    Case(
        "feature-names",
        call="fit_transform + names",
        description="Newsgroup posts, then `get_feature_names_out()`",
    ),
    Case("fit", call="fit", description="Newsgroup posts, `fit`"),
    Case("transform", call="transform", description="Newsgroup posts, `transform`"),
    Case(
        "first-transform",
        call="first transform",
        description="Newsgroup posts, the first `transform` after a fit",
    ),
    Case(
        "first-tweet",
        call="first transform",
        queries="tweets:1",
        description="One tweet, the first `transform` after a fit",
    ),
    Case(
        "one-tweet",
        call="transform([text])",
        queries="tweets:1000",
        description="One tweet per call, `transform`",
    ),
    Case(
        "transform-one",
        call="transform_one(text)",
        queries="tweets:1000",
        description="One tweet per call, `transform_one`",
    ),
    Case("tweets", corpus="tweets", description="Tweets"),
    Case("multilingual", corpus="multilingual_news", description="Multilingual news"),
    Case(
        "stop-words", PRUNED, description="Stop words, `min_df`, `sublinear_tf` and `strip_accents`"
    ),
    Case("bigrams", BIGRAMS, description="Word 1-2-grams"),
    Case("trigrams", TRIGRAMS, description="Word 1-3-grams with `max_features`"),
    Case(
        "char-wb-names",
        {"analyzer": "char_wb", "ngram_range": (2, 4)},
        "place_names",
        description="Character 2-4-grams of place names",
    ),
    Case(
        "char-wb",
        {"analyzer": "char_wb", "ngram_range": (3, 5)},
        f"{NEWS}:5000",
        description="Character 3-5-grams",
    ),
    Case(
        "char",
        {"analyzer": "char", "ngram_range": (3, 3)},
        "tweets",
        description="Character trigrams of tweets",
    ),
    Case("pattern", {"token_pattern": r"\b[a-zA-Z]{3,}\b"}, description="A simple `token_pattern`"),
    Case(
        "alternation",
        {"token_pattern": r"[#@]\w+|\d+(?:\.\d+)?|\w+(?:'\w+)?"},
        "tweets",
        description="A `token_pattern` with alternatives, on tweets",
    ),
    Case(
        "python-pattern",
        {"token_pattern": r"\b(?!http|www)\w\w+\b"},
        "tweets",
        description="A `token_pattern` with look-ahead, on tweets",
    ),
    Case(
        "re-pattern",
        {"token_pattern": r"\b\w\w++"},
        "tweets",
        description="A `token_pattern` that only `re` can run, on tweets",
    ),
    Case(
        "tokenizer",
        {"tokenizer": split, "token_pattern": None},
        description="Your own Python tokenizer",
    ),
    Case(
        "analyzer",
        {"analyzer": lower_and_split},
        "tweets",
        description="Your own Python analyzer, on tweets",
    ),
    Case("token-lists", {"analyzer": identity}, "token_lists", description="Lists of tokens"),
    Case(
        "hashing",
        call="transform",
        estimator="HashingVectorizer",
        description="`HashingVectorizer`",
    ),
    Case(
        "transformer",
        corpus="counts",
        estimator="TfidfTransformer",
        description="`TfidfTransformer`",
    ),
    Case("tiny", corpus="tweets:4", rounds=20, description="A corpus of four tweets"),
    Case("books", corpus="books", description="Book-length documents"),
    Case(
        "one-document", corpus="one_document", description="One document of 30 million characters"
    ),
    Case("titles", corpus="titles", description="A million three-word titles"),
    Case("new-tokens", corpus="identifiers", description="Text that is mostly unique ids"),
]

BATCH_ROUNDS = {10: 20, 100: 8, 1000: 2}
BATCHES = [
    *(
        Case(
            f"fit-{size}",
            corpus=f"{NEWS}:{size}",
            rounds=rounds,
            description=f"`fit_transform` of {size:,} posts",
        )
        for size, rounds in BATCH_ROUNDS.items()
    ),
    *(
        Case(
            f"transform-{size}",
            call="transform",
            queries=f"{NEWS}:{size}",
            rounds=rounds,
            description=f"`transform` of {size:,} posts",
        )
        for size, rounds in BATCH_ROUNDS.items()
    ),
]

SERIAL = [
    Case("serial-default"),
    Case("serial-bigrams", BIGRAMS),
    Case("serial-tweets", corpus="tweets"),
]

# The slowest comes first, so that the others run in parallel with it.
MEMORY = [
    Case("memory-trigrams", TRIGRAMS, description="Word 1-3-grams with `max_features`"),
    Case("memory-bigrams", BIGRAMS, description="Word 1-2-grams"),
    Case("memory-default", description="Default parameters"),
    Case("memory-fit", call="fit", description="Default parameters, `fit` only"),
]


@dataclass(frozen=True)
class ScaleCase:
    """A case that is run again on a corpus ten times as large."""

    case: Case
    tenfold_corpus: str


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

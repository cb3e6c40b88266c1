from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__version__: str
UNICODE_VERSION: str
SNOWBALL_VERSION: str
STEMMERS: list[str]
SIMD_BACKEND: str

_Accents: TypeAlias = Literal["ascii", "unicode"] | None
_Norm: TypeAlias = Literal["l1", "l2"] | None

# Contiguous and one-dimensional; None stands for all ones. Read afresh on every call.
_Idf: TypeAlias = NDArray[np.float64] | NDArray[np.float32] | None
_Indices: TypeAlias = NDArray[np.int32] | NDArray[np.int64]

# (data, indices, indptr). Rows are sorted and hold no column twice.
_Csr: TypeAlias = tuple[NDArray[Any], _Indices, _Indices]

# (name, numbers, table). The table, given n, returns a float64 for each count from 0 to n - 1.
# "count", "binary", "relative" and "augmented" take neither; "table" takes one of tf; "log_average"
# takes (base,) and one of 1 + log(count); "bm25" takes (k1, b, mean length, factor).
_Tf: TypeAlias = tuple[str, tuple[float, ...], Callable[[int], NDArray[np.float64]] | None]

# Asked only when the input is large enough to split.
_Threads: TypeAlias = Callable[[], int]

# Turns a document that is not a str, given with its row, into one, or raises.
_Read: TypeAlias = Callable[[Any, int], str]

# Gives the bytes that stand for a term that is not a str, or raises. In a vocabulary these must be
# b"\xf8" and then ASCII, which no text can equal; a Hasher hashes any bytes as they are.
_Encode: TypeAlias = Callable[[Any], bytes]

# (negated, inclusive code point ranges, categories). The categories have their Unicode meaning in
# `re`: "word", "space", "digit", "not_word", "not_space", "not_digit".
_CharSet: TypeAlias = tuple[bool, list[tuple[int, int]], list[str]]

# A token pattern, matched by backtracking as `re` does. Neither the whole pattern nor the body of
# a repeat may match the empty string, a group lies inside sequences only, and nesting is at most
# 200 deep. A peek looks at one character; beyond the text's ends there is none to match.
_Pattern: TypeAlias = (
    tuple[Literal["set"], _CharSet]
    | tuple[Literal["sequence"], list[_Pattern]]
    | tuple[Literal["either"], list[_Pattern]]
    | tuple[Literal["repeat"], _Pattern, int, int | None, bool]  # body, min, max, greedy
    | tuple[Literal["group"], _Pattern]
    | tuple[Literal["boundary"], _CharSet]  # \b, with the set that counts as word characters
    | tuple[Literal["peek"], _CharSet, bool, bool]  # set, behind, negated
    | tuple[Literal["line_end"]]  # $ without MULTILINE
)

@final
class ArrowColumn:
    """Documents in Arrow's buffers. A null goes to the analyzer's ``read`` as None."""

    @staticmethod
    def of(exporter: Any) -> ArrowColumn | None:
        """Return None if the column is not of text. A table is a ValueError."""

@final
class Analyzer:
    """How documents become terms.

    With ``unit="tokens"`` each document is an iterable of ready tokens, which are not normalised.
    Stop words and the stemmer apply to "word", "script" and "tokens".
    ``1 <= ngram_range[0] <= ngram_range[1] < 2**32``.
    """

    def __new__(
        cls,
        *,
        unit: Literal["word", "script", "char", "char_wb", "tokens"],
        read: _Read,
        encode: _Encode,
        lowercase: bool = False,
        accents: _Accents = None,
        pattern: _Pattern | None = None,
        stop_words: Iterable[Any] | None = None,
        stemmer: str | None = None,
        ngram_range: tuple[int, int] = (1, 1),
    ) -> Analyzer: ...
    def terms(self, document: Any) -> list[str]: ...

@final
class Vocabulary:
    """Distinct terms in column order. Immutable."""

    def __new__(cls, terms: Iterable[Any], encode: _Encode) -> Vocabulary: ...
    def __len__(self) -> int: ...
    def terms(self, columns: NDArray[np.int64] | None = None) -> NDArray[np.object_]:
        """Make a new array of the terms; one that is not text comes as its encoded bytes."""

    def pack(self) -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
        """Return the terms end to end, in UTF-8 that may have surrogates, and their sizes."""

    @staticmethod
    def unpack(text: NDArray[np.uint8], lengths: NDArray[np.uint32]) -> Vocabulary:
        """Take back what ``pack`` gave. Anything else is a ValueError."""

@final
class Hasher:
    """Columns by murmur3. A lone surrogate in a term is a UnicodeEncodeError."""

    def __new__(cls, n_features: int, alternate_sign: bool) -> Hasher: ...

@final
class Weighting:
    """How counts become stored values.

    With "int64" only the tf "count" and "binary" are allowed, without idf or norm.
    Unless tf is "binary", a count whose size exceeds ``count_limit[0]`` is an OverflowError that
    names the dtype ``count_limit[1]``. Past ``index_limit`` entries, indices are 64 bits wide.
    Under a norm, a value that is not finite is a ValueError.
    """

    def __new__(
        cls,
        *,
        dtype: Literal["float64", "float32", "int64"],
        tf: _Tf,
        norm: _Norm = None,
        drop_zeros: bool = False,
        count_limit: tuple[int, str] | None = None,
        index_limit: int = 2**31 - 1,
    ) -> Weighting: ...
    def without_norm(self) -> Weighting: ...

@final
class Counts:
    """A counted corpus on its way to a model: ``prune``, ``select``, ``vocabulary``, ``matrix``.

    ``df`` and ``totals`` describe the terms chosen so far, in their present order, and may be
    asked between ``prune`` and ``matrix``. The terms of a fixed vocabulary are chosen already.
    """

    def __new__(
        cls,
        analyzer: Analyzer,
        documents: Iterable[Any] | ArrowColumn,
        fixed: Vocabulary | None,
        keep_rows: bool,
        keep_order: bool,
        threads: _Threads,
    ) -> Counts: ...
    @property
    def n_documents(self) -> int: ...
    @property
    def length(self) -> int:
        """The number of terms in all the documents, with repeats, before any pruning."""

    def prune(self, min_df: int, max_df: int) -> int:
        """Choose the terms within the inclusive limits, in code point order; return how many."""

    def select(self, positions: NDArray[np.int64]) -> None:
        """Keep the chosen terms at these distinct positions, in this order. May be repeated."""

    def keep_most_frequent(self, limit: int) -> None:
        """Keep the terms with the greatest totals, in their order. Ties go to the earlier."""

    def order_by_first_place(self) -> None:
        """Rearrange the chosen terms by first appearance, if the order was kept."""

    def order_by_falling_total(self) -> None:
        """Rearrange the chosen terms. Those with equal totals keep their order."""

    def df(self) -> NDArray[np.uint32]: ...
    def totals(self) -> NDArray[np.int64]: ...
    def vocabulary(self) -> Vocabulary: ...
    def matrix(self, weighting: Weighting, idf: _Idf) -> _Csr:
        """Assemble the kept rows over the chosen terms. Uses the counts up."""

@final
class Summary:
    """What some documents add to a ledger."""

    def __new__(
        cls,
        analyzer: Analyzer,
        documents: Iterable[Any] | ArrowColumn,
        fixed: Vocabulary | None,
        keep_order: bool,
        threads: _Threads,
    ) -> Summary: ...
    @staticmethod
    def stored(
        terms: Vocabulary,
        df: NDArray[np.uint32],
        totals: NDArray[np.int64],
        n_documents: int,
        length: int,
    ) -> Summary:
        """The terms are in order of first appearance. Impossible figures are a ValueError."""

@final
class Ledger:
    """Statistics that grow. Calls must take turns; ``n_documents`` may be read at any time."""

    def __new__(cls, keep_order: bool) -> Ledger: ...
    @property
    def n_documents(self) -> int: ...
    def add(self, summary: Summary, fixed: Vocabulary | None, threads: _Threads) -> None:
        """Add all of it or none, leaving out the terms that are not in a fixed vocabulary."""

    def summary(self, threads: _Threads) -> Summary: ...
    def counts(self, fixed: Vocabulary | None, threads: _Threads) -> Counts: ...

@final
class Transformer:
    """A fitted model's path from documents to rows. An idf of the wrong length is a ValueError."""

    def __new__(
        cls,
        analyzer: Analyzer,
        columns: Vocabulary | Hasher,
        weighting: Weighting,
        threads: _Threads,
    ) -> Transformer: ...
    def transform(self, documents: Iterable[Any] | ArrowColumn, idf: _Idf) -> _Csr: ...
    def transform_one(self, document: Any, idf: _Idf) -> tuple[NDArray[np.int32], NDArray[Any]]: ...

def available_cores() -> int: ...
def shared_nanoseconds() -> int:
    """Say how long this process has had work shared among threads."""

def pattern_fits(pattern: _Pattern) -> bool:
    """Say whether the matcher can hold the pattern, once its counted repeats are written out."""

def normalize(text: str, lowercase: bool, accents: _Accents) -> str: ...
def stem(language: str, token: str) -> str: ...
def top_entries(
    data: NDArray[np.float64] | NDArray[np.float32],
    indptr: NDArray[np.int64],
    k: int,
    threads: _Threads,
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return where each row's k greatest values other than zero are stored, and their numbers."""

def count_columns(indices: _Indices, n_columns: int, threads: _Threads) -> NDArray[np.int64]:
    """Count the stored entries of each column. A column out of range is a ValueError."""

def weigh_in_place(
    data: NDArray[np.float64] | NDArray[np.float32],
    indices: _Indices,
    indptr: _Indices,
    idf: _Idf,
    norm: _Norm,
    threads: _Threads,
) -> None:
    """Multiply contiguous CSR arrays by idf and normalise each row, summing in stored order."""

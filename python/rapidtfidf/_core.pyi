from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

__version__: str
UNICODE_VERSION: str
SNOWBALL_VERSION: str
STEMMERS: list[str]
SIMD_BACKEND: str
THREADS_HERE: ContextVar[int]

# Of float64 or float32, contiguous and flat; None stands for all ones. Read afresh on every call.
_Idf: TypeAlias = NDArray[Any] | None
_Indices: TypeAlias = NDArray[np.int32] | NDArray[np.int64]

# ((data, indices, indptr), columns). Rows are sorted and hold no column twice.
_Csr: TypeAlias = tuple[tuple[NDArray[Any], _Indices, _Indices], int]

@final
class ArrowColumn:
    """Documents in Arrow's buffers. A null goes to the analyzer's reader as None."""

    @staticmethod
    def of(exporter: Any) -> ArrowColumn | None:
        """Return None if the column is not of text. A table is a ValueError."""

@final
class Pattern:
    """A token pattern, from `re`'s parse of it. A NotImplementedError names what only `re` runs."""

    def __new__(cls, parsed: Any, flags: int, no_limit: int) -> Pattern: ...

@final
class Analyzer:
    """How documents become terms. Each goes through the `steps` first, on the calling thread.

    The unit is "word", "script", "char", "char_wb" or "tokens". With "tokens" each document is an
    iterable of ready tokens, which are not normalised. `reader` is a `documents.Reader`.
    ``1 <= ngram_range[0] <= ngram_range[1] < 2**32``.
    """

    def __new__(
        cls,
        unit: str,
        reader: Any,
        steps: Sequence[Callable[[Any], Any]] = (),
        *,
        lowercase: bool = False,
        accents: str | None = None,
        pattern: Pattern | None = None,
        stop_words: Iterable[str] | None = None,
        stemmer: str | None = None,
        ngram_range: tuple[int, int] = (1, 1),
    ) -> Analyzer: ...
    def terms(self, document: Any) -> list[str]: ...

@final
class Terms:
    """Distinct terms in column order, which may be any hashable objects. Immutable."""

    def __new__(cls, terms: Iterable[Any]) -> Terms: ...
    def __len__(self) -> int: ...
    @property
    def are_text(self) -> bool: ...
    def take(self, columns: ArrayLike | None = None) -> NDArray[np.object_]:
        """Make a new array of the terms of these columns, or of all."""

    def pack(self) -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
        """Return the terms end to end, in UTF-8 that may have surrogates, and their sizes."""

    @classmethod
    def unpack(cls, text: ArrayLike, lengths: ArrayLike) -> Terms:
        """Take back what ``pack`` gave. Anything else is a ValueError."""

@final
class Hasher:
    """Columns by murmur3. A lone surrogate in a term is a UnicodeEncodeError."""

    def __new__(cls, n_features: int, alternate_sign: bool) -> Hasher: ...

@final
class Weighting:
    """How counts become stored values.

    A count that `dtype` cannot hold is an OverflowError. `as_floats` gives float32 for float32 and
    float64 for any other dtype; without it, tf is "count" or "binary" and the matrix has `dtype`.
    The tf "bm25" takes (k1, b, mean length, factor). Past `index_limit` entries, indices are 64
    bits wide. Under a norm, a value that is not finite is a ValueError.
    """

    def __new__(
        cls,
        dtype: np.dtype[Any],
        tf: str,
        index_limit: int,
        *,
        as_floats: bool = True,
        base: float = ...,
        bm25: tuple[float, float, float, float] | None = None,
        norm: str | None = None,
        drop_zeros: bool = False,
    ) -> Weighting: ...

@final
class Counts:
    """A counted corpus on its way to a model. The terms of a fixed vocabulary are chosen already.

    ``df``, ``totals``, ``idf`` and ``terms`` describe those chosen so far, in their present order.
    """

    def __new__(
        cls,
        analyzer: Analyzer,
        documents: Iterable[Any],
        fixed: Terms | None,
        keep_rows: bool,
        keep_order: bool,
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

    def put_in_order(self, order: str) -> None:
        """Rearrange sorted terms by "first_seen", if that was kept, or by falling "frequency"."""

    def df(self) -> NDArray[np.int64]: ...
    def totals(self) -> NDArray[np.int64]: ...
    def idf(self, formula: str, dtype: np.dtype[Any], base: float = ...) -> NDArray[Any]:
        """Work out a named formula. Where it divides by a df of zero, the value is infinite."""

    def terms(self) -> Terms: ...

@final
class Statistics:
    """Counts that grow. Each addition comes after the earlier ones, whole or not at all.

    Threads take turns, and a fork waits for any turn to end. Terms outside `fixed` are left out.
    """

    def __new__(cls, fixed: Terms | None, keeps_order: bool) -> Statistics: ...
    @property
    def fixed(self) -> Terms | None: ...
    @property
    def keeps_order(self) -> bool: ...
    @property
    def n_documents(self) -> int: ...
    def add(self, analyzer: Analyzer, documents: Iterable[Any]) -> None: ...
    def merge(self, other: Statistics) -> None: ...
    def counts(self) -> Counts:
        """Return what one fit on all the documents would have counted."""

    def figures(self) -> dict[str, Any]:
        """Return builtins and numpy arrays, which do not depend on how the documents were cut."""

    def add_figures(self, figures: Mapping[str, Any]) -> None:
        """Figures that contradict one another are a ValueError."""

@final
class Model:
    """Turns documents into rows. An idf of the wrong length is a ValueError when it is used."""

    def __new__(
        cls, analyzer: Analyzer, columns: Terms | Hasher, weighting: Weighting, idf: _Idf
    ) -> Model: ...
    def transform(self, documents: Iterable[Any]) -> _Csr: ...
    def transform_one(self, document: Any) -> tuple[NDArray[np.int32], NDArray[Any]]: ...
    def matrix_of(self, counts: Counts) -> _Csr:
        """Weigh the rows that were kept in this model's own fit. That uses the counts up."""

    def explain(self, document: Any) -> tuple[NDArray[np.int32], list[NDArray[Any]]]:
        """Return the columns of a document's terms, and their counts, tf and weights."""

def checked_threads(n: object) -> int: ...
def set_threads(n: int | None) -> None: ...
def thread_count() -> int: ...
def shared_nanoseconds() -> int:
    """Say how long this process has had work shared among threads."""

def normalize(text: str, lowercase: bool, accents: str | None) -> str: ...
def stem(language: str, token: str) -> str: ...
def top_entries(
    data: NDArray[np.float64] | NDArray[np.float32], indptr: NDArray[np.int64], k: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return where each row's k greatest values other than zero are stored, and their numbers."""

def idf_of_columns(
    indices: _Indices, shape: tuple[int, int], formula: str, dtype: np.dtype[Any]
) -> NDArray[Any]:
    """A column's df is how many entries it stores. A column out of range is a ValueError."""

def weigh_in_place(
    data: NDArray[np.float64] | NDArray[np.float32],
    indices: _Indices,
    indptr: _Indices,
    idf: _Idf,
    norm: str | None,
) -> None:
    """Multiply contiguous CSR arrays by idf and normalise each row, summing in stored order."""

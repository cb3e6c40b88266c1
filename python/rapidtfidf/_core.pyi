from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, BinaryIO, Final, TypeAlias, TypeVar, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

__version__: str
UNICODE_VERSION: str
SNOWBALL_VERSION: str
FORM_VERSION: str
STEMMERS: list[str]
STOP_LISTS: list[str]
SIMD_BACKEND: str
ENGLISH_STOP_WORDS: frozenset[str]
THREADS_HERE: ContextVar[int]

_T = TypeVar("_T")
_Arrays: TypeAlias = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]
_Indices: TypeAlias = NDArray[np.int32] | NDArray[np.int64]

# ((data, indices, indptr), columns). Rows are sorted and hold no column twice.
_Csr: TypeAlias = tuple[tuple[NDArray[Any], _Indices, _Indices], int]

@final
class Pattern:
    """A token pattern, from `re`'s parse of it. A NotImplementedError names what only `re` runs."""

    def __new__(cls, parsed: Any, flags: int, no_limit: int) -> Pattern: ...

@final
class Analyzer:
    """How documents become terms. Each goes through the `steps` first, on the calling thread.

    The unit is "word", "char", "char_wb" or "tokens". With that, each document is an
    iterable of ready tokens, which are not normalised. `decoding` has the arguments of
    ``bytes.decode``. `missing` is "error", "empty", or None to leave such documents to the steps.
    ``1 <= ngram_range[0] <= ngram_range[1] < 2**32``.
    """

    def __new__(
        cls,
        unit: str,
        steps: Sequence[Callable[[Any], Any]] = (),
        *,
        decoding: tuple[str, str] | None = None,
        missing: str | None = None,
        spelling: Any = ...,
        pattern: Pattern | None = None,
        segmenter: Any = None,
        stop_words: Iterable[str] | None = None,
        vocabulary: tuple[Terms, Any] | None = None,
        ngram_range: tuple[int, int] = (1, 1),
    ) -> Analyzer: ...

@final
class Terms:
    """Distinct terms in column order, which may be any hashable objects. Immutable."""

    def __new__(cls, terms: Iterable[Any]) -> Terms: ...
    def __len__(self) -> int: ...
    @property
    def are_text(self) -> bool: ...
    def take(self, columns: ArrayLike | None = None) -> NDArray[np.object_]:
        """Make a new array of the terms of these columns, or of all."""

    def have_upper_case(self) -> bool: ...
    @staticmethod
    def fixed(given: Any) -> Terms:
        """Check and take the `vocabulary` parameter."""

    @staticmethod
    def in_column_order(columns: Mapping[Any, Any]) -> Terms: ...
    def fill(self, columns: dict[Any, int]) -> None:
        """Put each term's column into the dict, past any `__setitem__` of its own."""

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
    """How counts become the values of a matrix. The arguments are the estimators' parameters."""

    @staticmethod
    def counts(*, dtype: Any, binary: bool = ...) -> Weighting: ...
    @staticmethod
    def sklearn(*, dtype: Any, binary: bool, norm: str | None, **flags: bool) -> Weighting: ...
    @staticmethod
    def textbook(
        *, dtype: Any, tf: str, tf_base: float, idf: Any, idf_base: float, norm: str | None
    ) -> Weighting: ...
    @staticmethod
    def bm25(*, dtype: Any, k1: float, b: float, variant: str) -> Weighting: ...
    def as_counts(self) -> Weighting: ...
    is_counts: Final[bool]

@final
class Selection:
    """Which of the counted terms become columns, and in what order."""

    def __new__(cls, *, min_df: Any, max_df: Any, max_features: Any, order: str) -> Selection: ...
    can_prune: Final[bool]
    keeps_order: Final[bool]

@final
class CorpusStats:
    """What a fit learns besides terms. `length` counts all the terms, with repeats."""

    def __new__(
        cls, idf: Any = None, df: Any = None, n_documents: Any = None, length: Any = None
    ) -> CorpusStats: ...
    idf: Final[NDArray[Any] | None]
    df: Final[NDArray[np.int64] | None]
    n_documents: Final[int | None]
    length: Final[int | None]

@final
class FitConfig:
    """All that a fit needs but the documents. A fit that selects no term is a ValueError."""

    def __new__(
        cls,
        *,
        analyzer: Analyzer,
        vocabulary: Terms | None,
        selection: Selection,
        weighting: Weighting,
        no_terms_error: Callable[[], Exception],
    ) -> FitConfig: ...
    vocabulary: Final[Terms | None]
    selection: Final[Selection]
    def fit(self, documents: Iterable[Any]) -> Model: ...
    def fit_transform(self, documents: Iterable[Any], *, as_counts: bool) -> tuple[Model, _Csr]: ...
    def fit_statistics(self, statistics: Statistics) -> Model: ...
    def new_statistics(self) -> Statistics: ...

@final
class Statistics:
    """Counts that grow. Each addition comes after the earlier ones, whole or not at all.

    One thread adds at a time, and a fork waits for it. Terms outside `fixed` are left out.
    """

    fixed: Final[Terms | None]
    keeps_order: Final[bool]
    n_documents: Final[int]
    def add(self, analyzer: Analyzer, documents: Iterable[Any]) -> None: ...
    def merge(self, other: Statistics) -> None: ...
    def figures(self) -> dict[str, Any]:
        """Return builtins and numpy arrays, which do not depend on how the documents were cut."""

    def state(self) -> dict[str, Any]:
        """Return the figures, and all else that `from_state` needs."""

    @staticmethod
    def from_state(state: dict[str, Any]) -> Statistics: ...
    def add_figures(self, figures: Mapping[str, Any]) -> None:
        """Figures that contradict one another are a ValueError."""

@final
class Model:
    """Turns documents into rows. It never changes.

    A count that the dtype cannot hold is an OverflowError. An idf of the wrong length, and under a
    norm a value that is not finite, is a ValueError when it is used.
    """

    def __new__(
        cls,
        analyzer: Analyzer,
        columns: Terms | Hasher,
        weighting: Weighting,
        stats: CorpusStats = ...,
    ) -> Model: ...
    columns: Final[Any]
    weighting: Final[Weighting]
    stats: Final[CorpusStats]
    def in_floats(self) -> Model: ...
    def transform(self, documents: Iterable[Any]) -> _Csr: ...
    def transform_one(self, document: Any) -> tuple[NDArray[np.int32], NDArray[Any]]: ...
    def explain(self, document: Any) -> tuple[NDArray[np.int32], list[NDArray[Any]]]:
        """Return the columns of a document's terms, and their counts, tf and weights."""

@final
class Collection:
    """The counts and keys of an index's documents. Each change is made whole or not at all.

    A `FitConfig` is fitted to the live documents for each searcher. A `Model` stays as it is.
    """

    def __new__(cls, source: FitConfig | Model, *, is_keyed: bool) -> Collection: ...
    def __len__(self) -> int: ...
    changes: Final[int]
    can_prune: Final[bool]
    def add(self, documents: Iterable[Any], keys: Iterable[Any] | None) -> tuple[int, int]:
        """Return the range of the new rows."""

    def remove(self, rows: ArrayLike) -> None: ...
    def searcher(self) -> Searcher: ...
    def require_terms(self) -> None: ...
    def state(self) -> dict[str, NDArray[Any]]: ...
    def fixed_state(self) -> tuple[Model, dict[str, NDArray[Any]]]:
        """Return a fitted model, and a state that gives the same scores from its terms alone."""

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        """Arrays that contradict one another are a ValueError."""

@final
class Searcher:
    """A collection after so many changes. It has no model if there were no terms to fit."""

    changes: Final[int]
    model: Final[Model | None]
    def search(
        self,
        queries: Iterable[Any],
        k: int,
        threshold: float,
        keys: Iterable[Any] | None,
        mask: NDArray[np.uint8] | None,
    ) -> dict[str, NDArray[Any]]: ...
    def pairs(self, k: int, threshold: float) -> dict[str, NDArray[Any]]: ...
    def duplicates(
        self, threshold: float, progress: Callable[[int], object] | None
    ) -> tuple[NDArray[np.int64], NDArray[Any]]: ...

@final
class Predictor:
    """`head` and each step, which comes with its idf, are from `_predictor/spec.py`."""

    def __new__(
        cls,
        models: Sequence[Model],
        read_alike: bool,
        steps: Sequence[tuple[Any, NDArray[Any] | None]],
        head: Any,
        arrays: Mapping[str, NDArray[Any]],
    ) -> Predictor: ...
    def run(self, method: str, documents: Iterable[Any]) -> NDArray[np.float64]:
        """Return a row for each document. A label is the position of its class."""

    def explain(self, document: Any) -> tuple[list[int], list[NDArray[np.float64]]]:
        """Return its columns, their values, and their coefficients one column after another."""

    def coefficients(self) -> NDArray[Any]: ...

@final
class ForkSafeLock:
    """Threads run their functions one at a time, and a fork waits for any to end."""

    def run(self, function: Callable[[], _T]) -> _T: ...

def nearest(
    queries: _Arrays | None, documents: _Arrays, columns: int, k: int, threshold: float
) -> list[NDArray[Any]]:
    """Each matrix is (data, indices, indptr). Indices go in with 32 bits, and come out with 64."""

def checked_threads(n: object) -> int: ...
def set_threads(n: int | None) -> None: ...
def thread_count() -> int: ...
def shared_nanoseconds() -> int:
    """Say how long this process has had work shared among threads."""

def normalize(text: str, spelling: Any) -> str: ...
def stem(token: str, spelling: Any) -> str: ...
def script_words(text: str, has_unigrams: bool, has_single_letters: bool) -> list[str]: ...
def stop_list(language: str) -> list[str]: ...
def keywords(
    model: Model, terms: Terms, documents: Iterable[Any], k: int
) -> dict[str, NDArray[Any]]: ...
def check_collection(documents: Any) -> None:
    """Refuse a str or a table, whose items would be mistaken for documents."""

def list_of_terms(collection: Iterable[Any]) -> list[Any]:
    """Return its items, with the value of each Arrow scalar in its place."""

def is_borrowed(column: Any) -> bool:
    """Say whether the engine reads this collection's text in Arrow's buffers."""

def set_index_limit(limit: int) -> None: ...
def float_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return the dtype in which counts of this dtype are weighted."""

def as_idf(values: Any) -> NDArray[Any]:
    """Return an array that a model can read afresh on every call: the same one, if it can."""

# Each of the next four takes a scipy CSR matrix, and checks its arrays.

def top_entries(matrix: Any, k: int) -> tuple[_Indices, NDArray[Any], list[int]]:
    """Return the columns and values of each row's k greatest but zeros, and how many each has."""

def top_terms(terms: Terms, matrix: Any, k: int) -> list[list[tuple[Any, Any]]]: ...
def idf_of_columns(matrix: Any, smooth: bool) -> NDArray[Any]:
    """A column's df is how many entries it stores."""

def weigh_in_place(matrix: Any, idf: NDArray[Any] | None, norm: str | None) -> None:
    """Multiply contiguous floats by idf and normalise each row, summing in stored order."""

def write_file(file: BinaryIO, metadata: dict[str, str], arrays: dict[str, Any]) -> None: ...
def read_file(file: BinaryIO, newest: int) -> tuple[dict[str, str], dict[str, NDArray[Any]]]:
    """A ValueError says what is wrong with the file, in words that follow its name."""

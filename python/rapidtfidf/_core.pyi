from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, BinaryIO, TypeAlias, TypeVar, final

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
    def fixed(given: Iterable[Any]) -> Terms:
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
class Counts:
    """A counted corpus on its way to a model. The terms of a fixed vocabulary are chosen already.

    ``df`` and ``idf`` describe the chosen terms, in column order.
    """

    def __new__(
        cls,
        analyzer: Analyzer,
        documents: Iterable[Any],
        fixed: Terms | None,
        keep_rows: bool,
        keep_order: bool,
        keep_totals: bool,
    ) -> Counts: ...
    @property
    def n_documents(self) -> int: ...
    @property
    def length(self) -> int:
        """The number of terms in all the documents, with repeats, before any pruning."""

    def choose(self, selection: Any) -> Terms:
        """Prune and order the terms as a `Selection` says. To have none left is a ValueError."""

    def df(self) -> NDArray[np.int64]: ...
    def idf(self, formula: str, dtype: np.dtype[Any], base: float = ...) -> NDArray[Any]:
        """Work out a named formula. Where it divides by a df of zero, the value is infinite."""

    def rarest_idf(self, formula: str, dtype: np.dtype[Any], base: float = ...) -> NDArray[Any]:
        """Return the idf that a term of one document would have, as an array of that one value."""

    def common_terms(self, analyzer: Analyzer, max_df: int) -> tuple[NDArray[np.int64], int]:
        """Return the sorted hashes of the terms of more documents, and the n of the longest."""

    def sklearn_idf(self, smooth: bool, dtype: np.dtype[Any]) -> NDArray[Any]: ...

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

    def state(self) -> dict[str, Any]:
        """Return the figures, and all else that `from_state` needs."""

    @staticmethod
    def from_state(state: dict[str, Any]) -> Statistics: ...
    def add_figures(self, figures: Mapping[str, Any]) -> None:
        """Figures that contradict one another are a ValueError."""

@final
class Model:
    """Turns documents into rows. `formula` and `weights` are from `_model/formulas.py`.

    A count that the dtype cannot hold is an OverflowError. An idf of the wrong length, and under a
    norm a value that is not finite, is a ValueError when it is used.
    """

    def __new__(
        cls,
        analyzer: Analyzer,
        columns: Terms | Hasher,
        formula: Any,
        weights: Any,
        index_limit: int,
    ) -> Model: ...
    def transform(self, documents: Iterable[Any]) -> _Csr: ...
    def transform_one(self, document: Any) -> tuple[NDArray[np.int32], NDArray[Any]]: ...
    def matrix_of(self, counts: Counts) -> _Csr:
        """Weigh the rows that were kept in this model's own fit. That uses the counts up."""

    def explain(self, document: Any) -> tuple[NDArray[np.int32], list[NDArray[Any]]]:
        """Return the columns of a document's terms, and their counts, tf and weights."""

@final
class Collection:
    """The counts and keys of an index's documents. Each change is made whole or not at all.

    With a `counter`, terms get its columns and others are left out.
    """

    def __new__(
        cls, analyzer: Analyzer, counter: Model | None, keeps_order: bool, is_keyed: bool
    ) -> Collection: ...
    def __len__(self) -> int: ...
    @property
    def changes(self) -> int: ...
    def add(self, documents: Iterable[Any], keys: Iterable[Any] | None) -> tuple[int, int]:
        """Return the range of the new rows."""

    def remove(self, rows: ArrayLike) -> None: ...
    def snapshot(self, is_for_fit: bool) -> Snapshot: ...
    def state(self) -> dict[str, NDArray[Any]]: ...
    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        """Arrays that contradict one another are a ValueError."""

@final
class Snapshot:
    @property
    def changes(self) -> int: ...
    @property
    def counts(self) -> Counts | None:
        """Those of the live documents, if the snapshot is for a fit."""

    def state(self) -> dict[str, NDArray[Any]]:
        """Return the state of a collection that has only the chosen terms. This uses it up."""

@final
class Searcher:
    """Uses a snapshot up, and searches it. Both models must give the same type of float.

    `unknown` is None or from `_search/unknown.py`. `is_cosine` says that rows have the l2 norm.
    """

    def __new__(
        cls,
        snapshot: Snapshot,
        for_documents: Model,
        for_queries: Model,
        *,
        unknown: Any,
        is_cosine: bool,
    ) -> Searcher: ...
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
    """`head` and each step, which comes with its idf, are from `_predictor/design.py`."""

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
class Turns:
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

def checked_dtype(dtype: Any) -> np.dtype[Any]:
    """Refuse a dtype that a scipy sparse matrix cannot hold."""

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

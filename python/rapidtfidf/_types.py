"""The types that users see. Each choice also takes a str, so that a variable can be passed."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, ForwardRef, Literal, TypeAlias

from numpy.typing import NDArray

from . import _sparse

# It is a csr_array for those who have asked for that.
if TYPE_CHECKING:
    Matrix: TypeAlias = _sparse.csr_matrix
else:
    Matrix = ForwardRef("_sparse.csr_matrix", module=__name__)
Array: TypeAlias = NDArray[Any]
# Columns of one length, which pandas, polars and pyarrow take as they are.
Table: TypeAlias = dict[str, Array]
Step: TypeAlias = Callable[[Any], Any]

Input: TypeAlias = Literal["content", "file", "filename"] | str
DecodeError: TypeAlias = Literal["strict", "ignore", "replace"] | str
StripAccents: TypeAlias = Literal["auto", "ascii", "unicode"] | str | Step | None
StopWords: TypeAlias = Literal["english"] | str | Collection[str] | None
Analyzer: TypeAlias = Literal["word", "char", "char_wb"] | str | Step
Norm: TypeAlias = Literal["l2", "l1"] | str | None
Order: TypeAlias = Literal["sorted", "first_seen", "frequency"] | str
Segmenter: TypeAlias = Literal["auto", "pattern", "script", "script_unigrams"] | str
Normalize: TypeAlias = Literal["auto", "nfc", "fold"] | str | None
Stemmer: TypeAlias = str | Callable[[str], str] | None
Missing: TypeAlias = Literal["error", "empty"] | str

TfName: TypeAlias = Literal[
    "count", "binary", "relative", "log", "log1p", "augmented", "log_average"
]
IdfName: TypeAlias = Literal["smooth", "unsmoothed", "plain", "shifted", "probabilistic"]
VariantName: TypeAlias = Literal["lucene", "robertson", "atire"]

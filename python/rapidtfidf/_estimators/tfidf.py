"""The drop-in for scikit-learn's TfidfVectorizer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .._analysis.hooks import DEFAULT_PATTERN
from .._analysis.settings import picked
from .._errors import warn
from .._model.formulas import Formula, SklearnTfidf, Weights, as_idf
from .._model.vocabulary import Vocabulary, fixed_terms
from .._output.matrices import csr
from .._types import (
    Analyzer,
    Array,
    DecodeError,
    Input,
    Matrix,
    Norm,
    Step,
    StopWords,
    StripAccents,
)
from . import fitting, parameters
from .count import CountVectorizer
from .learnt import Frozen, Learnt
from .protocol import unfitted


class TfidfVectorizer(CountVectorizer):
    """Turn documents into a sparse matrix of TF-IDF weights.

    Parameters
    ----------
    norm : {"l2", "l1"} or None
        The norm in which each row is scaled to length 1.
    use_idf : bool
        Whether to multiply by the idf, ``log(N / df) + 1``.
    smooth_idf : bool
        Whether to add 1 to both ``N`` and ``df``.
    sublinear_tf : bool
        Whether tf is ``1 + log(count)`` instead of the count.
    dtype : float64 or float32
        The type of the matrix's values.
    input, encoding, decode_error, strip_accents, lowercase, preprocessor, tokenizer, stop_words
        As in ``CountVectorizer``.
    token_pattern, ngram_range, analyzer, max_df, min_df, max_features, vocabulary, binary
        As in ``CountVectorizer``.

    Attributes
    ----------
    vocabulary_ : dict
        The column of each term.
    idf_ : numpy array
        The idf of each column, if ``use_idf``.

    Examples
    --------
    >>> from rapidtfidf import TfidfVectorizer
    >>> vectorizer = TfidfVectorizer()
    >>> vectorizer.fit_transform(["Red fox, red hen", "Grey fox"]).toarray().round(2)
    array([[0.3 , 0.  , 0.43, 0.85],
           [0.58, 0.81, 0.  , 0.  ]])
    >>> vectorizer.get_feature_names_out().tolist()
    ['fox', 'grey', 'hen', 'red']
    """

    def __init__(
        self,
        *,
        input: Input = "content",
        encoding: str = "utf-8",
        decode_error: DecodeError = "strict",
        strip_accents: StripAccents = None,
        lowercase: bool = True,
        preprocessor: Step | None = None,
        tokenizer: Step | None = None,
        analyzer: Analyzer = "word",
        stop_words: StopWords = None,
        token_pattern: str | None = DEFAULT_PATTERN,
        ngram_range: tuple[int, int] = (1, 1),
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Iterable[Any] | None = None,
        binary: bool = False,
        dtype: Any = np.float64,
        norm: Norm = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
    ) -> None:
        parameters.store(self, TfidfVectorizer.__init__, locals())

    _parameter_rules = parameters.rules_for(__init__)

    norm: Norm
    use_idf: bool
    smooth_idf: bool
    sublinear_tf: bool

    @property
    def idf_(self) -> Array:
        """The idf of each column. Edits to it apply at the next call."""
        if (learnt := self._stored_fit()).frozen is None:
            raise unfitted(self)
        if learnt.weights.idf is None:
            raise AttributeError("a model fitted with use_idf=False has no idf_")
        return learnt.weights.idf

    @idf_.setter
    def idf_(self, values: Any) -> None:
        if not self.use_idf:
            raise ValueError("`idf_` cannot be set when use_idf=False")
        old, idf, given = self._stored_fit(), as_idf(values), self.vocabulary
        terms = old.vocabulary if given is None else Vocabulary(fixed_terms(given))
        if terms is not None and len(terms) != len(idf):
            raise ValueError(f"idf_ has {len(idf)} values, but there are {len(terms)} terms")
        frozen = old.frozen or self._params_to_freeze()
        self._fit_result = Learnt(terms, given is not None, Weights(idf), frozen)

    def fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Learn the vocabulary and idf of the documents, which are read once. ``y`` is not used."""
        fitting.fit(self, raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Matrix:
        """Fit to the documents and return their matrix, reading them once. ``y`` is not used."""
        return fitting.fit_transform(self, raw_documents)

    def transform(self, raw_documents: Iterable[Any]) -> Matrix:
        """Return a sparse matrix of weights, a row for each document."""
        return csr(*self._current_model().engine.transform(raw_documents))

    def __sklearn_is_fitted__(self) -> bool:
        return super().__sklearn_is_fitted__() and self._stored_fit().frozen is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags._skip_test = True
        return tags

    def _validate_params(self) -> None:
        super()._validate_params()
        if self.dtype not in (np.float64, np.float32, np.float16):
            warn(
                f"dtype should be np.float64 or np.float32, not {self.dtype!r}: "
                "weights of any other type will be converted to np.float64"
            )

    def _params_to_freeze(self) -> Frozen:
        return {"norm": self.norm, "sublinear_tf": bool(self.sublinear_tf)}

    def _formula(self, params: dict[str, Any]) -> Formula:
        return picked(SklearnTfidf, params, dtype=super()._formula(params).dtype)

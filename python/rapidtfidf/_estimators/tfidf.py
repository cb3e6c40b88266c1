"""The drop-in for scikit-learn's TfidfVectorizer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .._core import CorpusStats, Terms, Weighting, as_idf
from .._errors import brief, warn
from .._output.matrices import csr
from .._types import Array, Matrix, Norm
from . import parameters
from .count import CountVectorizer, count_dtype
from .state import FitParams, FitState
from .term_dict import Vocabulary


# scikit-learn lists `analyzer` earlier in this class than in the others.
@parameters.with_constructor(first=[*list(CountVectorizer._param_defaults)[:7], "analyzer"])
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

    dtype: Any = np.float64
    norm: Norm = "l2"
    use_idf: bool = True
    smooth_idf: bool = True
    sublinear_tf: bool = False

    def fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Learn the vocabulary and idf of the documents, which are read once. ``y`` is not used."""
        return super(CountVectorizer, self).fit(raw_documents)

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Matrix:
        """Fit to the documents and return their matrix, reading them once. ``y`` is not used."""
        return self._fit_to_matrix(raw_documents, as_counts=False)

    def transform(self, raw_documents: Iterable[Any]) -> Matrix:
        """Return a sparse matrix of weights, a row for each document."""
        return csr(*self._current_model().transform(raw_documents))

    @property
    def idf_(self) -> Array:
        """The idf of each column. Edits to it apply at the next call."""
        if (state := self._stored_state()).params is None:
            raise self._not_fitted()
        if state.stats.idf is None:
            raise AttributeError("a model fitted with use_idf=False has no idf_")
        return state.stats.idf

    @idf_.setter
    def idf_(self, values: Any) -> None:
        if not self.use_idf:
            raise ValueError("`idf_` cannot be set when use_idf=False")
        old, idf, given = self._stored_state(), as_idf(values), self.vocabulary
        terms = old.vocabulary if given is None else Vocabulary(Terms.fixed(given))
        if terms is not None and len(terms) != len(idf):
            raise ValueError(f"idf_ has {len(idf)} values, but there are {len(terms)} terms")
        params = old.params or self._params_to_freeze()
        self._fit_state = FitState(terms, given is not None, CorpusStats(idf), params)

    def __sklearn_is_fitted__(self) -> bool:
        return super().__sklearn_is_fitted__() and self._stored_state().params is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags._skip_test = True
        return tags

    def _validate_params(self) -> None:
        super()._validate_params()
        if self.dtype not in (np.float64, np.float32, np.float16):
            warn(
                f"dtype should be np.float64 or np.float32, not {brief(self.dtype)}: "
                "weights of any other type will be converted to np.float64"
            )

    def _params_to_freeze(self) -> FitParams:
        return {"norm": self.norm, "sublinear_tf": bool(self.sublinear_tf)}

    def _weighting_for(self, params: dict[str, Any]) -> Weighting:
        return Weighting.sklearn(
            dtype=count_dtype(params),
            binary=bool(params["binary"]),
            norm=params["norm"],
            use_idf=bool(params["use_idf"]),
            smooth_idf=bool(params["smooth_idf"]),
            sublinear_tf=bool(params["sublinear_tf"]),
        )

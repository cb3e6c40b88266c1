"""The drop-in for scikit-learn's TfidfVectorizer."""

from typing import Any

import numpy as np

from .._analysis.settings import picked
from .._core import Terms, as_idf
from .._errors import brief, warn
from .._model.formulas import Formula, SklearnTfidf, Weights
from .._model.vocabulary import Vocabulary
from .._types import Array, Norm
from . import fitting, parameters
from .count import CountVectorizer
from .learnt import Frozen, Learnt
from .protocol import unfitted

# scikit-learn lists `analyzer` earlier in this class than in the others.
_AS_IN_SKLEARN = (*list(CountVectorizer._own_fields)[:7], "analyzer")


@parameters.with_constructor(ahead=_AS_IN_SKLEARN)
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

    fit = fitting.fit
    fit_transform = fitting.fit_transform
    transform = fitting.transform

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
        terms = old.vocabulary if given is None else Vocabulary(Terms.fixed(given))
        if terms is not None and len(terms) != len(idf):
            raise ValueError(f"idf_ has {len(idf)} values, but there are {len(terms)} terms")
        frozen = old.frozen or self._params_to_freeze()
        self._fit_result = Learnt(terms, given is not None, Weights(idf), frozen)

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
                f"dtype should be np.float64 or np.float32, not {brief(self.dtype)}: "
                "weights of any other type will be converted to np.float64"
            )

    def _params_to_freeze(self) -> Frozen:
        return {"norm": self.norm, "sublinear_tf": bool(self.sublinear_tf)}

    def _formula_for(self, params: dict[str, Any]) -> Formula:
        return picked(SklearnTfidf, params, dtype=super()._formula_for(params).dtype)

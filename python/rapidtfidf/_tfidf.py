"""The drop-in for scikit-learn's TfidfVectorizer."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from . import _core, _weights
from ._count import CountVectorizer
from ._errors import warn
from ._estimator import rules_for
from ._hooks import DEFAULT_PATTERN
from ._matrix import Matrix
from ._model import Model
from ._steps import Step
from ._vectorizer import Route
from ._vocabulary import Vocabulary


class TfidfVectorizer(CountVectorizer):
    """Turn documents into a sparse matrix of TF-IDF weights.

    It takes the parameters of ``CountVectorizer``, and these.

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
        input: str = "content",
        encoding: str = "utf-8",
        decode_error: str = "strict",
        strip_accents: str | Step | None = None,
        lowercase: bool = True,
        preprocessor: Step | None = None,
        tokenizer: Step | None = None,
        analyzer: str | Step = "word",
        stop_words: str | list[str] | None = None,
        token_pattern: str | None = DEFAULT_PATTERN,
        ngram_range: tuple[int, int] = (1, 1),
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Iterable[Any] | None = None,
        binary: bool = False,
        dtype: Any = np.float64,
        norm: str | None = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
    ) -> None:
        self._store_arguments(TfidfVectorizer, locals())

    _parameter_rules = rules_for(__init__)

    norm: str | None
    use_idf: bool
    smooth_idf: bool
    sublinear_tf: bool

    @property
    def idf_(self) -> _weights.Array:
        """The idf of each column. Edits to it apply at the next call."""
        model = self._fit_result
        if model.scheme is None:
            raise self._not_fitted()
        if model.idf is None:
            raise AttributeError("a model fitted with use_idf=False has no idf_")
        return model.idf

    @idf_.setter
    def idf_(self, values: Any) -> None:
        if not self.use_idf:
            raise ValueError("`idf_` cannot be set when use_idf=False")
        model, idf = self._fit_result, _weights.as_idf(values)
        is_fixed = self.vocabulary is not None
        terms = model.vocabulary if self.vocabulary is None else Vocabulary.fixed(self.vocabulary)
        if terms is not None and len(terms) != len(idf):
            raise ValueError(f"idf_ has {len(idf)} values, but there are {len(terms)} terms")
        self._fit_result = Model(terms, is_fixed, idf, model.scheme or self._weighting_scheme())

    def fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Learn the vocabulary and idf of the documents, which are read once. ``y`` is not used."""
        self._count_and_learn(raw_documents, output_for=None)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Matrix:
        """Fit to the documents and return their matrix, reading them once. ``y`` is not used."""
        return self._count_and_learn(raw_documents, self._output_for)

    def transform(self, raw_documents: Iterable[Any]) -> Matrix:
        """Return a sparse matrix of weights, a row for each document."""
        return self._cached_route().transform(raw_documents)

    def _counting_route(self) -> Route:
        """Programs call the base class's ``transform`` on this class to get raw counts."""
        return self._cached_counting_route()

    def __sklearn_is_fitted__(self) -> bool:
        return super().__sklearn_is_fitted__() and self._fit_result.scheme is not None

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

    def _weighting_scheme(self) -> dict[str, Any]:
        return {"norm": self.norm, "sublinear_tf": bool(self.sublinear_tf)}

    def _learn_weights(self, model: Model, counts: _core.Counts) -> Model:
        dtype, n_documents = _weights.float_dtype(self._count_dtype()), counts.n_documents
        if not n_documents:
            raise ValueError("cannot fit weights to no documents")
        idf = (
            _weights.idf(counts.df(), n_documents, self.smooth_idf, dtype) if self.use_idf else None
        )
        return replace(model, idf=idf, scheme=self._weighting_scheme())

    def _output_for(self, model: Model) -> _weights.Output:
        if (scheme := model.scheme) is None:
            raise self._not_fitted()
        dtype = self._count_dtype()
        return _weights.weights(
            dtype, self.binary, scheme["sublinear_tf"], scheme["norm"], model.idf
        )

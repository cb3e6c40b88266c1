"""Any textbook TF-IDF."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, get_args

from .._core import Weighting
from .._types import Array, IdfName, Norm, TfName
from . import parameters
from .parameters import CALLABLE, NONE, named, number
from .streaming import StreamingVectorizer

_BASE = number("a finite number above 1", Real, lambda base: 1 < base < math.inf)

_RULES = {
    "tf": named(get_args(TfName)),
    "idf": named(get_args(IdfName)) | CALLABLE | NONE,
    "tf_base": _BASE,
    "idf_base": _BASE,
}


@parameters.with_constructor(_RULES)
class TextVectorizer(StreamingVectorizer):
    """Turn documents into a sparse matrix of TF-IDF weights, by the formulas that you choose.

    Its defaults weigh as ``TfidfVectorizer()`` does, and find words in every script. A new
    parameter applies from the next fit.

    Parameters
    ----------
    tf : {"count", "binary", "relative", "log", "log1p", "augmented", "log_average"}
        What a term's count in a document is worth.
    idf : {"smooth", "unsmoothed", "plain", "shifted", "probabilistic"}, callable or None
        What a term's rarity is worth. A callable gets the array of df and the number of documents.
    tf_base, idf_base : float
        The bases of their logarithms.
    norm : {"l2", "l1"} or None
        The norm in which each row is scaled to length 1.
    dtype : float64 or float32
        The type of the matrix's values.
    order : {"sorted", "first_seen", "frequency"}
        The order of the columns: by term, by first appearance, or by falling total count.
    stemmer : str, callable or None
        A Snowball language, such as "english", or a function that is called once for each distinct
        word. Applied after stop words and before n-grams.
    segmenter : {"auto", "pattern", "script", "script_unigrams"}
        Whether ``token_pattern`` finds the words, or rules that suit every script. The last adds
        each Han character alone. "auto" is "script" without words of one letter, unless you give
        a ``token_pattern`` or a ``tokenizer``.
    normalize : {"auto", "nfc", "fold"} or None
        Whether to compose the text first, or to fold it by Unicode's NFKC_Casefold. Under "fold",
        accents are stripped after stemming. "auto" is "nfc", unless you give a ``preprocessor``.
    stop_words : str, collection or None
        A language, such as "german", or the words. They are spelt as the text is.
    missing : {"error", "empty"}
        What None, NaN and null documents are.
    input, encoding, decode_error, strip_accents, lowercase, preprocessor, tokenizer
        As in ``CountVectorizer``.
    token_pattern, ngram_range, analyzer, max_df, min_df, max_features, vocabulary
        As in ``CountVectorizer``.

    Attributes
    ----------
    vocabulary_ : dict
        The column of each term.
    idf_, df_ : numpy array
        The idf of each column, and how many fitted documents hold its term.
    n_documents_ : int
        How many documents were fitted.

    Examples
    --------
    >>> from rapidtfidf import TextVectorizer
    >>> vectorizer = TextVectorizer(idf="plain", idf_base=2, norm=None, stemmer="english")
    >>> matrix = vectorizer.fit_transform(["Foxes chase hens, more hens", "A fox sleeps"])
    >>> vectorizer.top_terms(matrix, k=2)
    [[('hen', 2.0), ('chase', 1.0)], [('sleep', 1.0)]]
    """

    _auto_normalize, _auto_segmenter = "nfc", "auto"

    tf: TfName | str = "count"
    idf: IdfName | str | Callable[[Array, int], Any] | None = "smooth"
    tf_base: float = math.e
    idf_base: float = math.e
    norm: Norm = "l2"

    def _weighting_for(self, params: dict[str, Any]) -> Weighting:
        names = "dtype", "tf", "tf_base", "idf", "idf_base", "norm"
        return Weighting.textbook(**{name: params[name] for name in names})

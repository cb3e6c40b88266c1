"""TF-IDF matrices identical to scikit-learn's, computed in Rust."""

from ._bm25 import BM25Vectorizer
from ._core import __version__ as __version__
from ._count import CountVectorizer
from ._errors import NotFittedError
from ._hashing import HashingVectorizer
from ._model import _model_from_state as _model_from_state
from ._steps import _analyze as _analyze
from ._steps import _preprocess as _preprocess
from ._steps import _script_words as _script_words
from ._steps import strip_accents_ascii, strip_accents_unicode, strip_tags
from ._stop_words import ENGLISH_STOP_WORDS
from ._storage import load
from ._text import TextVectorizer
from ._tfidf import TfidfVectorizer
from ._threads import get_num_threads, set_num_threads, threads
from ._transformer import TfidfTransformer

__all__ = [
    "ENGLISH_STOP_WORDS",
    "BM25Vectorizer",
    "CountVectorizer",
    "HashingVectorizer",
    "NotFittedError",
    "TextVectorizer",
    "TfidfTransformer",
    "TfidfVectorizer",
    "get_num_threads",
    "load",
    "set_num_threads",
    "strip_accents_ascii",
    "strip_accents_unicode",
    "strip_tags",
    "threads",
]

# Pickles name the package, so that private modules are free to move. They can also name four
# private functions, which must therefore stay.
for _name in (*__all__, "_analyze", "_preprocess", "_script_words", "_model_from_state"):
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__

"""TF-IDF matrices identical to scikit-learn's, computed in Rust."""

from ._analysis.cleaner import Cleaner
from ._analysis.steps import strip_accents_ascii, strip_accents_unicode, strip_tags
from ._core import ENGLISH_STOP_WORDS
from ._core import __version__ as __version__
from ._errors import NotFittedError
from ._estimators.bm25 import BM25Vectorizer
from ._estimators.count import CountVectorizer
from ._estimators.hashing import HashingVectorizer
from ._estimators.text import TextVectorizer
from ._estimators.tfidf import TfidfVectorizer
from ._estimators.transformer import TfidfTransformer
from ._matching.functions import dedupe, match
from ._output.matrices import set_sparse_interface
from ._patch.switch import load_ipython_extension as load_ipython_extension
from ._patch.switch import unload_ipython_extension as unload_ipython_extension
from ._predictor.predictor import Predictor
from ._search.index import Index
from ._search.nearest import nearest
from ._storage import migrations as _migrations
from ._storage.load import load
from ._threads import get_num_threads, set_num_threads, threads

__all__ = [
    "ENGLISH_STOP_WORDS",
    "BM25Vectorizer",
    "Cleaner",
    "CountVectorizer",
    "HashingVectorizer",
    "Index",
    "NotFittedError",
    "Predictor",
    "TextVectorizer",
    "TfidfTransformer",
    "TfidfVectorizer",
    "dedupe",
    "get_num_threads",
    "load",
    "match",
    "nearest",
    "set_num_threads",
    "set_sparse_interface",
    "strip_accents_ascii",
    "strip_accents_unicode",
    "strip_tags",
    "threads",
]

_migrations.publish(globals())

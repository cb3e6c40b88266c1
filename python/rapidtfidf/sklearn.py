"""Converts scikit-learn's vectorizers and whole models without a refit, or patches its classes.

Examples
--------
>>> from rapidtfidf import TfidfVectorizer
>>> from rapidtfidf.sklearn import from_sklearn, to_sklearn
>>> theirs = to_sklearn(TfidfVectorizer().fit(["red fox", "grey fox"]))
>>> type(theirs).__module__
'sklearn.feature_extraction.text'
>>> from_sklearn(theirs).vocabulary_
{'fox': 0, 'grey': 1, 'red': 2}
"""

from ._patch.switch import patch, unpatch
from ._sklearn.nested import from_sklearn, to_sklearn
from ._sklearn.pipelines import to_predictor

__all__ = ["from_sklearn", "patch", "to_predictor", "to_sklearn", "unpatch"]

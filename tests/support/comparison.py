"""What it means to agree with scikit-learn: terms, bits, dtypes, errors and warnings."""

import platform
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import rapidtfidf
from sklearn.feature_extraction import text as sklearn_text

VECTORIZERS = ["CountVectorizer", "TfidfVectorizer", "HashingVectorizer"]

# Elsewhere scikit-learn's compiler may fuse a multiply and an add, which moves the last bits.
SKLEARN_IS_EXACT = platform.machine().lower() in ("x86_64", "amd64")


def assert_same_values(actual, expected, exact=True):
    assert actual.dtype == expected.dtype
    if expected.dtype not in (np.float32, np.float64):
        np.testing.assert_array_equal(actual, expected)
    elif exact:
        bits = f"u{expected.itemsize}"
        np.testing.assert_array_equal(actual.view(bits), expected.view(bits))
    else:
        tolerance = 1e-12 if expected.dtype == np.float64 else 1e-6
        np.testing.assert_allclose(actual, expected, rtol=tolerance)


def assert_same_matrix(actual, expected, exact=True):
    """Compare the stored arrays, so that order within a row and stored zeros count."""
    assert type(actual) is type(expected)
    assert actual.shape == expected.shape
    assert_same_values(actual.indptr, expected.indptr)
    assert_same_values(actual.indices, expected.indices)
    assert_same_values(actual.data, expected.data, exact)


def assert_matches_sklearn(actual, expected):
    assert_same_matrix(actual, expected, exact=SKLEARN_IS_EXACT)


def rows(matrix, terms=None):
    """Give each row as a dict from term (without terms, from column) to stored value."""
    keys = matrix.indices.tolist() if terms is None else [terms[i] for i in matrix.indices]
    entries = list(zip(keys, matrix.data.tolist(), strict=True))
    ends = matrix.indptr
    return [dict(entries[ends[row] : ends[row + 1]]) for row in range(matrix.shape[0])]


@dataclass
class Outcome:
    value: Any
    error: Exception | None
    warnings: set[type]


def outcome(action):
    value = error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = action()
        except Exception as raised:
            error = raised
    return Outcome(value, error, {warning.category for warning in caught})


def standard_types(error):
    """The types that catch an error, less those that either library defines."""
    libraries = ("sklearn", "rapidtfidf")
    return {base for base in type(error).__mro__ if not base.__module__.startswith(libraries)}


def same_outcome(ours, theirs):
    """Run two actions, which must fail and warn alike, and return both outcomes."""
    actual, expected = outcome(ours), outcome(theirs)
    if expected.error is None and actual.error is not None:
        raise actual.error
    assert standard_types(actual.error) == standard_types(expected.error), expected.error
    assert actual.warnings == expected.warnings
    return actual, expected


def assert_same_model(ours, theirs):
    assert hasattr(ours, "vocabulary_") == hasattr(theirs, "vocabulary_")
    if hasattr(theirs, "vocabulary_"):
        assert_same_values(ours.get_feature_names_out(), theirs.get_feature_names_out())
        assert ours.vocabulary_ == theirs.vocabulary_
        assert ours.fixed_vocabulary_ == theirs.fixed_vocabulary_
    assert hasattr(ours, "idf_") == hasattr(theirs, "idf_")
    if hasattr(theirs, "idf_"):
        assert_same_values(ours.idf_, theirs.idf_)


def compare(name, documents, unseen=None, **parameters):
    """Hold our class of this name to scikit-learn's ``fit(X).transform(X)``, success or failure.

    Both of our routes to the matrix are checked, and then the transform of ``unseen``.
    Returns our estimator and the outcome of its ``fit(X).transform(X)``.
    """
    ours = getattr(rapidtfidf, name)(**parameters)
    theirs = getattr(sklearn_text, name)(**parameters)
    actual, expected = same_outcome(
        lambda: ours.fit(documents).transform(documents),
        lambda: theirs.fit(documents).transform(documents),
    )
    at_once = outcome(lambda: type(ours)(**parameters).fit_transform(documents))
    assert type(at_once.error) is type(actual.error), at_once.error
    assert at_once.warnings == actual.warnings
    if expected.error is None:
        assert_same_model(ours, theirs)
        assert_matches_sklearn(actual.value, expected.value)
        assert_same_matrix(at_once.value, actual.value)
        if unseen is not None:
            new, wanted = same_outcome(
                lambda: ours.transform(unseen), lambda: theirs.transform(unseen)
            )
            if wanted.error is None:
                assert_matches_sklearn(new.value, wanted.value)
    return ours, actual


def agreed(name, documents, unseen=None, **parameters):
    """Like ``compare``, where both libraries must succeed. Returns our estimator and matrix."""
    estimator, result = compare(name, documents, unseen, **parameters)
    if result.error is not None:
        raise result.error
    return estimator, result.value


def counts(document, **parameters):
    """Count one document's terms, with scikit-learn's agreement."""
    vectorizer, result = compare("CountVectorizer", [document], **parameters)
    if result.error is None:
        return rows(result.value, vectorizer.get_feature_names_out())[0]
    if "empty vocabulary" in str(result.error):
        return {}
    raise result.error

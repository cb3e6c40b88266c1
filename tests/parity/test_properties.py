"""Drawn documents and parameters, against the plain reference and against scikit-learn."""

import numpy as np
import pytest
import rapidtfidf
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from support import reference, strategies
from support.comparison import VECTORIZERS, assert_same_values, compare, rows
from support.strategies import long_documents, parameters, short_documents, some_of

pytestmark = pytest.mark.filterwarnings("ignore:.*stop.words:UserWarning")

common_patterns = st.sampled_from(strategies.COMMON_PATTERNS)
any_patterns = common_patterns | strategies.grammar_patterns
analyses = strategies.analyses(any_patterns)


def assert_close(actual, expected):
    assert actual == [pytest.approx(row, rel=1e-12) for row in expected]


def formulas(binary=False, sublinear_tf=False, use_idf=True, smooth_idf=True, norm="l2"):
    """Name scikit-learn's weighting parameters as the reference does."""
    return {
        "tf": "binary" if binary else "log" if sublinear_tf else "count",
        "idf": None if not use_idf else "smooth" if smooth_idf else "unsmoothed",
        "norm": norm,
    }


@given(short_documents, analyses, some_of(strategies.DF_LIMITS))
def test_counts_match_the_reference(documents, analysis, limits):
    vectorizer = rapidtfidf.CountVectorizer(**analysis, **limits)
    counted = reference.count(documents, **analysis)
    df = reference.document_frequencies(counted, **limits)
    if not df:
        with pytest.raises(ValueError, match=r"empty vocabulary|After pruning|max_df corresponds"):
            vectorizer.fit(documents)
        return
    matrix = vectorizer.fit_transform(documents)
    assert vectorizer.get_feature_names_out().tolist() == list(df)
    assert rows(matrix, list(df)) == [{t: n for t, n in row.items() if t in df} for row in counted]


@given(short_documents, analyses, some_of({**strategies.WEIGHTING, "binary": st.booleans()}))
def test_weights_match_the_reference(documents, analysis, weighting):
    seen = documents[::2]
    vectorizer = rapidtfidf.TfidfVectorizer(**analysis, **weighting)
    counted = reference.count(documents, **analysis)
    df = reference.document_frequencies(counted[::2])
    if not df:
        with pytest.raises(ValueError, match="empty vocabulary"):
            vectorizer.fit(seen)
        return
    expected = [reference.weigh(row, df, len(seen), **formulas(**weighting)) for row in counted]
    assert_close(rows(vectorizer.fit_transform(seen), list(df)), expected[::2])
    assert_close(rows(vectorizer.transform(documents), list(df)), expected)


@given(short_documents, analyses, st.fixed_dictionaries(strategies.HASHING))
def test_hashed_rows_match_the_reference(documents, analysis, options):
    vectorizer = rapidtfidf.HashingVectorizer(**analysis, **options)
    try:
        hashed = [
            reference.hash_row(row, options["n_features"], options["alternate_sign"])
            for row in reference.count(documents, **analysis)
        ]
    except UnicodeEncodeError:
        with pytest.raises(UnicodeEncodeError):
            vectorizer.transform(documents)
        return
    if options["binary"]:
        hashed = [dict.fromkeys(row, 1) for row in hashed]
    expected = [reference.scale(row, options["norm"]) for row in hashed]
    assert_close(rows(vectorizer.transform(documents)), expected)


@pytest.mark.filterwarnings("ignore:divide by zero:RuntimeWarning")
@given(strategies.count_matrices(), some_of(strategies.WEIGHTING))
def test_the_transformer_matches_the_reference(matrix, weighting):
    matrix = matrix.astype(np.float64)
    counted = rows(sp.csr_matrix(matrix))
    df = reference.document_frequencies(counted)
    expected = [reference.weigh(row, df, len(counted), **formulas(**weighting)) for row in counted]
    assert_close(rows(rapidtfidf.TfidfTransformer(**weighting).fit_transform(matrix)), expected)


@pytest.mark.parametrize("name", VECTORIZERS)
@settings(max_examples=150)
@given(data=st.data(), documents=short_documents)
def test_any_parameters_match_scikit_learn(name, data, documents):
    chosen = data.draw(parameters(name, any_patterns))
    compare(name, documents, [text[::-1] + text for text in documents], **chosen)


@pytest.mark.parametrize("name", VECTORIZERS)
@settings(max_examples=30)
@given(data=st.data(), documents=long_documents)
def test_long_documents_match_scikit_learn(name, data, documents):
    compare(name, documents, [documents[0][1:]], **data.draw(parameters(name, common_patterns)))


@settings(max_examples=150)
@given(short_documents | long_documents)
def test_the_defaults_match_scikit_learn(documents):
    compare("TfidfVectorizer", documents, [text.swapcase() for text in documents])


@settings(max_examples=300)
@given(strategies.grammar_patterns, st.text("aabA '#,-1\né", max_size=20), st.booleans())
def test_any_pattern_matches_scikit_learn(pattern, text, lowercase):
    # Each alphabet is there, so that every set in the grammar has something to match.
    documents = [text, "a ab aab, abab b'a #a1 a-b.a\nAb ba\n", *strategies.ALPHABETS]
    compare("CountVectorizer", documents, token_pattern=pattern, lowercase=lowercase)


@given(strategies.count_matrices(), some_of(strategies.WEIGHTING))
def test_the_transformer_matches_scikit_learn(matrix, weighting):
    compare("TfidfTransformer", matrix, matrix * 2, **weighting)


@pytest.mark.parametrize("name", VECTORIZERS)
@settings(max_examples=50)
@given(documents=short_documents, analysis=analyses)
def test_transform_one_gives_the_row_of_transform(name, documents, analysis):
    vectorizer, result = compare(name, documents, **analysis)
    if result.error is None:
        for document, row in zip(documents, result.value, strict=True):
            indices, values = vectorizer.transform_one(document)
            assert_same_values(indices, row.indices)
            assert_same_values(values, row.data)

"""TextVectorizer and BM25Vectorizer against the plain reference, on drawn parameter sets."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidtfidf import BM25Vectorizer, TextVectorizer

from support import reference, strategies
from support.comparison import assert_same_matrix, rows
from support.optional import Stemmer
from support.strategies import selections, some_of, text_documents

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

dtypes = st.sampled_from([np.float64, np.float32])


# The reference has no normal forms.
text_analyses = strategies.text_analyses.map(
    lambda drawn: {"normalize": None, "segmenter": "pattern"} | drawn
)


def spelt(word, lowercase=True, strip_accents=None, **_):
    return reference.normalize(word, lowercase, strip_accents)


def for_reference(normalize, stemmer=None, stop_words=None, **analysis):
    stop_words = [spelt(word, **analysis) or word for word in stop_words or ()]
    stem = stemmer and Stemmer.Stemmer(stemmer).stemWord
    return analysis | {"stop_words": stop_words, "stem": stem}


def under_entries(row, vocabulary, stem, **analysis):
    """Count each term under the entry that it is, or else the first that is spelt or stemmed so."""
    entries = sorted(vocabulary, key=vocabulary.get) if type(vocabulary) is dict else vocabulary
    entries = sorted(entries) if type(entries) is set else entries
    entry_of = {entry: entry for entry in entries}
    for entry in entries:
        entry_of.setdefault(spelt(entry, **analysis), entry)
    for entry in entries if stem else ():
        entry_of.setdefault(" ".join(map(stem, spelt(entry, **analysis).split())), entry)
    return Counter(entry_of.get(term, term) for term in row.elements())


@dataclass
class Fit:
    """The reference's counts for all documents, and its df for every second one."""

    counted: list
    df: dict

    @property
    def fitted(self):
        return self.counted[::2]


def fit(vectorizer, texts, analysis, selection):
    """Fit on every second text and check the columns. Gives None if there are rightly none."""
    counted = reference.count(texts, **for_reference(**analysis))
    if vocabulary := selection.get("vocabulary"):
        counted = [under_entries(row, vocabulary, **for_reference(**analysis)) for row in counted]
    df = reference.select(counted[::2], **selection)
    if not df:
        with pytest.raises(ValueError, match=r"empty vocabulary|After pruning|max_df corresponds"):
            vectorizer.fit(texts[::2])
        return None
    at_once = vectorizer.fit_transform(texts[::2])
    assert_same_matrix(vectorizer.fit(texts[::2]).transform(texts[::2]), at_once)
    assert vectorizer.get_feature_names_out().tolist() == list(df)
    assert vectorizer.vocabulary_ == {term: column for column, term in enumerate(df)}
    assert vectorizer.df_.tolist() == list(df.values())
    assert vectorizer.n_documents_ == len(texts[::2])
    return Fit(counted, df)


def assert_rows(matrix, terms, expected, dtype):
    assert matrix.dtype == dtype
    assert all(list(row) == sorted(row) for row in rows(matrix))
    tolerance = 1e-12 if dtype == np.float64 else 1e-5
    assert rows(matrix, terms) == [pytest.approx(row, rel=tolerance) for row in expected]


@settings(max_examples=300)
@given(
    text_documents, text_analyses, selections, st.fixed_dictionaries(strategies.TEXTBOOK), dtypes
)
def test_textbook_weights_match_the_reference(texts, analysis, selection, weighting, dtype):
    vectorizer = TextVectorizer(**analysis, **selection, **weighting, dtype=dtype)
    if model := fit(vectorizer, texts, analysis, selection):
        n = len(model.fitted)
        expected = [reference.weigh(row, model.df, n, **weighting) for row in model.counted]
        assert_rows(vectorizer.transform(texts), list(model.df), expected, dtype)


@settings(max_examples=300)
@given(text_documents, text_analyses, selections, some_of(strategies.BM25), dtypes)
def test_bm25_weights_and_queries_match_the_reference(texts, analysis, selection, weighting, dtype):
    vectorizer = BM25Vectorizer(**analysis, **selection, **weighting, dtype=dtype)
    if model := fit(vectorizer, texts, analysis, selection):
        terms = list(model.df)
        expected = [
            reference.bm25(row, model.df, model.fitted, **weighting) for row in model.counted
        ]
        assert_rows(vectorizer.transform(texts), terms, expected, dtype)
        known = [{t: n for t, n in row.items() if t in model.df} for row in model.counted]
        assert rows(vectorizer.transform_queries(texts), terms) == known


@given(st.sampled_from([TextVectorizer, BM25Vectorizer]), text_documents, text_analyses)
def test_build_analyzer_matches_the_reference(cls, texts, analysis):
    analyze = cls(**analysis).build_analyzer()
    for text in texts:
        assert analyze(text) == reference.analyze(text, **for_reference(**analysis))

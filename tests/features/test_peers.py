"""Weights that agree with gensim's SMART schemes and with bm25s."""

import itertools

import bm25s
import numpy as np
import pytest
from rapidtfidf import BM25Vectorizer, TextVectorizer
from scipy import sparse

from support import reference
from support.real_text import records

TF = {"n": "count", "b": "binary", "l": "log", "a": "augmented", "L": "log_average"}
IDF = {"n": None, "f": "plain", "p": "probabilistic"}
NORM = {"n": None, "c": "l2"}


@pytest.fixture(scope="module", params=["zipf", "news"])
def documents(request):
    if request.param == "news":
        news = records(request.getfixturevalue("corpora"), "ag_news_test")
        return [record["text"] for record in news[:300]]
    rng = np.random.default_rng(0)
    ranks = (rng.zipf(1.3, length) % 300 for length in rng.integers(1, 80, 100))
    return [" ".join(["everywhere", *(f"w{rank}" for rank in row)]) for row in ranks]


def assert_agree(ours, theirs):
    assert ours.nnz > 0
    assert abs(ours - theirs).max() <= 1e-12


@pytest.mark.parametrize(("tf", "idf", "norm"), list(itertools.product(TF, IDF, NORM)))
@pytest.mark.filterwarnings("ignore:divide by zero", "ignore::DeprecationWarning")
def test_a_smart_scheme_agrees_with_gensim(documents, tf, idf, norm):
    gensim = pytest.importorskip("gensim")
    vectorizer = TextVectorizer(tf=TF[tf], idf=IDF[idf], norm=NORM[norm], tf_base=2, idf_base=2)
    ours = vectorizer.fit_transform(documents)
    bags = [
        sorted((vectorizer.vocabulary_[term], count) for term, count in row.items())
        for row in reference.count(documents)
    ]
    model = gensim.models.TfidfModel(bags, smartirs=tf + idf + norm)
    theirs = gensim.matutils.corpus2csc([model[bag] for bag in bags], num_terms=ours.shape[1])
    assert_agree(ours, theirs.T)


@pytest.mark.parametrize("variant", reference.BM25_IDF)
@pytest.mark.parametrize(("k1", "b"), [(1.5, 0.75), (0.9, 0.4), (2, 1), (1.2, 0)])
def test_a_bm25_variant_agrees_with_bm25s(documents, variant, k1, b):
    documents = [*documents, ""]
    vectorizer = BM25Vectorizer(k1=k1, b=b, variant=variant, normalize=None, segmenter="pattern")
    ours = vectorizer.fit_transform(documents)
    theirs = bm25s.BM25(k1=k1, b=b, method=variant, dtype="float64")
    theirs.index([reference.analyze(text) for text in documents], show_progress=False)

    # The scores for a query of one term are that term's column.
    columns = [theirs.get_scores([term]) for term in vectorizer.get_feature_names_out()]
    assert_agree(ours, sparse.csr_matrix(np.transpose(columns)))

    queries = [f"{text} {text} unheard_of" for text in documents[:10]]
    scores = [theirs.get_scores(reference.analyze(query)) for query in queries]
    found = vectorizer.transform_queries(queries) @ ours.T
    np.testing.assert_allclose(found.toarray(), scores, rtol=1e-12)

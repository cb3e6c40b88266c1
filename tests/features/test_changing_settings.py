"""A fit reads its settings once, and a stream notices when they have changed."""

import pickle

import numpy as np
import pandas as pd
import pytest
from rapidtfidf import BM25Vectorizer, TextVectorizer

TEXTS = ["Red foxes RUN", "the Hens run", "red hens"]


@pytest.mark.parametrize("kind", [TextVectorizer, BM25Vectorizer])
@pytest.mark.parametrize("method", ["fit", "fit_transform", "partial_fit"])
@pytest.mark.parametrize(
    "change",
    [{"lowercase": False}, {"ngram_range": (2, 2)}, {"min_df": 2}, {"dtype": np.float32}],
    ids=str,
)
def test_a_change_during_a_fit_waits_for_the_next(kind, method, change):
    vectorizer = kind(stop_words=["the"])

    def documents():
        for document in TEXTS:
            yield document
            vectorizer.set_params(**change).stop_words.append("red")

    getattr(vectorizer, method)(documents())
    expected = kind(stop_words=["the"]).fit_transform(TEXTS).toarray()
    for model in vectorizer, pickle.loads(pickle.dumps(vectorizer)):
        np.testing.assert_array_equal(model.transform(TEXTS).toarray(), expected, strict=True)


def replace_first(terms):
    terms[0] = "cc"


@pytest.mark.parametrize(
    ("make", "edit"),
    [
        (list, replace_first),
        (list, list.reverse),
        (np.array, replace_first),
        (pd.Series, replace_first),
        (set, lambda terms: terms.symmetric_difference_update({"aa", "cc"})),
        (lambda _: {"aa": 0, "bb": 1}, lambda terms: terms.update(aa=1, bb=0)),
        (lambda _: {"aa": 0, "bb": 1}, lambda terms: terms.update(cc=terms.pop("aa"))),
    ],
)
def test_an_edit_of_the_vocabulary_between_batches_is_refused(make, edit):
    vectorizer = TextVectorizer(vocabulary=make(["aa", "bb"])).partial_fit(["aa"]).partial_fit([""])
    edit(vectorizer.vocabulary)
    with pytest.raises(ValueError, match="another vocabulary"):
        vectorizer.partial_fit(["cc"])
    assert vectorizer.n_documents_ == 2


def test_an_edit_of_the_stop_words_between_batches_is_refused():
    vectorizer = TextVectorizer(stop_words=["aa", "bb"]).partial_fit(["cc"]).partial_fit(["dd"])
    replace_first(vectorizer.stop_words)
    with pytest.raises(ValueError, match="another stop_words"):
        vectorizer.partial_fit(["cc"])


def test_batches_share_one_analysis_and_one_copy_of_the_stop_words():
    vectorizer = TextVectorizer(stop_words=["aa", "bb"])
    first, second = (vectorizer.partial_fit(["cc"])._model_cache.analysis for _ in range(2))
    assert first[0] is second[0]
    assert first[1]["stop_words"] is second[1]["stop_words"] is not vectorizer.stop_words


@pytest.mark.parametrize("last", ["bb", "b" * 30])
def test_a_merge_tells_vocabularies_apart_without_reading_them(last):
    class Counted(list):
        reads = 0

        def __eq__(self, other):
            Counted.reads += 1
            return super().__eq__(other)

        def __iter__(self):
            Counted.reads += 1
            return super().__iter__()

    ours, same, other = (
        TextVectorizer(vocabulary=Counted(["aa", term])).partial_fit(["aa"])
        for term in (last, last, last[:-1] + "c")
    )
    before = Counted.reads
    assert ours.merge(same).df_.tolist() == [2, 0]
    assert Counted.reads == before
    with pytest.raises(ValueError, match="another vocabulary"):
        ours.merge(other)

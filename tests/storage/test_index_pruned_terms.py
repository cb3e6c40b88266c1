"""The file of an index holds pruned terms only if asked to, and nothing of removed documents."""

import pickle

import numpy as np
import pytest
from rapidtfidf import BM25Vectorizer, CountVectorizer, Index, TextVectorizer, TfidfVectorizer

from support.crafted_files import arrays_of, loaded, saved, spoilt, with_arrays

DOCUMENTS = ["plugh hen", "ubiquitous red fox 4111", "ubiquitous hen red", "ubiquitous fox fox hen"]
KEYS = ["gone", 1, 1, "other"]
QUERIES = [*DOCUMENTS, "red unheard unheard", "ubiquitous red fox plugh"]
# With a term that each prunes.
PRUNING = [
    (BM25Vectorizer(min_df=2), b"4111"),
    (TextVectorizer(min_df=0.5, order="first_seen", tf="relative", norm=None), b"4111"),
    (TextVectorizer(max_df=2, dtype=np.float32), b"ubiquitous"),
    (TfidfVectorizer(max_df=2, use_idf=False), b"ubiquitous"),
    (CountVectorizer(max_features=3), b"4111"),
]


def make(vectorizer, keys=None):
    index = Index(DOCUMENTS, vectorizer, keys=keys)
    index.remove([0])
    return index


@pytest.mark.parametrize(
    "params", [{"min_df": 2}, {"min_df": 0.01}, {"max_df": 99}, {"max_features": 99}]
)
def test_settings_that_can_prune_need_a_choice_whatever_the_data(params, tmp_path):
    for documents in DOCUMENTS, []:
        with pytest.raises(ValueError, match=r"statistics=False.*statistics=True"):
            Index(documents, TextVectorizer(**params)).save(tmp_path / "index")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "vectorizer",
    [None, TextVectorizer(min_df=2, vocabulary=["red"]), TextVectorizer(min_df=2).fit(DOCUMENTS)],
)
def test_other_indexes_need_none(vectorizer):
    assert saved(make(vectorizer)) == saved(make(vectorizer), statistics=True)


def test_the_choice_is_a_boolean():
    with pytest.raises(ValueError, match="statistics must be True or False"):
        saved(make(None), statistics="no")


@pytest.mark.parametrize(("vectorizer", "pruned"), PRUNING, ids=repr)
def test_only_statistics_and_pickles_hold_pruned_terms(vectorizer, pruned):
    index = make(vectorizer)
    assert pruned in saved(index, statistics=True)
    assert pruned in pickle.dumps(index)
    assert pruned not in saved(index, statistics=False)


@pytest.mark.parametrize("keys", [None, KEYS])
@pytest.mark.parametrize(
    "vectorizer",
    [
        *(vectorizer for vectorizer, _ in PRUNING),
        TextVectorizer(max_df=0.9, ngram_range=(1, 9)),
        TextVectorizer(),
        TextVectorizer(vocabulary=["red", "owl"]),
    ],
    ids=repr,
)
def test_without_statistics_the_scores_stay_and_the_vectorizer_is_fixed(vectorizer, keys):
    index, asked = make(vectorizer, keys), keys and [1] * len(QUERIES)
    index.add(["red hen"], keys and [1], ["e"])
    expected, data = index.search(QUERIES, keys=asked), saved(index, statistics=False)
    assert len(expected["score"])
    shipped = loaded(data)
    assert saved(shipped) == saved(shipped, statistics=False) == data
    for again in shipped, pickle.loads(pickle.dumps(shipped)):
        assert len(again) == 4
        np.testing.assert_equal(again.search(QUERIES, keys=asked), expected)
        with pytest.raises(IndexError):
            again.remove([0])
        assert again.add(["unheard unheard"] * 2, keys and [2, 2]).tolist() == [5, 6]
        assert again.vectorizer.vocabulary_ == index.vectorizer.vocabulary_
        np.testing.assert_equal(again.search(QUERIES, keys=asked), expected)


def test_an_index_without_terms_has_no_vectorizer_to_fix():
    with pytest.raises(ValueError, match="no terms"):
        saved(Index(["4111"], TextVectorizer(min_df=2)), statistics=False)


@pytest.mark.parametrize("statistics", [True, False])
@pytest.mark.parametrize("order", ["sorted", "first_seen", "frequency"])
def test_the_bytes_do_not_depend_on_what_removed_documents_held(order, statistics):
    files = set()
    for text, key in ("", "a"), ("red hen", "z"), ("zebra owl hen plugh", "gone"):
        index = Index([text], TextVectorizer(order=order), keys=[key])
        index.add(["red owl fox"], ["z"])
        index.add(["owl hen ant", "zebra"], ["a", 1])
        index.remove([0])
        files.add(saved(index, statistics=statistics))
    assert len(files) == 1


def test_a_crafted_rule_for_unknown_terms_gives_an_index_or_a_value_error():
    data = saved(make(TextVectorizer(max_df=1)), statistics=False)
    arrays = arrays_of(data)
    for name in "unknown.idf", "unknown.common_hashes", "unknown.longest_common":
        with pytest.raises(ValueError, match="altered"):
            loaded(with_arrays(data, {k: v for k, v in arrays.items() if k != name}))
        for array in spoilt(arrays[name]):
            try:
                index = loaded(with_arrays(data, arrays | {name: array}))
            except ValueError:
                continue
            assert np.isfinite(index.search(QUERIES)["score"]).all()


def test_the_hash_of_a_common_term_never_changes():
    # SipHash-2-4 of no bytes, under a key of zeros.
    index = Index([["", "a"], ["", "b"]], TextVectorizer(analyzer=list, max_df=1))
    _, arrays = index._collection.fixed_state()
    assert arrays["unknown.common_hashes"].tolist() == [0x1E924B9D737700D7]

"""An index knows its documents by the user's own ids, and replaces them in one step."""

import json
import pickle
import threading

import numpy as np
import pytest
from rapidtfidf import BM25Vectorizer, Index, TextVectorizer

from support.crafted_files import arrays_of, loaded, saved, spoilt, with_arrays

TEXTS, IDS = ["red fox", "grey fox", "grey owl", "old fox"], ["a", 7, "7", 2**70]


@pytest.fixture(params=[BM25Vectorizer(), TextVectorizer(), TextVectorizer().fit(TEXTS)], ids=repr)
def index(request):
    return Index(TEXTS, request.param, ids=IDS)


def found(index, query="fox owl", **options):
    hits = index.search(query, None, **options)
    return dict(sorted(zip(hits["document"].tolist(), hits["id"].tolist(), strict=True)))


def test_hits_have_their_ids_in_every_copy(index):
    for each in index, loaded(saved(index)), pickle.loads(pickle.dumps(index)):
        assert found(each) == dict(enumerate(IDS))
        assert each.search("zebra")["id"].tolist() == []
    assert "id" not in Index(TEXTS).search("fox")


def test_an_id_that_is_there_is_replaced(index):
    assert index.add(["red owl", "fox"], ids=np.array([7, 8])).tolist() == [4, 5]
    assert (len(index), found(index)) == (5, {0: "a", 2: "7", 3: 2**70, 4: 7, 5: 8})


def test_ids_remove_and_filter(index):
    index.remove(ids="a")
    index.remove(ids={"7"})
    assert found(index) == {1: 7, 3: 2**70}
    index.add(["fox"], ids=["a"])
    assert found(index, ids=["a", 7, "gone", 7]) == {1: 7, 4: "a"}
    assert found(index, ids=["a", 7], where=[True] * 4 + [False]) == {1: 7}
    assert found(index, ids=[]) == {}


def test_a_document_without_an_id_has_none():
    index = Index(["fox"])
    index.add(["fox"], ids=["b"])
    index.add(["fox"])
    assert found(index) == found(loaded(saved(index))) == {0: None, 1: "b", 2: None}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda index: index.add(["fox", "hen"], ids=["x", "x"]), "'x' is repeated"),
        (lambda index: index.add(["fox", "hen"], ids=["a"]), "one for each"),
        (lambda index: index.add(["fox", "hen"], ids=["a", None]), "row 1 has None"),
        (lambda index: index.add(["fox", "hen"], ids={"a", "b"}), "in order"),
        (lambda index: index.add(["fox", 5], ids=["a", "b"]), "row 1"),
        (lambda index: index.remove(ids=["a", 8]), "no id 8"),
        (lambda index: index.remove([0], ids=["a"]), "either rows or ids"),
        (lambda index: index.remove(), "either rows or ids"),
        (lambda _: Index(TEXTS).search("fox", ids=[0]), "has no ids"),
    ],
)
def test_a_refused_change_leaves_the_index_as_it_was(index, call, cause):
    before = saved(index)
    with pytest.raises((TypeError, ValueError), match=cause):
        call(index)
    assert saved(index) == before


def test_an_id_is_replaced_only_under_its_own_key():
    index = Index(["fox"], keys=["ours"], ids=["a"])
    with pytest.raises(ValueError, match="'a' is held under another key"):
        index.add(["owl", "fox"], ["theirs"] * 2, ["b", "a"])
    index.add(["owl"], ["ours"], ["a"])
    assert found(index, keys="ours") == {1: "a"}
    assert found(index, keys="theirs", ids=["a"]) == {}


def test_a_removed_id_leaves_no_trace():
    index = Index(["fox", "fox"], ids=["xyzzy", "b"])
    index.remove(ids=["xyzzy"])
    assert b"xyzzy" not in saved(index) + pickle.dumps(index)


def test_the_ids_of_an_earlier_format_stand_for_all_their_rows():
    data, names = saved(Index(["fox"] * 6)), ["a", None, "a", 1.5, True, 7]
    older = {"names": np.frombuffer(json.dumps(names).encode(), np.uint8)} | arrays_of(data)
    index = loaded(with_arrays(data, older))
    assert found(index) == found(loaded(saved(index))) == dict(enumerate(names))
    index.add(["fox"], ids=["a"])
    assert found(index, ids=["a", 7]) == {5: 7, 6: "a"}


@pytest.mark.parametrize("name", ["row_ids", "id_text", "id_lengths"])
def test_crafted_ids_give_an_index_or_a_value_error(name):
    data, refused = saved(Index(TEXTS, ids=IDS)), 0
    for array in spoilt(arrays_of(data)[name]):
        try:
            found(loaded(with_arrays(data, arrays_of(data) | {name: array})))
        except ValueError:
            refused += 1
    assert refused


def test_a_reader_sees_each_id_exactly_once_beside_a_writer(index):
    def replace():
        for nth in range(600):
            index.add(["fox"], ids=[IDS[nth % 4]])

    (writer := threading.Thread(target=replace)).start()
    try:
        while writer.is_alive():
            assert sorted(found(index, ids=IDS).values(), key=IDS.index) == IDS
    finally:
        writer.join()


@pytest.mark.parametrize(
    "params",
    [{"analyzer": list}, {"analyzer": lambda tokens: [it.lower() for it in tokens]}],
    ids=["list", "lower"],
)
@pytest.mark.parametrize("query", [["a", "fox"], "fox", np.array(["red", "fox"])])
def test_the_tokens_of_one_query_are_not_taken_for_queries(params, query):
    index = Index(map(str.split, TEXTS), BM25Vectorizer(**params))
    with pytest.raises(TypeError, match=r"\[tokens\]"):
        index.search(query)
    assert index.search([["a", "red"]])["document"].tolist() == [0]


def test_characters_may_be_the_tokens():
    assert len(Index(TEXTS, BM25Vectorizer(analyzer=list)).search(["xf"])["score"]) == 3


def test_an_analyzer_may_take_both_lists_and_text():
    either = BM25Vectorizer(analyzer=lambda it: it.split() if isinstance(it, str) else it)
    assert len(Index([text.split() for text in TEXTS], either).search(["a", "fox"])["score"]) == 3

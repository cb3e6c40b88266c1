"""An index comes back whole from a file or a pickle, and a damaged file gets a ValueError."""

import os
import pickle
import random
from contextlib import suppress

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    Index,
    TextVectorizer,
    TfidfVectorizer,
)

from support.crafted_files import (
    arrays_of,
    edited,
    loaded,
    saved,
    sealed,
    spoilt,
    with_arrays,
)
from support.generated import numbered

DOCUMENTS = ["xyzzy red", "The red foxes ran", "the red hen, the café", "", "a fox \ud800\0 a hen"]
KEYS = ["plugh", 1, "1", "\ud800\0", 1]

VECTORIZERS = [
    BM25Vectorizer(stemmer="english", k1=np.float32(1.1)),
    BM25Vectorizer().fit(DOCUMENTS[1:3]),
    TextVectorizer(min_df=2, order="first_seen", tf="log_average"),
    TextVectorizer(vocabulary=["red", "owl", "hen"]),
    TextVectorizer().partial_fit(DOCUMENTS[1:3]),
    TfidfVectorizer(ngram_range=(1, 2), max_features=6, dtype=np.float32),
    TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3)).fit(DOCUMENTS[1:]),
    CountVectorizer(),
    HashingVectorizer(n_features=8),
]


def make(vectorizer, keys=None):
    index = Index(DOCUMENTS, vectorizer, keys=keys)
    index.remove([0])
    return index


def life_of(index, keys=None):
    """All that it answers, now and after changes that bring in new terms and pruned ones."""

    def answers():
        found = (
            index.search(DOCUMENTS, keys=keys),
            index.search(DOCUMENTS, threshold=0.8, keys=keys),
        )
        if isinstance(index.vectorizer, BM25Vectorizer):
            return len(index), found
        return len(index), found, index.pairs(), index.duplicates(0.3)

    before, rows = answers(), index.add(["red owl ran", "café owl"], keys and [1, "new"])
    index.remove(rows[1:])
    return before, rows, answers()


@pytest.mark.parametrize("keys", [None, KEYS])
@pytest.mark.parametrize("vectorizer", VECTORIZERS, ids=repr)
def test_an_index_comes_back_whole_and_saves_to_the_same_bytes(vectorizer, keys, tmp_path):
    index, path = make(vectorizer, keys), tmp_path / "index"
    index.save(path, statistics=True)
    copies = rapidtfidf.load(path), pickle.loads(pickle.dumps(index))
    expected = life_of(index, keys)
    for again in copies:
        assert type(again) is Index
        assert type(again.vectorizer) is type(vectorizer)
        assert again.vectorizer.get_params() == vectorizer.get_params()
        assert saved(again, statistics=True) == path.read_bytes()
        with pytest.raises(IndexError):
            again.remove([0])
        np.testing.assert_equal(life_of(again, keys), expected)


@pytest.mark.parametrize("keys", [None, KEYS])
@pytest.mark.parametrize("n_rows", [0, 5])
def test_an_index_without_documents_comes_back(n_rows, keys):
    index = Index(DOCUMENTS[:n_rows], TextVectorizer(), keys=keys and keys[:n_rows])
    index.remove(range(n_rows))
    np.testing.assert_equal(life_of(loaded(saved(index)), keys), life_of(index, keys))


def test_large_counts_and_many_terms_come_back():
    documents = [*numbered(300), "red " * 70_000 + "hen " * 300, " ".join(map(str, range(70_000)))]
    index = Index(documents, CountVectorizer())
    np.testing.assert_equal(loaded(saved(index)).search(documents), index.search(documents))


def test_the_bytes_depend_on_neither_the_threads_nor_the_searches():
    documents, files = numbered(6000), []
    for threads in 1, 4:
        with rapidtfidf.threads(threads):
            index = Index(documents)
            files.append(saved(index))
            index.search("word7")
            files.append(saved(index))
    assert len(set(files)) == 1


@pytest.mark.parametrize("dump", [saved, pickle.dumps])
@pytest.mark.parametrize("kind", [BM25Vectorizer, TfidfVectorizer])
def test_a_removed_document_leaves_no_trace(kind, dump):
    index = Index(DOCUMENTS, kind())
    assert b"xyzzy" in dump(index)
    index.remove([0])
    assert b"xyzzy" not in dump(index)
    assert b"The red foxes" not in dump(index)


def test_a_newer_version_is_called_one():
    index = make(None)
    newer = edited(saved(index), lambda header: header["__metadata__"].update(version="99"))
    with pytest.raises(ValueError, match="version 99, from a newer rapidtfidf"):
        loaded(newer)


def test_other_stems_get_a_warning():
    data = saved(make(VECTORIZERS[0]))
    with pytest.warns(UserWarning, match="Snowball '1999'"):
        loaded(edited(data, lambda header: header["__metadata__"].update(snowball="1999")))


def test_a_callable_is_referred_to_pickle(tmp_path):
    index = make(TextVectorizer(analyzer=str.rsplit))
    with pytest.raises(ValueError, match=r"analyzer is a callable.*pickle"):
        index.save(tmp_path / "index")
    assert not list(tmp_path.iterdir())
    np.testing.assert_equal(life_of(pickle.loads(pickle.dumps(index))), life_of(index))


def test_a_failed_save_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    make(None).save(tmp_path / "index")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        Index(["owl"]).save(tmp_path / "index")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [saved(make(None))]


def test_every_truncation_and_every_changed_byte_is_called_one():
    data = saved(make(None, KEYS))
    for at in range(len(data)):
        with pytest.raises(ValueError, match="truncated"):
            loaded(data[:at])
        with pytest.raises(ValueError, match="altered"):
            loaded(data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :])


def is_refused(data, keys):
    """What is not refused must be usable, though other keys or terms may make a call fail."""
    try:
        index = loaded(data)
    except ValueError:
        return True
    with suppress(ValueError):
        life_of(index, keys)
        saved(index, statistics=True)
    return False


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("vectorizer", [VECTORIZERS[n] for n in (1, 2, 3, 8)], ids=repr)
def test_crafted_arrays_give_an_index_or_a_value_error(vectorizer):
    data = saved(make(vectorizer, KEYS), statistics=True)
    arrays = arrays_of(data)
    assert saved(loaded(with_arrays(data, arrays)), statistics=True) == data
    for name in list(arrays)[:-1]:
        without = {other: array for other, array in arrays.items() if other != name}
        crafted = [without, *(arrays | {name: array} for array in spoilt(arrays[name]))]
        refusals = [is_refused(with_arrays(data, each), KEYS) for each in crafted]
        assert any(refusals), name


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("vectorizer", [VECTORIZERS[n] for n in (0, 5, 6)], ids=repr)
def test_seeded_damage_behind_a_right_checksum_gives_an_index_or_a_value_error(vectorizer):
    data, rng, refused = saved(make(vectorizer, KEYS), statistics=True), random.Random(0), 0
    end = 8 + int.from_bytes(data[:8], "little")
    for _ in range(250):
        parts = [bytearray(data[8:end]), bytearray(data[end:])]
        part = rng.choice(parts)
        part[rng.randrange(len(part))] = rng.choice(b'\0\1\2\xff\x80019-e"[{,')
        refused += is_refused(sealed(*parts), KEYS)
    assert 0 < refused < 250

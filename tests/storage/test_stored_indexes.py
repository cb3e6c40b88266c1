"""Indexes that a release wrote open in every later one.

Nothing under stored/ may change. A new format gets a new folder: run this file with its name.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import BM25Vectorizer, HashingVectorizer, Index, TextVectorizer, TfidfVectorizer

from support.stored import unpickled

STORED = Path(__file__).parents[1] / "stored"
DOCUMENTS = ["The red foxes ran, and ran", "a grey owl", "the red hen, the café", "a hen 東京都"]
KEYS = ["a", 1, "a", "1"]
IDS = ["fox", "owl", 7, "7"]


def observed(index, keys):
    """What it finds as it is, and after a change."""
    size, found = len(index), [index.search(DOCUMENTS, keys=keys)]
    rows = index.add(["the café owl ran"], keys and keys[:1])
    index.remove([2])
    found.append(index.search(DOCUMENTS, keys=keys))
    tables = {name: [x for table in found for x in table[name].tolist()] for name in found[0]}
    kind = type(index.vectorizer).__name__
    return {"class": kind, "keys": keys, "size": size, "added": rows.tolist()} | tables


@pytest.mark.parametrize("suffix", [".index", ".pickle"])
@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/indexes/*.json")), ids=lambda p: f"{p.parts[-3]}-{p.stem}"
)
def test_a_stored_index_finds_what_it_found(path, suffix):
    file, expected = path.with_suffix(suffix), json.loads(path.read_text())
    index = rapidtfidf.load(file) if suffix == ".index" else unpickled(file)
    found = observed(index, expected["keys"])
    np.testing.assert_allclose(found.pop("score"), expected.pop("score"), rtol=1e-6)
    assert found == expected


def store(folder):
    indexes = {
        "bm25": (BM25Vectorizer(stemmer="english", segmenter="script"), None),
        "keyed": (TextVectorizer(min_df=2, order="first_seen"), KEYS),
        "ids": (BM25Vectorizer(), KEYS),
        "fixed": (TextVectorizer(vocabulary=["red", "owl", "hen"]), None),
        "fitted": (TfidfVectorizer(ngram_range=(1, 2), dtype=np.float32).fit(DOCUMENTS), None),
        "hashing": (HashingVectorizer(n_features=64, analyzer="char_wb"), None),
        "folded": (
            BM25Vectorizer(
                normalize="fold",
                strip_accents="unicode",
                segmenter="script_unigrams",
                stop_words="german",
                stemmer="german",
            ),
            None,
        ),
    }
    folder.mkdir(parents=True)
    for name, (vectorizer, keys) in indexes.items():
        index = Index(DOCUMENTS, vectorizer, keys=keys, ids=IDS if name == "ids" else None)
        index.remove([1])
        index.save(folder / f"{name}.index", statistics=True if name == "keyed" else None)
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(index, 5))
        (folder / f"{name}.json").write_text(json.dumps(observed(index, keys)) + "\n")


if __name__ == "__main__":
    store(STORED / sys.argv[1] / "indexes")

"""Files and pickles that a release wrote open in every later one.

Nothing under stored/ may change. A new format gets a new folder: run this file with its name.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    TextVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)

STORED = Path(__file__).parents[1] / "stored"
DOCUMENTS = ["The red foxes ran, and ran", "the red hen, the café", "a fox and a hen 東京都"]
COUNTS = [[3, 0, 1], [2, 0, 0], [0, 4, 1]]


def opened(path, suffix):
    file = path.with_suffix(suffix)
    return rapidtfidf.load(file) if suffix == ".model" else pickle.loads(file.read_bytes())


def observed(estimator):
    data = COUNTS if isinstance(estimator, TfidfTransformer) else [*DOCUMENTS, "red owl"]
    matrix = estimator.transform(data)
    params = estimator.get_params() | {"dtype": matrix.dtype.name}
    facts = {name: getattr(estimator, name, None) for name in ("vocabulary_", "n_documents_")}
    facts |= {
        "class": type(estimator).__name__,
        "df_": np.array(getattr(estimator, "df_", [])).tolist(),
    }
    return json.loads(
        json.dumps({"facts": facts, "params": params, "rows": matrix.toarray().tolist()})
    )


@pytest.mark.parametrize("suffix", [".model", ".pickle"])
@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.json")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_a_stored_model_gives_what_it_gave(path, suffix):
    found, expected = observed(opened(path, suffix)), json.loads(path.read_text())
    assert found["facts"] == expected["facts"]
    assert found["params"].items() >= expected["params"].items()
    np.testing.assert_allclose(found["rows"], expected["rows"], rtol=1e-12)


@pytest.mark.parametrize("suffix", [".model", ".pickle"])
@pytest.mark.parametrize("path", sorted(STORED.glob("*/*stream.json")), ids=lambda path: path.stem)
def test_a_stored_job_can_be_resumed(path, suffix):
    resumed, batch = opened(path, suffix), ["the café owl"]
    whole = type(resumed)(**resumed.get_params()).fit(DOCUMENTS + batch)
    assert observed(resumed.partial_fit(batch)) == observed(whole)


def test_every_estimator_is_stored():
    stored = {type(rapidtfidf.load(path)).__name__ for path in STORED.glob("1/*.model")}
    assert stored == {name for name in rapidtfidf.__all__ if name.endswith(("izer", "former"))}


def store(folder):
    models = {
        "count": CountVectorizer(vocabulary={"red": 1, "the hen": 0}, ngram_range=(1, 2)).fit(
            DOCUMENTS
        ),
        "tfidf": TfidfVectorizer(stop_words=["the"], dtype=np.float32, norm="l1").fit(DOCUMENTS),
        "hashing": HashingVectorizer(n_features=8, analyzer="char_wb"),
        "transformer": TfidfTransformer(sublinear_tf=True).fit(COUNTS),
        "text": TextVectorizer(tf="log", stemmer="english", order="first_seen").fit(DOCUMENTS),
        "bm25": BM25Vectorizer(k1=1.2, segmenter="script").fit(DOCUMENTS),
        "stream": TextVectorizer(min_df=2, order="first_seen").partial_fit(DOCUMENTS),
        "fixed-stream": BM25Vectorizer(vocabulary=["red", "owl"]).partial_fit(DOCUMENTS),
    }
    folder.mkdir()
    for name, model in models.items():
        model.save(folder / f"{name}.model")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model, 5))
        (folder / f"{name}.json").write_text(json.dumps(observed(model)) + "\n")


if __name__ == "__main__":
    store(STORED / sys.argv[1])

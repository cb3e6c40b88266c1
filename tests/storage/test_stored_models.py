"""Files and pickles that a release wrote open in every later one.

Nothing under stored/ may change. A new format gets a new folder: run this file with its name,
and with tests/ on PYTHONPATH.
A folder such as `3-windows` was written on that platform, and the others on Linux x86-64.
"""

import json
import pickle
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import (
    BM25Vectorizer,
    Cleaner,
    CountVectorizer,
    HashingVectorizer,
    TextVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)

from support.stored import unpickled

STORED = Path(__file__).parents[1] / "stored"
DOCUMENTS = ["The red foxes ran, and ran", "the red hen, the café", "a fox and a hen 東京都"]
# Each setting of the second format gives other terms for these.
SPELLINGS = [
    "Die Straße und der Ver\xadtrag, daß STRASSE ﬁle ＡＢＣ",
    "informações informação tie\u0302\u0301ng tiếng İstanbul IŞIK ışık",
    "我的猫 バス パス Running runs",
]
COUNTS = [[3, 0, 1], [2, 0, 0], [0, 4, 1]]


def opened(path, suffix):
    file = path.with_suffix(suffix)
    return rapidtfidf.load(file) if suffix == ".model" else unpickled(file)


def plain(value):
    if isinstance(value, Cleaner):
        return list(map(value, DOCUMENTS + SPELLINGS))
    return value.__name__ if callable(value) else sorted(value)


def observed(estimator, extra=()):
    texts = [*DOCUMENTS, "red owl", *extra]
    data = COUNTS if isinstance(estimator, TfidfTransformer) else texts
    matrix = estimator.transform(data)
    params = estimator.get_params() | {"dtype": matrix.dtype.name}
    facts = {name: getattr(estimator, name, None) for name in ("vocabulary_", "n_documents_")}
    facts |= {
        "class": type(estimator).__name__,
        "df_": np.array(getattr(estimator, "df_", [])).tolist(),
    }
    found = {"facts": facts, "params": params, "rows": matrix.toarray().tolist(), "extra": extra}
    return json.loads(json.dumps(found, default=plain))


@pytest.mark.parametrize("suffix", [".model", ".pickle"])
@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.json")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_a_stored_model_gives_what_it_gave(path, suffix):
    expected = json.loads(path.read_text())
    found = observed(opened(path, suffix), expected.get("extra", ()))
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


def first_models():
    return {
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


def second_models():
    folding = {"normalize": "fold", "strip_accents": "unicode"}
    vectorizers = {
        "nfc": TextVectorizer(normalize="nfc"),
        "fold": BM25Vectorizer(stemmer="portuguese", **folding),
        "fold-turkish": TextVectorizer(normalize="fold", stemmer="turkish"),
        "fold-characters": TextVectorizer(analyzer="char", lowercase=False, **folding),
        "fold-fixed": TextVectorizer(vocabulary=["Running", "Cafés"], stemmer="english", **folding),
        "unigrams": BM25Vectorizer(segmenter="script_unigrams", stop_words=["的"]),
        "stop-list": TextVectorizer(stop_words="german"),
        "stop-set": TextVectorizer(stop_words=frozenset({"the", "und"})),
    }
    models = {name: each.fit(DOCUMENTS + SPELLINGS) for name, each in vectorizers.items()}
    stream = TextVectorizer(stop_words="german", segmenter="script_unigrams", **folding)
    return models | {"fold-stream": stream.partial_fit(DOCUMENTS)}


def third_models():
    clean = Cleaner().replace(re.compile(r"(\w)OXE", re.I), r"\1ox ").lower()
    vectorizers = {
        "cleaner": TfidfVectorizer(preprocessor=clean.remove_words(["the"]).stem("english")),
        "split": TextVectorizer(tokenizer=str.split, token_pattern=None),
        "findall": CountVectorizer(
            tokenizer=re.compile("[a-n]+", re.I).findall, token_pattern=None
        ),
    }
    return {name: each.fit(DOCUMENTS + SPELLINGS) for name, each in vectorizers.items()}


def store(folder, models):
    folder.mkdir(exist_ok=True)
    for name, model in models.items():
        with open(folder / f"{name}.json", "x") as file:
            print(json.dumps(observed(model, SPELLINGS)), file=file)
        model.save(folder / f"{name}.model", **({"statistics": True} if "stream" in name else {}))
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model, 5))


if __name__ == "__main__":
    store(STORED / sys.argv[1], first_models() | second_models() | third_models())

"""What a release stored keeps its analysis, whatever the defaults and the rules have become.

Nothing under stored/ may change. To add a release's files, run this file with the name of a folder.
"""

import io
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import BM25Vectorizer, Index, TextVectorizer

from support.stored import unpickled

STORED = Path(__file__).parents[1] / "stored"
DOCUMENTS = [
    "Łódź and Ørsted doesn't sell Acme™ vitamin D, we've agreed",
    "Für über FUR cre\u0300me brûlée, 1½ The running C++",
    "今天北京的天气很好 नमस्ते दुनिया バス パス",
]
LATER = ["Łódź Lodz acme Acme™ für fur ve doesn 天气 的 D agreed agr runs crème C#"]
FOLDING = {"normalize": "fold", "strip_accents": "unicode"}
SETTINGS = {
    "default": {},
    "fold": FOLDING,
    "fold-characters": FOLDING | {"analyzer": "char"},
    "english": {"stop_words": "english"},
    "german": {"stop_words": "german", "strip_accents": "unicode"},
    "listed": {"stop_words": ["The", "doesn't"]},
    "fixed-fold": {"vocabulary": ["agre", "Running"], "stemmer": "english", "normalize": "fold"},
    "fixed-stemmed": {"vocabulary": ["agre", "running", "Acme"], "stemmer": "english"},
    "pattern-and-script": {"token_pattern": r"\w+[+#]*", "segmenter": "script"},
}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def observed(stored):
    """What it gives as it is, and after more documents."""
    if isinstance(stored, Index):
        before = stored.search(DOCUMENTS + LATER)
        stored.add(LATER)
        after = stored.search(DOCUMENTS + LATER)
        return [list(stored.vectorizer.vocabulary_), [*before["score"], *after["score"]]]
    if callable(stored):
        return [[stored(text) for text in DOCUMENTS + LATER], []]
    before = stored.transform(LATER).toarray()[0]
    after = stored.partial_fit(LATER).transform(LATER).toarray()[0]
    return [[list(stored.vocabulary_), stored.build_analyzer()(LATER[0])], [*before, *after]]


def saved_again(stored):
    stored.save(buffer := io.BytesIO())
    return rapidtfidf.load(io.BytesIO(buffer.getvalue()))


def pickled_again(stored):
    return pickle.loads(pickle.dumps(stored))


@pytest.mark.parametrize(
    "path",
    sorted(path for path in STORED.glob("*/analysis/*") if path.suffix != ".json"),
    ids=lambda path: f"{path.parts[-3]}-{path.name}",
)
def test_the_terms_are_those_that_the_release_gave(path):
    def opened():
        is_pickle = path.suffix == ".pickle"
        return unpickled(path) if is_pickle else rapidtfidf.load(path)

    terms, values = json.loads(path.with_name("expected.json").read_text())[path.stem]
    copies = [opened(), pickled_again(opened())]
    if not path.stem.startswith("step"):
        copies.append(saved_again(opened()))
    for stored in copies:
        found = observed(stored)
        assert found[0] == terms
        np.testing.assert_allclose(found[1], values, rtol=1e-12)


@pytest.mark.parametrize("name", ["model-fold.model", "model-fold.pickle"])
def test_a_new_fit_gets_the_present_rules(name):
    path = STORED / "2/analysis" / name
    old = rapidtfidf.load(path) if path.suffix == ".model" else unpickled(path)
    assert old.build_analyzer()("Łódź") == ["łodz"]
    assert list(old.fit(["Łódź"]).vocabulary_) == old.build_analyzer()("Łódź") == ["lodz"]


def store(folder):
    folder.mkdir(parents=True)
    records = {}
    for name, settings in SETTINGS.items():
        objects = {
            f"model-{name}": TextVectorizer(**settings).partial_fit(DOCUMENTS),
            f"index-{name}": Index(DOCUMENTS, BM25Vectorizer(**settings)),
            f"step-{name}": BM25Vectorizer(**settings).build_analyzer(),
        }
        for stem, stored in objects.items():
            (folder / f"{stem}.pickle").write_bytes(pickle.dumps(stored, 5))
            if not callable(stored):
                stored.save(folder / f"{stem}.{stem.partition('-')[0]}")
            records[stem] = observed(stored)
    lines = (f"{json.dumps(name)}: {json.dumps(record)}" for name, record in records.items())
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    store(STORED / sys.argv[1] / "analysis")

"""A stored model goes on spelling words as it did when it was fitted."""

import pickle
import re
from pathlib import Path

import pytest
import rapidtfidf
from rapidtfidf import Index, TextVectorizer, _core
from rapidtfidf._analysis.stop_words import stop_list

from support.comparison import assert_same_matrix
from support.crafted_files import loaded, saved, sealed
from support.spelling import SETTINGS, mixed_documents

pytestmark = pytest.mark.filterwarnings("error")

DOCUMENTS = mixed_documents(30)
FIRST_FORMAT = Path(__file__).parents[1] / "stored/1"
every_store = pytest.mark.parametrize(
    ("dump", "load"), [(saved, loaded), (pickle.dumps, pickle.loads)], ids=["file", "pickle"]
)


@every_store
@pytest.mark.parametrize("name", SETTINGS)
def test_a_model_comes_back(name, dump, load):
    vectorizer = TextVectorizer(**SETTINGS[name])
    expected, back = vectorizer.fit_transform(DOCUMENTS), load(dump(vectorizer))
    assert_same_matrix(back.transform(DOCUMENTS), expected)
    assert_same_matrix(back.fit_transform(DOCUMENTS), expected)


@every_store
def test_a_fixed_vocabulary_is_not_stemmed_again(dump, load):
    vectorizer = TextVectorizer(normalize="fold", stemmer="english", vocabulary=["Agreed"])
    back = load(dump(vectorizer.partial_fit(["agreed"])))
    assert back.vocabulary_ == back.partial_fit(["agrees"]).vocabulary_ == {"agreed": 0}
    assert back.df_.tolist() == [2]
    assert back.fit_transform(["agrees"]).nnz == 1
    index = load(dump(Index(["cat", "agreed"], TextVectorizer(**vectorizer.get_params()))))
    index.add(["agrees"])
    assert index.search("agreeing")["document"].tolist() == [1, 2]


@pytest.fixture
def change_the_lists(monkeypatch):
    def change():
        monkeypatch.setattr(_core, "stop_list", lambda language: ["hund"])
        stop_list.cache_clear()
        assert TextVectorizer(stop_words="german").build_analyzer()("Hund und") == ["und"]

    yield change
    stop_list.cache_clear()


@every_store
def test_a_later_stop_list_changes_no_stored_model(dump, load, change_the_lists):
    settings, documents = {"stop_words": "german", "ngram_range": (1, 2)}, ["Hund und Katze"]
    vectorizer = TextVectorizer(**settings).fit(documents)
    expected = vectorizer.transform(documents)
    model, index = dump(vectorizer), dump(Index(documents, TextVectorizer(**settings)))
    change_the_lists()
    assert_same_matrix(load(model).transform(documents), expected)
    index = load(index)
    index.add(["der Hund"])
    assert index.search(["und der", "Hund"])["query"].tolist() == [1, 1]


@every_store
@pytest.mark.parametrize(
    "fit", [TextVectorizer.partial_fit, lambda vectorizer, documents: Index(documents, vectorizer)]
)
def test_another_snowball_brings_a_warning_however_often_it_is_stored(fit, dump, load, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(_core, "SNOWBALL_VERSION", "2020-01-01")
        data = dump(fit(TextVectorizer(stemmer="english"), DOCUMENTS))
    for _ in range(3):
        with pytest.warns(UserWarning, match="Snowball '2020-01-01'"):
            stored = load(data)
        (stored.add if isinstance(stored, Index) else stored.partial_fit)(["foxes"])
        data = dump(stored)


@pytest.mark.parametrize(
    "fit", [TextVectorizer.fit, lambda vectorizer, documents: Index(documents, vectorizer)]
)
def test_another_version_of_unicode_brings_a_warning(fit):
    data = saved(fit(TextVectorizer(normalize="fold"), DOCUMENTS))
    end = 8 + int.from_bytes(data[:8], "little")
    with pytest.warns(UserWarning, match=r"Unicode '15\.1\.0'"):
        loaded(sealed(re.sub(rb"(forms\W+)16\.0", rb"\g<1>15.1", data[8:end]), data[end:]))


@pytest.mark.parametrize("name", ["text.pickle", "bm25.pickle", "stream.pickle", "text.model"])
def test_a_model_from_before_normalize_has_it_frozen(name):
    path = FIRST_FORMAT / name
    old = rapidtfidf.load(path) if path.suffix == ".model" else pickle.loads(path.read_bytes())
    assert old.get_params()["normalize"] is None
    old.set_params(normalize="fold")
    assert old.transform(["ＲＥＤ"]).nnz == 0
    assert old.fit(["red", "red"]).transform(["ＲＥＤ"]).nnz == 1

"""Stop words and fixed vocabularies match the text, however that is spelt and stemmed."""

import pickle

import dask
import dask.bag
import pytest
import rapidtfidf.dask
from hypothesis import given
from hypothesis import strategies as st
from rapidtfidf import ENGLISH_STOP_WORDS, BM25Vectorizer, Index, TextVectorizer

from support.comparison import assert_same_matrix
from support.crafted_files import loaded, saved
from support.spelling import nfd

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("kind", [TextVectorizer, BM25Vectorizer])
COUNTS = {"idf": None, "norm": None}


def terms(vectorizer, text):
    found = set(vectorizer.fit([text]).vocabulary_)
    assert set(vectorizer.build_analyzer()(text)) == found
    return found


@both
@pytest.mark.parametrize("normalize", ["auto", None, "nfc", "fold"])
@pytest.mark.parametrize("strip_accents", [None, "unicode", "ascii"])
@pytest.mark.parametrize("stop_words", ["german", ["FÜR", "Über", "Daß"]])
def test_a_stop_list_is_spelt_as_the_text_is(kind, normalize, strip_accents, stop_words):
    vectorizer = kind(stop_words=stop_words, normalize=normalize, strip_accents=strip_accents)
    assert terms(vectorizer, "Für über daß Hunde") == {"hunde"}


@both
def test_a_stop_list_goes_through_the_users_preprocessor(kind):
    assert terms(kind(stop_words="german", preprocessor=str.upper), "für Hunde") == {"HUNDE"}


@both
@pytest.mark.parametrize(
    ("stop_words", "text"),
    [
        ("hindi", "और के लिए"),
        ("tamil", "ஒரு மற்றும்"),
        ("nepali", "पनि"),
        (["的", "了"], "的 了"),
        (["และ"], "และ"),
        (["aujourd'hui"], "Aujourd’hui aujourd'hui"),
        ("english", "It doesn't, we've, they’ll, you're, isn’t, don't, he's"),
        (ENGLISH_STOP_WORDS | {"said"}, "We've said it doesn't"),
    ],
)
def test_a_list_works_by_default(kind, stop_words, text):
    assert terms(kind(stop_words=stop_words), f"{text} zebra") == {"zebra"}


@both
def test_han_stop_words_match_within_a_clause(kind):
    found = terms(kind(stop_words=["的", "我们", "为什么"]), "为什么我们的猫")
    assert "猫" in found
    assert found.isdisjoint(["的", "我们", "为什", "什么"])


def test_contractions_go_whole_where_the_pattern_keeps_them_whole():
    vectorizer = TextVectorizer(stop_words="english", token_pattern=r"[\w'’]+")
    assert terms(vectorizer, "I'm sure it won’t, doesn't") == {"sure"}


def test_contractions_take_no_word_with_them():
    found = terms(BM25Vectorizer(stop_words="english"), "Spain won a haven, vitamin D, size M")
    assert found >= {"won", "haven", "d", "m"}


def test_a_phrase_does_not_stop_its_words():
    with pytest.warns(UserWarning, match="inconsistent"):
        assert terms(TextVectorizer(stop_words=["new york"]), "New York") == {"new", "york"}


DOCUMENTS = ["They agreed on Universities", "A university agrees", "Informações: cafés, agreed"]
SPELLINGS = [{}, {"normalize": None}, {"normalize": "fold", "strip_accents": "unicode"}]


@both
@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("stemmer", ["english", "portuguese", None])
def test_the_terms_of_another_model_give_its_matrix(kind, spelling, stemmer):
    settings = spelling | {"stemmer": stemmer, "ngram_range": (1, 2)}
    other = kind(**settings).fit(DOCUMENTS)
    for vocabulary in other.get_feature_names_out(), other.vocabulary_:
        fixed = kind(vocabulary=vocabulary, **settings)
        assert_same_matrix(fixed.fit_transform(DOCUMENTS), other.transform(DOCUMENTS))
        assert fixed.vocabulary_ == other.vocabulary_


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("stage", [{}, {"tokenizer": str.split, "token_pattern": None}])
def test_whole_words_match_by_their_stems_on_every_route(spelling, stage):
    def new():
        words = ["agreeing", "University", "on universities"]
        settings = {"stemmer": "english", "ngram_range": (1, 2), "vocabulary": words}
        return TextVectorizer(**settings, **COUNTS, **spelling, **stage)

    expected = [[1, 1, 1], [1, 1, 0], [1, 0, 0]]
    assert new().fit_transform(DOCUMENTS).toarray().tolist() == expected
    with dask.config.set(scheduler="synchronous"):
        on_dask = rapidtfidf.dask.fit(new(), dask.bag.from_sequence(DOCUMENTS, npartitions=2))
    streamed = new().partial_fit(DOCUMENTS[:1])
    copy = pickle.loads(pickle.dumps(streamed)) if stage else loaded(saved(streamed))
    for fitted in new().fit(DOCUMENTS), on_dask, copy.partial_fit(DOCUMENTS[1:]):
        assert fitted.transform(DOCUMENTS).toarray().tolist() == expected
        assert fitted.df_.tolist() == [3, 2, 1]
    assert Index(DOCUMENTS, new()).search("agree")["document"].tolist() == [0, 1, 2]
    assert new().fit(DOCUMENTS).keywords(["it agrees"])["word"].tolist() == ["agrees"]


WORDS = st.sampled_from(["agreed", "agre", "agr", "agrees", "run", "runs", "running", "fox"])


@given(st.lists(WORDS, min_size=1, unique=True), WORDS)
def test_a_token_goes_to_its_stem_or_else_to_the_first_entry_with_that_stem(vocabulary, token):
    analyze = TextVectorizer(stemmer="english").build_analyzer()
    equal = [at for at, entry in enumerate(vocabulary) if [entry] == analyze(token)]
    alike = [at for at, entry in enumerate(vocabulary) if analyze(entry) == analyze(token)]
    vectorizer = TextVectorizer(stemmer="english", vocabulary=vocabulary)
    assert vectorizer.fit_transform([token]).indices.tolist() == (equal or alike)[:1]


@both
@pytest.mark.parametrize(
    ("entry", "settings"),
    [
        ("Café", {}),
        (nfd("café"), {}),
        ("café", {"strip_accents": "ascii", "normalize": None}),
        ("FÉ", {"analyzer": "char", "ngram_range": (2, 2)}),
    ],
)
def test_an_entry_keeps_its_name_and_matches_as_the_text_is_spelt(kind, entry, settings):
    vectorizer = kind(vocabulary=["ox", entry], **settings)
    assert vectorizer.fit_transform(["CAFÉ"]).indices.tolist() == [1]
    assert vectorizer.vocabulary_ == {"ox": 0, entry: 1}


def test_an_edit_to_a_fixed_vocabulary_applies():
    vectorizer = TextVectorizer(stemmer="english", vocabulary=["running"]).fit(["runs"])
    vectorizer.vocabulary_["foxes"] = vectorizer.vocabulary_.pop("running")
    assert vectorizer.transform(["runs", "fox"]).toarray().tolist() == [[0], [1]]

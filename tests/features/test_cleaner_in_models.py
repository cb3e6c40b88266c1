"""A `Cleaner`, a callable stemmer and the known tokenizers, in every kind of model and file."""

import gc
import io
import pickle
import re
import weakref
from collections import Counter

import dask.bag
import numpy as np
import pytest
import rapidtfidf
import rapidtfidf.dask
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidtfidf import BM25Vectorizer, Cleaner, Index, TextVectorizer, TfidfVectorizer
from rapidtfidf.sklearn import from_sklearn, to_predictor
from sklearn.base import clone
from sklearn.feature_extraction import text as sklearn_text
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union

from support import crafted_files, pipelines, strategies
from support.cleaning import RECIPE, both, clean_in_python
from support.comparison import VECTORIZERS, agreed, assert_same_matrix, compare

TEXTS = [
    "The <b>Red</b> foxes: http://fox.example/a?b are RUNNING",
    "Grey owls, red owls & 2 hens",
    "",
    "<p>the</p> Crème brûlée for foxes\ud800",
]
CLEAN = list(map(clean_in_python, TEXTS))
FINDALL = re.compile(r"[a-z]+|\d", re.I).findall


def reloaded(model):
    model.save(file := io.BytesIO())
    return rapidtfidf.load(io.BytesIO(file.getvalue()))


def assert_same_table(actual, expected):
    assert {k: v.tolist() for k, v in actual.items()} == {
        k: v.tolist() for k, v in expected.items()
    }


@settings(max_examples=150)
@given(
    st.sampled_from(VECTORIZERS).flatmap(
        lambda name: st.tuples(
            st.just(name), strategies.parameters(name, st.sampled_from(strategies.COMMON_PATTERNS))
        )
    ),
    st.sampled_from(
        [
            {"preprocessor": RECIPE},
            {"preprocessor": both([("replace", r"(\w)\s", r"\1É "), ("stem", str.swapcase)])[0]},
            {"preprocessor": Cleaner().replace(r"\w++", r"\g<0>_").lower()},
            {"preprocessor": Cleaner().lower(), "tokenizer": list},
            {"tokenizer": str.split},
            {"tokenizer": FINDALL},
            {"analyzer": str.split},
            {"analyzer": FINDALL},
        ]
    ),
    strategies.short_documents | strategies.long_documents,
)
def test_with_any_other_parameters_they_give_what_scikit_learn_gets_by_calling_them(
    estimator, given, documents
):
    name, parameters = estimator
    compare(name, documents, TEXTS, **parameters | given)


@pytest.mark.parametrize("name", [*VECTORIZERS, "TextVectorizer", "BM25Vectorizer"])
@pytest.mark.parametrize(
    "parameters",
    [
        {"preprocessor": RECIPE.stem("english")},
        {"preprocessor": RECIPE, "analyzer": "char_wb", "ngram_range": (2, 3)},
        {"tokenizer": str.split, "token_pattern": None},
        {"tokenizer": FINDALL, "token_pattern": None},
        {"analyzer": str.split},
        {"analyzer": FINDALL},
    ],
)
def test_they_run_in_the_engine_and_are_saved(name, parameters):
    texts, model = TEXTS[:3], getattr(rapidtfidf, name)(**parameters)
    matrix = model.fit_transform(texts)
    for twin in model, reloaded(model), pickle.loads(pickle.dumps(model)), clone(model).fit(texts):
        assert twin.python_stages() == {}
        assert_same_matrix(twin.transform(texts), matrix)
        assert twin.get_params()["preprocessor"] == model.preprocessor


@pytest.mark.parametrize(
    ("tokenizer", "cause"),
    [
        (re.compile(r"(\w)(\w)").findall, "tokenizer is a callable"),
        (re.compile(r"\w++").findall, "the tokenizer's pattern has .*possessive"),
        (re.compile(r"\s").split, "tokenizer is a callable"),
        (str.splitlines, "tokenizer is a callable"),
    ],
)
def test_callables_that_only_look_like_them_stay_in_python(tokenizer, cause):
    model, _ = agreed("CountVectorizer", TEXTS, tokenizer=tokenizer, token_pattern=None)
    assert re.match(cause, model.python_stages()["tokenizer"])


def test_lists_of_tokens_get_a_hint_that_works():
    tokens = [["red", "fox"], ["owl"]]
    with pytest.raises(ValueError, match=r"in row 0: .*analyzer=list"):
        TfidfVectorizer().fit(tokens)
    agreed("TfidfVectorizer", tokens, analyzer=list)


def test_lists_of_tokens_keep_their_order_while_other_threads_count_them():
    tokens = [[f"w{n % 5003}", f"x{n % 7}"] * 20 for n in range(30_000)]
    with rapidtfidf.threads(3):
        agreed("CountVectorizer", tokens, analyzer=list)
        with pytest.raises(TypeError, match="not iterable"):
            rapidtfidf.CountVectorizer(analyzer=list).fit([*tokens, 7])


@pytest.mark.parametrize("kind", [TextVectorizer, BM25Vectorizer])
def test_batches_and_dask_equal_one_fit_of_clean_text(kind):
    expected = kind(preprocessor=Cleaner()).fit_transform(CLEAN)
    streamed = reloaded(kind(preprocessor=RECIPE).partial_fit(TEXTS[:2])).partial_fit(TEXTS[2:])
    assert_same_matrix(streamed.transform(TEXTS), expected)
    with dask.config.set(scheduler="sync"):
        bag = dask.bag.from_sequence(TEXTS, npartitions=2)
        model = rapidtfidf.dask.fit(kind(preprocessor=RECIPE), bag)
    assert_same_matrix(model.transform(TEXTS), expected)
    with pytest.raises(ValueError, match="another preprocessor"):
        streamed.merge(kind(preprocessor=RECIPE.lower()).partial_fit(TEXTS))


def test_an_index_cleans_documents_and_queries():
    index = reloaded(Index(TEXTS, BM25Vectorizer(preprocessor=RECIPE)))
    expected = Index(CLEAN, BM25Vectorizer(preprocessor=Cleaner())).search("red foxes")
    assert_same_table(index.search("<owls>RED-foxes"), expected)
    assert len(expected["score"]) == 3


def test_keywords_are_words_of_the_clean_text():
    table = TfidfVectorizer(preprocessor=RECIPE).fit(TEXTS).keywords(TEXTS, k=2)
    assert_same_table(table, TfidfVectorizer().fit(CLEAN).keywords(CLEAN, k=2))


def test_from_sklearn_takes_it_into_the_engine():
    theirs = sklearn_text.TfidfVectorizer(preprocessor=RECIPE).fit(TEXTS)
    assert from_sklearn(theirs).python_stages() == {}
    assert from_sklearn(make_pipeline(RECIPE, theirs))[0] is RECIPE


SWAP = Cleaner().replace(r"\b(\w)(\w)", r"\2\1")


@pytest.mark.parametrize(
    "steps",
    [
        [sklearn_text.TfidfVectorizer(preprocessor=SWAP)],
        [SWAP, sklearn_text.TfidfVectorizer(strip_accents="ascii", encoding="utf-16")],
        [SWAP, RECIPE, TextVectorizer(stemmer="english", missing="empty")],
        [SWAP, TfidfVectorizer(preprocessor=RECIPE, analyzer="char")],
        [SWAP.replace("e++", "3"), TfidfVectorizer(token_pattern=r"\w++")],
        [
            SWAP,
            make_union(
                make_pipeline(RECIPE, rapidtfidf.HashingVectorizer(n_features=64)),
                rapidtfidf.CountVectorizer(),
            ),
        ],
    ],
)
def test_a_predictor_cleans_as_its_pipeline_does(steps):
    pipeline = pipelines.fitted(*map(clone, steps), LogisticRegression())
    predictor = to_predictor(pipeline)
    for twin in predictor, reloaded(predictor), pickle.loads(pickle.dumps(predictor)):
        pipelines.assert_agrees(twin, pipeline, [*pipelines.TEXTS, "Réd <b>fox".encode()])
        table = twin.explain("red fox", k=None)
        np.testing.assert_allclose(
            table["contribution"].reshape(4, -1).sum(axis=1),
            pipeline.decision_function(["red fox"])[0],
        )
        assert any(str(term).endswith("ofx") for term in table["term"]) or "char" in repr(steps)


def test_a_search_can_choose_among_cleaners():
    pipeline = make_pipeline(Cleaner(), TfidfVectorizer(), LogisticRegression())
    grid = {"cleaner": [Cleaner().replace(".+", "same"), RECIPE]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(pipelines.DOCUMENTS, pipelines.CLASSES)
    assert search.best_params_ == {"cleaner": RECIPE}
    assert "Cleaner().replace" in search.best_estimator_._repr_html_()
    assert "fox" in search.best_estimator_[:-1].get_feature_names_out()


@pytest.mark.parametrize(
    "cleaner", [Cleaner().stem(str.upper), Cleaner().replace("a", lambda match: "b")]
)
def test_a_file_refuses_a_cleaner_that_holds_a_callable(cleaner):
    with pytest.raises(
        ValueError, match=r"preprocessor is a Cleaner that holds a callable.*pickle"
    ):
        reloaded(TfidfVectorizer(preprocessor=cleaner).fit(TEXTS))
    pipeline = pipelines.fitted(cleaner, TfidfVectorizer(), LogisticRegression())
    with pytest.raises(ValueError, match="a step is a Cleaner that holds a callable"):
        reloaded(to_predictor(pipeline))


def altered(old, new):
    model = TfidfVectorizer(preprocessor=Cleaner().replace("a", "b").stem("english")).fit(TEXTS)

    def edit(header):
        params = header["__metadata__"]["params"]
        assert old in params
        header["__metadata__"]["params"] = params.replace(old, new)

    return crafted_files.edited(crafted_files.saved(model), edit)


@pytest.mark.parametrize(
    ("old", "new"),
    [('"replace"', '"eval"'), ('"a"', '"("'), (", 32,", ", 160,"), ('"english"', '"os.system"')],
)
def test_a_file_with_a_step_that_we_never_write_is_refused(old, new, capsys):
    with pytest.raises(ValueError, match="no valid model"):
        crafted_files.loaded(altered(old, new))
    assert capsys.readouterr().out == ""


def test_a_cleaner_from_another_snowball_gives_a_warning():
    with pytest.warns(UserWarning, match="stemmed by Snowball '1999'"):
        crafted_files.loaded(altered(rapidtfidf._core.SNOWBALL_VERSION, "1999"))


def test_info_shows_the_steps(command, tmp_path):
    model = TfidfVectorizer(preprocessor=Cleaner().lower(), tokenizer=FINDALL, token_pattern=None)
    model.fit(TEXTS).save(path := tmp_path / "model")
    shown = command(f"info {path}")
    assert "Cleaner().lower()" in shown
    assert "re.IGNORECASE).findall" in shown


@pytest.mark.parametrize("kind", [TextVectorizer, BM25Vectorizer])
@pytest.mark.parametrize(
    "parameters", [{}, {"ngram_range": (1, 2), "stop_words": ["the"]}, {"vocabulary": ["foxes"]}]
)
def test_a_callable_stemmer_stands_where_a_language_does(kind, parameters):
    calls, snowball = Counter(), Cleaner().stem("english")

    def stem(word):
        calls[word] += 1
        return snowball(word)

    model, expected = kind(stemmer=stem, **parameters), kind(stemmer="english", **parameters)
    with rapidtfidf.threads(3):
        assert_same_matrix(model.fit_transform(TEXTS * 2000), expected.fit_transform(TEXTS * 2000))
    assert_same_matrix(model.transform(TEXTS), expected.transform(TEXTS))
    assert_same_table(model.keywords(TEXTS), expected.keywords(TEXTS))
    assert set(calls.values()) == {1}
    assert list(model.python_stages()) == ["stemmer"]
    assert model.build_analyzer()(TEXTS[0]) == expected.build_analyzer()(TEXTS[0])
    assert_same_table(Index(TEXTS, model).search("fox"), Index(TEXTS, expected).search("fox"))
    with pytest.raises(ValueError, match="stemmer is a callable: use pickle"):
        reloaded(model)


def test_a_stemmer_that_refers_to_its_model_does_not_keep_it_alive():
    class Owner:
        def __init__(self):
            cleaner = Cleaner().stem(self.stem)
            self.model = TextVectorizer(preprocessor=cleaner, stemmer=self.stem).fit(TEXTS)

        def stem(self, word):
            return word[:3]

    owner = weakref.ref(Owner())
    gc.collect()
    assert owner() is None

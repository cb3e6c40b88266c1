"""Pickles of hooks, subclasses, errors and functions that a release wrote open in every later one.

Nothing under stored/ may change. To add a release's pickles, run this file with the name of a new
folder, and with tests/ in PYTHONPATH.
"""

import copy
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
    NotFittedError,
    TextVectorizer,
    TfidfVectorizer,
)

from support import pickled_subclasses as subclasses
from support.children import run_apart
from support.stored import unpickled

STORED = Path(__file__).parents[1] / "stored"
DOCUMENTS = ["The red foxes ran, and ran", "the red hen, the Café", "a fox and a hen 東京都"]
UNSEEN = ["Red owls  are running to the CAFÉ in Straße", "京都の red fox", ""]
STOP_WORDS = ["the", "and"]
BUILDERS = ["build_analyzer", "build_preprocessor", "build_tokenizer"]


def stored(pattern):
    """Run a test on each pickle whose name matches, with the record of what it gave."""
    cases = [
        pytest.param(index.with_name(f"{name}.pickle"), record, id=f"{index.parts[-3]}-{name}")
        for index in sorted(STORED.glob("*/objects/expected.json"))
        for name, record in json.loads(index.read_text(encoding="utf-8")).items()
        if Path(name).match(pattern)
    ]
    return pytest.mark.parametrize(("path", "expected"), cases)


def observed_step(step):
    return [step(text) for text in DOCUMENTS + UNSEEN]


def observed_vectorizer(vectorizer):
    matrix = vectorizer.transform(DOCUMENTS + UNSEEN)
    facts = {name: getattr(vectorizer, name, None) for name in ("vocabulary_", "n_documents_")}
    facts |= {
        "class": type(vectorizer).__name__,
        "dtype": matrix.dtype.name,
        "stop_words": vectorizer.stop_words,
        "df_": np.array(getattr(vectorizer, "df_", [])).tolist(),
        "kept": observed_step(vectorizer.kept) if hasattr(vectorizer, "kept") else None,
    }
    return {"facts": copy.deepcopy(facts), "rows": matrix.toarray().tolist()}


def observed_error(error):
    bases = {base.__name__ for base in type(error).__mro__ if base.__module__ == "builtins"}
    return {"class": type(error).__name__, "message": str(error), "bases": sorted(bases)}


def assert_gives(vectorizer, expected):
    found = observed_vectorizer(vectorizer)
    assert found["facts"] == expected["facts"]
    np.testing.assert_allclose(found["rows"], expected["rows"], rtol=1e-12)


def raised_by(call, *arguments):
    with pytest.raises(ValueError) as caught:
        call(*arguments)
    return caught.value


def errors():
    return {
        "not-fitted": raised_by(TfidfVectorizer().transform, DOCUMENTS),
        "invalid-parameter": raised_by(TfidfVectorizer(norm="l3").fit, DOCUMENTS),
        "invalid-document": raised_by(TfidfVectorizer().fit, ["fox", None]),
    }


@stored("step-*")
def test_what_a_build_method_returned_gives_what_it_gave(path, expected):
    step = unpickled(path)
    assert observed_step(step) == expected
    assert observed_step(pickle.loads(pickle.dumps(step))) == expected


@stored("fitted-*")
def test_a_vectorizer_gives_what_it_gave(path, expected):
    assert_gives(unpickled(path), expected)


@stored("fitted-*")
@pytest.mark.parametrize("is_used_first", [False, True], ids=["untouched", "used"])
def test_a_vectorizer_can_be_pickled_again(path, expected, is_used_first):
    vectorizer = unpickled(path)
    if is_used_first:
        vectorizer.transform(UNSEEN)
    assert_gives(pickle.loads(pickle.dumps(vectorizer)), expected)


@stored("fitted-*")
def test_a_refit_replaces_the_stored_model_for_good(path, expected):
    vectorizer = unpickled(path).fit(UNSEEN)
    fresh = type(vectorizer)(**vectorizer.get_params(deep=False))
    if "build_tokenizer" in vars(vectorizer):
        fresh.build_tokenizer = vectorizer.build_tokenizer
    rows = fresh.fit(UNSEEN).transform(DOCUMENTS).toarray().tolist()
    for each in vectorizer, pickle.loads(pickle.dumps(vectorizer)):
        assert each.transform(DOCUMENTS).toarray().tolist() == rows


@stored("fitted-*-stream")
def test_a_job_can_be_resumed(path, expected):
    resumed = unpickled(path)
    whole = type(resumed)(**resumed.get_params()).fit(DOCUMENTS + UNSEEN)
    assert observed_vectorizer(resumed.partial_fit(UNSEEN)) == observed_vectorizer(whole)
    assert resumed.n_documents_ == expected["facts"]["n_documents_"] + len(UNSEEN)


@stored("unfitted-*")
def test_an_unfitted_vectorizer_stays_so_until_it_is_fitted(path, expected):
    vectorizer = unpickled(path)
    with pytest.raises(NotFittedError):
        vectorizer.transform(DOCUMENTS)
    assert_gives(vectorizer.fit(DOCUMENTS), expected)


@stored("error-*")
def test_an_error_says_what_it_said_and_is_of_the_class_that_is_raised_now(path, expected):
    error = unpickled(path)
    assert observed_error(error) == expected
    assert type(error) in map(type, errors().values())


def open_before_and_after_importing_sklearn(path):
    before = unpickled(path)
    assert "sklearn" not in sys.modules
    from sklearn.exceptions import NotFittedError as Theirs

    after = unpickled(path)
    assert type(before) is NotFittedError
    assert isinstance(after, NotFittedError)
    assert isinstance(after, Theirs)
    print(after)


@stored("error-not-fitted*")
def test_a_not_fitted_error_is_scikit_learns_too_if_the_reader_has_imported_it(path, expected):
    assert run_apart(open_before_and_after_importing_sklearn, str(path)) == expected["message"]


@stored("public-*")
def test_a_public_function_or_class_is_the_present_one(path, expected):
    assert unpickled(path) is getattr(rapidtfidf, expected)


def test_every_pickle_has_its_record():
    for folder in {path.parent for path in STORED.glob("*/objects/*")} | {STORED / "1/objects"}:
        records = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
        assert {path.stem for path in folder.glob("*.pickle")} == records.keys()


def used(vectorizer, method="fit"):
    """Fit, and have everything built that is made on demand."""
    getattr(vectorizer, method)(DOCUMENTS).transform(DOCUMENTS)
    getattr(vectorizer, "vocabulary_", None)
    return vectorizer


def steps():
    owners = {
        "word": used(TfidfVectorizer(ngram_range=(1, 2))),
        "char": CountVectorizer(analyzer="char", ngram_range=(2, 3), lowercase=False),
        "char-wb": HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4)),
        "callable": CountVectorizer(analyzer=str.split),
        "stop-words": used(CountVectorizer(stop_words=STOP_WORDS, token_pattern=r"\w+")),
        "english": TfidfVectorizer(stop_words="english"),
        "ascii": CountVectorizer(strip_accents="ascii"),
        "unicode": CountVectorizer(strip_accents="unicode"),
        "stemmer": used(TextVectorizer(stemmer="english", ngram_range=(1, 2))),
        "script": used(BM25Vectorizer(segmenter="script"), "partial_fit"),
    }
    return {
        f"{name}-{builder.removeprefix('build_')}": getattr(owner, builder)()
        for name, owner in owners.items()
        for builder in BUILDERS
    }


def fitted_subclasses():
    stop = {"stop_words": STOP_WORDS}
    return {
        "dumping-count": used(subclasses.DumpingCount(**stop, ngram_range=(1, 2))),
        "dumping-tfidf": used(subclasses.DumpingTfidf(**stop, sublinear_tf=True)),
        "dumping-hashing": used(subclasses.DumpingHashing(**stop, n_features=16)),
        "dumping-text": used(subclasses.DumpingText(**stop, tf="log", stemmer="english")),
        "dumping-stream": used(subclasses.DumpingBM25(**stop, min_df=2), "partial_fit"),
        "dumping-unused-stream": subclasses.DumpingBM25(order="first_seen").partial_fit(DOCUMENTS),
        "loading-tfidf": used(subclasses.LoadingTfidf(**stop)),
        "loading-stream": used(subclasses.LoadingBM25(**stop, min_df=2), "partial_fit"),
        "both-tfidf": used(subclasses.DumpingAndLoadingTfidf(**stop)),
        "both-stream": used(subclasses.DumpingAndLoadingBM25(**stop, min_df=2), "partial_fit"),
    }


def holders_of_hooks():
    own_analyzer, own_hook = (used(TfidfVectorizer(stop_words=STOP_WORDS)) for _ in range(2))
    own_analyzer.kept, own_hook.kept = own_analyzer.build_analyzer(), own_hook.decode
    borrowed_hook = CountVectorizer()
    borrowed_hook.build_tokenizer = TextVectorizer(segmenter="script").build_tokenizer
    stems = TextVectorizer(stemmer="english", strip_accents="ascii").build_analyzer()
    return {
        "own-analyzer": own_analyzer,
        "own-hook": own_hook,
        "borrowed-hook": used(borrowed_hook),
        "borrowed-analyzer": used(TfidfVectorizer(analyzer=stems)),
    }


def store(folder):
    records = {}

    def put(kind, objects, observe):
        for name, value in objects.items():
            (folder / f"{kind}-{name}.pickle").write_bytes(pickle.dumps(value, 5))
            records[f"{kind}-{name}"] = observe(value)

    folder.mkdir(parents=True)
    put("step", steps(), observed_step)
    put("fitted", fitted_subclasses() | holders_of_hooks(), observed_vectorizer)
    unfitted = {
        "dumping-tfidf": subclasses.DumpingTfidf(stop_words=STOP_WORDS),
        "loading-bm25": subclasses.LoadingBM25(stop_words=STOP_WORDS),
    }
    put("unfitted", unfitted, lambda vectorizer: observed_vectorizer(vectorizer.fit(DOCUMENTS)))
    public = {name: getattr(rapidtfidf, name) for name in rapidtfidf.__all__}
    functions = {name: value for name, value in public.items() if name.islower()}
    put("public", functions | {"NotFittedError": NotFittedError}, lambda value: value.__name__)

    assert "sklearn" not in sys.modules
    put("error", errors(), observed_error)
    import sklearn.exceptions

    shared = errors()["not-fitted"]
    assert isinstance(shared, sklearn.exceptions.NotFittedError)
    put("error", {"not-fitted-with-sklearn": shared}, observed_error)

    lines = (f"{json.dumps(name)}: {json.dumps(record)}" for name, record in records.items())
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    store(STORED / sys.argv[1] / "objects")

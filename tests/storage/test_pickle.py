"""Estimators survive pickle, joblib and deepcopy, as plain and versioned state."""

import copy
import io
import pickle
import threading

import joblib
import numpy as np
import pytest
import rapidtfidf
from numpy.testing import assert_array_equal
from rapidtfidf import CountVectorizer, HashingVectorizer, TfidfTransformer, TfidfVectorizer

DOCUMENTS = ["The red fox ran", "the red hen, the café", "a fox and a hen", "xyzzy red"]
COUNTS = np.array([[3, 0, 1], [2, 0, 0], [0, 4, 1]])

MODELS = [
    (CountVectorizer, {}),
    (CountVectorizer, {"analyzer": "char_wb", "ngram_range": (2, 3), "dtype": np.int16}),
    (CountVectorizer, {"vocabulary": ["red", "fox"]}),
    (TfidfVectorizer, {}),
    (TfidfVectorizer, {"dtype": np.float32, "stop_words": "english", "sublinear_tf": True}),
    (TfidfVectorizer, {"use_idf": False, "strip_accents": "ascii", "max_features": 3}),
    (TfidfVectorizer, {"token_pattern": r"(?<!the )\b\w*"}),
    (rapidtfidf.TextVectorizer, {"tf": "log1p", "tf_base": 3, "stemmer": "english"}),
    (rapidtfidf.BM25Vectorizer, {"segmenter": "script", "order": "first_seen"}),
    (HashingVectorizer, {"n_features": 32}),
    (TfidfTransformer, {}),
    (TfidfTransformer, {"use_idf": False, "norm": "l1"}),
]
every_model = pytest.mark.parametrize(("cls", "parameters"), MODELS)


class Truncating(TfidfVectorizer):
    def __init__(self, width=2):
        super().__init__()
        self.width = width

    def build_tokenizer(self):
        tokenize = super().build_tokenizer()
        return lambda document: [token[: self.width] for token in tokenize(document)]


class EditsOurState(TfidfVectorizer):
    def __getstate__(self):
        return {name: value for name, value in super().__getstate__().items() if name != "lock"}


class CopiesItsAttributes(TfidfVectorizer):
    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "lock"}


class RecordingUnpickler(pickle.Unpickler):
    def __init__(self, pickled):
        super().__init__(io.BytesIO(pickled))
        self.names = set()

    def find_class(self, module, name):
        self.names.add((module, name))
        return super().find_class(module, name)


def names_in_pickle(value):
    unpickler = RecordingUnpickler(pickle.dumps(value))
    unpickler.load()
    return unpickler.names


def through_pickle(value):
    return pickle.loads(pickle.dumps(value))


def through_oldest_protocol(value):
    return pickle.loads(pickle.dumps(value, protocol=0))


def through_joblib(value):
    file = io.BytesIO()
    joblib.dump(value, file)
    file.seek(0)
    return joblib.load(file)


@pytest.fixture(params=[through_pickle, through_oldest_protocol, through_joblib, copy.deepcopy])
def duplicate(request):
    return request.param


def data_for(estimator):
    return COUNTS if isinstance(estimator, TfidfTransformer) else DOCUMENTS


def used(estimator):
    """Fit, and have everything built that is made on demand."""
    estimator.fit(data_for(estimator)).transform(data_for(estimator))
    getattr(estimator, "vocabulary_", None)
    return estimator


def assert_same_output(one, other):
    matrices = (estimator.transform(data_for(one)).toarray() for estimator in (one, other))
    assert_array_equal(*matrices, strict=True)


@every_model
def test_a_fitted_model_survives(duplicate, cls, parameters):
    original = used(cls(**parameters))
    restored = duplicate(original)
    assert type(restored) is cls
    assert restored.get_params() == original.get_params()
    for attribute in ("vocabulary_", "fixed_vocabulary_", "n_features_in_"):
        assert getattr(restored, attribute, None) == getattr(original, attribute, None)
    assert_same_output(restored, original)


@pytest.mark.parametrize("cls", [CountVectorizer, TfidfVectorizer, TfidfTransformer])
def test_an_unfitted_estimator_stays_unfitted(duplicate, cls):
    restored = duplicate(cls())
    with pytest.raises(rapidtfidf.NotFittedError):
        restored.transform(data_for(restored))
    assert_same_output(used(restored), used(cls()))


@pytest.mark.parametrize(
    "terms", [["", "a\0", "a\0b", "\ud800", "\ud83d\ude00", "😀", "\n"], [3, 1], [("a", 1), ("b",)]]
)
def test_unusual_terms_survive(duplicate, terms):
    restored = duplicate(CountVectorizer(analyzer=list).fit([terms]))
    assert list(restored.vocabulary_) == sorted(terms)
    assert restored.transform([terms]).toarray().tolist() == [[1] * len(terms)]


def test_edits_made_before_copying_survive(duplicate):
    original = used(TfidfVectorizer())
    original.vocabulary_["wolf"] = original.vocabulary_.pop("fox")
    original.idf_[0] = 7
    restored = duplicate(original)
    assert restored.transform(["wolf"]).nnz == 1
    assert_same_output(restored, original)


def test_edits_to_a_copy_apply_to_it_alone(duplicate):
    original = used(TfidfVectorizer(norm=None))
    restored = duplicate(original)
    restored.vocabulary_["wolf"] = restored.vocabulary_.pop("fox")
    restored.idf_[:] = 7
    assert restored.transform(["wolf"]).data.tolist() == [7]
    assert_same_output(original, used(TfidfVectorizer(norm=None)))


def test_a_weighting_that_waits_for_the_next_fit_still_waits(duplicate):
    restored = duplicate(used(TfidfVectorizer()).set_params(norm="l1", use_idf=False))
    assert_same_output(restored, used(TfidfVectorizer()))
    assert_same_output(used(restored), used(TfidfVectorizer(norm="l1", use_idf=False)))


def test_refitting_a_shallow_copy_leaves_the_original():
    original = used(TfidfVectorizer())
    copy.copy(original).fit(["other words"])
    assert_same_output(original, used(TfidfVectorizer()))


@pytest.mark.parametrize("cls", [TfidfVectorizer, TfidfTransformer])
def test_a_model_works_from_a_read_only_memory_map(tmp_path, cls):
    original = used(cls())
    joblib.dump(original, tmp_path / "model")
    assert_same_output(joblib.load(tmp_path / "model", mmap_mode="r"), original)


@every_model
def test_user_attributes_survive(duplicate, cls, parameters):
    original = used(cls(**parameters))
    attributes = {"_cache": {"ran": "run"}, "_model": "small", "version": "7b", "score_": 0.5}
    for name, value in attributes.items():
        setattr(original, name, value)
    restored = duplicate(original)
    assert {name: getattr(restored, name) for name in attributes} == attributes
    assert_same_output(restored, used(cls(**parameters)))


def test_a_subclass_survives_with_its_hooks(duplicate):
    original = used(Truncating(width=1))
    restored = duplicate(original)
    assert (type(restored), restored.width) == (Truncating, 1)
    assert restored.transform(["rabbit"]).indices.tolist() == [original.vocabulary_["r"]]


@pytest.mark.parametrize("cls", [EditsOurState, CopiesItsAttributes])
def test_a_subclass_may_choose_its_own_state(duplicate, cls):
    original = cls()
    original.lock = threading.Lock()
    restored = duplicate(used(original))
    assert not hasattr(restored, "lock")
    assert_same_output(restored, original)


def test_deepcopy_takes_a_lambda():
    original = used(CountVectorizer(analyzer=lambda document: document.split()))
    assert_same_output(copy.deepcopy(original), original)


@every_model
def test_a_pickle_names_only_the_public_class_numpy_and_builtins(cls, parameters):
    names = names_in_pickle(used(cls(**parameters)))
    others = {pair for pair in names if pair[0].split(".")[0] not in ("numpy", "builtins")}
    assert others == {("rapidtfidf", cls.__name__)}


def test_our_functions_pickle_under_their_public_names():
    vectorizer = CountVectorizer(
        preprocessor=rapidtfidf.strip_tags, strip_accents=rapidtfidf.strip_accents_ascii
    )
    modules = {module for module, _ in names_in_pickle(vectorizer) if "rapidtfidf" in module}
    assert modules == {"rapidtfidf"}


def test_the_vocabulary_copies_as_a_plain_dict(duplicate):
    vocabulary = used(CountVectorizer()).vocabulary_
    assert type(duplicate(vocabulary)) is dict
    assert duplicate(vocabulary) == vocabulary


@pytest.mark.parametrize("cls", [CountVectorizer, TfidfVectorizer])
def test_pruned_terms_are_absent(cls):
    assert b"xyzzy" in pickle.dumps(used(cls()))
    assert b"xyzzy" not in pickle.dumps(used(cls(min_df=2)))
    assert b"xyzzy" not in pickle.dumps(used(cls(max_features=2)))


@pytest.mark.parametrize("method", ["build_analyzer", "build_preprocessor", "build_tokenizer"])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"strip_accents": "unicode", "stop_words": "english", "ngram_range": (1, 2)},
        {"analyzer": "char", "lowercase": False},
        {"analyzer": "char_wb", "strip_accents": "ascii"},
        {"analyzer": str.split},
    ],
)
def test_what_the_build_methods_return_can_be_pickled(method, parameters):
    function = getattr(used(TfidfVectorizer(**parameters)), method)()
    assert through_pickle(function)(DOCUMENTS[1]) == function(DOCUMENTS[1])


def test_a_not_fitted_error_crosses_between_processes():
    with pytest.raises(rapidtfidf.NotFittedError) as caught:
        CountVectorizer().transform(DOCUMENTS)
    restored = through_pickle(caught.value)
    assert isinstance(restored, rapidtfidf.NotFittedError)
    assert restored.args == caught.value.args


@every_model
def test_a_state_of_a_newer_version_is_refused(cls, parameters):
    state = used(cls(**parameters)).__getstate__()
    state["_rapidtfidf"]["version"] += 1
    with pytest.raises(ValueError, match="newer"):
        cls.__new__(cls).__setstate__(state)


class RestoresItsOwnDict(rapidtfidf.TfidfVectorizer):
    def __setstate__(self, state):
        self.__dict__.update(state)


def test_a_subclass_that_restores_its_own_dict_keeps_the_model():
    fitted = RestoresItsOwnDict().fit(["red fox", "red hen"])
    restored = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(fitted))))
    assert restored.vocabulary_ == {"fox": 0, "hen": 1, "red": 2}
    assert (restored.transform(["red fox"]) != fitted.transform(["red fox"])).nnz == 0

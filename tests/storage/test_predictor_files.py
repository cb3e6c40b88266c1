"""A predictor comes back whole from a file or a pickle, and a damaged file gets a ValueError."""

import copy
import json
import pickle
import random
from contextlib import suppress

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import BM25Vectorizer, Predictor
from rapidtfidf.sklearn import to_predictor
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline, make_union

from support.children import run_python
from support.crafted_files import (
    arrays_of,
    edited,
    loaded,
    metadata_of,
    saved,
    sealed,
    spoilt,
    with_arrays,
)
from support.pipelines import TEXTS, answers, fitted

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")


def union():
    hashed = make_pipeline(HashingVectorizer(n_features=4), TfidfTransformer())
    return make_union(BM25Vectorizer(stemmer="english", max_features=4), hashed)


PIPELINES = {
    "words": lambda: fitted(TfidfVectorizer(max_features=5), LogisticRegression()),
    "union": lambda: fitted(union(), Ridge(), target="numbers"),
    "labels": lambda: fitted(
        TfidfVectorizer(max_features=5, dtype=np.float32),
        OneVsRestClassifier(MultinomialNB()),
        target="multilabel",
    ),
}


@pytest.fixture(scope="module", params=PIPELINES)
def predictor(request):
    return to_predictor(PIPELINES[request.param]())


def all_of(predictor):
    return answers(predictor), predictor.explain(TEXTS[0]), getattr(predictor, "classes_", None)


def test_a_predictor_comes_back_whole_and_saves_to_the_same_bytes(predictor, tmp_path):
    predictor.save(path := tmp_path / "predictor")
    pickled = pickle.loads(pickle.dumps(predictor))
    for again in rapidtfidf.load(path), pickled, copy.copy(predictor), copy.deepcopy(predictor):
        assert isinstance(again, Predictor)
        np.testing.assert_equal(all_of(again), all_of(predictor))
        assert saved(again) == path.read_bytes()


def test_a_file_and_a_pickle_are_served_without_scikit_learn(tmp_path):
    predictor = to_predictor(fitted(union(), LogisticRegression()))
    predictor.save(tmp_path / "file")
    (tmp_path / "pickle").write_bytes(pickle.dumps(predictor))
    code = f"""
import pathlib, pickle, sys
sys.modules.update(sklearn=None, pandas=None, joblib=None)
import rapidtfidf
folder = pathlib.Path({str(tmp_path)!r})
for each in rapidtfidf.load(folder / "file"), pickle.loads((folder / "pickle").read_bytes()):
    each.explain("red fox")
    print(each.predict(["red fox"]).tolist(), each.predict_proba(["red fox"]).tolist())
"""
    line = f"['fox'] {predictor.predict_proba(['red fox']).tolist()}"
    assert run_python(code).splitlines() == [line, line]


def test_a_newer_version_is_called_one(predictor):
    newer = edited(saved(predictor), lambda header: header["__metadata__"].update(version="99"))
    with pytest.raises(ValueError, match="version 99, from a newer rapidtfidf"):
        loaded(newer)


def test_a_callable_is_referred_to_pickle(tmp_path):
    predictor = to_predictor(fitted(TfidfVectorizer(analyzer=str.rsplit), MultinomialNB()))
    with pytest.raises(ValueError, match=r"analyzer is a callable.*pickle"):
        predictor.save(tmp_path / "predictor")
    assert not list(tmp_path.iterdir())


def test_every_truncation_and_every_changed_byte_is_called_one():
    data = saved(to_predictor(PIPELINES["words"]()))
    for at in range(len(data)):
        with pytest.raises(ValueError, match="truncated"):
            loaded(data[:at])
        with pytest.raises(ValueError, match="altered"):
            loaded(data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :])


def is_refused(data):
    """What is not refused must be usable, though other settings may make a call fail."""
    try:
        predictor = loaded(data)
    except ValueError:
        return True
    with suppress(ValueError):
        all_of(predictor)
        saved(predictor)
    return False


def test_crafted_arrays_give_a_predictor_or_a_value_error(predictor):
    data = saved(predictor)
    arrays = arrays_of(data)
    assert saved(loaded(with_arrays(data, arrays))) == data
    for name in list(arrays)[:-1]:
        without = {other: array for other, array in arrays.items() if other != name}
        crafted = [without, *(arrays | {name: array} for array in spoilt(arrays[name]))]
        refusals = [is_refused(with_arrays(data, each)) for each in crafted]
        assert any(refusals), name


def variants(value):
    """The JSON value with one part of it left out, or replaced by another."""
    yield from (None, True, -1, 2**70, "x", [], {})
    if isinstance(value, list):
        yield from (value[1:], value * 2)
        for at, item in enumerate(value):
            yield from ([*value[:at], other, *value[at + 1 :]] for other in variants(item))
    if isinstance(value, dict):
        for key, item in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: other} for other in variants(item))


def test_crafted_settings_give_a_predictor_or_a_value_error(predictor):
    data, refusals = saved(predictor), []
    for name, text in metadata_of(data).items():
        try:
            crafted = [json.dumps(other) for other in variants(json.loads(text))]
        except json.JSONDecodeError:
            crafted = ["", "Index", "TfidfVectorizer"]
        for other in crafted:
            change = {name: other}
            refusals.append(
                is_refused(edited(data, lambda h, c=change: h["__metadata__"].update(c)))
            )
    assert any(refusals)


def test_seeded_damage_behind_a_right_checksum_gives_a_predictor_or_a_value_error(predictor):
    data, rng, refused = saved(predictor), random.Random(0), 0
    end = 8 + int.from_bytes(data[:8], "little")
    for _ in range(200):
        parts = [bytearray(data[8:end]), bytearray(data[end:])]
        part = rng.choice(parts)
        part[rng.randrange(len(part))] = rng.choice(b'\0\1\2\xff\x80019-e"[{,')
        refused += is_refused(sealed(*parts))
    assert 0 < refused < 200

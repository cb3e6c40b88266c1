"""save and load: the same model comes back, and any other file gets a ValueError that says why."""

import json
import os
import random
import stat
import traceback

import numpy as np
import pandas as pd
import pytest
import rapidtfidf
import safetensors.numpy
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    NotFittedError,
    TextVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
    load,
)

from support.children import run_python
from support.comparison import assert_same_matrix
from support.crafted_files import edited, sealed

DOCUMENTS = ["The red foxes ran", "the red hen, the café", "a fox \ud800\0 and a hen", "xyzzy red"]
COUNTS = pd.DataFrame([[3, 0, 1], [2, 0, 0], [0, 4, 1]], columns=["a", "b", "c"])

MODELS = [
    CountVectorizer(),
    CountVectorizer(analyzer="char", ngram_range=(1, 2), dtype=np.int16, max_features=np.int64(30)),
    CountVectorizer(vocabulary={"red": 1, "fox": 0}, dtype=float, binary=np.True_),
    CountVectorizer(vocabulary=frozenset({"red", "fox"}), dtype=np.dtype(bool)),
    TfidfVectorizer(),
    TfidfVectorizer(dtype=np.float32, stop_words=["the", "the"], sublinear_tf=True, max_df=0.9),
    TfidfVectorizer(use_idf=False, strip_accents="ascii", norm=None, min_df=2),
    TfidfVectorizer(token_pattern=r"(?<!the )\b\w*", vocabulary=("", "red")),
    HashingVectorizer(n_features=32),
    TfidfTransformer(),
    TfidfTransformer(use_idf=False, norm="l1"),
    TextVectorizer(tf="log_average", tf_base=3, idf="plain", stemmer="english", order="first_seen"),
    TextVectorizer(vocabulary=["red", "absent"], dtype="float32", missing="empty"),
    BM25Vectorizer(segmenter="script", k1=1.2, variant="atire"),
]


def data_for(estimator):
    return COUNTS if isinstance(estimator, TfidfTransformer) else DOCUMENTS


def refit(estimator):
    return type(estimator)(**estimator.get_params()).fit(data_for(estimator))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my model"


@pytest.fixture
def saved(path):
    TextVectorizer(stemmer="english").fit(DOCUMENTS).save(path)
    return path.read_bytes()


@pytest.mark.parametrize("estimator", MODELS, ids=repr)
def test_a_model_comes_back_whole_and_saves_to_the_same_bytes(estimator, path):
    original, data = refit(estimator), data_for(estimator)
    original.save(path)
    first, loaded = path.read_bytes(), load(str(path))
    assert type(loaded) is type(original)
    assert loaded.get_params() == original.get_params()
    assert_same_matrix(loaded.transform(data), original.transform(data))
    for name in (name for name in dir(original) if name[0] != "_" and name[-1] == "_"):
        np.testing.assert_equal(getattr(loaded, name, None), getattr(original, name, None))
    for again in original, loaded, refit(loaded):
        path.unlink()
        again.save(path)
        assert path.read_bytes() == first


def test_the_bytes_depend_on_neither_the_process_nor_the_threads(tmp_path):
    for seed in "1", "7":
        code = f"""
import rapidtfidf
texts = [f"w{{n}} w{{n % 97}} " * 9 for n in range(30_000)]
rapidtfidf.TextVectorizer(order="first_seen").fit(texts).save({str(tmp_path / f"a{seed}")!r})
rapidtfidf.CountVectorizer(vocabulary=set("abcdefgh")).save({str(tmp_path / f"b{seed}")!r})
"""
        run_python(code, PYTHONHASHSEED=seed, RAPIDTFIDF_NUM_THREADS=seed)
    for name in "ab":
        assert (tmp_path / f"{name}1").read_bytes() == (tmp_path / f"{name}7").read_bytes()


def test_edits_are_saved_and_a_loaded_model_can_be_edited(path):
    vectorizer = TfidfVectorizer(norm=None).fit(["fox hen"])
    vectorizer.vocabulary_["owl"] = vectorizer.vocabulary_.pop("hen")
    vectorizer.idf_[1] = 3
    vectorizer.save(path)
    loaded = load(path)
    loaded.idf_[0] = 2
    assert loaded.transform(["fox hen owl"]).toarray().tolist() == [[2, 3]]


@pytest.mark.parametrize("kind", [TfidfVectorizer, TextVectorizer])
def test_parameters_that_wait_for_the_next_fit_go_on_waiting(kind, path):
    kind().fit(DOCUMENTS).set_params(norm=None).save(path)
    assert load(path).norm is None
    assert_same_matrix(load(path).transform(DOCUMENTS), kind().fit_transform(DOCUMENTS))


@pytest.mark.parametrize(
    "make", [np.array, pd.Series, pd.Index, lambda terms: dict.fromkeys(terms).keys()]
)
def test_a_fixed_vocabulary_may_be_any_collection(make, path):
    CountVectorizer(vocabulary=make(["red", "fox"])).save(path)
    assert list(load(path).vocabulary) == list(load(path).vocabulary_) == ["red", "fox"]


def test_pruned_terms_are_not_in_the_file(path):
    TextVectorizer(min_df=2).fit(DOCUMENTS).save(path)
    assert b"red" in path.read_bytes()
    assert b"xyzzy" not in path.read_bytes()


def test_safetensors_reads_the_file(saved, path):
    np.testing.assert_array_equal(safetensors.numpy.load(saved)["idf"], load(path).idf_)
    with safetensors.safe_open(path, "numpy") as file:
        assert file.metadata()["unicode"] == rapidtfidf._core.UNICODE_VERSION
        assert file.metadata()["snowball"] == rapidtfidf._core.SNOWBALL_VERSION


def test_loading_imports_no_other_library(saved, path):
    code = f"""
import sys, rapidtfidf
rapidtfidf.load({str(path)!r}).transform(("red",))
print(sorted({{"sklearn", "pandas", "pyarrow"}} & set(sys.modules)))
"""
    assert run_python(code) == "[]"


class Subclass(TfidfVectorizer):
    pass


def with_hook():
    vectorizer = TfidfVectorizer().fit(DOCUMENTS)
    vectorizer.build_tokenizer = lambda: str.split
    return vectorizer


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: Subclass().fit(DOCUMENTS), "subclass"),
        (with_hook, "build_tokenizer is overridden"),
        (lambda: HashingVectorizer(preprocessor=str.lower), "preprocessor is a callable"),
        (lambda: HashingVectorizer(analyzer=list), "analyzer is a callable"),
        (lambda: TextVectorizer(idf=np.divide).fit(DOCUMENTS), "idf is a callable"),
        (lambda: TextVectorizer(analyzer=list).fit(["a"]).set_params(analyzer="word"), "callable"),
        (
            lambda: CountVectorizer(analyzer=list).fit([[1]]).set_params(analyzer="word"),
            "not strings",
        ),
        (lambda: CountVectorizer(vocabulary=[1, 2]), "not a string"),
        (lambda: CountVectorizer(vocabulary=iter(["fox"])).fit(DOCUMENTS), "list_iterator"),
        (lambda: HashingVectorizer(input="filename"), "read files"),
        (lambda: HashingVectorizer(input="file"), "read files"),
    ],
)
def test_what_is_not_plain_data_is_referred_to_pickle(make, reason, path):
    with pytest.raises(ValueError, match=f"{reason}.*pickle"):
        make().save(path)
    assert not list(path.parent.iterdir())


@pytest.mark.parametrize(
    "kind", [CountVectorizer, TfidfVectorizer, TfidfTransformer, BM25Vectorizer]
)
def test_there_must_be_a_model_to_save(kind, path):
    with pytest.raises(NotFittedError):
        kind().save(path)


def test_what_could_not_be_loaded_is_not_saved(path):
    vectorizer = TfidfVectorizer().fit(DOCUMENTS)
    vectorizer.vocabulary_["new"] = len(vectorizer.vocabulary_)
    with pytest.raises(ValueError, match="differ in length"):
        vectorizer.save(path)
    with pytest.raises(ValueError, match="n_features"):
        HashingVectorizer(n_features=0).save(path)
    assert not list(path.parent.iterdir())


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_and_no_other(saved, path, monkeypatch, error):
    def fail(descriptor):
        raise error

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(error)):
        HashingVectorizer().save(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [saved]


def test_a_missing_folder_is_named_as_it_was_given(path):
    with pytest.raises(FileNotFoundError) as caught:
        HashingVectorizer().save(path / "inner")
    assert caught.value.filename == str(path / "inner")


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_over_a_file_keeps_its_links_and_its_mode(saved, path):
    link = path.with_name("link")
    link.symlink_to(path)
    path.chmod(0o640)
    HashingVectorizer().save(link)
    assert isinstance(load(path), HashingVectorizer)
    assert (link.is_symlink(), stat.S_IMODE(path.stat().st_mode)) == (True, 0o640)


def test_every_truncation_is_called_one(saved, path):
    for size in range(len(saved)):
        path.write_bytes(saved[:size])
        with pytest.raises(ValueError, match="my model is truncated"):
            load(path)


def test_a_change_to_any_byte_is_called_an_alteration(saved, path):
    flipped = (
        saved[:at] + bytes([saved[at] ^ 1 << at % 8]) + saved[at + 1 :] for at in range(len(saved))
    )
    for data in [*flipped, saved + b"\n", saved * 2]:
        path.write_bytes(data)
        with pytest.raises(ValueError, match="altered"):
            load(path)


@pytest.mark.parametrize("data", [b"cos\nsystem\n(S'echo'\ntR.", b"label,text\n1,fox\n"])
def test_another_kind_of_file_is_refused(path, data):
    path.write_bytes(data)
    with pytest.raises(ValueError, match="not a rapidtfidf model"):
        load(path)


def test_a_newer_version_is_called_one(saved, path):
    path.write_bytes(
        edited(saved, lambda header: header["__metadata__"].update(version="99", params=0))
    )
    with pytest.raises(ValueError, match="version 99, from a newer rapidtfidf"):
        load(path)


def test_other_stems_get_a_warning(saved, path):
    path.write_bytes(edited(saved, lambda header: header["__metadata__"].update(snowball="1999")))
    with pytest.warns(UserWarning, match="Snowball '1999'"):
        load(path)


def replace_in(key, old, new):
    def edit(header):
        assert old in header["__metadata__"][key]
        header["__metadata__"][key] = header["__metadata__"][key].replace(old, new)

    return edit


def with_numbers(**numbers):
    return lambda header: header["__metadata__"].update(numbers=json.dumps(numbers))


@pytest.mark.parametrize(
    "edit",
    [
        replace_in("class", "TextVectorizer", "os.system"),
        replace_in("params", '"content"', '"filename"'),
        replace_in("fitted", '"content"', '"filename"'),
        replace_in("fitted", '"tf"', '"decode"'),
        replace_in("params", '"tokenizer": null', '"tokenizer": {"builtin": "int"}'),
        replace_in("params", '"tokenizer": null', '"tokenizer": {"builtin": "eval"}'),
        replace_in("params", '"float64"', '"(99999,99999)f8"'),
        replace_in("params", '"word"', "[" * 100_000),
        replace_in("fitted", '"n_documents": 4', '"n_documents": -4'),
        lambda header: header["idf"].update(shape=[2**60], data_offsets=[0, 2**63]),
        lambda header: header["idf"].update(dtype="I64"),
        lambda header: header["text"].update(data_offsets=[0, 8]),
        lambda header: header.pop("df"),
        replace_in("params", '"word"', '{"str": [1]}'),
        with_numbers(min_df=["int8", "2"]),
        with_numbers(min_df=["Fraction", "1e999999999"]),
        with_numbers(min_df=["Fraction", "1/0"]),
        with_numbers(min_df=["(99999,99999)f8", "1"]),
        with_numbers(tf_base=["float16", "1e9"]),
        with_numbers(unknown=["int8", "1"]),
    ],
)
def test_a_file_with_a_right_checksum_is_still_checked(saved, path, edit):
    path.write_bytes(edited(saved, edit))
    with pytest.raises(ValueError, match="no valid model"):
        load(path)


@pytest.mark.parametrize("old", ["TextVectorizer", "content", "float64", "lowercase", "english"])
def test_no_message_repeats_a_long_part_of_the_file(saved, path, old):
    key = "class" if old == "TextVectorizer" else "params"
    path.write_bytes(edited(saved, replace_in(key, old, "x" * 100_000)))
    with pytest.raises(ValueError, match="no valid model") as caught:
        load(path)
    assert len("".join(traceback.format_exception(caught.value.with_traceback(None)))) < 1000


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("estimator", MODELS[::3], ids=repr)
def test_seeded_damage_behind_a_right_checksum_gives_a_model_or_a_value_error(estimator, path):
    refit(estimator).save(path)
    data, rng, refused = path.read_bytes(), random.Random(0), 0
    end = 8 + int.from_bytes(data[:8], "little")
    for _ in range(600):
        parts = [bytearray(data[8:end]), bytearray(data[end:])]
        part = rng.choice(parts)
        part[rng.randrange(len(part))] = rng.choice(b'\0\xff\x80019-e"[{,')
        path.write_bytes(sealed(*parts))
        try:
            assert load(path).transform(data_for(estimator)).shape[0] == len(data_for(estimator))
        except ValueError:
            refused += 1
    assert 0 < refused < 600


@pytest.mark.parametrize(("old", "new"), [("(?u)", "(?;)"), ("(?u)", "(a)(b)")])
def test_statistics_that_have_given_no_terms_yet_are_checked_too(old, new, path):
    TextVectorizer(min_df=9).partial_fit(DOCUMENTS).save(path, statistics=True)
    path.write_bytes(edited(path.read_bytes(), replace_in("fitted", old, new)))
    with pytest.raises(ValueError, match="no valid model"):
        rapidtfidf.load(path)


@pytest.mark.parametrize(
    "vectorizer",
    [
        BM25Vectorizer(k1=np.float32(1.1), b=np.float32(0.3), variant="atire"),
        TextVectorizer(tf="log_average", tf_base=np.float32(2.3)),
        TextVectorizer(tf="log", tf_base=np.float32(np.e)),
    ],
)
def test_a_float32_parameter_weighs_alike_after_loading(vectorizer, tmp_path):
    documents = ["red fox, red hen", "grey fox fox fox", "owl"]
    vectorizer.fit(documents).save(tmp_path / "model")
    loaded = rapidtfidf.load(tmp_path / "model")
    assert_same_matrix(loaded.transform(documents), vectorizer.transform(documents))

"""What may be passed as documents and as parameters, and how the rest is refused."""

import io

import numpy as np
import pandas as pd
import pytest
import rapidtfidf
from rapidtfidf import CountVectorizer, NotFittedError, TfidfVectorizer

from support.comparison import (
    VECTORIZERS,
    agreed,
    assert_same_matrix,
    assert_same_values,
    compare,
    counts,
)

DOCUMENTS = ["aa bb", "bb été", "北京 aa aa"]


@pytest.fixture(params=VECTORIZERS)
def name(request):
    return request.param


@pytest.fixture
def vectorizer(name):
    return getattr(rapidtfidf, name)()


class Text(str):
    pass


@pytest.mark.parametrize("method", ["fit", "fit_transform", "transform"])
def test_a_bare_string_is_refused(vectorizer, method):
    with pytest.raises(ValueError, match=r"(?i)iterable"):
        getattr(vectorizer.fit(DOCUMENTS), method)("aa bb")


@pytest.mark.parametrize("documents", [None, 3])
def test_something_that_is_not_iterable_is_a_type_error(vectorizer, documents):
    with pytest.raises(TypeError, match=r"(?i)iterable"):
        vectorizer.fit_transform(documents)


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        iter,
        dict.fromkeys,
        np.array,
        pd.Series,
        pytest.param(lambda texts: pd.Series(texts, index=[9, 1, 4]), id="shuffled index"),
        pytest.param(lambda texts: np.array(texts, dtype=object), id="object array"),
        pytest.param(lambda texts: (text for text in texts), id="generator"),
        pytest.param(lambda texts: map(Text, texts), id="str subclass"),
        pytest.param(lambda texts: [texts[0], texts[1].encode(), texts[2]], id="some bytes"),
    ],
)
def test_any_iterable_works(name, wrap):
    vectorizer, expected = agreed(name, DOCUMENTS)
    assert_same_matrix(vectorizer.fit_transform(wrap(DOCUMENTS)), expected)
    assert_same_matrix(vectorizer.fit(wrap(DOCUMENTS)).transform(wrap(DOCUMENTS)), expected)


def test_an_iterable_is_read_once(vectorizer):
    class Corpus:
        passes = 0

        def __iter__(self):
            self.passes += 1
            return iter(DOCUMENTS)

    corpus = Corpus()
    assert vectorizer.fit_transform(corpus).shape[0] == 3
    assert corpus.passes == 1


def test_an_error_from_the_iterable_reaches_the_caller(vectorizer):
    def broken():
        yield from DOCUMENTS
        raise OSError("the disk is gone")

    with pytest.raises(OSError, match="the disk is gone"):
        vectorizer.fit_transform(broken())


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
def test_bytes_follow_the_encoding(encoding):
    assert counts("Été aa".encode(encoding), encoding=encoding) == {"été": 1, "aa": 1}


def test_bytes_follow_decode_error(name):
    assert isinstance(compare(name, [b"aa\xffbb"])[1].error, UnicodeDecodeError)
    assert counts(b"aa\xffbb", decode_error="ignore") == {"aabb": 1}
    assert counts(b"aa\xffbb", decode_error="replace") == {"aa": 1, "bb": 1}


def test_a_byte_order_mark_is_kept():
    assert counts(b"\xef\xbb\xbfa", analyzer="char") == {"\ufeff": 1, "a": 1}


def test_a_named_file_is_read_as_bytes(tmp_path):
    path = tmp_path / "document"
    path.write_bytes(b"\xe9\r")
    for filename in path, str(path):
        found = counts(filename, input="filename", encoding="latin-1", analyzer="char")
        assert found == {"é": 1, "\r": 1}


def test_a_missing_file_is_reported(name, tmp_path):
    _, result = compare(name, [tmp_path / "absent"], input="filename")
    assert isinstance(result.error, FileNotFoundError)


def test_an_open_file_is_neither_rewound_nor_closed():
    files = [io.StringIO("aa bb"), io.BytesIO(b"aa cc")]
    for file in files:
        file.read(2)
    assert list(CountVectorizer(input="file").fit(files).vocabulary_) == ["bb", "cc"]
    assert [file.tell() for file in files] == [5, 5]


@pytest.mark.parametrize(
    "parameter",
    [
        {"input": "url"},
        {"encoding": None},
        {"decode_error": "skip"},
        {"strip_accents": "all"},
        {"lowercase": "yes"},
        {"preprocessor": "lower"},
        {"tokenizer": 3},
        {"stop_words": "french"},
        {"stop_words": {"a"}},
        {"token_pattern": 3},
        {"ngram_range": [1, 2]},
        {"analyzer": "letters"},
        {"binary": None},
        {"min_df": 0},
        {"min_df": 1.5},
        {"max_df": -1},
        {"max_df": float("nan")},
        {"max_features": 0},
        {"max_features": 2.0},
        {"vocabulary": 3},
        {"norm": "max"},
        {"use_idf": "no"},
        {"smooth_idf": None},
        {"sublinear_tf": 0.5},
        {"n_features": 0},
        {"n_features": 2**31 - 1},
        {"alternate_sign": "no"},
    ],
    ids=str,
)
def test_a_bad_parameter_is_refused_at_fit_by_name(parameter):
    (key,) = parameter
    owners = [name for name in VECTORIZERS if key in getattr(rapidtfidf, name)().get_params()]
    assert owners
    for name in owners:
        _, result = compare(name, DOCUMENTS, **parameter)
        assert isinstance(result.error, ValueError)
        assert isinstance(result.error, TypeError)
        assert key in str(result.error)


def test_a_falling_ngram_range_is_refused(name):
    _, result = compare(name, DOCUMENTS, ngram_range=(2, 1))
    assert isinstance(result.error, ValueError)
    assert "ngram_range" in str(result.error)


def test_numpy_scalars_serve_as_parameters():
    numbers = {"min_df": np.int32(1), "max_df": np.float64(0.9), "max_features": np.int64(3)}
    ngram_range = np.int64(1), np.int64(2)
    agreed("TfidfVectorizer", DOCUMENTS, binary=np.True_, ngram_range=ngram_range, **numbers)


@pytest.mark.parametrize(
    ("parameters", "unused"),
    [
        ({"tokenizer": str.split}, "token_pattern"),
        ({"analyzer": str.split, "preprocessor": str.lower}, "preprocessor"),
        ({"analyzer": str.split, "ngram_range": (1, 2)}, "ngram_range"),
        ({"analyzer": "char", "stop_words": "english"}, "stop_words"),
        ({"analyzer": "char", "token_pattern": r"\w+"}, "token_pattern"),
        ({"analyzer": "char", "tokenizer": str.split, "token_pattern": None}, "tokenizer"),
    ],
)
def test_an_unused_parameter_warns(name, parameters, unused):
    agreed(name, DOCUMENTS, **parameters)
    with pytest.warns(UserWarning, match=unused):
        getattr(rapidtfidf, name)(**parameters).fit(DOCUMENTS)


@pytest.mark.parametrize("kind", [CountVectorizer, TfidfVectorizer])
@pytest.mark.parametrize(
    ("method", "argument"),
    [
        ("transform", ["aa"]),
        ("transform_one", "aa"),
        ("inverse_transform", [[1]]),
        ("get_feature_names_out", None),
    ],
)
def test_an_unfitted_model_says_so(kind, method, argument):
    with pytest.raises(NotFittedError, match="fit"):
        getattr(kind(), method)(argument)


def test_a_vectorizer_is_true_and_has_no_length(vectorizer):
    assert vectorizer
    assert not hasattr(vectorizer, "__len__")


@pytest.mark.parametrize("document", ["bb aa bb", "", "unseen", "Été".encode()])
def test_transform_one_gives_a_row_as_two_arrays(vectorizer, document):
    row = vectorizer.fit(DOCUMENTS).transform([document])
    indices, values = vectorizer.transform_one(document)
    vectorizer.transform_one("a later call leaves 北京 and the earlier arrays alone")
    assert_same_values(indices, row.indices)
    assert_same_values(values, row.data)


@pytest.mark.parametrize("document", [None, ["aa bb"]])
def test_transform_one_refuses_what_is_not_a_document(vectorizer, document):
    with pytest.raises(ValueError, match=r"None|list"):
        vectorizer.fit(DOCUMENTS).transform_one(document)

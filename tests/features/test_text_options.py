"""What TextVectorizer and BM25Vectorizer share: order, missing documents, freezing and errors."""

import math

import numpy as np
import pandas as pd
import pytest
from rapidtfidf import BM25Vectorizer, TextVectorizer

from support import reference
from support.comparison import assert_same_matrix
from support.strategies import ORDERS

DOCUMENTS = ["The owl saw the foxes", "a hen and the owl", "Zebra zebra zebra 東京都"]


@pytest.fixture(params=[TextVectorizer, BM25Vectorizer])
def cls(request):
    return request.param


def columns(vectorizer, documents):
    return vectorizer.fit(documents).get_feature_names_out().tolist()


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("sorted", ["ant", "fox", "hen", "owl"]),
        ("first_seen", ["owl", "fox", "ant", "hen"]),
        ("frequency", ["hen", "fox", "owl", "ant"]),
    ],
)
def test_columns_come_in_the_order_asked_for(cls, order, expected):
    assert columns(cls(order=order), ["owl fox", "fox ant owl", "hen hen hen"]) == expected


def test_first_seen_puts_the_words_of_a_document_before_its_ngrams(cls):
    found = columns(cls(order="first_seen", ngram_range=(1, 2)), ["cc bb aa", "dd cc"])
    assert found == ["cc", "bb", "aa", "cc bb", "bb aa", "dd", "dd cc"]


@pytest.mark.parametrize("order", ORDERS)
def test_ties_at_max_features_go_to_the_term_that_sorts_first(cls, order):
    terms = [f"t{number:03}" for number in range(500)]
    found = columns(cls(order=order, max_features=4), [" ".join(terms[::-1]), "zz zz"])
    expected = {
        "sorted": ["t000", "t001", "t002", "zz"],
        "first_seen": ["t002", "t001", "t000", "zz"],
        "frequency": ["zz", "t000", "t001", "t002"],
    }
    assert found == expected[order]


def test_max_features_goes_by_counts_whatever_the_tf():
    assert columns(TextVectorizer(tf="binary", max_features=1), ["aa zz zz zz", "aa"]) == ["zz"]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    "vocabulary", [["owl", "absent", "hen"], {"hen": 2, "owl": 0, "absent": 1}]
)
def test_a_fixed_vocabulary_keeps_its_order(cls, order, vocabulary):
    vectorizer = cls(order=order, vocabulary=vocabulary)
    assert columns(vectorizer, DOCUMENTS) == ["owl", "absent", "hen"]
    assert vectorizer.df_.tolist() == [2, 0, 1]


every_gap = pytest.mark.parametrize(
    "gap", [None, float("nan"), np.nan, np.float32("nan"), pd.NA], ids=repr
)


@every_gap
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"analyzer": "char_wb"},
        {"stemmer": "english", "segmenter": "script"},
        {"preprocessor": str.upper},
        {"tokenizer": str.split, "token_pattern": None},
        {"analyzer": str.split},
        {"token_pattern": r"(?i)(\w)\1*"},
    ],
    ids="-".join,
)
def test_a_missing_document_may_count_as_empty(cls, gap, parameters):
    expected = cls(**parameters).fit_transform(["", *DOCUMENTS, ""])
    vectorizer = cls(missing="empty", **parameters)
    assert_same_matrix(vectorizer.fit_transform([gap, *DOCUMENTS, gap]), expected)
    assert_same_matrix(vectorizer.transform(iter([gap, *DOCUMENTS, gap])), expected)
    assert vectorizer.n_documents_ == 5


@pytest.mark.parametrize("dtype", [object, "string[python]", "string[pyarrow]", "category"])
def test_a_column_with_gaps_may_count_them_as_empty(cls, dtype):
    matrix = cls(missing="empty").fit_transform(pd.Series([*DOCUMENTS, None], dtype=dtype))
    assert_same_matrix(matrix, cls().fit_transform([*DOCUMENTS, ""]))


@every_gap
def test_a_missing_list_of_tokens_may_count_as_empty(cls, gap):
    matrix = cls(analyzer=list, missing="empty").fit_transform([np.array(["a", "b"]), gap, ["a"]])
    assert matrix.indptr.tolist() == [0, 2, 2, 3]


@every_gap
def test_a_missing_query_may_count_as_empty(gap):
    queries = BM25Vectorizer(missing="empty").fit(DOCUMENTS).transform_queries([gap, "owl"])
    assert queries.indptr.tolist() == [0, 0, 1]


@every_gap
@pytest.mark.parametrize("parameters", [{}, {"preprocessor": str.upper}], ids="-".join)
def test_a_missing_document_is_an_error_by_default(cls, gap, parameters):
    with pytest.raises(ValueError, match="invalid document"):
        cls(**parameters).fit(["fox", gap])
    with pytest.raises(ValueError, match="invalid document"):
        cls(**parameters).fit(["fox"]).transform(["fox", gap])


@pytest.mark.parametrize("document", [0, 1.5, math.inf, ["fox"]], ids=repr)
def test_other_things_than_text_are_not_missing(cls, document):
    with pytest.raises(ValueError, match="invalid document"):
        cls(missing="empty").fit(["fox", document])


SHARED_CHANGES = [
    {"lowercase": False},
    {"stop_words": ["the"]},
    {"ngram_range": (2, 2)},
    {"token_pattern": r"\w"},
    {"analyzer": "char"},
    {"preprocessor": str.upper},
    {"stemmer": "english"},
    {"segmenter": "script"},
    {"order": "frequency"},
    {"vocabulary": ["owl"]},
    {"dtype": np.float32},
]


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        *((kind, change) for kind in (TextVectorizer, BM25Vectorizer) for change in SHARED_CHANGES),
        (TextVectorizer, {"tf": "log", "tf_base": 2}),
        (TextVectorizer, {"idf": None}),
        (TextVectorizer, {"norm": None}),
        (BM25Vectorizer, {"k1": 0.5, "b": 0}),
        (BM25Vectorizer, {"variant": "atire"}),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else None,
)
def test_a_changed_parameter_waits_for_the_next_fit(kind, change):
    vectorizer = kind().fit(DOCUMENTS).set_params(**change)
    assert_same_matrix(vectorizer.transform(DOCUMENTS), kind().fit_transform(DOCUMENTS))
    assert_same_matrix(vectorizer.fit_transform(DOCUMENTS), kind(**change).fit_transform(DOCUMENTS))


def test_a_list_of_stop_words_is_frozen_with_its_contents(cls):
    stop_words = ["the"]
    vectorizer = cls(stop_words=stop_words)
    before = vectorizer.fit_transform(DOCUMENTS)
    stop_words.append("owl")
    assert_same_matrix(vectorizer.transform(DOCUMENTS), before)


def test_the_treatment_of_missing_documents_is_frozen(cls):
    vectorizer = cls(missing="empty").fit(DOCUMENTS).set_params(missing="error")
    assert vectorizer.transform([None]).indptr.tolist() == [0, 0]


def test_a_failed_refit_leaves_the_model(cls):
    vectorizer = cls()
    before = vectorizer.fit_transform(DOCUMENTS)
    with pytest.raises(ValueError, match="empty vocabulary"):
        vectorizer.set_params(analyzer=str.split).fit([""])
    assert_same_matrix(vectorizer.transform(DOCUMENTS), before)
    assert vectorizer.n_documents_ == 3


@pytest.mark.parametrize("attribute", ["df_", "idf_", "n_documents_", "vocabulary_"])
def test_fitted_attributes_appear_with_the_fit(cls, attribute):
    assert not hasattr(cls(), attribute)
    assert hasattr(cls().fit(DOCUMENTS), attribute)


@pytest.mark.parametrize(
    ("kind", "parameter", "names"),
    [
        (TextVectorizer, "tf", list(reference.TF)),
        (TextVectorizer, "idf", list(reference.IDF)),
        (TextVectorizer, "norm", ["l1", "l2"]),
        (TextVectorizer, "order", ORDERS),
        (TextVectorizer, "stemmer", ["english", "french", "german", "russian", "turkish"]),
        (BM25Vectorizer, "variant", list(reference.BM25_IDF)),
        (BM25Vectorizer, "segmenter", ["pattern", "script"]),
        (BM25Vectorizer, "missing", ["error", "empty"]),
    ],
)
@pytest.mark.parametrize("wrong", ["klingon", 3])
def test_a_wrong_name_gets_the_list_of_valid_ones(kind, parameter, names, wrong):
    with pytest.raises(ValueError, match=parameter) as caught:
        kind(**{parameter: wrong}).fit(DOCUMENTS)
    assert [name for name in [wrong, *names] if str(name) not in str(caught.value)] == []


@pytest.mark.parametrize(
    ("kind", "parameter", "value"),
    [
        *(
            (TextVectorizer, base, value)
            for base in ("tf_base", "idf_base")
            for value in (1, 0.5, 0, -2, math.inf, math.nan, "e", None)
        ),
        *((BM25Vectorizer, "k1", value) for value in (-0.1, math.inf, math.nan, "1")),
        *((BM25Vectorizer, "b", value) for value in (-0.1, 1.1, math.nan, None)),
        *(
            (kind, "dtype", value)
            for kind in (TextVectorizer, BM25Vectorizer)
            for value in (np.int64, np.float16, bool, "no such type")
        ),
    ],
)
def test_a_value_out_of_range_is_refused_by_name(kind, parameter, value):
    with pytest.raises(ValueError, match=rf"\b{parameter}\b"):
        kind(**{parameter: value}).fit(DOCUMENTS)


@pytest.mark.parametrize("analyzer", ["char", "char_wb", str.split])
@pytest.mark.parametrize(("parameter", "value"), [("stemmer", "english"), ("segmenter", "script")])
def test_stemming_and_segmenting_need_the_word_analyzer(cls, analyzer, parameter, value):
    with pytest.raises(ValueError, match=parameter):
        cls(analyzer=analyzer, **{parameter: value}).fit(DOCUMENTS)


def test_the_script_segmenter_and_a_tokenizer_exclude_each_other(cls):
    with pytest.raises(ValueError, match=r"segmenter.*tokenizer|tokenizer.*segmenter"):
        cls(segmenter="script", tokenizer=str.split).fit(DOCUMENTS)

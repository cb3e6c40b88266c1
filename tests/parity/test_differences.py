"""Where we differ from scikit-learn on purpose."""

import json

import numpy as np
import pandas as pd
import pytest
import rapidtfidf
from rapidtfidf import CountVectorizer, TfidfVectorizer
from sklearn.feature_extraction import text as sklearn_text

from support.comparison import VECTORIZERS, assert_same_matrix

DOCUMENTS = ["zz yy xx yy", "aa zz mm bb zz", "mm aa"]


@pytest.fixture(params=VECTORIZERS)
def vectorizer(request):
    return getattr(rapidtfidf, request.param)()


def test_fit_transform_has_sorted_rows_and_the_bits_of_transform(vectorizer):
    matrix = vectorizer.fit_transform(DOCUMENTS)
    assert all((np.diff(row.indices) > 0).all() for row in matrix)
    assert_same_matrix(matrix, vectorizer.transform(DOCUMENTS))


@pytest.mark.parametrize("method", ["fit_transform", "transform"])
def test_a_dataframe_is_refused(vectorizer, method):
    with pytest.raises(ValueError, match="column"):
        getattr(vectorizer.fit(DOCUMENTS), method)(pd.DataFrame({"text": DOCUMENTS}))


@pytest.mark.parametrize("method", ["fit_transform", "transform"])
@pytest.mark.parametrize(
    ("value", "found"), [(None, "None"), (pd.NA, "NA"), (np.nan, "(?i)nan"), (3.5, r"3\.5|float")]
)
def test_a_row_that_is_not_text_is_named_in_an_error_of_both_types(
    vectorizer, method, value, found
):
    with pytest.raises(ValueError, match=found) as raised:
        getattr(vectorizer.fit(DOCUMENTS), method)(["aa"] * 17 + [value])
    assert isinstance(raised.value, AttributeError)
    assert "17" in str(raised.value)


def test_the_row_is_counted_from_the_start_of_a_long_iterator(vectorizer):
    with pytest.raises(ValueError, match=r"123,?456"):
        vectorizer.fit_transform(iter(["aa"] * 123_456 + [None]))


@pytest.mark.parametrize("hook", [{"preprocessor": str}, {"analyzer": lambda row: [str(row)]}])
def test_a_users_hook_still_gets_none_and_numbers(hook):
    assert list(CountVectorizer(**hook).fit([None, 42]).vocabulary_) == ["42", "None"]


def interrupted():
    yield "new words"
    raise KeyboardInterrupt


@pytest.mark.parametrize("method", ["fit", "fit_transform"])
@pytest.mark.parametrize(
    ("documents", "error"),
    [
        (lambda: [""], ValueError),
        (lambda: ["aa", None], ValueError),
        (interrupted, KeyboardInterrupt),
    ],
    ids=["empty", "bad row", "interrupted"],
)
def test_a_failed_refit_leaves_the_old_model(method, documents, error):
    vectorizer = TfidfVectorizer()
    before = vectorizer.fit_transform(DOCUMENTS)
    with pytest.raises(error):
        getattr(vectorizer, method)(documents())
    assert_same_matrix(vectorizer.transform(DOCUMENTS), before)


def test_no_documents_give_a_matrix_of_no_rows(vectorizer):
    full = vectorizer.fit_transform(DOCUMENTS)
    empty = vectorizer.transform([])
    assert (empty.shape, empty.dtype) == ((0, full.shape[1]), full.dtype)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16])
def test_a_count_too_large_for_the_dtype_is_an_overflow_error(dtype):
    largest = np.iinfo(dtype).max
    vectorizer = CountVectorizer(dtype=dtype)
    assert vectorizer.fit_transform(["aa " * largest]).data.tolist() == [largest]
    too_many = ["aa " * (largest + 1)]
    for call in vectorizer.transform, vectorizer.fit_transform:
        with pytest.raises(OverflowError, match=dtype.__name__):
            call(too_many)
    assert vectorizer.set_params(binary=True).fit_transform(too_many).data.tolist() == [1]


def test_a_frozenset_vocabulary_is_sorted():
    terms = [f"w{number:02}" for number in range(50)]
    vectorizer = CountVectorizer(vocabulary=frozenset(terms)).fit(DOCUMENTS)
    assert vectorizer.get_feature_names_out().tolist() == terms


def test_columns_are_plain_ints_after_max_features():
    vocabulary = CountVectorizer(max_features=1).fit(DOCUMENTS).vocabulary_
    assert json.dumps(vocabulary) == '{"zz": 0}'


def test_the_vocabulary_iterates_in_column_order():
    vocabulary = CountVectorizer().fit(DOCUMENTS).vocabulary_
    assert list(vocabulary.values()) == list(range(6))
    assert vocabulary == sklearn_text.CountVectorizer().fit(DOCUMENTS).vocabulary_


@pytest.mark.parametrize(("rarer", "commoner"), ["ab", "ba"])
def test_max_features_totals_are_exact_in_float32(rarer, commoner):
    # In float32 both totals would stall at 2**24, and one of the two orders would lose the tie.
    documents = [(rarer + commoner) * 2**16] * 2**8 + [commoner]
    vectorizer = CountVectorizer(analyzer="char", dtype=np.float32, max_features=1)
    assert list(vectorizer.fit(documents).vocabulary_) == [commoner]


def test_editing_a_dict_after_assigning_it_is_not_seen():
    vectorizer, assigned = CountVectorizer(), {"aa": 0}
    vectorizer.vocabulary_ = assigned
    assigned["bb"] = 1
    assert vectorizer.transform(["aa bb"]).toarray().tolist() == [[1]]


def test_editing_a_stop_list_after_a_fit_is_not_seen_until_the_next():
    stop_words = ["aa"]
    vectorizer = CountVectorizer(stop_words=stop_words).fit(["aa bb cc"])
    stop_words.append("bb")
    assert vectorizer.transform(["aa bb cc"]).toarray().tolist() == [[1, 1]]
    assert list(vectorizer.fit(["aa bb cc"]).vocabulary_) == ["cc"]


@pytest.mark.parametrize("name", [*VECTORIZERS, "TfidfTransformer"])
def test_our_classes_are_not_scikit_learns(name):
    estimator = getattr(rapidtfidf, name)()
    assert not isinstance(estimator, getattr(sklearn_text, name))

"""Column order, pruning, fixed vocabularies and changes to a fitted model."""

import pickle
import random

import numpy as np
import pytest
import rapidtfidf
import scipy.sparse as sp
import sklearn
from rapidtfidf import CountVectorizer, TfidfVectorizer
from sklearn.feature_extraction import text as sklearn_text

from support.comparison import VECTORIZERS, agreed, assert_matches_sklearn, compare, counts

DOCUMENTS = ["aa bb bb", "bb cc Dd", "aa bb the ee ee ee"]


def terms(documents, **parameters):
    vectorizer, _ = agreed("CountVectorizer", documents, **parameters)
    return vectorizer.get_feature_names_out().tolist()


def test_columns_are_in_code_point_order():
    ordered = ["\0", "B", "a", "é", "\ud7ff", "\ud800", "\ue000", "\uffff", "\U00010000"]
    assert terms(ordered[::-1], analyzer="char", lowercase=False) == ordered


def test_terms_with_a_long_common_prefix_are_in_order():
    words = ["x" * size + end for size in range(1, 40) for end in ("a", "z", "é")]
    assert terms([" ".join(words)]) == sorted(words)


def test_feature_names_are_an_array_of_objects():
    assert CountVectorizer().fit(DOCUMENTS).get_feature_names_out().dtype == object


@pytest.mark.parametrize(("binary", "best"), [(False, "aa"), (True, "bb")])
def test_max_features_ranks_by_total_count_after_binary(binary, best):
    assert terms(["aa aa aa bb", "bb"], max_features=1, binary=binary) == [best]


@pytest.mark.parametrize("name", ["CountVectorizer", "TfidfVectorizer"])
@pytest.mark.parametrize("dtype", [np.int64, np.int16, np.uint8, bool, np.float32, np.float64])
@pytest.mark.parametrize("limits", [{}, {"min_df": 2, "max_df": 4, "binary": True}])
def test_ties_at_the_max_features_cut_fall_as_in_scikit_learn(name, dtype, limits):
    rng = random.Random(0)
    documents = [" ".join(f"w{rng.randrange(2000)}" for _ in range(50)) for _ in range(100)]
    _, matrix = agreed(name, documents, max_features=500, dtype=dtype, **limits)
    assert matrix.shape[1] == 500


def test_a_float_limit_is_not_rounded():
    documents = ["seven eight"] * 7 + ["eight"] + [""] * 92
    assert terms(documents, min_df=0.07) == ["eight"]


def test_max_df_of_one_is_a_document_and_of_one_point_zero_is_all():
    assert terms(["aa bb", "aa"], max_df=1) == ["bb"]
    assert terms(["aa bb", "aa"], max_df=1.0) == ["aa", "bb"]


@pytest.mark.parametrize("name", ["CountVectorizer", "TfidfVectorizer"])
@pytest.mark.parametrize(
    ("documents", "parameters", "phrase"),
    [
        ([], {}, "empty vocabulary"),
        (["", "a"], {}, "empty vocabulary"),
        (["the"], {"stop_words": "english"}, "empty vocabulary"),
        (["aa"], {"vocabulary": []}, "empty vocabulary"),
        (["aa", "bb"], {"min_df": 2}, "After pruning"),
        (["aa", "bb"], {"min_df": 2, "max_df": 1}, "max_df corresponds to"),
        (["aa", "bb"], {"min_df": 10**30}, "max_df corresponds to"),
        (["aa"], {"vocabulary": ["aa", "aa"]}, "Duplicate term"),
        (["aa"], {"vocabulary": {"aa": 0, "bb": 0}}, "repeated indices"),
        (["aa"], {"vocabulary": {"aa": 0, "bb": 2}}, "doesn't contain index 1"),
    ],
)
def test_an_unusable_vocabulary_is_a_value_error(name, documents, parameters, phrase):
    _, result = compare(name, documents, **parameters)
    assert isinstance(result.error, ValueError)
    assert phrase in str(result.error)


def test_limits_beyond_any_machine_integer_prune_nothing():
    assert terms(DOCUMENTS, max_df=10**30, max_features=10**30) == terms(DOCUMENTS)


@pytest.mark.parametrize(
    "vocabulary",
    [["zz", "bb"], ("zz", "bb"), {"bb": 1, "zz": 0}, np.array(["zz", "bb"])],
    ids=lambda vocabulary: type(vocabulary).__name__,
)
def test_a_fixed_vocabulary_keeps_its_order_and_ignores_pruning(vocabulary):
    assert terms(DOCUMENTS, vocabulary=vocabulary, min_df=3, max_features=1) == ["zz", "bb"]


def test_a_set_vocabulary_is_sorted():
    assert terms(DOCUMENTS, vocabulary={"zz", "bb", "aa"}) == ["aa", "bb", "zz"]


def test_counting_with_a_fixed_vocabulary_needs_no_fit():
    matrix = CountVectorizer(vocabulary=["bb", "aa"]).transform(["aa bb bb cc"])
    assert matrix.toarray().tolist() == [[2, 1]]


def test_upper_case_in_a_fixed_vocabulary_warns():
    assert counts("Aa", vocabulary=["Aa"]) == {}
    with pytest.warns(UserWarning, match=r"(?i)upper.case"):
        CountVectorizer(vocabulary=["Aa"]).fit(["Aa"])


def test_assigned_vocabulary_and_idf_make_a_working_model():
    vectorizer = TfidfVectorizer(norm=None)
    vectorizer.vocabulary_ = {"bb": 0, "aa": 1}
    vectorizer.idf_ = np.array([2.0, 5.0])
    assert vectorizer.transform(["aa bb bb cc"]).toarray().tolist() == [[4, 5]]


def test_an_edit_to_the_vocabulary_applies_at_the_next_transform():
    vectorizer = CountVectorizer().fit(["aa bb"])
    assert vectorizer.transform(["aa cc cc"]).toarray().tolist() == [[1, 0]]
    vectorizer.vocabulary_["cc"] = 2
    assert vectorizer.transform(["aa cc cc"]).toarray().tolist() == [[1, 0, 2]]
    assert vectorizer.get_feature_names_out().tolist() == ["aa", "bb", "cc"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda vocabulary: vocabulary.update(aa=1, bb=0),
        lambda vocabulary: vocabulary.setdefault("cc", 2),
        lambda vocabulary: vocabulary.pop("bb"),
        lambda vocabulary: vocabulary.popitem(),
        lambda vocabulary: vocabulary.__delitem__("bb"),
        lambda vocabulary: vocabulary.__ior__({"cc": 2}),
    ],
    ids=["update", "setdefault", "pop", "popitem", "del", "ior"],
)
def test_every_way_to_edit_a_dict_is_noticed(edit):
    def edited(vectorizer):
        vectorizer.fit(["aa bb"]).transform(["aa"])
        edit(vectorizer.vocabulary_)
        return vectorizer.transform(["aa bb bb cc cc cc"])

    assert_matches_sklearn(edited(CountVectorizer()), edited(sklearn_text.CountVectorizer()))


def test_an_edit_to_idf_applies_at_the_next_transform():
    vectorizer = TfidfVectorizer(norm=None).fit(["aa bb"])
    assert vectorizer.transform(["aa bb"]).toarray().tolist() == [[1, 1]]
    vectorizer.idf_[0] = 5
    assert vectorizer.transform(["aa bb"]).toarray().tolist() == [[5, 1]]


def test_vocabulary_and_idf_of_different_lengths_are_refused():
    vectorizer = TfidfVectorizer().fit(["aa bb"])
    vectorizer.vocabulary_["cc"] = 2
    with pytest.raises(ValueError, match="idf"):
        vectorizer.transform(["aa"])


@pytest.mark.parametrize("column", [-1, 2, 2**40])
def test_a_column_outside_the_matrix_is_refused(column):
    vectorizer = CountVectorizer().fit(["aa bb"])
    vectorizer.vocabulary_["bb"] = column
    with pytest.raises(ValueError, match=r"(?i)vocabulary"):
        vectorizer.transform(["aa bb"])


@pytest.mark.parametrize(
    ("change", "at_once"),
    [
        ({"lowercase": False}, True),
        ({"stop_words": ["bb"]}, True),
        ({"token_pattern": "[ab]+"}, True),
        ({"ngram_range": (2, 2)}, True),
        ({"binary": True}, True),
        ({"dtype": np.float32}, True),
        ({"norm": "l1"}, False),
        ({"use_idf": False}, False),
        ({"smooth_idf": False}, False),
        ({"sublinear_tf": True}, False),
        ({"vocabulary": ["aa"]}, False),
    ],
    ids=str,
)
def test_set_params_applies_at_once_or_at_the_next_fit(change, at_once):
    ours = TfidfVectorizer().fit(DOCUMENTS)
    theirs = sklearn_text.TfidfVectorizer().fit(DOCUMENTS).set_params(**change)
    before = ours.transform(DOCUMENTS)
    after = ours.set_params(**change).transform(DOCUMENTS)
    assert_matches_sklearn(after, theirs.transform(DOCUMENTS))
    assert (after.data.tobytes() != before.data.tobytes()) == at_once
    refitted = theirs.fit(DOCUMENTS).transform(DOCUMENTS)
    assert_matches_sklearn(ours.fit_transform(DOCUMENTS), refitted)


@pytest.mark.filterwarnings("ignore:divide by zero:RuntimeWarning")
def test_an_unseen_fixed_term_has_infinite_idf_without_smoothing():
    parameters = {"vocabulary": ["aa", "zz"], "smooth_idf": False}
    vectorizer, _ = agreed("TfidfVectorizer", ["aa"], ["aa zz"], **parameters)
    assert vectorizer.idf_.tolist() == [1, np.inf]
    with pytest.raises(ValueError, match=r"(?i)inf|finite"):
        vectorizer.transform(["zz"])


@pytest.mark.parametrize("limit", [{"min_df": 2}, {"max_features": 1}])
def test_pruned_terms_are_not_pickled(limit):
    pickled = pickle.dumps(TfidfVectorizer(**limit).fit(["common secret", "common"]))
    assert b"common" in pickled
    assert b"secret" not in pickled


@pytest.mark.parametrize("dense", [False, True])
def test_inverse_transform_lists_each_rows_terms(dense):
    vectorizer, matrix = agreed("TfidfVectorizer", ["bb aa bb", "", "cc"])
    found = vectorizer.inverse_transform(matrix.toarray() if dense else matrix)
    assert [row.tolist() for row in found] == [["aa", "bb"], [], ["cc"]]


@pytest.mark.skipif(
    "sparse_interface" not in sklearn.get_config(), reason="this scikit-learn has one interface"
)
@pytest.mark.parametrize("name", VECTORIZERS)
def test_the_sparse_type_follows_scikit_learns_setting(name):
    vectorizer = getattr(rapidtfidf, name)()
    assert type(vectorizer.fit_transform(DOCUMENTS)) is sp.csr_matrix
    with sklearn.config_context(sparse_interface="sparray"):
        assert type(vectorizer.transform(DOCUMENTS)) is sp.csr_array
        assert type(vectorizer.fit_transform(DOCUMENTS)) is sp.csr_array
    assert type(vectorizer.transform(DOCUMENTS)) is sp.csr_matrix


@pytest.mark.parametrize("ngram_range", [(1, 1), (1, 2)])
def test_counts_too_large_to_be_packed_beside_their_columns_are_kept(ngram_range):
    distinct = " ".join(f"w{n}" for n in range(140_000))
    documents = ["red fox " * 70_000 + "red hen " * 40_000, distinct, "red fox " * 50_000]
    ours = rapidtfidf.CountVectorizer(ngram_range=ngram_range)
    for matrix in ours.fit_transform(documents), ours.transform(documents):
        assert matrix[:, ours.vocabulary_["red"]].toarray().ravel().tolist() == [110_000, 0, 50_000]
        assert matrix[0].sum() == 220_000 + (ngram_range[1] - 1) * 219_999

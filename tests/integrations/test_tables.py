"""Other libraries' tables and columns go in, and the wanted kind of matrix comes out."""

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse as sp
import sklearn
from rapidtfidf import CountVectorizer, TfidfTransformer, _output, set_sparse_interface
from sklearn.feature_extraction import text

from support.optional import polars as pl

COUNTS = np.array([[1, 2], [3, 0]], np.float32)


@pytest.mark.parametrize("name", ["num_rows", "column_names", "sparse", "dtype", "_meta"])
def test_a_column_may_have_the_name_of_an_attribute(name):
    table = pd.DataFrame(COUNTS, columns=[name, "fox"])
    transformer = TfidfTransformer().fit(table)
    assert transformer.feature_names_in_.tolist() == [name, "fox"]
    assert (transformer.transform(table) != TfidfTransformer().fit_transform(COUNTS)).nnz == 0


@pytest.mark.parametrize(
    "make",
    [list, np.asarray, pd.DataFrame, pl.DataFrame, lambda x: pa.table(list(x.T), ["a", "b"])],
)
def test_float32_is_kept_where_sklearn_keeps_it(make):
    ours = TfidfTransformer().fit_transform(make(COUNTS)).toarray()
    theirs = text.TfidfTransformer().fit_transform(make(COUNTS)).toarray()
    np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.fixture
def choose():
    yield set_sparse_interface
    set_sparse_interface(None)


@pytest.mark.parametrize(("name", "kind"), [("sparray", sp.csr_array), ("spmatrix", sp.csr_matrix)])
def test_a_chosen_interface_overrides_all_else(choose, name, kind):
    choose(name)
    for theirs in "sparray", "spmatrix":
        with sklearn.config_context(sparse_interface=theirs):
            assert type(CountVectorizer().fit_transform(["red fox"])) is kind
            for given in sp.csr_array, sp.csr_matrix:
                assert type(TfidfTransformer().fit_transform(given(COUNTS))) is kind
    choose(None)
    assert type(CountVectorizer().fit_transform(["red fox"])) is sp.csr_matrix


def test_without_csr_matrix_the_default_is_an_array(monkeypatch, request):
    request.addfinalizer(_output.matrices._empty_matrix.cache_clear)
    _output.matrices._empty_matrix.cache_clear()
    monkeypatch.delattr(sp, "csr_matrix")
    assert type(CountVectorizer().fit_transform(["red fox"])) is sp.csr_array
    with pytest.raises(ValueError, match="no csr_matrix"):
        set_sparse_interface("spmatrix")


def test_a_column_whose_export_fails_is_iterated():
    texts = ["red \ud800 fox", "red hen"]
    column = nw.from_native(pd.Series(texts, dtype=object), series_only=True)
    assert (
        CountVectorizer().fit_transform(column) != CountVectorizer().fit_transform(texts)
    ).nnz == 0


def test_ctrl_c_during_an_export_is_not_taken_for_a_failure():
    class Column(list):
        def __arrow_c_stream__(self, requested_schema=None):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        CountVectorizer().fit(Column(["red fox"]))

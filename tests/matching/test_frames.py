"""`match` and `dedupe` of pandas, polars and Arrow frames."""

import narwhals as nw
import pandas as pd
import pyarrow as pa
import pytest
from rapidtfidf import dedupe, match

from support.children import run_python
from support.optional import polars as pl

BIG = 2**62 + 1
ORDERS = {"name": ["Zenith Mills", "Quux", None, "I.B.M."], "land": ["US", "US", "US", "FR"]}
FIRMS = {
    "name": ["IBM", "zenith mills", "IBM"],
    "id": [1, BIG, 3],
    "listed": [True, False, True],
    "country": ["US", "US", "FR"],
}

every_library = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])


def cells(frame):
    columns = nw.from_native(frame).to_dict(as_series=False)
    return {name: [None if pd.isna(it) else it for it in each] for name, each in columns.items()}


@every_library
def test_a_join_has_the_columns_of_both_sides_in_their_types(frame):
    left, right = frame(ORDERS), frame(FIRMS)
    found = match(left, right, on="name", by="land", right_by="country")
    assert type(found) is type(left)
    assert list(cells(found).items()) == [
        ("name", ["Zenith Mills", "I.B.M."]),
        ("land", ["US", "FR"]),
        ("name_right", ["zenith mills", "IBM"]),
        ("id", [BIG, 3]),
        ("listed", [False, True]),
        ("country", ["US", "FR"]),
        ("score", [1, 1]),
    ]
    ours, *theirs = (nw.from_native(it).schema.dtypes() for it in (found, left, right))
    assert ours == [*theirs[0], *theirs[1], nw.Float64]
    assert (cells(left), cells(right)) == (ORDERS, FIRMS)


@every_library
def test_a_left_join_keeps_every_row_and_every_integer(frame):
    found = cells(match(frame(ORDERS), frame(FIRMS), on="name", how="left", k=2))
    assert found["name"] == [*ORDERS["name"], "I.B.M."]
    assert found["id"] == [BIG, None, None, 1, 3]
    assert found["listed"] == [False, None, None, True, True]
    assert found["score"] == [1, None, None, 1, 1]


@every_library
@pytest.mark.parametrize("how", ["inner", "left"])
@pytest.mark.parametrize(("n_left", "n_right"), [(0, 3), (4, 0), (0, 0)])
def test_a_side_may_be_empty(frame, how, n_left, n_right):
    found = cells(match(frame(ORDERS)[:n_left], frame(FIRMS)[:n_right], on="name", how=how))
    assert found["id"] == [None] * (n_left if how == "left" else 0)


@every_library
def test_dedupe_adds_two_columns(frame):
    found = cells(dedupe(frame(FIRMS), on="name"))
    assert found == FIRMS | {"representative": [0, 1, 0], "score": [1, 1, 1]}
    for several in {"on": ["name", "country"]}, {"on": "name", "by": ["listed", "country"]}:
        assert cells(dedupe(frame(FIRMS), **several))["representative"] == [0, 1, 2]


def test_pandas_keeps_its_index_and_types():
    left = pd.DataFrame(ORDERS, pd.Index([9, 9, 7, 9], name="order")).astype({"name": "category"})
    right = pd.DataFrame(FIRMS).astype({"country": object, "listed": "uint8"}).set_index("id")
    right["founded"] = pd.to_datetime(["1911-06-16"] * 3, utc=True)
    found = match(left, right, on="name", how="left")
    pd.testing.assert_frame_equal(found[list(left)], left)
    assert found["id"].tolist() == [BIG, pd.NA, pd.NA, 1]
    assert list(found.dtypes[["listed", "country", "founded"]]) == [
        "UInt8",
        object,
        right["founded"].dtype,
    ]
    assert match(left, right, on="name").index.tolist() == [9, 9]
    pd.testing.assert_frame_equal(dedupe(left, on="name")[list(left)], left)


@every_library
def test_a_left_join_may_find_nothing(frame):
    found = match(frame({"name": ["Quux"]}), frame(FIRMS), on="name", how="left")
    assert cells(found)["id"] == cells(found)["score"] == [None]


def test_pandas_invents_no_value_and_loses_no_index():
    left = pd.DataFrame({"name": ["Acme", "Quux"]}).rename_axis("id")
    sparse = pd.arrays.SparseArray([False])
    right = pd.DataFrame({"name": ["Acme"], "sparse": sparse, "span": pd.interval_range(0, 1)})
    found = match(left, right.rename_axis("id"), on="name", how="left").reset_index()
    assert found[["id_right", "sparse", "span"]].isna().to_numpy().tolist() == [[0] * 3, [1] * 3]


@pytest.mark.skipif(not hasattr(pa, "string_view"), reason="needs pyarrow 16")
def test_an_arrow_table_may_come_from_polars():
    table = pa.table(pl.DataFrame(FIRMS).to_arrow(compat_level=pl.CompatLevel.newest()))
    assert match(table, table, on="name").schema.types[:4] == table.schema.types
    assert dedupe(table, on="name")["representative"].to_pylist() == [0, 1, 0]


def test_pandas_may_number_its_columns():
    frame = pd.DataFrame([["Acme", 1], ["ACME", 2]])
    assert list(match(frame, frame, on=0)) == [0, 1, "0_right", "1_right", "score"]
    assert dedupe(frame, on=0)["representative"].tolist() == [0, 0]


@every_library
@pytest.mark.parametrize(
    ("extra", "arguments", "cause"),
    [
        ({}, {"on": "nmae"}, r"no column 'nmae'; it has \['name'"),
        ({}, {"on": "name", "by": "land"}, "right has no column 'land'"),
        ({}, {"on": "name", "right_on": "id"}, "the column 'id' of right is not text"),
        ({}, {"on": "name", "right_by": "id"}, "by and right_by"),
        ({}, {"on": []}, "on must name a column"),
        ({"score": [1, 2, 3]}, {"on": "name"}, "right has a column 'score'"),
        ({"name_right": [1, 2, 3]}, {"on": "name"}, "right has a column 'name_right'"),
    ],
)
def test_an_error_names_its_cause(frame, extra, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        match(frame(ORDERS), frame(FIRMS | extra), **arguments)


def test_frames_that_cannot_be_used_are_refused():
    with pytest.raises(ValueError, match="convert one of them"):
        match(pd.DataFrame(ORDERS), pl.DataFrame(FIRMS), on="name")
    with pytest.raises(ValueError, match="collect it first"):
        dedupe(pl.LazyFrame(FIRMS), on="name")
    with pytest.raises(ValueError, match="has a column 'representative'"):
        dedupe(dedupe(pl.DataFrame(FIRMS), on="name"), on="name")


def test_only_frames_need_the_extra():
    printed = run_python(
        "import sys; sys.modules['narwhals'] = None; from rapidtfidf import dedupe; dedupe(['a'])\n"
        "try: dedupe([], on='name')\nexcept ImportError as error: print(error)"
    )
    assert "rapidtfidf[frames]" in printed

"""A predictor of a `ColumnTransformer` takes a table, and answers as the pipeline does."""

import json
import math
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidtfidf._predictor.spec import Input
from rapidtfidf._predictor.tables import _Encoder
from rapidtfidf.sklearn import to_predictor
from sklearn import preprocessing as pp
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from support.crafted_files import loaded, saved
from support.optional import polars
from support.pipelines import DOCUMENTS, answers, assert_agrees, texts_of, trained

pytestmark = pytest.mark.filterwarnings("ignore")


def frame(texts, seed, countries):
    rng = random.Random(seed)
    records = [
        {
            "title": texts[nth - 4],
            "body": text,
            "stars": rng.randint(1, 5),
            "time": 1.7e9 + rng.random() * 1e5,
            "price": rng.choice([math.nan, rng.random() * 9, 2.5]),
            "country": rng.choice(countries),
            "is_new": rng.random() < 0.5,
            "never": math.nan,
        }
        for nth, text in enumerate(texts)
    ]
    return pd.DataFrame(records)


TRAINING = frame(DOCUMENTS, 0, ["NO"] * 5 + ["PE"] * 4 + ["IN", "FJ", math.nan])
KNOWN = frame(texts_of(12, 1), 1, TRAINING["country"].tolist())
UNKNOWN = frame(texts_of(12, 2), 2, ["NO", "ZZ", math.nan])


def drawn(rng, handle_unknown):
    scaler = rng.choice([pp.StandardScaler(), pp.MinMaxScaler(clip=True), pp.RobustScaler()])
    strategy = rng.choice(["mean", "median", "constant"])
    imputer = SimpleImputer(strategy=strategy, add_indicator=rng.random() < 0.5)
    encoder = pp.OneHotEncoder(
        handle_unknown=handle_unknown,
        drop=rng.choice([None, "first", "if_binary"]),
        sparse_output=rng.random() < 0.5,
        **rng.choice([{}, {"min_frequency": 4}, {"max_categories": 2}]),
    )
    filler = rng.choice(
        [[], [SimpleImputer(strategy="most_frequent")], [SimpleImputer(strategy="constant")]]
    )
    members = [
        (
            "title",
            rng.choice([CountVectorizer(), make_pipeline(TfidfVectorizer(), TruncatedSVD(3))]),
            "title",
        ),
        ("body", TfidfVectorizer(), rng.choice(["body", 1])),
        ("numbers", make_pipeline(imputer, scaler), ["time", "never", "price"]),
        ("country", make_pipeline(*filler, encoder), ["country"]),
        ("flags", pp.OneHotEncoder(drop="if_binary"), make_column_selector(dtype_include=bool)),
        ("none", pp.StandardScaler(), []),
        *rng.choice([[], [("stars", "drop", ["stars"])]]),
    ]
    rng.shuffle(members)
    is_dense = rng.random() < 0.3
    columns = ColumnTransformer(
        members,
        remainder=rng.choice(["drop", "passthrough"]),
        sparse_threshold=0 if is_dense else 1,
        transformer_weights=rng.choice([None, {"body": 2, "numbers": 0.5}]),
    )
    later = rng.choice(
        [[], [pp.StandardScaler(with_mean=is_dense)], [SelectKBest(k=20)], [pp.Normalizer()]]
    )
    pipeline = make_pipeline(columns, *later, LogisticRegression())
    return (
        CalibratedClassifierCV(pipeline, cv=2)
        if handle_unknown != "error" and rng.random() < 0.2
        else pipeline
    )


@pytest.mark.parametrize("seed", range(48))
def test_a_drawn_pipeline_through_a_file(seed):
    handle_unknown = ["error", "ignore", "infrequent_if_exist", "warn"][seed % 4]
    pipeline = trained(drawn(random.Random(seed), handle_unknown), "multiclass", TRAINING)
    predictor = loaded(saved(to_predictor(pipeline)))
    for table in [KNOWN] if handle_unknown == "error" else [KNOWN, UNKNOWN]:
        assert_agrees(predictor, pipeline, table, with_ties=False)


@pytest.fixture(scope="module")
def pipeline():
    members = [
        ("body", TfidfVectorizer(), "body"),
        ("title", CountVectorizer(), "title"),
        ("price", make_pipeline(SimpleImputer(add_indicator=True), pp.StandardScaler()), ["price"]),
        ("time", pp.StandardScaler(), ["time"]),
        (
            "country",
            make_pipeline(SimpleImputer(strategy="most_frequent"), pp.OneHotEncoder()),
            ["country"],
        ),
        ("codes", pp.OneHotEncoder(handle_unknown="ignore"), ["stars", "is_new"]),
    ]
    return trained(
        make_pipeline(ColumnTransformer(members), LogisticRegression()), "binary", TRAINING
    )


def records_of(table):
    """As a request has them, with None for every null."""
    return json.loads(json.dumps(table.to_dict("records")).replace("NaN", "null"))


@pytest.mark.parametrize(
    "convert",
    [
        records_of,
        lambda table: iter(records_of(table)),
        lambda table: table.to_dict("list"),
        lambda table: {name: table[name].to_numpy() for name in table},
        lambda table: table[table.columns[::-1]].assign(more=0),
        lambda table: pa.Table.from_pandas(table.fillna({"country": "NO"})),
        lambda table: polars.DataFrame(records_of(table.fillna({"country": "NO"}))),
    ],
)
def test_any_form_of_table_gives_the_same_answers(pipeline, convert):
    found = to_predictor(pipeline).predict_proba(convert(KNOWN))
    np.testing.assert_allclose(found, pipeline.predict_proba(KNOWN), 0, 1e-12)


def test_no_rows_and_many(pipeline):
    predictor = to_predictor(pipeline)
    assert predictor.predict([]).shape == (0,)
    many = pd.concat([KNOWN] * 7000, ignore_index=True)
    np.testing.assert_equal(
        answers(predictor, many)["predict_proba"],
        np.tile(predictor.predict_proba(KNOWN), (7000, 1)),
    )
    assert predictor.feature_names_in_.tolist() == [
        "body",
        "title",
        "price",
        "time",
        "country",
        "stars",
        "is_new",
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"time": None}, "row 1 has None for 'time', which is null"),
        ({"time": "noon"}, "row 1 has 'noon' for 'time', which is no number"),
        ({"price": math.inf}, "for 'price', which is not finite"),
        ({"country": "ZZ"}, "row 1 has 'ZZ' for 'country', which is an unknown category"),
        ({"country": ["NO"]}, "for 'country', which is no category"),
        ({"stars": "3"}, "is text, though the categories are"),
        ({"title": None}, "row 1"),
    ],
)
def test_a_cell_that_the_pipeline_cannot_take_is_named(pipeline, change, cause):
    first, second = records_of(KNOWN[:2])
    with pytest.raises((ValueError, TypeError), match=cause):
        to_predictor(pipeline).predict([first, second | change])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (KNOWN.drop(columns="time"), "the table has no column 'time'"),
        ([*records_of(KNOWN[:1]), {"body": "fox"}], "row 1 has no column 'title'"),
        (records_of(KNOWN)[0], "put one record in a list"),
        (KNOWN.to_dict("list") | {"stars": [1]}, "differ in length"),
        (["red fox"], "takes a table with the columns"),
        (KNOWN["body"], "takes a table with the columns"),
    ],
    ids=range(6),
)
def test_what_is_no_such_table_is_refused(pipeline, table, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        to_predictor(pipeline).predict(table)


@pytest.mark.parametrize("missing", [np.nan, None, pd.NA, "?"], ids=repr)
def test_a_frames_nulls_differ_as_they_do_for_scikit_learn(missing):
    table = pd.DataFrame(
        {"body": DOCUMENTS, "kind": pd.Series(["a", "a", "b", None, "?", "a"] * 4, dtype=object)}
    )
    steps = (
        SimpleImputer(missing_values=missing, strategy="constant"),
        pp.OneHotEncoder(handle_unknown="ignore"),
    )
    members = [("body", CountVectorizer(), "body"), ("kind", make_pipeline(*steps), ["kind"])]
    pipeline = trained(make_pipeline(ColumnTransformer(members), Ridge()), "number", table)
    if missing is np.nan or missing is pd.NA:
        table.loc[0, "kind"] = np.nan
    assert_agrees(to_predictor(pipeline), pipeline, table)


def test_a_record_is_explained_by_its_terms_and_cells(pipeline):
    record = records_of(KNOWN)[0] | {"price": None}
    table = to_predictor(pipeline).explain(record, None)
    assert set(table["term"][:-1]) <= set(pipeline[0].get_feature_names_out())
    assert {"time__time", "price__missingindicator_price"} <= set(table["term"])
    expected = pipeline.decision_function(KNOWN[:1].assign(price=math.nan))
    np.testing.assert_allclose(table["contribution"].sum(), expected[0])


@pytest.mark.parametrize(
    ("member", "table", "cause"),
    [
        ((pp.OrdinalEncoder(), ["stars"]), TRAINING, "OrdinalEncoder"),
        ((pp.FunctionTransformer(np.log1p), ["stars"]), TRAINING, "FunctionTransformer"),
        (
            (pp.OneHotEncoder(), ["stars"]),
            TRAINING.astype({"stars": "M8[ns]"}),
            "neither text nor numbers",
        ),
        (("passthrough", [2]), TRAINING.to_numpy(), "named columns"),
    ],
    ids=range(4),
)
def test_what_cannot_be_matched_is_refused(member, table, cause):
    columns = ColumnTransformer([("body", CountVectorizer(), 1), ("other", *member)])
    with pytest.raises(TypeError, match=cause):
        to_predictor(trained(make_pipeline(columns, Ridge()), "number", table))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_the_command_reads_the_columns(pipeline, command, refusal, tmp_path, monkeypatch, suffix):
    monkeypatch.chdir(tmp_path)
    to_predictor(pipeline).save("model")
    KNOWN.to_csv("a.csv", index=False, na_rep="NA")
    KNOWN.to_parquet("a.parquet")
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records_of(KNOWN))))
    lines = command(f"predict model a.{suffix} --probabilities --format jsonl").splitlines()
    found = [json.loads(line)["p_yes"] for line in lines]
    np.testing.assert_allclose(found, pipeline.predict_proba(KNOWN)[:, 1], 0, 1e-12)
    assert "reads the columns 'body'" in refusal(f"predict model a.{suffix} --column title")
    KNOWN.assign(country="ZZ").to_csv("b.csv")
    assert "the record 1 has 'ZZ' for 'country'" in refusal("predict model b.csv")


@given(
    st.lists(
        st.sampled_from([None, math.nan, float("nan"), 0, 1.0, -1, True, "a", "7"]), max_size=3
    ),
    st.sampled_from([[], [math.nan], [None], [-1]]),
    st.sampled_from(["number", "category"]),
    st.booleans(),
)
def test_a_whole_column_is_encoded_as_each_cell_is(cells, missing, kind, is_frame):
    categories = (
        {"categories": [0, "a", math.nan], "slots": [0, -1, 1]} if kind == "category" else {}
    )
    encoder = _Encoder(Input("x", kind, ["x"], missing, 0, **categories))

    def outcome(encode):
        try:
            return encode(cells, is_frame)
        except ValueError as error:
            return str(error)

    assert outcome(encoder.encode) == outcome(encoder._encode_each)


def test_a_null_among_numbers_is_one_category_in_any_frame():
    table = polars.DataFrame({"body": DOCUMENTS, "code": [1, 2, None, 3] * 6})
    columns = ColumnTransformer(
        [("body", CountVectorizer(), "body"), ("code", pp.OneHotEncoder(), ["code"])]
    )
    pipeline = trained(make_pipeline(columns, Ridge()), "number", table)
    assert_agrees(to_predictor(pipeline), pipeline, table)


def test_a_large_number_that_is_centred_with_the_words_keeps_its_digits():
    table = TRAINING.assign(time=1.7e9 + np.arange(len(TRAINING)))
    members = [("body", TfidfVectorizer(), "body"), ("time", "passthrough", ["time"])]
    steps = ColumnTransformer(members, sparse_threshold=0), pp.StandardScaler(), Ridge()
    pipeline = trained(make_pipeline(*steps), "number", table)
    assert_agrees(to_predictor(pipeline), pipeline, table)

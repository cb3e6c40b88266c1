"""The command predict."""

import csv
import json

import numpy as np
import pytest
from command_files import parquet
from numpy.testing import assert_allclose
from rapidtfidf import Index, TfidfVectorizer
from rapidtfidf._cli import main
from rapidtfidf._cli.commands import predict
from rapidtfidf._cli.readers import formats
from rapidtfidf.sklearn import to_predictor
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

TRAINING = ["rain and wind", "more rain", "melt butter", "butter and sugar", "a goal", "late goal"]
LABELS = ["weather", "weather", "=cooking", "=cooking", "sport", "sport"]
TAGS = np.array([[1, 0, 1], [1, 0, 1], [0, 1, 0], [0, 1, 0], [0, 0, 0], [0, 0, 0]])
TEXTS = ["rain", "sugar, butter", "", "zebra", "goal"]


@pytest.fixture(autouse=True)
def files(put, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK", 17)
    put("texts.txt", "\n".join(TEXTS))


@pytest.fixture
def rows(command):
    return lambda more="texts.txt": [
        json.loads(row)
        for row in command(f"predict model {more} --format jsonl --blank-lines keep").splitlines()
    ]


def saved(estimator, targets=LABELS):
    pipeline = make_pipeline(TfidfVectorizer(), estimator).fit(TRAINING, targets)
    to_predictor(pipeline).save("model")
    return pipeline


@pytest.mark.parametrize("labels", [LABELS, [7, 7, -1, -1, 0, 0], [True] * 2 + [False] * 4])
def test_labels_keep_their_type(rows, labels):
    expected = saved(LinearSVC(random_state=0), labels).predict(TEXTS).tolist()
    assert rows() == [{"row": row, "label": label} for row, label in enumerate(expected, 1)]
    assert {type(row["label"]) for row in rows()} == {type(labels[0])}


def test_probabilities_have_a_column_for_each_class(command, put):
    pipeline = saved(LogisticRegression())
    put("texts.parquet", parquet(text=TEXTS, id=list("abcde")))
    line = "predict model texts.parquet --probabilities --id-column id"
    header, *cells = csv.reader(command(f"{line} --format csv").splitlines())
    assert header == ["row", "label", "p_=cooking", "p_sport", "p_weather"]
    assert [row[:2] for row in cells[:2]] == [["a", "weather"], ["b", "'=cooking"]]
    expected = pipeline.predict_proba(TEXTS)
    assert_allclose(np.array([row[2:] for row in cells], float), expected, rtol=1e-12)
    assert command(line).splitlines()[1].split()[2:] == [f"{p:.3f}" for p in expected[0]]


@pytest.mark.parametrize(
    ("estimator", "tags"),
    [
        (OneVsRestClassifier(LogisticRegression(C=100)), TAGS),
        (OneVsRestClassifier(LogisticRegression(C=100)), sparse.csr_matrix(TAGS)),
        (RidgeClassifier(alpha=0.01), TAGS),
    ],
)
def test_several_labels_are_a_list(rows, command, estimator, tags):
    saved(estimator, tags)
    assert [row["labels"] for row in rows()] == [[0, 2], [1], [], [], []]
    printed = command("predict model texts.txt --format csv --blank-lines keep")
    assert printed.splitlines()[1] == '1,"[0, 2]"'
    printed = command("predict model texts.txt --blank-lines keep")
    assert printed.splitlines()[2:4] == ["  2  [1]", "  3  []"]


@pytest.mark.parametrize(
    ("targets", "names"), [(TAGS[:, 0], ["value"]), (TAGS[:, :2], ["value_1", "value_2"])]
)
def test_a_regression_has_a_column_for_each_target(rows, targets, names):
    expected = saved(Ridge(), targets).predict(TEXTS).reshape(len(TEXTS), -1)
    assert list(rows()[0]) == ["row", *names]
    assert_allclose([[row[name] for name in names] for row in rows()], expected, atol=1e-12)


def test_no_documents_give_a_header(command, put):
    saved(LogisticRegression())
    printed = command(f"predict model {put('none.txt', '')} --probabilities")
    assert printed.split() == ["row", "label", "p_=cooking", "p_sport", "p_weather"]


def test_rows_are_printed_before_the_input_ends(put, capsys):
    saved(LinearSVC())
    put("texts.jsonl", '{"text": "rain"}\n' * 200 + '{"text": 5}\n')
    assert main(["predict", "model", "texts.jsonl", "--format", "jsonl"]) == 1
    printed = capsys.readouterr()
    assert len(printed.out.splitlines()) > 100
    assert "line 201" in printed.err


def test_many_classes_make_a_batch_shorter(rows, monkeypatch):
    saved(LogisticRegression())
    expected, sizes, columns = rows(), {0}, predict._columns
    monkeypatch.setattr(predict, "_CELLS_AT_A_TIME", 2)
    monkeypatch.setattr(predict, "_columns", lambda *it: sizes.add(len(it[1])) or columns(*it))
    assert (rows(), sizes) == (expected, {0, 1})


def test_probabilities_need_a_model_that_has_them(refusal):
    saved(LinearSVC())
    assert "predict_proba, and model has none" in refusal("predict model texts.txt --probabilities")


def test_other_files_are_no_predictors(refusal):
    for stored in TfidfVectorizer().fit(TRAINING), Index(TRAINING):
        stored.save("other")
        assert f"{type(stored).__name__}; rapidtfidf.sklearn.to_predictor" in refusal(
            "predict other texts.txt"
        )


def test_other_commands_refuse_a_predictor(refusal):
    saved(LinearSVC())
    assert "rapidtfidf predict" in refusal("transform model texts.txt -o out.npz")
    assert "is a Predictor, not an index" in refusal("search model -q rain")

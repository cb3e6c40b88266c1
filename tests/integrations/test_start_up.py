"""scipy is imported only by a program that asks for a matrix."""

import typing
from pathlib import Path

import rapidtfidf
import scipy.sparse as sp

from support.children import run_python

PREDICTORS = sorted((Path(__file__).parents[1] / "stored" / "3").glob("*/*.predictor"))


def test_an_index_a_predictor_and_the_command_need_no_scipy(tmp_path):
    (texts := tmp_path / "texts.txt").write_text("red fox\ngrey owl\n")
    code = f"""
import sys, rapidtfidf, rapidtfidf._cli
index = rapidtfidf.Index(["red fox", "grey owl"])
assert index.search("owl")["document"].tolist() == [1]
rapidtfidf.load({str(PREDICTORS[0])!r}).predict(["red fox"])
assert rapidtfidf._cli.main(["keywords", {str(texts)!r}]) == 0
vectorizer = rapidtfidf.TfidfVectorizer().fit(["red fox"])
vectorizer.transform_one("fox")
print("scipy" in sys.modules, vectorizer.transform(["fox"]).format, "scipy" in sys.modules)
"""
    assert run_python(code).split()[-3:] == ["False", "csr", "True"]


def test_annotations_still_name_scipys_class():
    assert typing.get_type_hints(rapidtfidf.nearest)["return"] is sp.csr_matrix

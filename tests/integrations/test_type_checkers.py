"""mypy and pyright, and so editors, see real types in a user's file."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass

import pytest
import rapidtfidf

from support import reference
from support.children import is_wine
from support.strategies import ORDERS

ESTIMATORS = [name for name in rapidtfidf.__all__ if name.endswith(("Vectorizer", "Transformer"))]

CHOICES = {
    "input": ["content", "file", "filename"],
    "decode_error": ["strict", "ignore", "replace"],
    "strip_accents": ["ascii", "unicode"],
    "analyzer": ["word", "char", "char_wb"],
    "norm": ["l2", "l1"],
    "tf": list(reference.TF),
    "idf": [name for name in reference.IDF if name],
    "variant": list(reference.BM25_IDF),
    "order": ORDERS,
    "segmenter": ["pattern", "script"],
    "missing": ["error", "empty"],
}
WRONG = {"lowercase": '"yes"', "ngram_range": "2", "use_idf": '"no"', **dict.fromkeys(CHOICES, "3")}

HEADER = f"""\
from typing import reveal_type

from rapidtfidf import {", ".join(ESTIMATORS)}

texts = ["red fox", "grey fox"]
counts = CountVectorizer().fit_transform(texts)
setting: str = input()
""" + "".join(f"class My{name}({name}): ...\n" for name in ESTIMATORS)


def having(parameters):
    return [
        (name, parameter)
        for name in ESTIMATORS
        for parameter in parameters
        if parameter in getattr(rapidtfidf, name)().get_params()
    ]


def calls(name, *methods):
    data = "counts" if name.endswith("Transformer") else "texts"
    return [
        f"{name}().{each}({data})" for each in methods if hasattr(getattr(rapidtfidf, name), each)
    ]


# Each is an expression, with the class that it must have.
INSTANCES = [(f"{name}()", name) for name in ESTIMATORS]
FITTED = [
    (f"My{call}", f"My{name}") for name in ESTIMATORS for call in calls(name, "fit", "partial_fit")
]
MATRICES = [
    call
    for name in ESTIMATORS
    for call in calls(name, "transform", "fit_transform", "transform_queries")
]
RIGHT_CALLS = {
    (name, parameter): [
        f"{name}({parameter}={v})" for v in ("setting", *map(repr, CHOICES[parameter]))
    ]
    for name, parameter in having(CHOICES)
}
WRONG_CALLS = {(name, key): f"{name}({key}={WRONG[key]})" for name, key in having(WRONG)}
CONSTRUCTORS = {name: f"{name}.__init__" for name in ESTIMATORS}

REVEALED = [*dict(INSTANCES + FITTED), *MATRICES, *CONSTRUCTORS.values()]
LINES = [
    *HEADER.splitlines(),
    *(f"reveal_type({expression})" for expression in REVEALED),
    *(call for each in RIGHT_CALLS.values() for call in each),
    *WRONG_CALLS.values(),
]


@dataclass
class Report:
    """What a checker said, by the text of the line."""

    errors: dict
    notes: dict

    def type_of(self, expression):
        """Return the revealed type, without the names of modules."""
        (note,) = self.notes[f"reveal_type({expression})"]
        revealed = re.fullmatch(r'(?s)(?:Revealed type|Type of ".*?") is "(.*)"', note)[1]
        return re.sub(r"\b(?:[A-Za-z_]\w*\.)+", "", revealed)


def output_of(folder, *command):
    # pyright's launcher would otherwise ask PyPI whether there is a newer release.
    variables = os.environ | {"PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"}
    run = subprocess.run(
        [sys.executable, "-m", *command, "user.py"],
        cwd=folder,
        env=variables,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )
    assert run.returncode == 1 and run.stdout, run.stdout + run.stderr
    return run.stdout


def mypy(folder):
    output = output_of(folder, "mypy", "--strict", "--config-file=", "--no-error-summary")
    for row in output.splitlines():
        found = re.fullmatch(r"user\.py:(\d+): (\w+): (.*)", row)
        assert found, row
        yield int(found[1]) - 1, found[2] != "note", found[3]


def pyright(folder):
    if is_wine():
        pytest.skip("pyright needs Node.js, which crashes under Wine")
    output = output_of(folder, "pyright", "--outputjson", "--pythonpath", sys.executable)
    for each in json.loads(output)["generalDiagnostics"]:
        yield each["range"]["start"]["line"], each["severity"] != "information", each["message"]


@pytest.fixture(scope="module", params=[mypy, pyright])
def report(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    (folder / "user.py").write_text("\n".join(LINES) + "\n")
    report = Report(defaultdict(list), defaultdict(list))
    for line, is_error, message in request.param(folder):
        (report.errors if is_error else report.notes)[LINES[line]].append(message)
    return report


@pytest.mark.parametrize("report", [mypy], indirect=True)
def test_choices_are_offered_as_literals(report):
    """pyright keeps them too, but prints `Literal["l2"] | str | None` as `str | None`."""
    absent = [
        (name, parameter, choice)
        for name, parameter in having(CHOICES)
        for choice in CHOICES[parameter]
        if repr(choice) not in report.type_of(CONSTRUCTORS[name])
    ]
    assert absent == []


def test_a_new_estimator_has_its_class(report):
    assert [(call, report.type_of(call)) for call, _ in INSTANCES] == INSTANCES


def test_a_fit_returns_the_users_own_class(report):
    assert [(call, report.type_of(call)) for call, _ in FITTED] == FITTED


def test_a_matrix_is_scipys(report):
    found = {call: report.type_of(call) for call in MATRICES}
    assert found == dict.fromkeys(MATRICES, "csr_matrix[Any]")


def test_each_choice_and_a_str_variable_are_accepted_and_no_other_line_is_faulted(report):
    wrong = set(WRONG_CALLS.values())
    assert {line: errors for line, errors in report.errors.items() if line not in wrong} == {}


def test_an_argument_of_a_wrong_type_is_reported_by_name(report):
    unreported = [
        call
        for (_, parameter), call in WRONG_CALLS.items()
        if not any(f'"{parameter}"' in error for error in report.errors.get(call, []))
    ]
    assert unreported == []

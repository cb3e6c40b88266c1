"""Prints the label that a predictor gives each document."""

from dataclasses import replace
from typing import Any

import numpy as np

from ... import _sparse as sp
from ..._core import listed
from ..._predictor.predictor import Predictor
from ..._predictor.tables import CellError, from_text
from ..._storage.load import load
from .. import output
from ..errors import UsageError
from ..options import Inputs
from ..readers import records
from ..readers.records import Records

# With many classes, a batch has fewer rows.
_CELLS_AT_A_TIME = 1 << 18


def run(model: str, inputs: Inputs, probabilities: bool, form: str) -> None:
    predictor = _predictor_in(model)
    if probabilities and not hasattr(predictor, "predict_proba"):
        raise UsageError(
            f"--probabilities needs a model that has predict_proba, and {model} has none"
        )
    # The first column of text is read as the documents.
    specs = sorted(predictor._spec.inputs, key=lambda each: each.kind != "text")
    names = list(dict.fromkeys(each.column for each in specs))
    if names and (inputs.columns or inputs.no_header):
        raise UsageError(f"{model} reads the columns {listed(names)}, so no flag may choose them")
    inputs = replace(inputs, columns=names[:1] or inputs.columns, features=names[1:])

    def answers(batch: Records) -> dict[str, list[Any]]:
        table = dict(zip(names, [batch.texts, *batch.features], strict=False))
        for name in names[1:]:
            own = [each for each in specs if each.column == name]
            if own[0].kind == "text":
                table[name] = ["" if cell is None else cell for cell in table[name]]
            elif batch.is_untyped:
                table[name] = from_text(own, table[name])
        try:
            return _columns(predictor, table or batch.texts, probabilities)
        except CellError as error:
            row, problem = error.args
            raise ValueError(f"the record {batch.ids[row]!r} {problem}") from None

    # The header is needed even if no document comes.
    header = list(answers(Records([], [None], features=[[] for _ in inputs.features])))
    classes = getattr(predictor, "classes_", None)
    width = max(len(header), 0 if classes is None else len(classes))
    batches = records.at_most(_CELLS_AT_A_TIME // width + 1, records.batches(inputs))
    results = ([batch.ids, *answers(batch).values()] for batch in batches)
    output.write(
        form, ["row", *header], results, [it for it in header if not it.startswith("label")]
    )


def _predictor_in(path: str) -> Predictor:
    if not isinstance(stored := load(path), Predictor):
        raise ValueError(
            f"{path} holds no predictor, but the class {type(stored).__name__}; "
            "rapidtfidf.sklearn.to_predictor makes one of a fitted pipeline"
        )
    return stored


def _columns(predictor: Predictor, given: Any, probabilities: bool) -> dict[str, list[Any]]:
    predicted, classes = predictor.predict(given), getattr(predictor, "classes_", None)
    name = "value" if classes is None else "label"
    if predicted.ndim == 1:
        columns = {name: predicted.tolist()}
    elif classes is None or isinstance(classes, list):
        columns = {f"{name}_{n}": values for n, values in enumerate(predicted.T.tolist(), 1)}
    else:
        chosen = sp.csr_array(predicted > 0).sorted_indices()
        rows = np.split(classes[chosen.indices], chosen.indptr[1:-1])
        columns = {"labels": [labels.tolist() for labels in rows]}
    if not probabilities:
        return columns
    chances, labels = predictor.predict_proba(given), predictor.classes_
    if isinstance(labels, list):
        chances = np.hstack(chances)
        labels = [f"{n}_{label}" for n, own in enumerate(labels, 1) for label in own]
    return columns | {f"p_{it}": each for it, each in zip(labels, chances.T.tolist(), strict=True)}

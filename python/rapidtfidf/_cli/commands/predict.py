"""Prints the label that a predictor gives each document."""

from typing import Any

import numpy as np

from ... import _sparse as sp
from ..._predictor.predictor import Predictor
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
    classes = getattr(predictor, "classes_", None)
    # The header is needed even if no document comes.
    answers = list(_columns(predictor.predict([""]), classes))
    chances = [f"p_{label}" for label in predictor.classes_] if probabilities else []

    def results(batch: Records) -> output.Batch:
        columns = [batch.ids, *_columns(predictor.predict(batch.texts), classes).values()]
        return columns + (predictor.predict_proba(batch.texts).T.tolist() if chances else [])

    width = len(answers if classes is None else classes)
    batches = records.at_most(_CELLS_AT_A_TIME // width + 1, records.batches(inputs))
    rounded = set(answers if classes is None else chances)
    output.write(form, ["row", *answers, *chances], map(results, batches), rounded)


def _predictor_in(path: str) -> Predictor:
    if not isinstance(stored := load(path), Predictor):
        raise ValueError(
            f"{path} holds no predictor, but the class {type(stored).__name__}; "
            "rapidtfidf.sklearn.to_predictor makes one of a fitted pipeline"
        )
    return stored


def _columns(predicted: Any, classes: Any) -> dict[str, list[Any]]:
    if predicted.ndim == 1:
        return {"value" if classes is None else "label": predicted.tolist()}
    if classes is None:
        return {f"value_{n}": values for n, values in enumerate(predicted.T.tolist(), 1)}
    chosen = sp.csr_array(predicted > 0).sorted_indices()
    rows = np.split(classes[chosen.indices], chosen.indptr[1:-1])
    return {"labels": [labels.tolist() for labels in rows]}

"""The command that labels documents: predict."""

from argparse import Namespace
from typing import Any

import numpy as np

from .. import _sparse as sp
from .._predictor.predictor import Predictor
from .._storage.load import load
from . import _corpus, _results
from ._arguments import UsageError
from ._corpus import Corpus
from ._results import Batch

_ROWS_AT_A_TIME = 4096
# With many classes, a batch has fewer rows.
_CELLS_AT_A_TIME = 1 << 18


def predict(args: Namespace) -> None:
    predictor = _predictor_in(args.model)
    if args.probabilities and not hasattr(predictor, "predict_proba"):
        raise UsageError(
            f"--probabilities needs a model that has predict_proba, and {args.model} has none"
        )
    classes = getattr(predictor, "classes_", None)
    # The header is needed even if no document comes.
    answers = list(_columns(predictor.predict([""]), classes))
    chances = [f"p_{label}" for label in predictor.classes_] if args.probabilities else []

    def results(batch: Corpus) -> Batch:
        columns = [batch.ids, *_columns(predictor.predict(batch.texts), classes).values()]
        return columns + (predictor.predict_proba(batch.texts).T.tolist() if chances else [])

    width = len(answers if classes is None else classes)
    batches = _corpus.batches(args, min(_ROWS_AT_A_TIME, _CELLS_AT_A_TIME // width + 1))
    rounded = set(answers if classes is None else chances)
    _results.write(args.format, ["row", *answers, *chances], map(results, batches), rounded)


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

"""Reads a fitted pipeline into a predictor."""

from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.pipeline import Pipeline

from .._predictor.predictor import Predictor
from .._predictor.spec import Head, PredictorSpec
from .._types import Array
from . import linear, models
from .blocks import Block
from .features import Branch, Features
from .steps import flattened, place_of, refusal


def to_predictor(pipeline: Any, model: Any = None) -> Predictor:
    """Return a ``Predictor`` that answers as a fitted pipeline does, from text to label in Rust.

    The pipeline has vectorizers, ours or scikit-learn's, perhaps in a ``FeatureUnion`` or a
    ``ColumnTransformer``; then selectors, scalers or an SVD; and a linear model, which may be
    calibrated. A fitted search stands for its best.

    Parameters
    ----------
    pipeline : estimator
        The whole pipeline or, if ``model`` is given, the vectorizer or the steps before that.
    model : estimator or None

    Raises
    ------
    TypeError
        For any other step, and for a subclass. ``from_sklearn`` takes those pipelines.
    ValueError
        If the model's coefficients are not finite, as with ``MultinomialNB(alpha=0)``.
    """
    if model is not None:
        pipeline = Pipeline([("vectorizer", pipeline), ("model", model)])
    features, leaves = Features(), models.Leaves()
    head = leaves.read(pipeline, "", [])
    *_, (last, path) = flattened(pipeline)
    blocks, folded, places = _grouped(leaves.found, features)
    if not features.vectorizers:
        raise refusal(last, place_of(path), " with no vectorizer before it")
    dtype = np.result_type(*(block.dtype for block in blocks))
    coefficients, intercepts = _side_by_side(folded)
    arrays = linear.arrays_of(coefficients, intercepts, dtype)
    if features.inputs and coefficients.dtype == np.float32:
        # Only the model shows that a table's numbers were float32.
        dtype = coefficients.dtype
    spec = PredictorSpec(
        features.prefixes,
        features.steps,
        _placed(head, places, is_single=arrays["intercepts"].dtype == np.float32),
        models.outputs(last, head, dtype),
        features.cleaners,
        features.inputs,
        list(accumulate(block.matrix.shape[0] for block in blocks[:-1])),
    )
    return Predictor._of(spec, arrays | features.arrays, features.vectorizers, _classes(last, head))


def _grouped(
    leaves: list[models.Leaf], features: Features
) -> tuple[list[Block], list[tuple[Any, Array]], dict[int, int]]:
    """Leaves that have the very same steps before them are one group, and share features.

    Returns each group's block, its coefficients and intercepts, and each leaf's first score.
    """
    groups: dict[tuple[int, ...], list[int]] = {}
    for nth, leaf in enumerate(leaves):
        groups.setdefault(tuple(id(step) for step, _ in leaf.chain), []).append(nth)
    width = max(sum(leaves[nth].linear.head.n_scores for nth in it) for it in groups.values())
    blocks, folded, places = [], [], dict[int, int]()
    for group, members in enumerate(groups.values()):
        blocks.append(block := features.add(leaves[members[0]].chain, Branch()))
        folded.append(linear.stacked([linear.over(block, leaves[nth].linear) for nth in members]))
        sizes = (leaves[nth].linear.head.n_scores for nth in members)
        places |= zip(members, accumulate(sizes, initial=group * width), strict=False)
    return blocks, folded, places


def _placed(head: Head, places: dict[int, int], is_single: bool) -> Head:
    members = [_placed(member, places, is_single) for member in head.members]
    first = 0 if members else places[head.first]
    return replace(head, first=first, members=members, is_single=is_single)


def _side_by_side(groups: list[tuple[Any, Array]]) -> tuple[Any, Array]:
    """Give each group its own columns and as many scores as the others."""
    if len(groups) == 1:
        return groups[0]
    width = max(len(intercepts) for _, intercepts in groups)
    padded: list[Any] = [sp.csr_array(coefficients) for coefficients, _ in groups]
    for each in padded:
        each.resize((width, each.shape[1]))
    intercepts = [np.pad(each, (0, width - len(each))) for _, each in groups]
    return sp.hstack(padded, format="csr"), np.concatenate(intercepts)


def _classes(model: Any, head: Head) -> Any:
    if head.rule == "outputs":
        return [np.array(each.classes_) for each in model.estimators_]
    return None if head.rule == "values" else np.array(model.classes_)

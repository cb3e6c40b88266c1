"""Reads a `ColumnTransformer`, and the imputers and encoders that take a table's own cells."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.validation import check_is_fitted

from .._predictor.spec import Input
from .steps import VERSION, Chain, is_identity, place_of, refusal


def members(whole: Any, path: str) -> list[tuple[str, Any, Any]]:
    """Return the name and the transformer of each, and its one column or its list of them."""
    if not hasattr(whole, "feature_names_in_"):
        raise refusal(whole, place_of(path), " that was not fitted on a frame with named columns")
    found = []
    for name, transformer, given in whole.transformers_:
        if names := whole.feature_names_in_[whole._transformer_to_input_indices[name]].tolist():
            found.append((name, transformer, names[0] if np.isscalar(given) else names))
    return found


def read(chain: Chain, names: list[str], prefix: str) -> tuple[list[Input], np.dtype[Any], Chain]:
    """Return the inputs that the first steps make of the columns, their dtype, and the rest."""
    inputs, dtype = [Input(name, "number", [name]) for name in names], np.dtype(np.float64)
    chain = [(step, path) for step, path in chain if not is_identity(step)]
    if chain and type(chain[0][0]) is SimpleImputer:
        (imputer, path), *chain = chain
        inputs = _imputed(inputs, imputer, place_of(path))
    if chain and type(chain[0][0]) is OneHotEncoder:
        (encoder, path), *chain = chain
        check_is_fitted(encoder)
        if any(each.kind == "indicator" for each in inputs):
            raise refusal(encoder, place_of(path), " after an imputer with add_indicator")
        inputs = [_encoded(each, nth, encoder, place_of(path)) for nth, each in enumerate(inputs)]
        dtype = np.dtype(encoder.dtype)
    return [replace(it, names=[prefix + name for name in it.names]) for it in inputs], dtype, chain


def _imputed(inputs: list[Input], imputer: Any, place: str) -> list[Input]:
    check_is_fitted(imputer)
    # pandas's NA stands for every null.
    is_any = type(imputer.missing_values).__name__ == "NAType"
    missing = [None, math.nan] if is_any else _plain([imputer.missing_values], imputer, place)
    fills = zip(inputs, _plain(imputer.statistics_, imputer, place), strict=True)
    # A column that had no value at all is dropped.
    kept = [replace(each, missing=missing, fill=fill) for each, fill in fills if fill == fill]
    marked = (
        (inputs[at].column for at in imputer.indicator_.features_) if imputer.indicator_ else ()
    )
    return kept + [Input(it, "indicator", [f"missingindicator_{it}"], missing) for it in marked]


def _encoded(given: Input, nth: int, encoder: Any, place: str) -> Input:
    """The frequent categories come first, then one column for all the infrequent ones."""
    categories = _plain(encoder.categories_[nth], encoder, place)
    infrequent = getattr(encoder, "infrequent_categories_", [None] * (nth + 1))[nth]
    is_grouped = infrequent is not None
    # By spelling, since NaN equals nothing.
    rare = set(map(repr, _plain(infrequent, encoder, place))) if is_grouped else set()
    own = [at for at, category in enumerate(categories) if repr(category) not in rare]
    names = [f"{given.column}_{categories[at]}" for at in own]
    names += [f"{given.column}_infrequent_sklearn"] * is_grouped
    ranks = {at: rank for rank, at in enumerate(own)}
    # The last slot is that of an unknown category.
    slots = [ranks.get(at, len(own)) for at in range(len(categories))]
    ignoring = ["ignore"] if VERSION >= (1, 8) else ["ignore", "warn"]
    slots.append(len(own) if is_grouped and encoder.handle_unknown not in ignoring else -1)
    if encoder.drop_idx_ is not None and encoder.drop_idx_[nth] is not None:
        del names[dropped := slots[encoder.drop_idx_[nth]]]
        slots = [-1 if slot == dropped else slot - (slot > dropped) for slot in slots]
    unknown = None if encoder.handle_unknown == "error" else slots[-1]
    return replace(
        given,
        kind="category",
        names=names,
        categories=categories,
        slots=slots[:-1],
        unknown=unknown,
    )


def _plain(values: Any, step: Any, place: str) -> list[Any]:
    is_dated = getattr(values, "dtype", np.dtype(object)).kind in "Mm"
    plain = [each.item() if isinstance(each, np.generic) else each for each in values]
    if is_dated or not all(isinstance(each, str | int | float | None) for each in plain):
        raise refusal(step, place, " of values that are neither text nor numbers")
    return plain

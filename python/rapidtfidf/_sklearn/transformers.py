"""Reads a fitted step that takes features to features: a selector, a scaler, a norm or an SVD."""

from typing import Any

import numpy as np
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction import text
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion
from sklearn.utils.validation import check_is_fitted

from .._core import float_dtype
from .._errors import not_fitted
from .._estimators.transformer import TfidfTransformer
from .blocks import Block, NotLinear
from .steps import is_identity, refusal


def apply(step: Any, place: str, block: Block) -> None:
    if is_identity(step):
        return
    is_selector = isinstance(step, SelectorMixin) and type(step).__module__.startswith("sklearn.")
    if (read := _select if is_selector else _READERS.get(type(step))) is None:
        is_early = type(step) in (
            FeatureUnion,
            ColumnTransformer,
            SimpleImputer,
            preprocessing.OneHotEncoder,
        )
        raise refusal(step, place, " that comes after features have been made" if is_early else "")
    if read is not _tfidf and not getattr(step, "prefit", False):
        check_is_fitted(step)
    if (width := getattr(step, "n_features_in_", block.width)) != block.width:
        raise ValueError(
            f"{place} has {width:,} features, but the steps before it give {block.width:,}"
        )
    if read not in (_select, _binarize):
        block.dtype = float_dtype(block.dtype)
    try:
        read(step, block)
    except NotLinear as earlier:
        raise refusal(step, place, f" after {earlier}") from None


def _select(selector: Any, block: Block) -> None:
    block.select(selector.get_support())


def _tfidf(step: Any, block: Block) -> None:
    if not any(hasattr(step, name) for name in ("idf_", "n_features_in_")):
        raise not_fitted(f"This {type(step).__name__} is not fitted yet; call fit first")
    idf = np.asarray(step.idf_) if hasattr(step, "idf_") else None
    block.reweight(idf, step.norm, is_sublinear=bool(step.sublinear_tf))


def _max_abs(scaler: Any, block: Block) -> None:
    block.reweight(1 / scaler.scale_, clip=[-1.0, 1.0] if getattr(scaler, "clip", False) else None)


def _standard(scaler: Any, block: Block) -> None:
    if scaler.with_mean:
        block.shift(-scaler.mean_)
    if scaler.with_std:
        block.reweight(1 / scaler.scale_)


def _robust(scaler: Any, block: Block) -> None:
    if scaler.with_centering:
        block.shift(-scaler.center_)
    if scaler.with_scaling:
        block.reweight(1 / scaler.scale_)


def _min_max(scaler: Any, block: Block) -> None:
    block.reweight(scaler.scale_)
    block.shift(scaler.min_)
    if scaler.clip:
        block.reweight(clip=list(map(float, scaler.feature_range)))


def _binarize(step: Any, block: Block) -> None:
    if step.threshold < 0 and not block.is_full.all():
        raise NotLinear("sparse features, with a threshold below zero")
    block.reweight(threshold=float(step.threshold))


_READERS = {
    TfidfTransformer: _tfidf,
    text.TfidfTransformer: _tfidf,
    preprocessing.MaxAbsScaler: _max_abs,
    preprocessing.StandardScaler: _standard,
    preprocessing.RobustScaler: _robust,
    preprocessing.MinMaxScaler: _min_max,
    preprocessing.Binarizer: _binarize,
    preprocessing.Normalizer: lambda step, block: block.reweight(norm=step.norm),
    TruncatedSVD: lambda step, block: block.project(step.components_),
}

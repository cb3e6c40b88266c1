"""Reads the steps of a pipeline from its input to the model's features."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction import text
from sklearn.pipeline import FeatureUnion
from sklearn.utils.validation import check_is_fitted

from .._analysis.cleaner import Cleaner, joined
from .._estimators.vectorizer import Vectorizer
from .._predictor.spec import Input, Step
from .._types import Array
from . import columns, estimators, transformers
from .blocks import Block
from .steps import Chain, flattened, place_of, refusal

_VECTORIZERS = text.CountVectorizer, text.TfidfVectorizer, text.HashingVectorizer


@dataclass(frozen=True)
class Branch:
    """What has happened to the input on its way to some steps."""

    prefix: str = ""
    cleaners: tuple[Cleaner, ...] = ()
    # The column or columns of a table that have been chosen.
    chosen: str | list[str] | None = None


@dataclass
class Features:
    """The parts of a predictor's row, and the steps that it runs on them."""

    vectorizers: list[Any] = field(default_factory=list)
    prefixes: list[str] = field(default_factory=list)
    cleaners: list[Cleaner | None] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    arrays: dict[str, Array] = field(default_factory=dict)

    def add(self, chain: Chain, branch: Branch) -> Block:
        (source, path), *later = chain
        if type(source) is Cleaner and later:
            return self.add(later, replace(branch, cleaners=(*branch.cleaners, source)))
        if type(source) is FeatureUnion:
            members = [(name, each, branch.chosen) for name, each in source.transformer_list]
            block = self._add_side_by_side(source, members, path, branch)
        elif type(source) is ColumnTransformer and not isinstance(branch.chosen, str):
            check_is_fitted(source)
            block = self._add_side_by_side(source, columns.members(source, path), path, branch)
        elif isinstance(branch.chosen, list):
            inputs, dtype, later = columns.read(chain, branch.chosen, branch.prefix)
            block = self._new_block(len(inputs), sum(len(each.names) for each in inputs), dtype)
            block.is_full[:] = [it.kind != "category" for it in inputs for _ in it.names]
            self.inputs += inputs
        else:
            block = self._add_vectorizer(_own_vectorizer(source, place_of(path)), branch)
        for step, path in later:
            transformers.apply(step, place_of(path), block)
        return block

    def _new_block(self, n_parts: int, width: int, dtype: np.dtype[Any]) -> Block:
        first = len(self.inputs or self.vectorizers)
        return Block.of(self.steps, self.arrays, range(first, first + n_parts), width, dtype)

    def _add_vectorizer(self, vectorizer: Any, branch: Branch) -> Block:
        nothing = vectorizer.transform([])
        block = self._new_block(1, nothing.shape[1], nothing.dtype)
        self.vectorizers.append(vectorizer)
        self.prefixes.append(branch.prefix)
        self.cleaners.append(joined(list(branch.cleaners)) if branch.cleaners else None)
        if isinstance(branch.chosen, str):
            self.inputs.append(Input(branch.chosen, "text"))
        return block

    def _add_side_by_side(
        self, whole: Any, members: list[tuple[str, Any, Any]], path: str, branch: Branch
    ) -> Block:
        blocks, weights = [], whole.transformer_weights or {}
        for name, member, chosen in members:
            if member == "drop":
                continue
            inner, prefix = f"{path}{name}__", branch.prefix
            prefix += f"{name}__" if whole.verbose_feature_names_out else ""
            chain = flattened(member, inner) or [(member, inner)]
            blocks.append(self.add(chain, replace(branch, prefix=prefix, chosen=chosen)))
            if (weight := weights.get(name)) is not None:
                blocks[-1].multiply(weight)
        if not blocks:
            raise refusal(whole, place_of(path), " that drops everything")
        return Block.side_by_side(blocks)


def _own_vectorizer(step: Any, place: str) -> Any:
    if type(step) in _VECTORIZERS:
        step = estimators.from_sklearn(step)
    if not isinstance(step, Vectorizer) or type(step) is not step._library_class:
        raise refusal(step, place)
    if step.input == "file":
        raise refusal(step, place, " that reads open files")
    return step._detached_copy()

"""A whole fitted pipeline, from text to label."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Self, TypeVar, cast

import numpy as np

from .. import _core
from .. import _sparse as sp
from .._analysis.cleaner import Cleaner
from .._errors import InvalidParameterError
from .._storage import migrations, save, values
from .._storage.files import Destination
from .._types import Array, Table
from . import explain, labels
from .spec import Head, PredictorSpec
from .tables import TableReader

F = TypeVar("F", bound=Callable[..., Any])

_OF_A_STEP = "shift", "idf", "projection"
_NUMBERS = (None, "float64", "float32", "int64", "int32")


def _if_the_pipeline_has_it(method: F) -> F:
    def bound(self: "Predictor") -> Any:
        if method.__name__ not in self._spec.outputs:
            raise AttributeError(f"this Predictor has no {method.__name__}: its pipeline had none")
        return method.__get__(self)

    return cast(F, property(bound, doc=method.__doc__))


class Predictor:
    """Predicts as the scikit-learn pipeline that it was made from, and needs no scikit-learn.

    ``rapidtfidf.sklearn.to_predictor`` makes one, and ``rapidtfidf.load`` reads one. It never
    changes, and any number of threads may call it. Its methods take what ``transform`` takes or,
    if the pipeline has a ``ColumnTransformer``, a frame, a dict of columns or a list of dicts.

    Examples
    --------
    >>> from rapidtfidf import TfidfVectorizer
    >>> from rapidtfidf.sklearn import to_predictor
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> from sklearn.pipeline import make_pipeline
    >>> pipeline = make_pipeline(TfidfVectorizer(), MultinomialNB())
    >>> predictor = to_predictor(pipeline.fit(["red fox", "grey owl"], ["mammal", "bird"]))
    >>> predictor.predict(["a grey bird", "fox cubs"]).tolist()
    ['bird', 'mammal']
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise InvalidParameterError("a Predictor is made by rapidtfidf.sklearn.to_predictor")

    def __repr__(self) -> str:
        vectorizers = " + ".join(type(each).__name__ for each in self._vectorizers)
        return f"<Predictor with {', '.join(self._spec.outputs)}, by {vectorizers}>"

    @property
    def classes_(self) -> Any:
        """The labels, in the order of the columns of ``predict_proba``. A regressor has none.

        A model of several outputs has a list with the labels of each.
        """
        if self._classes is None:
            raise AttributeError("a Predictor for regression has no classes_")
        return list(self._classes) if isinstance(self._classes, list) else self._classes

    @property
    def feature_names_in_(self) -> Array:
        """The columns that it needs of a table. A predictor of texts alone has none."""
        if self._table is None:
            raise AttributeError("this Predictor takes texts, so it has no feature_names_in_")
        return np.array(self._table.columns, object)

    def predict(self, texts: Iterable[Any]) -> Any:
        """Return each text's label, its row of labels as 0 and 1, or its values."""
        return self._run("predict", texts)

    @_if_the_pipeline_has_it
    def predict_proba(self, texts: Iterable[Any]) -> Any:
        """Return the probability of each class, a row for each text."""
        return self._run("predict_proba", texts)

    @_if_the_pipeline_has_it
    def decision_function(self, texts: Iterable[Any]) -> Any:
        """Return each text's scores; in a binary model, its one score."""
        return self._run("decision_function", texts)

    def explain(self, text: Any, k: int | None = 10) -> Table:
        """Return the ``k`` terms that moved each score of one text most, or with None all.

        For a predictor of tables, ``text`` is one record: a dict.

        Returns
        -------
        dict of numpy arrays
            ``label``, ``term`` and ``contribution``, greatest in size first. Each label's last row
            has the intercept, and None as its term. With all terms, its rows add up to its score.
        """
        k, spec = _core.checked_k(k), self._spec
        scores, intercepts = (
            list(explain.scores_of(spec.head, self._classes)),
            self._arrays["intercepts"],
        )
        texts, cells = [text] * len(self._vectorizers), list[list[float]]()
        if self._table is not None:
            if not isinstance(text, Mapping):
                raise InvalidParameterError("this Predictor explains one record: pass a dict")
            lists, cells = self._table.read([text])
            texts = [only for (only,) in lists]
        found, (weights, coefficients) = self._engine.explain(texts, cells)
        columns, width = found.astype(np.int64), len(intercepts) // (len(spec.splits) + 1)
        # numpy would broadcast through a buffer, and crashes if it cannot allocate one.
        products = (np.repeat(weights, width) * coefficients).reshape(-1, width)
        terms = explain.names_of(columns, texts, self._vectorizers, spec)
        groups = np.searchsorted(spec.splits, columns, side="right")
        table = explain.table(scores, terms, groups, products, intercepts, k)
        if spec.head.rule != "outputs":
            del table["output"]
            table["label"] = table["label"].astype(getattr(self._classes, "dtype", np.int64))
        return table

    def save(self, path: Destination) -> None:
        """Write the predictor to a file, whole or not at all. ``rapidtfidf.load`` reads it.

        ``path`` may also be a binary file object. The file holds no code, so a vectorizer that has
        a callable is refused: pickle such a predictor.
        """
        records = [each._file_record() for each in self._vectorizers]
        classes = labels.encode(self._classes)
        cleaners = [save.encoded("a step", cleaner) for cleaner in self._spec.cleaners]
        facts = self._spec.plain() | {"classes": classes, "cleaners": cleaners}
        save.write_container("Predictor", facts, self._all_arrays(), records, path)

    def __getstate__(self) -> dict[str, Any]:
        parts = self._spec.plain(), self._all_arrays(), self._vectorizers, self._classes
        return {"version": migrations.STATE_VERSION, "parts": parts}

    def __setstate__(self, state: dict[str, Any]) -> None:
        migrations.check_state_version(state["version"])
        spec, *others = state["parts"]
        vars(self).update(vars(self._of(PredictorSpec.from_plain(spec), *others)))

    @classmethod
    def _from_parts(cls, facts: Any, arrays: dict[str, Array], parts: list[Any]) -> Self:
        classes = labels.decode(facts["classes"])
        spec = PredictorSpec.from_plain(facts)
        spec = replace(spec, cleaners=list(map(values.decode, spec.cleaners)))
        names = {"coefficients", "slots", "intercepts"}
        names |= {f"{name}.{nth}" for nth in range(len(spec.steps)) for name in _OF_A_STEP}
        return cls._of(spec, {k: v for k, v in arrays.items() if k in names}, parts, classes)

    @classmethod
    def _of(
        cls,
        spec: PredictorSpec,
        arrays: dict[str, Array],
        vectorizers: list[Any],
        classes: Any,
    ) -> Self:
        self = cls.__new__(cls)
        self._take(spec, arrays, vectorizers, classes)
        return self

    def _take(
        self,
        spec: PredictorSpec,
        arrays: dict[str, Array],
        vectorizers: list[Any],
        classes: Any,
    ) -> None:
        _check(spec, len(vectorizers), classes)
        branches = zip(vectorizers, spec.cleaners, strict=True)
        models = [each._model_after(cleaner).in_floats() for each, cleaner in branches]
        self._engine = _core.Predictor(models, spec, arrays)
        self._table = TableReader(spec.inputs) if spec.inputs else None
        # The engine has its own copy of the one large array.
        self._arrays = {name: array for name, array in arrays.items() if name != "coefficients"}
        self._spec, self._vectorizers, self._classes = spec, vectorizers, classes
        for each in classes if isinstance(classes, list) else [classes] * (classes is not None):
            each.flags.writeable = False

    def _all_arrays(self) -> dict[str, Array]:
        return self._arrays | {"coefficients": self._engine.coefficients()}

    def _run(self, method: str, texts: Iterable[Any]) -> Any:
        output, table = self._spec.outputs[method], self._table
        if table is None:
            numbers = self._engine.run(method, texts)
        else:
            numbers = self._engine.run_table(method, *table.read(texts))
        if type(self._classes) is list:
            return _by_output(numbers, self._classes, output.dtype)
        if output.is_flat:
            numbers = numbers[:, 0]
        if output.dtype is None:
            # A model that was fitted on one class has no second.
            return self._classes.take(numbers.astype(np.intp), mode="clip")
        if output.dtype != "float64":
            numbers = numbers.astype(output.dtype)
        if output.interface is None:
            return numbers
        return sp.csr_array(numbers) if output.interface == "sparray" else sp.csr_matrix(numbers)


def _by_output(numbers: Array, classes: list[Array], dtype: str | None) -> Any:
    """Return a column of labels for each output, or a list of each output's probabilities."""
    if dtype is None:
        chosen = zip(classes, numbers.T.astype(np.intp), strict=True)
        return np.asarray([own.take(places, mode="clip") for own, places in chosen]).T
    return np.split(
        numbers.astype(dtype), np.cumsum(list(map(len, classes[:-1]))).astype(int), axis=1
    )


def _has_classes(head: Head, classes: Any) -> bool:
    if head.rule == "outputs":
        is_listed = isinstance(classes, list) and len(classes) == len(head.members)
        return is_listed and all(map(_has_classes, head.members, classes))
    allowed: Any = {"values": [None], "binary": [1, 2]}.get(head.rule, [len(head.links)])
    return not isinstance(classes, list) and (None if classes is None else len(classes)) in allowed


def _check(spec: PredictorSpec, n_vectorizers: int, classes: Any) -> None:
    """Check a spec, which may come from a file. The engine checks the rest."""
    rule, outputs = spec.head.rule, spec.outputs
    kinds = [each.kind for each in spec.inputs] or ["text"] * n_vectorizers
    has_labels = rule not in ("values", "multilabel")
    others = [output for name, output in outputs.items() if name != "predict"]
    is_sound = (
        _has_classes(spec.head, classes)
        and kinds.count("text") == n_vectorizers
        and all(len(it.names) == 1 for it in spec.inputs if it.kind not in ("text", "category"))
        and [type(prefix) for prefix in spec.prefixes] == [str] * n_vectorizers
        and all(cleaner is None or type(cleaner) is Cleaner for cleaner in spec.cleaners)
        and {"predict"} <= outputs.keys() <= {"predict", "predict_proba", "decision_function"}
        and (outputs["predict"].dtype is None) == has_labels
        and all(output.dtype for output in others)
        and all(output.dtype in _NUMBERS for output in outputs.values())
        and not any(output.interface and output.is_flat for output in outputs.values())
    )
    if not is_sound:
        raise ValueError("the parts of the predictor do not fit one another")

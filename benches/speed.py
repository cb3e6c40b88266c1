"""Times the vectorizer cases in each library, and checks every output against scikit-learn's."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any

import numpy as np
import rapidtfidf
import scipy.sparse as sp
from sklearn.feature_extraction import text as sklearn_text

from .cases import Case
from .corpora import load

# A library skips the remaining rounds of a case once it has been timed for this many seconds.
BUDGET = 4.0


@dataclass
class Contender:
    """A library and thread count under test, with its times so far."""

    library: ModuleType
    threads: int | None = None
    model: Any = None
    times: list[float] = field(default_factory=list)
    same: bool = True


def same_matrix(found: Any, expected: Any) -> bool:
    """Compare shape, dtypes and the bits of all three CSR arrays."""
    pairs = [(getattr(found, a), getattr(expected, a)) for a in ("indptr", "indices", "data")]
    return found.shape == expected.shape and all(
        a.dtype == b.dtype and a.tobytes() == b.tobytes() for a, b in pairs
    )


def lenlp_can_run(case: Case) -> bool:
    return (
        case.estimator == "TfidfVectorizer"
        and case.call not in ("fit_transform + names", "transform_one(text)")
        and case.params.keys() <= {"analyzer", "ngram_range"}
        and not callable(case.params.get("analyzer"))
    )


def timed_call(case: Case, model: Any, documents: Any) -> Callable[[], Any]:
    match case.call:
        case "fit_transform":
            return lambda: model.fit_transform(documents)
        case "fit_transform + names":
            return lambda: (model.fit_transform(documents), model.get_feature_names_out())
        case "fit":
            return lambda: model.fit(documents)
        case "transform_one(text)" if hasattr(model, "transform_one"):
            return lambda: [model.transform_one(text) for text in documents]
        case "transform([text])" | "transform_one(text)":
            return lambda: [model.transform([text]) for text in documents]
        case _:
            return lambda: model.transform(documents)


def as_matrix(case: Case, output: Any, documents: Any, width: int) -> Any:
    """Convert the output of the timed call to a matrix, to compare with scikit-learn's."""
    match case.call:
        case "fit_transform + names":
            return output[0]
        case "fit":
            return output.transform(documents)
        case "transform([text])":
            return sp.vstack(output, format="csr")
        case "transform_one(text)":
            rows = [sp.csr_matrix((data, at, [0, len(at)]), (1, width)) for at, data in output]
            return sp.vstack(rows, format="csr")
        case _:
            return output


class Timer:
    """Times cases. Consecutive cases with the same settings share scikit-learn's slow fit."""

    def __init__(self, directory: Path | None, repeats: int) -> None:
        self.directory, self.repeats = directory, repeats
        self.setting: object = None
        self.reference: Any = None
        self.expected: dict[str | None, Any] = {}

    def measure(self, case: Case) -> dict[str, Any]:
        if self.setting != (setting := (case.estimator, case.params, case.corpus)):
            self.setting, self.reference, self.expected = setting, None, {}
        contenders = {
            "sklearn": Contender(sklearn_text),
            "one_thread": Contender(rapidtfidf, threads=1),
            "all_threads": Contender(rapidtfidf),
        }
        if find_spec("lenlp") and lenlp_can_run(case):
            contenders["lenlp"] = Contender(import_module("lenlp.sparse"))
        order = list(contenders.values())
        for _ in range(self.repeats * case.rounds):
            for contender in order:
                if sum(contender.times) < BUDGET:
                    self._run(case, contender)
            # Otherwise the same contender would always inherit the caches that another warmed.
            order.reverse()
        calls = len(self._documents(case)) if case.per_document else 1
        return {
            "call": case.as_code(),
            "corpus": f"{case.queries}, fitted on {case.corpus}" if case.queries else case.corpus,
        } | {
            name: {"seconds": min(each.times) / calls, "runs": len(each.times), "same": each.same}
            for name, each in contenders.items()
        }

    def _documents(self, case: Case) -> Any:
        return load(case.queries or case.corpus, self.directory)

    def _run(self, case: Case, contender: Contender) -> None:
        documents = self._documents(case)
        with rapidtfidf.threads(contender.threads) if contender.threads else nullcontext():
            model = self._model(case, contender)
            call = timed_call(case, model, documents)
            start = perf_counter()
            output = call()
            contender.times.append(perf_counter() - start)
        if contender.library is not sklearn_text:
            contender.same = contender.same and self._is_right(case, model, output)
            return
        self.reference = model
        if case.call == "transform":
            self.expected[case.queries] = output

    def _model(self, case: Case, contender: Contender) -> Any:
        """Return a new estimator for a call that fits, and a fitted one for any other."""
        model = getattr(contender.library, case.estimator)(**case.params)
        if case.fits:
            return model
        corpus = load(case.corpus, self.directory)
        if contender.library is sklearn_text:
            # scikit-learn leaves no work for the first transform, so one fit serves every round.
            return model.fit(corpus) if self.reference is None else self.reference
        if case.call == "first transform":
            return model.fit(corpus)
        if contender.model is None:
            contender.model = model.fit(corpus)
            model.transform(corpus[:1])
        return contender.model

    def _is_right(self, case: Case, model: Any, output: Any) -> bool:
        documents = self._documents(case)
        if case.queries not in self.expected:
            self.expected[case.queries] = self.reference.transform(documents)
        expected = self.expected[case.queries]
        if not same_matrix(as_matrix(case, output, documents, expected.shape[1]), expected):
            return False
        if not case.fits or not hasattr(self.reference, "vocabulary_"):
            return True
        terms, columns = model.get_feature_names_out(), self.reference.vocabulary_
        return np.array_equal([columns.get(term) for term in terms], np.arange(len(columns)))

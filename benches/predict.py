"""Times a `Predictor` against the scikit-learn pipeline it was made from, and onnxruntime."""

import json
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import rapidtfidf
import rapidtfidf.sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import Normalizer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from .cases import NEWS
from .corpora import CLASSES, labels, load
from .search import timed

# A side skips the remaining rounds once it has been timed for this many seconds.
BUDGET = 3
# Training is brief, because the values of the coefficients do not affect the time.
TRAINING_ROWS, STEPS = 50 * CLASSES, 5
TWEETS = "tweets:1000"
# onnxruntime makes each row dense, so all posts at once would be slow and take over 10 GB.
ONNX_BATCH, ONNX_SAMPLE = 100, 1000

FEATURES = {
    "words": TfidfVectorizer,
    "union": lambda: make_union(
        TfidfVectorizer(), TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4))
    ),
}

# What follows the words, in the pipelines that end in a `LinearSVC`. A table's step holds them.
STEPS_BEFORE_SVM: dict[str, Callable[[], list[Any]]] = {
    "calibrated": list,
    "selected": lambda: [SelectKBest(chi2, k=10_000)],
    "svd": lambda: [TruncatedSVD(100, n_iter=1, random_state=0), Normalizer()],
    "table": list,
}

# Source code that computes the `answer` for `texts` with the model at `path`.
PROGRAMS = {
    "ours": "import rapidtfidf; answer = rapidtfidf.load(path).predict_proba(texts)",
    "sklearn": "import pickle; answer = pickle.load(open(path, 'rb')).predict_proba(texts)",
    "onnxruntime": "import onnxruntime; session = onnxruntime.InferenceSession(path);"
    " (answer,) = session.run(['probabilities'], {'texts': texts})",
}


class Onnx:
    """The methods of a pipeline, run by onnxruntime on its export."""

    def __init__(self, pipeline: Pipeline) -> None:
        import onnxruntime
        from skl2onnx import to_onnx
        from skl2onnx.common.data_types import StringTensorType

        # The default locale, en_US, need not be installed.
        options = {LogisticRegression: {"zipmap": False}, TfidfVectorizer: {"locale": "C.UTF-8"}}
        inputs = [("texts", StringTensorType([None]))]
        self.export = to_onnx(pipeline, initial_types=inputs, options=options).SerializeToString()
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = rapidtfidf.get_num_threads()
        # Its idle threads would take a core from the side that is timed next.
        settings.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = onnxruntime.InferenceSession(self.export, settings)

    def predict_proba(self, texts: list[str]) -> Any:
        return self.session.run(["probabilities"], {"texts": texts})[0]

    def predict(self, texts: list[str]) -> Any:
        batches = (texts[at : at + ONNX_BATCH] for at in range(0, len(texts), ONNX_BATCH))
        return np.concatenate([self.session.run(["label"], {"texts": b})[0] for b in batches])


def record_of(text: str) -> dict[str, Any]:
    return {"title": text[:40], "text": text, "length": len(text), "kind": "abc"[len(text) % 3]}


def with_svm(name: str, vectorizer: Any, texts: list[str], classes: Any) -> Pipeline:
    """The vectorizer keeps its fit."""
    first, given = FrozenEstimator(vectorizer), texts
    if name == "table":
        members = [
            ("text", first, "text"),
            ("title", TfidfVectorizer(), "title"),
            ("length", StandardScaler(), ["length"]),
            ("kind", OneHotEncoder(), ["kind"]),
        ]
        first, given = ColumnTransformer(members), pd.DataFrame(map(record_of, texts))
    svm = LinearSVC(max_iter=STEPS, random_state=0)
    last = CalibratedClassifierCV(svm) if name == "calibrated" else svm
    with warnings.catch_warnings(action="ignore"):
        pipeline = make_pipeline(first, *STEPS_BEFORE_SVM[name](), last).fit(given, classes)
    if name != "table":
        pipeline.steps[0] = "words", vectorizer
    return pipeline


@cache
def models(features: str, directory: Path | None) -> dict[str, Any]:
    """Return the model of each side. All have the vocabulary of all the posts."""
    posts, vectorizer = load(NEWS, directory), FEATURES.get(features, TfidfVectorizer)()
    # Our fit gives scikit-learn's model, but faster.
    vectorizer = rapidtfidf.sklearn.from_sklearn(vectorizer).fit(posts)
    rows = slice(None, None, max(len(posts) // TRAINING_ROWS, 1))
    if features in STEPS_BEFORE_SVM:
        theirs = rapidtfidf.sklearn.to_sklearn(vectorizer)
        pipeline = with_svm(features, theirs, posts[rows], labels(directory)[rows])
        return {"ours": rapidtfidf.sklearn.to_predictor(pipeline), "sklearn": pipeline}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        classifier = LogisticRegression(max_iter=STEPS)
        classifier.fit(vectorizer.transform(posts[rows]), labels(directory)[rows])
    pipeline = make_pipeline(rapidtfidf.sklearn.to_sklearn(vectorizer), classifier)
    found = {"ours": rapidtfidf.sklearn.to_predictor(pipeline), "sklearn": pipeline}
    # skl2onnx refuses `char_wb`.
    if features == "words" and find_spec("onnxruntime") and find_spec("skl2onnx"):
        found["onnxruntime"] = Onnx(pipeline)
    return found


# One round of a side: the seconds of each call, and all the answers.
Round = Callable[[], tuple[list[float], Any]]


def one_at_a_time(side: str, model: Any, texts: list[str], folder: Path) -> Round:
    method = getattr(model, "predict_proba", None) or model.decision_function
    requests: list[Any] = [[text] for text in texts]
    if hasattr(model, "feature_names_in_"):
        # scikit-learn needs a frame, the making of which is not timed.
        as_table = pd.DataFrame if side == "sklearn" else list
        requests = [as_table([record_of(text)]) for text in texts]

    def run() -> tuple[list[float], Any]:
        calls = [timed(partial(method, request)) for request in requests]
        return [seconds for seconds, _ in calls], np.concatenate([answer for _, answer in calls])

    method(requests[0])
    return run


def sample_for(side: str, items: Any) -> Any:
    return items[:: max(len(items) // ONNX_SAMPLE, 1)] if side == "onnxruntime" else items


def in_one_batch(side: str, model: Any, texts: list[str], folder: Path) -> Round:
    given = sample_for(side, texts)

    def run() -> tuple[list[float], Any]:
        seconds, answers = timed(partial(model.predict, given))
        return [seconds * len(texts) / len(given)], answers

    return run


def in_a_new_process(side: str, model: Any, texts: list[str], folder: Path) -> Round:
    path = folder / side
    if side == "ours":
        model.save(path)
    else:
        path.write_bytes(pickle.dumps(model) if side == "sklearn" else model.export)
    code = f"path, texts = {str(path)!r}, {texts!a}; {PROGRAMS[side]}; print(answer.tolist())"

    def run() -> tuple[list[float], Any]:
        seconds, printed = timed(partial(subprocess.check_output, [sys.executable, "-c", code]))
        return [seconds], np.array(json.loads(printed))

    return run


@dataclass(frozen=True)
class PredictCase:
    """One way of calling a model: a request at a time, in a batch or in a new process."""

    name: str
    description: str
    features: str
    corpus: str
    prepare: Callable[[str, Any, list[str], Path], Round]


CASES = [
    PredictCase("request", "One request, `predict_proba([tweet])`", "words", TWEETS, one_at_a_time),
    PredictCase(
        "request-union",
        "One request, with words and `char_wb` 2-4-grams",
        "union",
        TWEETS,
        one_at_a_time,
    ),
    *(
        PredictCase(
            f"request-{name}", f"One request, `LinearSVC` with {steps}", name, TWEETS, one_at_a_time
        )
        for name, steps in {
            "calibrated": "`CalibratedClassifierCV`",
            "selected": "`SelectKBest`",
            "svd": "`TruncatedSVD` and `Normalizer`",
            "table": "`ColumnTransformer`",
        }.items()
    ),
    PredictCase("all-posts", "`predict` of all posts", "words", NEWS, in_one_batch),
    PredictCase(
        "cold-start",
        "From process start to the first answer",
        "words",
        "tweets:1",
        in_a_new_process,
    ),
]


def fraction_different(found: Any, expected: Any, tolerance: float) -> float:
    if found.shape != expected.shape:
        return 1.0
    is_close = np.abs(found - expected) <= tolerance
    return float(1 - is_close.reshape(len(found), -1).all(axis=1).mean())


def measure(case: PredictCase, directory: Path | None, repeats: int) -> dict[str, Any]:
    texts, sides = load(case.corpus, directory), models(case.features, directory)
    times: dict[str, list[list[float]]] = {side: [] for side in sides}
    answers = {}
    with TemporaryDirectory() as folder:
        order = [(s, case.prepare(s, model, texts, Path(folder))) for s, model in sides.items()]
        for _ in range(repeats):
            for side, run in order:
                if np.sum(times[side]) < BUDGET:
                    seconds, answers[side] = run()
                    times[side].append(seconds)
            order.reverse()
    same = not fraction_different(answers["ours"], answers["sklearn"], 1e-12)
    row: dict[str, Any] = {"same": same}
    for side, rounds in times.items():
        row[side] = {"seconds": float(np.mean(rounds, axis=1).min()), "runs": len(rounds)}
        if case.prepare is one_at_a_time:
            row[side]["p99"] = float(np.percentile(rounds, 99))
    if "onnxruntime" in row:
        expected = sample_for("onnxruntime", answers["sklearn"])
        # It computes in float32.
        row["onnxruntime"]["differs"] = fraction_different(answers["onnxruntime"], expected, 1e-5)
    return row

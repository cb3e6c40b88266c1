"""`rapidtfidf run` is `python`, with scikit-learn patched in every process."""

import os
import signal
import subprocess
import sys

import pytest

from support.children import TESTS

RUN = [sys.executable, "-m", "rapidtfidf", "run"]


@pytest.fixture
def both(tmp_path):
    """Run a script under python, and then under the command."""

    def run(script, *arguments, path=()):
        (tmp_path / "script.py").write_text(script)
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [*path, TESTS]))}
        options = {"cwd": tmp_path, "env": environment, "input": "typed", "timeout": 300}
        runs = (
            subprocess.run([*command, *arguments], capture_output=True, text=True, **options)
            for command in ([sys.executable], RUN)
        )
        return [(it.returncode, it.stdout, it.stderr) for it in runs]

    return run


@pytest.mark.parametrize("program", [["script.py"], ["-m", "script"]])
def test_the_script_sees_what_it_would_under_python(both, program):
    script = """
import sys
print(__name__, __file__, sys.argv, sys.path, input(), "numpy" in sys.modules)
sys.exit(7)"""
    plain, patched = both(script, *program, "--help", "-m", "--", "a b", "*", "")
    assert patched == plain
    assert plain[0] == 7


def test_a_traceback_has_no_frame_of_ours(both):
    plain, patched = both("1 / 0", "script.py")
    assert patched == plain
    assert "ZeroDivisionError" in plain[2]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends no process by a signal")
def test_a_signal_reaches_the_script_and_ends_it(tmp_path):
    code = "import os, time; print(os.getpid(), flush=True); time.sleep(100)"
    with subprocess.Popen([*RUN, "-c", code], stdout=subprocess.PIPE) as process:
        assert int(process.stdout.readline()) == process.pid
        process.terminate()
    assert process.returncode == -signal.SIGTERM


def test_the_users_own_sitecustomize_still_runs(both, tmp_path):
    (folder := tmp_path / "site").mkdir()
    (folder / "sitecustomize.py").write_text("print('customized'); OWN = 1")
    plain, patched = both(
        "import sitecustomize; print(sitecustomize.OWN)", "script.py", path=[folder]
    )
    assert plain[:2] == (0, "customized\n1\n")
    # The command is itself a Python.
    assert patched[1].endswith(plain[1])


def test_a_script_may_itself_use_the_patch(both):
    script = """
from rapidtfidf.sklearn import patch
from sklearn.feature_extraction.text import CountVectorizer
with patch():
    pass
print(hasattr(CountVectorizer.transform, "__wrapped__"))"""
    assert both(script, "script.py") == [(0, "False\n", ""), (0, "True\n", "")]


def test_the_workers_of_a_grid_search_are_patched_and_agree(both):
    script = """
import os
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

def score(model, texts, labels, parent=os.getpid()):
    from support.patching import calls_of_sklearn
    with calls_of_sklearn() as calls:
        right = model.predict_proba(texts)[range(len(texts)), labels].mean()
    return {"right": right, "in_engine": not calls, "in_worker": os.getpid() != parent}

texts = [f"word{n % 2} other{n % 3} more{n % 5}" for n in range(40)]
pipeline = make_pipeline(TfidfVectorizer(), MultinomialNB())
grid = {"tfidfvectorizer__ngram_range": [(1, 1), (1, 2)]}
search = GridSearchCV(pipeline, grid, scoring=score, refit=False, n_jobs=2, cv=2)
results = search.fit(texts, [n % 2 for n in range(40)]).cv_results_
for name in "right", "in_worker", "in_engine":
    print(results[f"mean_test_{name}"].round(12).tolist())"""
    plain, patched = (out.splitlines() for _, out, _ in both(script, "script.py"))
    assert plain[1:] == ["[1.0, 1.0]", "[0.0, 0.0]"]
    assert patched == [*plain[:2], "[1.0, 1.0]"]


def test_without_a_program_it_says_what_it_needs(refusal):
    assert "SCRIPT" in refusal("run")

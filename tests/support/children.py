"""Runs code in a new process, where a crash or a hang fails one test and not the whole run."""

import ctypes
import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc or its rlimits")
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="is about Windows")
with_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def is_wine():
    return sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")


def skip_a_cluster_under_wine():
    if is_wine():
        pytest.skip("Dask's scheduler hangs under Wine if it listens on a socket")


def run_python(code, **variables):
    """Return what the code prints. It must succeed, and so must each thread that it starts."""
    inherited = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}
    run = subprocess.run(
        [sys.executable, "-c", code],
        env=inherited | {"PYTHONIOENCODING": "utf-8"} | variables,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
    )
    # A summary shows only the start of a message, and a crash gives its cause at the end.
    assert run.returncode == 0, f"status {run.returncode}, ...{run.stderr[-3000:]}"
    assert "Exception in thread" not in run.stderr, run.stderr
    return run.stdout.strip()


def run_apart(function, *arguments, **variables):
    """Call a function of a test module, with arguments that `repr` can write."""
    path = Path(inspect.getfile(function))
    folders = [str(path.parent), str(TESTS)]
    code = f"import sys; sys.path[:0] = {folders!r}; import {path.stem} as tests"
    return run_python(f"{code}; tests.{function.__name__}(*{arguments!r})", **variables)

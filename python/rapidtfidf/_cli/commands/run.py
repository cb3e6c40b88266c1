"""Runs a Python program with scikit-learn patched."""

import os
import signal
import subprocess
import sys
from pathlib import Path

_STARTUP = str(Path(__file__).parents[2] / "_patch" / "startup")


def run(arguments: list[str]) -> int:
    """Become `python ARGUMENTS...`, whose children inherit the patch through the environment."""
    inherited = os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = os.pathsep.join([_STARTUP, inherited]) if inherited else _STARTUP
    command = [sys.executable, *arguments]
    if sys.platform != "win32":
        os.execv(sys.executable, command)
    # Windows cannot replace a process. Its console sends Ctrl-C to the child too.
    signal.signal(signal.SIGINT, lambda *_: None)
    status = subprocess.call(command)
    # Python exits only with a signed status.
    return status - 2**32 if status >= 2**31 else status

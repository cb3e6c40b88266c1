"""Settings and fixtures for the whole suite."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from rapidtfidf import _cli

pytest.register_assert_rewrite("support")

# The same examples on every run, and no verdict that depends on the machine's speed.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The directory of real corpora."""
    directory = os.environ.get("RAPIDTFIDF_CORPORA")
    if not directory:
        pytest.skip("set RAPIDTFIDF_CORPORA to the directory of corpora to run this test")
    return Path(directory)


@pytest.fixture
def command(capsys):
    """Run a command line, split at spaces, which must succeed. Returns what it prints."""

    def run(line):
        status, output = _cli.main(line.split()), capsys.readouterr()
        assert (status, output.err) == (0, "")
        return output.out

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command line that must fail. Returns its one line of error."""

    def run(line):
        status, output = _cli.main(line.split()), capsys.readouterr()
        assert status != 0
        assert output.out == ""
        (message,) = output.err.splitlines()
        return message

    return run

"""A fixture for the tests of the command."""

import io
import sys

import pytest


@pytest.fixture
def put(tmp_path, monkeypatch):
    """Write a file in a new working folder, or for "-" fill a pipe. Returns the name."""
    monkeypatch.chdir(tmp_path)

    def put(name, content):
        data = content.encode() if isinstance(content, str) else content
        if name == "-":
            monkeypatch.setattr(
                sys, "stdin", io.TextIOWrapper(pipe := io.BufferedReader(io.BytesIO(data)))
            )
            pipe.seekable = lambda: False
        else:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(data)
        return name

    return put

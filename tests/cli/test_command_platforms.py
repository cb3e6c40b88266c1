"""The command as a process on any platform: its bytes, wildcards, pipes and Ctrl-C."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pytest
from rapidtfidf import _cli, load

from support.children import on_windows

COMMAND = [sys.executable, "-m", "rapidtfidf"]
# Raises the signal just after the draft of the output has been made.
SIGNALLED = """
import signal, sys
from rapidtfidf import _cli, _core
signal.signal(signal.SIGINT, signal.default_int_handler)
_core.write_file = lambda *arguments: signal.raise_signal(signal.{})
sys.exit(_cli.main())
"""


def output_of(line, encoding=""):
    variables = os.environ | {"PYTHONIOENCODING": encoding}
    return subprocess.check_output([*COMMAND, *line.split()], env=variables, timeout=120)


@pytest.mark.parametrize(
    ("form", "term"), [("table", "слово"), ("csv", "слово"), ("jsonl", r"\u0441\u043b")]
)
def test_a_pipe_gets_utf_8_and_line_feeds(put, form, term):
    output = output_of(f"keywords {put('a.txt', 'слово')} --format {form}")
    assert term.encode() in output
    assert output.endswith(b"\n")
    assert b"\r" not in output


def test_a_chosen_code_page_gets_escapes_for_what_it_lacks(put):
    output = output_of(f"keywords {put('a.txt', 'café да')}", "cp1252")
    assert b"caf\xe9" in output
    assert rb"\u0434\u0430" in output


def test_a_reader_that_stops_early_is_no_error(put):
    line = [*COMMAND, "keywords", put("a.txt", "red fox\n" * 50_000)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        run.stdout.close()
        assert run.stderr.read() == b""
    assert run.returncode == 141


@pytest.mark.parametrize("name", ["SIGINT", pytest.param("SIGBREAK", marks=on_windows)])
def test_ctrl_c_or_ctrl_break_leaves_the_earlier_output_and_no_draft(put, name):
    arguments = ["fit", put("a.txt", "red fox"), "-o", put("out/file", "earlier"), "--force"]
    program = [sys.executable, "-c", SIGNALLED.format(name), *arguments]
    run = subprocess.run(program, capture_output=True, timeout=120, check=False)
    # The C library of Windows ends a process with 3 for any signal.
    assert (run.returncode, run.stderr) == ({"SIGINT": 130, "SIGBREAK": 3}[name], b"")
    assert [path.read_text() for path in Path("out").iterdir()] == ["earlier"]


@on_windows
@pytest.mark.parametrize("pattern", [r"data[1]\*.txt", "data[1]/?.TXT", r"*\*.txt"])
def test_wildcards_are_expanded_on_windows(put, command, pattern):
    for name, text in ("b.txt", "hen"), ("a.txt", "fox"), ("c.md", "owl"):
        put(f"data[1]/{name}", text)
    assert command(f"keywords {pattern}") == command("keywords data[1]/a.txt data[1]/b.txt")


@on_windows
def test_a_wildcard_on_windows_must_match_and_guards_its_files(put, refusal):
    assert "no file matches *.csv" in refusal("keywords *.csv")
    assert "would overwrite an input" in refusal(f"fit *.txt -o {put('a.txt', 'fox').upper()}")


@on_windows
def test_a_file_that_windows_hides_is_no_document(put, command):
    put("notes/a.txt", "fox")
    assert ctypes.windll.kernel32.SetFileAttributesW(put("notes/desktop.ini", "hen"), 0x2)
    command("fit notes -o out")
    assert load("out").vocabulary_ == {"fox": 0}


@on_windows
def test_an_output_that_is_open_on_windows_is_named(put, command, refusal):
    command(f"fit {put('a.txt', 'fox')} -o out")
    with open("out", "rb"):
        assert "out: It is open in a program" in refusal(f"fit {put('b.txt', 'hen')} -o out")
    assert load("out").vocabulary_ == {"fox": 0}


def test_a_warning_names_its_file_as_it_is(put, capsys):
    assert _cli.main(["fit", put("stop_words.csv", "n,text\n1,fox\nTotal,\n"), "-o", "out"]) == 0
    assert capsys.readouterr().err.startswith("rapidtfidf: warning: stop_words.csv: line 3 ")


def test_no_message_repeats_a_long_argument(put, refusal):
    assert len(refusal(f"keywords {put('a.txt', 'fox')} --column " + "x" * 50_000)) < 1100

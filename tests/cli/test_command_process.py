"""The command as a process: closed and full streams, signals, and outputs it cannot write."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import scipy.sparse as sp
from rapidtfidf import TextVectorizer, load

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs sh and Linux's devices")

WRITERS = ["fit", "transform model"]
# Sends itself the signal at the nth opening of a draft, just after the draft has been made.
SIGNALLED = """
import os, sys
from contextlib import contextmanager
from rapidtfidf import _cli
from rapidtfidf._storage import atomic

replacing, opened = atomic.replacing, []

@contextmanager
def signalled(path):
    with replacing(path) as file:
        opened.append(path)
        if len(opened) == {nth}:
            os.kill(os.getpid(), {number})
        yield file

atomic.replacing = signalled
sys.exit(_cli.main())
"""


@pytest.fixture(autouse=True)
def files(put):
    put("a.txt", "red fox\n")
    put("blank.txt", "\nred fox\n")
    TextVectorizer().fit(["red fox"]).save("model")


def shell(line, before="", program=("-m", "rapidtfidf")):
    return subprocess.run(
        ["sh", "-c", f'{before} exec "$@" {line}', "sh", sys.executable, *program],
        env=os.environ | {"PYTHONUNBUFFERED": ""},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
    )


@pytest.mark.parametrize("streams", [">&-", "2>&-", "<&- >&- 2>&-", "2>/dev/full"])
def test_files_are_written_whatever_the_streams(streams):
    for line in "fit blank.txt -o fitted", "transform fitted blank.txt -o out":
        run = shell(f"{line} {streams}")
        assert (run.returncode, run.stdout) == (0, "")
    assert load("fitted").vocabulary_ == {"fox": 0, "red": 1}
    assert sp.load_npz("out").shape == (2, 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("keywords a.txt >&-", "standard output is closed"),
        ("keywords a.txt >/dev/full", "No space left"),
        ("--help >/dev/full", "No space left"),
        ("fit - -o out <&-", "standard input is closed"),
        ("fit a.txt -o /dev/full", "/dev/full: No space left"),
        ("transform model a.txt -o /dev/full", "/dev/full: No space left"),
    ],
)
def test_a_stream_that_is_needed_gives_one_line_of_error(line, cause):
    run = shell(line)
    (message,) = run.stderr.splitlines()
    assert run.returncode == 1
    assert cause in message


@pytest.mark.parametrize("flags", [[], ["-u"]], ids=["buffered", "unbuffered"])
def test_results_that_are_cut_short_are_an_error(put, flags):
    line = "keywords " + put("a.txt", "red fox\n" * 1000) + " >out"
    run = shell(line, "ulimit -f 1;", [*flags, "-m", "rapidtfidf"])
    assert (run.returncode, os.strerror(errno.EFBIG) in run.stderr) == (1, True)


@pytest.mark.parametrize("stream", ["2>&-", "2>/dev/full"])
def test_messages_never_join_the_results(stream):
    run = shell(f"keywords blank.txt -k 1 {stream}")
    assert (run.returncode, run.stdout) == (0, "row  keywords\n  1\n  2  fox 0.707\n")
    run = shell(f"keywords absent {stream}")
    assert (run.returncode, run.stdout) == (1, "")


@pytest.mark.parametrize(("chosen", "term"), [("", "café"), ("ascii", r"caf\xe9")])
def test_the_c_locale_gets_utf_8_unless_ascii_is_chosen(put, chosen, term):
    variables = f"export LC_ALL=C PYTHONUTF8=0 PYTHONIOENCODING={chosen};"
    assert term in shell(f"keywords {put('a.txt', 'café')}", variables).stdout


@pytest.mark.parametrize("nth", [1, 2], ids=["checking", "writing"])
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("verb", WRITERS)
def test_a_signal_leaves_the_earlier_output_and_no_draft(put, verb, name, nth):
    put("out/file", "earlier")
    number = int(signal.Signals[name])
    # Under nohup, the tests and their children start with the hangup ignored.
    heeding = f"import signal; signal.signal({number}, signal.SIG_DFL)\n"
    program = ["-c", heeding + SIGNALLED.format(nth=nth, number=number)]
    run = shell(f"{verb} a.txt -o out/file --force", program=program)
    assert (run.returncode, run.stderr) == (-number, "")
    assert [path.read_text() for path in Path("out").iterdir()] == ["earlier"]


def test_a_hangup_that_is_ignored_stays_so():
    program = ["-c", SIGNALLED.format(nth=2, number=int(signal.SIGHUP))]
    assert shell("fit a.txt -o out", "trap '' HUP;", program).returncode == 0
    assert load("out").vocabulary_ == {"fox": 0, "red": 1}


@pytest.mark.parametrize("verb", WRITERS)
@pytest.mark.parametrize(
    "output", ["/proc/out", "loop", "dangling", "x" * 300], ids=lambda x: x[:9]
)
def test_an_unwritable_output_is_found_before_any_input_is_read(put, refusal, verb, output):
    os.symlink("loop", "loop")
    os.symlink("absent/out", "dangling")
    put("bad.txt", b"\xff")
    assert f"-o {output} cannot be written" in refusal(f"{verb} bad.txt -o {output}")


@pytest.mark.parametrize("verb", WRITERS)
def test_a_read_only_output_is_found_before_any_input_is_read(put, refusal, monkeypatch, verb):
    os.chmod(put("out", "earlier"), 0o444)
    if os.geteuid() == 0:
        monkeypatch.setattr(os, "access", lambda path, mode: path != "out")
    put("bad.txt", b"\xff")
    assert os.strerror(errno.EACCES) in refusal(f"{verb} bad.txt -o out")
    assert Path("out").read_text() == "earlier"


@pytest.mark.parametrize("force", ["", "--force"])
@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_the_file_behind_standard_input_is_an_input(name, force):
    run = shell(f"fit {name} -o a.txt {force} < a.txt")
    assert (run.returncode, Path("a.txt").read_text()) == (2, "red fox\n")
    assert "would overwrite an input" in run.stderr


def test_a_descriptor_is_added_to_without_force(put):
    put("log", "earlier")
    assert shell("fit a.txt -o /dev/stdout >> log").returncode == 0
    with open("log", "rb") as log:
        assert log.read(7) == b"earlier"
        assert load(log).vocabulary_ == {"fox": 0, "red": 1}


def test_the_check_of_a_pipe_does_not_end_its_reader():
    os.mkfifo("pipe")
    with open("copy", "wb") as copy, subprocess.Popen(["cat", "pipe"], stdout=copy):
        assert shell("fit a.txt -o pipe").returncode == 0
    assert load("copy").vocabulary_ == {"fox": 0, "red": 1}

"""Guards the file that -o names: before the long run, and while it is written."""

import errno
import os
import signal
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .._storage import atomic
from .._storage.kinds import Kind, kind_of
from .errors import UsageError
from .options import Destination
from .readers.folder import files_in

if sys.platform == "win32":
    _STOPS = [signal.SIGTERM, signal.SIGBREAK]
else:
    _STOPS = [signal.SIGTERM, signal.SIGHUP]


class _RehearsalOver(Exception):
    pass


def check(to: Destination, inputs: list[str], kind: Kind) -> None:
    """Refuse an output that cannot or must not be written: now, and not after a long run."""
    output = to.output
    if output == "-" or os.path.isdir(output) or not os.path.basename(output):
        raise UsageError(f"-o needs the name of a file, not a folder or a stream: {output!r}")
    if not os.path.isdir(folder := os.path.dirname(output) or "."):
        raise UsageError(f"-o {output}: there is no folder {folder}")
    _refuse_input(output, inputs)
    try:
        _rehearse(output)
    except OSError as error:
        raise OSError(f"-o {output} cannot be written: {error.strerror}") from None
    if not to.force:
        _refuse_other_kind(output, kind)


def _refuse_input(output: str, inputs: list[str]) -> None:
    """Raise if the output is an input under any name, or a file within an input folder."""
    try:
        status = os.stat(output)
    except OSError:
        return
    if any(os.path.samestat(status, each) for each in _statuses(inputs)):
        raise UsageError(f"-o {output} would overwrite an input")


def _refuse_other_kind(output: str, kind: Kind) -> None:
    """Raise if writing would replace a file that is neither empty nor of this kind."""
    if not atomic.would_replace(output) or not os.path.getsize(output):
        return
    try:
        with open(output, "rb") as file:
            found = kind_of(file)
    except OSError as error:
        what = f"a file that cannot be read ({error.strerror})"
    else:
        if found == kind:
            return
        what = f"{found} with {kind}" if found else f"a file that is not {kind}"
    raise UsageError(f"-o {output} would replace {what}; choose another name, or pass --force")


def _statuses(inputs: list[str]) -> Iterator[os.stat_result]:
    """An input that is missing or closed is left out: reading it will report that."""
    for name in inputs:
        # A stop list or a model may be in a file named "-", so that is looked for too.
        for path in files_in(name) if name != "-" and os.path.isdir(name) else [name]:
            with suppress(OSError):
                yield os.stat(path)
    if "-" in inputs and sys.stdin is not None:
        with suppress(OSError):
            # One terminal or socket may well be both standard input and the output.
            if stat.S_ISREG((status := os.fstat(sys.stdin.fileno())).st_mode):
                yield status


def _rehearse(output: str) -> None:
    with suppress(FileNotFoundError):
        mode = os.stat(output).st_mode
        if not os.access(output, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if not stat.S_ISREG(mode):
            # To open a pipe and close it would end its reader.
            return
    with _stopping(at_once=False), suppress(_RehearsalOver), atomic.replacing(output):
        raise _RehearsalOver


@contextmanager
def writing(to: Destination) -> Iterator[None]:
    """Within this, a signal to stop leaves no draft, and an error names the file."""
    try:
        with _stopping(at_once=True):
            yield
    except OSError as error:
        if error.strerror and not error.filename:
            error.filename = to.output
        raise


@contextmanager
def _stopping(at_once: bool) -> Iterator[None]:
    """Let a signal kill the process only after the block has ended, or has been unwound at once.

    A signal that is ignored, as under nohup, or that the caller handles, is left alone.
    """
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        received.append(number)
        # A second signal must not interrupt the removal of the draft.
        if at_once and len(received) == 1:
            raise SystemExit(128 + number)

    may_handle = threading.current_thread() is threading.main_thread()
    fatal = [each for each in _STOPS if may_handle and signal.getsignal(each) == signal.SIG_DFL]
    try:
        for each in fatal:
            signal.signal(each, note)
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])

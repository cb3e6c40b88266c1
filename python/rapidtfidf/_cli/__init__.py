"""The ``rapidtfidf`` command."""

import gc
import sys
import warnings
from typing import Any

from . import arguments, output
from .commands.run import run
from .errors import UsageError
from .flags import in_terms_of_flags
from .terminal import say

_HELP = "-h", "--help"


def main(argv: list[str] | None = None) -> int:
    match sys.argv[1:] if argv is None else argv:
        # The arguments are the program's own, so they are not parsed.
        case ["run", first, *others] | ["--", "run", first, *others] if first not in _HELP:
            return run([first, *others])
    if argv is None:
        # The process is ours. To search its modules for garbage takes 50 ms, most of it at exit.
        gc.freeze()
    output.prepare()
    try:
        _run(argv)
    except BrokenPipeError:
        # The reader has had enough.
        return 141
    except KeyboardInterrupt:
        return 130
    except UsageError as error:
        return _fail(error, status=2)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error)
    except MemoryError:
        return _fail("not enough memory; try fewer documents or a smaller --ngram-range")
    except (ValueError, OverflowError) as error:
        return _fail(error)
    return 0


def _run(argv: list[str] | None) -> None:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            arguments.parse(argv)()
    finally:
        output.flush()


def _show_warning(message: Any, *origin: Any, **more: Any) -> None:
    say(f"warning: {in_terms_of_flags(message)}")


def _fail(cause: object, status: int = 1) -> int:
    say(f"error: {in_terms_of_flags(cause)}")
    return status

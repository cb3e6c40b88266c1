"""The ``rapidtfidf`` command."""

import io
import os
import sys
import warnings
from typing import Any

from . import _arguments, _commands
from ._terminal import printable


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = _arguments.parse(argv)
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            _commands.COMMANDS[args.command](args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has had enough. Python's own last flush must not complain of it.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except _arguments.UsageError as error:
        return _say(f"error: {error}", status=2)
    except OSError as error:
        return _say(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
    except MemoryError:
        return _say("error: not enough memory; try fewer documents or a smaller --ngram-range")
    except (ValueError, OverflowError) as error:
        return _say(f"error: {error}")
    return 0


def _show_warning(message: Any, *origin: Any, **more: Any) -> None:
    _say(f"warning: {_arguments.in_terms_of_flags(str(message))}")


def _say(message: str, status: int = 1) -> int:
    print(f"rapidtfidf: {printable(message)}", file=sys.stderr)
    return status

"""The ``rapidtfidf`` command."""

import sys
import warnings
from typing import Any

from . import _arguments, _commands, _info, _keywords, _matching, _parameters, _predicting
from ._running import run
from ._source import InputWarning
from ._terminal import flush_results, prepare_results, say

_HELP = "-h", "--help"
_COMMANDS = {
    "fit": _commands.fit,
    "transform": _commands.transform,
    "keywords": _keywords.keywords,
    "predict": _predicting.predict,
    "index": _matching.index,
    "search": _matching.search,
    "match": _matching.match,
    "dedupe": _matching.dedupe,
    "info": _info.info,
}


def main(argv: list[str] | None = None) -> int:
    match sys.argv[1:] if argv is None else argv:
        # The arguments are the program's own, so they are not parsed.
        case ["run", first, *others] | ["--", "run", first, *others] if first not in _HELP:
            return run([first, *others])
    prepare_results()
    try:
        _run(argv)
    except BrokenPipeError:
        # The reader has had enough.
        return 141
    except KeyboardInterrupt:
        return 130
    except _arguments.UsageError as error:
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
            args = _arguments.parse(argv)
            _COMMANDS[args.command](args)
    finally:
        flush_results()


def _show_warning(message: Any, *origin: Any, **more: Any) -> None:
    if isinstance(message, InputWarning):
        say(f"warning: {message.file}: {message}")
    else:
        say(f"warning: {_parameters.in_terms_of_flags(message)}")


def _fail(cause: object, status: int = 1) -> int:
    say(f"error: {_parameters.in_terms_of_flags(cause)}")
    return status

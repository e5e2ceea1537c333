"""The `qera` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import os
import sys
from typing import NoReturn

from qera_desktop.cli.terminal import complain
from qera_desktop.errors import QeraError, Stopped
from qera_desktop.folders import forbid_core_dumps

_INTERRUPTED = 130


def main() -> NoReturn:
    forbid_core_dumps()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Runs one command line and returns its exit status. A failure is one line on standard error."""
    try:
        # A shell that wants completions gives no arguments either.
        if arguments or "_QERA_COMPLETE" in os.environ:
            from qera_desktop.cli.commands import dispatch

            return dispatch(arguments)
        from qera_desktop.cli.window import open_window

        return open_window([])
    except KeyboardInterrupt, Stopped:
        return _INTERRUPTED
    except Exception as error:
        if os.environ.get("QERA_DEBUG"):
            raise
        complain(_explain(error))
        return 1


def _explain(error: Exception) -> str:
    match error:
        case QeraError():
            return str(error)
        case OSError(strerror=str(cause), filename=name):
            return f"{name}: {cause}." if name else f"{cause}."
        case _:
            return f"Unexpected {type(error).__name__}: {error}. Run again with QERA_DEBUG=1 to see where it arose."

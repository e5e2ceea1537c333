"""Starting a part of this program as a process of its own."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path


def start_child(script: Path, *arguments: str, environment: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
    """Runs one of this package's files with pipes for its input and output, and no console.

    The bundle is a single program, which tells by the first argument what it is to be.
    """
    # With -P, the script's neighbours cannot stand in for modules of the same name.
    program = [] if getattr(sys, "frozen", False) else ["-P", str(script)]
    return subprocess.Popen(
        [sys.executable, *program, *arguments],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )

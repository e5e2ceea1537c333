#!/usr/bin/env python3
"""Sets up QERA Desktop in .venv and runs it.

python3 run.py                opens the window
python3 run.py demo           runs `qera demo`, and likewise any other arguments
python3 run.py test [ARGS]    runs the tests, passing ARGS to pytest
"""

# An old Python must get as far as choose_python(), so this file keeps to old syntax and the standard library.
from __future__ import annotations

import hashlib
import os
import platform
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple, NoReturn

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
STAMP = VENV / "installed-by-run.txt"
KEPT = ROOT / "build" / "kept-from-venv"
"""Where the compiled llama.cpp waits while .venv is rebuilt. It does not depend on Python's version."""

COMPILER_ADVICE = {
    "Darwin": "Install Apple's command line tools with: xcode-select --install",
    "Windows": 'Install "Build Tools for Visual Studio" with its "Desktop development with C++" workload.',
    "Linux": "Install one with: sudo apt install build-essential (Debian, Ubuntu) or sudo dnf install gcc-c++ (Fedora)",
}


class Python(NamedTuple):
    path: str
    version: tuple[int, ...]


def main(arguments: list[str]) -> NoReturn:
    if arguments[:1] == ["test"]:
        set_up(".[dev]")
        os.chdir(ROOT)
        hand_over([PYTHON, "-m", "pytest", *arguments[1:]])
    set_up(".")
    # -P keeps files in the user's current folder from standing in for modules.
    hand_over([PYTHON, "-P", "-m", "qera_desktop", *arguments])


def set_up(requirement: str) -> None:
    """Installs the project, unless that was done for this pyproject.toml, in this place, with the right Python."""
    state = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    made_by = venv_version()
    python = None if made_by == wanted_version() else choose_python()
    outdated = python is not None and python.version != made_by
    if not outdated and STAMP.exists() and STAMP.read_text() in (f"{state} {requirement}", f"{state} .[dev]"):
        return
    compiles = not any(llama_files(folder) for folder in [KEPT, *site_packages()])
    if compiles and not has_compiler():
        advice = COMPILER_ADVICE.get(platform.system(), "Install g++ or clang++.")
        sys.exit(f"QERA Desktop needs a C++ compiler to build llama.cpp, and none was found. {advice}")
    if outdated or not succeeds([PYTHON, "-m", "pip", "--version"]):
        make_venv(python or choose_python())
    for folder in site_packages():
        move_llama(KEPT, folder)
    wait = " The first run compiles llama.cpp, which takes some minutes." if compiles else ""
    print(f"Installing QERA Desktop in {VENV}.{wait}", file=sys.stderr, flush=True)
    step([PYTHON, "-m", "pip", "install", "--editable", requirement], "The installation")
    STAMP.write_text(f"{state} {requirement}")


def choose_python() -> Python:
    """The one that .python-version names if it is installed, or else this one if it is newer."""
    wanted, this = wanted_version(), Python(sys.executable, tuple(sys.version_info[:2]))
    if this.version == wanted:
        return this
    name = dotted(wanted)
    # Each is run, because a version manager puts commands on the path that only say that the version is not active.
    commands = [[str(folder / f"python{name}")] for folder in map(Path, os.get_exec_path()) if folder.is_absolute()]
    if os.name == "nt":
        commands.append(["py", f"-{name}"])
    for command in commands:
        said = output([*command, "-I", "-c", "import sys; print(sys.version.split()[0], sys.executable)"])
        version, _, path = said.partition(" ")
        if parse_version(version) == wanted:
            return Python(path, wanted)
    if this.version < wanted:
        sys.exit(f"QERA Desktop needs Python {name}, and this is {dotted(this.version)}. {python_advice()}")
    return this


def python_advice() -> str:
    name = dotted(wanted_version())
    return f"Install Python {name} from python.org or with your package manager, and run this again."


def wanted_version() -> tuple[int, ...]:
    return parse_version((ROOT / ".python-version").read_text())


def venv_version() -> tuple[int, ...]:
    """Empty if there is no .venv, or if the Python that made it is gone."""
    settings = VENV / "pyvenv.cfg"
    if not (settings.exists() and Path(PYTHON).exists()):
        return ()
    line = re.search(r"^version(?:_info)? *=(.*)", settings.read_text(errors="replace"), re.MULTILINE)
    return parse_version(line[1]) if line else ()


def parse_version(text: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", text)[:2])


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def make_venv(python: Python) -> None:
    if not succeeds([python.path, "-I", "-c", "import ensurepip, venv"]):
        package = f"python{dotted(python.version)}-venv"
        sys.exit(f"This Python lacks its venv module. On Debian or Ubuntu, install it with: sudo apt install {package}")
    for folder in site_packages():
        move_llama(folder, KEPT)
    step([python.path, "-I", "-m", "venv", "--clear", str(VENV)], f"Making {VENV}")


def site_packages() -> list[Path]:
    return sorted(VENV.glob("Lib/site-packages" if os.name == "nt" else "lib/python*/site-packages"))


def llama_files(folder: Path) -> list[Path]:
    """The package, and then the record by which pip knows of it."""
    return [*folder.glob("llama_cpp"), *folder.glob("llama_cpp_python-*.dist-info")]


def move_llama(source: Path, target: Path) -> None:
    for path in llama_files(source):
        target.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(target / path.name, ignore_errors=True)
        shutil.move(str(path), str(target / path.name))


def has_compiler() -> bool:
    if os.name == "nt":
        vswhere = Path(os.environ.get("PROGRAMFILES(X86)", "")) / "Microsoft Visual Studio/Installer/vswhere.exe"
        query = [str(vswhere), "-products", "*", "-find", "VC/Tools/MSVC/*/bin/*/*/cl.exe"]
        if shutil.which("cl") or (vswhere.exists() and subprocess.run(query, capture_output=True).stdout.strip()):
            return True
    named = shlex.split(os.environ.get("CXX", ""), posix=os.name != "nt")
    # Each is run, because macOS has a `c++` that only offers to install the real one.
    return any(succeeds([*command, "--version"]) for command in ([named] if named else [["c++"], ["g++"], ["clang++"]]))


def succeeds(command: list[str]) -> bool:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
    except OSError:
        return False


def output(command: list[str]) -> str:
    """What a command prints, or nothing if it fails. It runs beside .python-version, which version managers read."""
    try:
        done = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return "" if done.returncode else os.fsdecode(done.stdout).strip()


def step(command: list[str], what: str) -> None:
    # Standard input and output belong to the command that the user asked for.
    if subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        advice = "docs/reference/install.md lists what is needed. Run this again to retry."
        if venv_version() > wanted_version():
            advice = f"A library may have no build for Python {dotted(venv_version())} yet. {python_advice()}"
        sys.exit(f"{what} failed; the cause is above. {advice}")


def hand_over(command: list[str]) -> NoReturn:
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows cannot replace a process, so this one waits and leaves Ctrl-C to its child.
    child = subprocess.Popen(command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(child.wait())


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)

#!/usr/bin/env python3
"""Builds the desktop bundle for the system that it runs on. docs/reference/install.md describes the result."""

import argparse
import os
import platform
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from llama_wheel import llama_wheel
from tools import Tools

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
_TOOLS = ("pyinstaller>=6.16,<7", "pillow", "cmake>=3.21", "ninja")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="kept between builds (default: build)")
    parser.add_argument("--dist", type=Path, default=ROOT / "dist", help="gets the bundle (default: dist)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="compilers to run at once")
    options = parser.parse_args()
    work, dist = options.work.resolve(), options.dist.resolve()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

    launcher = runpy.run_path(str(ROOT / "run.py"))
    python = launcher["choose_python"]()
    tools = Tools(work, python.path, launcher["dotted"](python.version))
    tools.pip("install", *_TOOLS)
    bindings = next(name for name in project["dependencies"] if name.startswith("llama-cpp-python"))
    wheel = llama_wheel(tools, bindings, options.jobs)
    # pip would keep an earlier build of the same version.
    tools.pip("uninstall", "--yes", "llama-cpp-python", project["name"])
    tools.pip("install", "--no-compile", wheel, ROOT)
    folders = ("--workpath", work / "frozen", "--distpath", dist)
    tools.module("PyInstaller", "--noconfirm", "--clean", "--log-level=WARN", *folders, HERE / "bundle.spec")
    # PyInstaller also bundles a program that cannot start.
    with TemporaryDirectory() as home:
        command = (dist / "qera-desktop" / "qera", "sources", "--json")
        subprocess.run(command, env=os.environ | {"QERA_HOME": home}, check=True)

    name = f"{project['name']}-{project['version']}-{platform.system()}-{platform.machine()}".lower()
    archive = _pack(dist, name.replace("darwin", "macos"))
    print(f"Built {archive} ({archive.stat().st_size / 1e6:.0f} MB). The bundle lies unpacked beside it.")


def _pack(dist: Path, name: str) -> Path:
    folder = dist / "qera-desktop"
    if platform.system() == "Darwin":
        shutil.rmtree(folder)
        # Other archivers lose the links that the signature covers.
        subprocess.run(["ditto", "-ck", "--keepParent", dist / "QERA Desktop.app", dist / f"{name}.zip"], check=True)
        return dist / f"{name}.zip"
    shutil.move(folder / "_internal" / "THIRD-PARTY-NOTICES.txt", folder)
    if platform.system() == "Windows":
        return Path(shutil.make_archive(str(dist / name), "zip", dist, folder.name))
    shutil.copy(HERE / "install.sh", folder)
    return Path(shutil.make_archive(str(dist / name), "gztar", dist, folder.name, owner="root", group="root"))


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError:
        sys.exit("The build failed; the cause is above. Run it again to go on from there.")

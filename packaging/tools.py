"""The build's own virtual environment, so that nothing of a developer's ends up in the bundle."""

import os
import subprocess
from pathlib import Path


class Tools:
    def __init__(self, work: Path, python: str, version: str) -> None:
        self.work = work
        folder = work / f"python{version}"
        self._programs = folder / ("Scripts" if os.name == "nt" else "bin")
        if not any(self._programs.glob("pip*")):
            subprocess.run([python, "-m", "venv", "--clear", folder], check=True)

    def module(self, name: str, *arguments: str | Path) -> None:
        """Runs `python -m`, with the environment's own programs first on the path."""
        variables = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        variables["PATH"] = f"{self._programs}{os.pathsep}{os.environ['PATH']}"
        subprocess.run([self._programs / "python", "-m", name, *arguments], cwd=self.work, env=variables, check=True)

    def pip(self, *arguments: str | Path) -> None:
        self.module("pip", "--quiet", *arguments)

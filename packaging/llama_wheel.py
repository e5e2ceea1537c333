"""A wheel of llama-cpp-python for any CPU of this architecture. The one that pip compiles suits this CPU alone."""

import hashlib
import os
import platform
import shlex
import shutil
import sysconfig
import tarfile
from pathlib import Path

from tools import Tools

_PARTS_LEFT_OUT = ("COMMON", "TESTS", "TOOLS", "EXAMPLES", "SERVER", "APP")
_PACKING = (
    "wheel.cmake=false",
    "wheel.platlib=true",
    "wheel.license-files=LICENSE.md;vendor/llama.cpp/LICENSE;vendor/llama.cpp/licenses/*",
    "sdist.include=llama_cpp/lib/*",
)


def llama_wheel(tools: Tools, requirement: str, jobs: int) -> Path:
    """It is compiled once for each requirement and set of options."""
    options = cmake_options(platform.system(), platform.machine()) + shlex.split(os.environ.get("CMAKE_ARGS", ""))
    key = hashlib.sha256(repr((requirement, options, sysconfig.get_platform())).encode()).hexdigest()[:8]
    folder = tools.work / f"llama-{key}"
    if not any(folder.glob("*.whl")):
        print("Compiling llama.cpp, which takes a while. Later builds reuse it.", flush=True)
        source, objects = _fetch(tools, requirement, folder), folder / "objects"
        _compile(tools, source, objects, options, jobs)
        _pack(tools, source, objects, folder)
        shutil.rmtree(source)
        shutil.rmtree(objects)
    return next(folder.glob("*.whl"))


def cmake_options(system: str, machine: str) -> list[str]:
    options = {
        "CMAKE_BUILD_TYPE": "Release",
        # A build's own search path has an empty entry, which would load libraries from the current folder.
        "CMAKE_BUILD_WITH_INSTALL_RPATH": "ON",
        "CMAKE_INSTALL_RPATH": "@loader_path" if system == "Darwin" else "$ORIGIN",
        "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON",
        "BUILD_SHARED_LIBS": "ON",
        "GGML_NATIVE": "OFF",
        "GGML_CCACHE": "OFF",
        "LLAMA_OPENSSL": "OFF",
        **{f"LLAMA_BUILD_{part}": "OFF" for part in _PARTS_LEFT_OUT},
    }
    # On Apple silicon, the compiler's default is already the oldest chip, and Metal does the work.
    if (system, machine) != ("Darwin", "arm64"):
        options |= {"GGML_BACKEND_DL": "ON", "GGML_CPU_ALL_VARIANTS": "ON", "GGML_METAL": "OFF"}
    if system == "Darwin":
        options |= {"CMAKE_OSX_DEPLOYMENT_TARGET": "14.0", "GGML_OPENMP": "OFF"}
    if system == "Windows":
        # The bindings look up functions that llama.cpp does not mark for export.
        options["CMAKE_WINDOWS_EXPORT_ALL_SYMBOLS"] = "ON"
    # Visual Studio's own generator finds its compiler outside a developer prompt.
    return [f"-D{name}={value}" for name, value in options.items()] + (["-GNinja"] if system != "Windows" else [])


def _fetch(tools: Tools, requirement: str, folder: Path) -> Path:
    if not any(folder.glob("*.tar.gz")):
        tools.pip("download", "--no-deps", "--no-binary=llama-cpp-python", "--dest", folder, requirement)
    archive = next(folder.glob("*.tar.gz"))
    with tarfile.open(archive) as source:
        # Git's files are read-only, so that Windows would refuse to replace or delete them.
        source.extractall(folder, [each for each in source if ".git" not in each.name.split("/")], filter="data")
    return folder / archive.name.removesuffix(".tar.gz")


def _compile(tools: Tools, source: Path, objects: Path, options: list[str], jobs: int) -> None:
    """The bindings' own build would drop the CPU variants, and compile libraries that are never loaded."""
    tools.module("cmake", "-S", source / "vendor" / "llama.cpp", "-B", objects, "--log-level=WARNING", *options)
    tools.module("cmake", "--build", objects, "--config", "Release", "--target", "llama", "--parallel", str(jobs))


def _pack(tools: Tools, source: Path, objects: Path, folder: Path) -> None:
    libraries = source / "llama_cpp" / "lib"
    libraries.mkdir(exist_ok=True)
    for path in (objects / "bin").rglob("*"):
        if path.suffix in (".so", ".dylib", ".dll"):
            shutil.copy(path, libraries)
    tools.pip("wheel", "--no-deps", "--wheel-dir", folder, *(f"--config-settings={each}" for each in _PACKING), source)

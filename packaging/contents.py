"""What the bundle holds beyond what PyInstaller finds, and what it leaves out of that."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from importlib.metadata import files
from pathlib import Path

Entry = tuple[str, str, str]
"""As PyInstaller lists a file: its name in the bundle, its source and its kind."""

WHOLE = ("qera_desktop", "chardet", "dateutil", "filelock", "rich._unicode_data", "selectolax", "shellingham", "tzdata")
"""Packages that import their modules by name, or from compiled code."""
WITH_DATA = ("qera_desktop", "chardet", "tzdata")
WITH_METADATA = ("qera-desktop", "llguidance")
"""These look up their own version."""
UNUSED_DATA = ["**/*.pyi", "**/py.typed", "**/*.yaml"]
AS_SOURCE = {
    # An evaluation's fingerprint reads these files.
    "qera_desktop.pipeline": "pyz+py",
    # The LGPL lets users replace them.
    "PySide6": "py",
    "shiboken6": "py",
}
UNUSED_MODULES = [
    *("PySide6.QtDBus", "PySide6.QtOpenGL"),
    *("llama_cpp.server", "llama_cpp.mtmd_cpp", "llama_cpp.llava_cpp"),
    *("sqlite_utils.cli", "httpx._main", "requests", "urllib3", "charset_normalizer", "anyio", "pygments"),
    *("PIL", "pip", "setuptools", "pkg_resources", "readline", "curses", "tkinter"),
]

_QT_PLUGINS = re.compile(
    r"""platforms/(lib)?q(xcb|wayland|offscreen|windows|cocoa)\. | imageformats/(lib)?qsvg | iconengines/
    | platforminputcontexts/lib(compose|ibus) | platformthemes/libqxdgdesktopportal
    | wayland-decoration-client/ | wayland-shell-integration/libxdg-shell""",
    re.VERBOSE,
)
_UNUSED_FILES = re.compile(r"PySide6/(Qt/)?translations/|.*\.dist-info/(direct_url\.json|RECORD)|.*opengl32sw\.dll")
# Qt needs these for X11, and many desktops lack them. It takes fonts, graphics and the rest from the desktop,
# whose own libraries suit its settings and drivers.
_FOR_X11 = re.compile(r"libxkbcommon|libxcb-(cursor|icccm|image|keysyms|render-util|shape|util|xkb)\.")
# A newer desktop's libraries need its newer copies of these.
_ON_EVERY_LINUX = re.compile(r"lib(stdc\+\+|gcc_s|z)\.so")
_PACKAGES = Path(sysconfig.get_path("platlib"))


def compiled_together() -> list[str]:
    """chardet's compiled modules keep their code in one more, whose name is a hash."""
    return [file.name.partition(".")[0] for file in files("chardet") or () if "__mypyc." in file.name]


def trimmed(
    binaries: list[Entry], datas: list[Entry], needs: Callable[[str], set[str]]
) -> tuple[list[Entry], list[Entry]]:
    """Without the unused plug-ins and the libraries that only they load. `needs` names those that a file loads."""
    binaries, datas = ([entry for entry in entries if _is_used(entry[0])] for entries in (binaries, datas))
    libraries = {Path(name).name: source for name, source, kind in binaries if kind != "SYMLINK"}
    waiting = [Path(name).name for name, _, kind in binaries if _is_loaded_by_name(name, kind)]
    needed: set[str] = set()
    while waiting:
        if (library := waiting.pop()) in libraries and library not in needed:
            needed.add(library)
            waiting += [each for each in needs(libraries[library]) if _comes_along(each, libraries, library)]
    unneeded = libraries.keys() - needed

    def kept(entries: list[Entry]) -> list[Entry]:
        return [entry for entry in entries if not _goes_with(entry, unneeded)]

    return kept(binaries), kept(datas)


def stripped(binaries: list[Entry], folder: Path) -> list[Entry]:
    """Python's own libraries without their debugging symbols. `strip` damages some that come in wheels."""
    folder.mkdir(exist_ok=True)
    result = []
    for name, source, kind in binaries:
        if kind != "SYMLINK" and not Path(source).is_relative_to(_PACKAGES):
            source = str(shutil.copyfile(source, folder / Path(name).name))
            subprocess.run(["strip", "--strip-debug", source], check=True)
        result.append((name, source, kind))
    return result


def _is_used(name: str) -> bool:
    name = Path(name).as_posix()
    _, is_plugin, plugin = name.partition("/plugins/")
    return bool(_QT_PLUGINS.match(plugin)) if is_plugin and "PySide6" in name else not _UNUSED_FILES.match(name)


def _is_loaded_by_name(name: str, kind: str) -> bool:
    """The others stay only if one of these is linked to them. Elsewhere than on Linux, only Qt's are in doubt."""
    if kind == "SYMLINK":
        return False
    if sys.platform != "linux":
        return not re.match(r"(lib)?Qt", Path(name).name) or kind == "EXTENSION"
    return kind == "EXTENSION" or bool(re.match(r"libpython|llama_cpp/|PySide6/Qt/plugins/", name))


def _comes_along(library: str, sources: dict[str, str], user: str) -> bool:
    if sys.platform != "linux" or library not in sources or Path(sources[library]).is_relative_to(_PACKAGES):
        return True
    if _FOR_X11.match(library):
        return True
    for_qt = "PySide6" in Path(sources[user]).parts or _FOR_X11.match(user)
    return not (for_qt or _ON_EVERY_LINUX.match(library))


def _goes_with(entry: Entry, unneeded: set[str]) -> bool:
    name, source, kind = entry
    if kind == "SYMLINK" and sys.platform == "linux" and source.startswith("PySide6/Qt/"):
        # Loaded through a link, Qt would look for its plug-ins beside the link.
        return True
    return any(part.removesuffix(".framework") in unneeded for part in Path(name).parts[-1:] + _frameworks(name))


def _frameworks(name: str) -> tuple[str, ...]:
    return tuple(part for part in Path(name).parts if part.endswith(".framework"))

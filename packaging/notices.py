"""The licence notices for all that a bundle holds. A file whose terms cannot be found stops the build."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import NamedTuple

from contents import Entry

_HERE = Path(__file__).resolve().parent
_LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|notice|authors")
_PREFACE = """\
QERA Desktop includes the software below. Each part is under its own terms, which follow this list.
They do not apply to QERA Desktop itself."""
_QT = """\
Qt and Qt for Python are copyright The Qt Company Ltd. and other contributors. They are used unchanged, under
the GNU Lesser General Public License, version 3. It follows, with the General Public License that it builds on.

They are separate files in the bundle's PySide6 and shiboken6 folders. You may replace them with versions of your
own, and may reverse engineer the bundle to debug those. The source code of this version is at
  https://download.qt.io/official_releases/qt/{series}/{version}/single/
  https://download.qt.io/official_releases/QtForPython/pyside6/PySide6-{version}-src/

Qt holds code by others, such as HarfBuzz, PCRE2, libpng and MD4C, whose notices are in that source code and at
  https://doc.qt.io/qt-{series}/licenses-used-in-qt.html
On Linux it comes with ICU, whose licence is last below."""
# What these wheels hold without giving its terms: a remark, and files in licenses/.
_SUPPLEMENTS = {
    "pyside6_essentials": (_QT, "LGPL-3.0.txt", "GPL-3.0.txt", "ICU.txt"),
    "shiboken6": ("Part of Qt for Python, and under the terms given for PySide6_Essentials.",),
    "selectolax": ("It includes Lexbor, copyright Alexander Borisov, under the Apache License.", "Apache-2.0.txt"),
    "llama_cpp_python": ("It includes llama.cpp and ggml, whose licence is among the files below.",),
}


class Notice(NamedTuple):
    title: str
    terms: str


def write_notices(entries: Iterable[Entry], path: Path) -> Path:
    owners = {Path(str(file.locate())).resolve(): owner for owner in distributions() for file in owner.files or ()}
    sources = {Path(source).resolve(): kind for _, source, kind in entries if kind != "SYMLINK" and source != "-"}
    # PyInstaller's own part is the program that starts Python.
    held = {owner.name: owner for source, owner in owners.items() if source in sources or owner.name == "pyinstaller"}
    held.pop("qera-desktop", None)
    native = [source for source, kind in sources.items() if kind in ("BINARY", "EXTENSION") and source not in owners]
    notices = {_python(), *map(_distribution, held.values())}
    notices |= {_system_library(source) for source in native if not _comes_with_python(source)}
    listed = sorted(notices, key=lambda notice: notice.title.casefold())
    parts = [_PREFACE, "\n".join(f"  {notice.title}" for notice in listed)]
    parts += [f"{'=' * 100}\n{notice.title}\n{'=' * 100}\n\n{notice.terms}" for notice in listed]
    path.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    return path


def _notice(title: str, remark: str, files: Iterable[Path]) -> Notice:
    texts = [f"--- {file.name} ---\n\n{file.read_text(encoding='utf-8', errors='replace').strip()}" for file in files]
    if not (remark or texts):
        raise SystemExit(f"No licence was found for {title}. Supply it in packaging/notices.py, or leave that out.")
    return Notice(title, "\n\n".join(filter(None, [remark, *texts])))


def _python() -> Notice:
    places = (Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt"))
    return _notice(f"Python {platform.python_version()}", "", [place for place in places if place.is_file()][:1])


def _comes_with_python(library: Path) -> bool:
    # A Linux system's Python has /usr as its prefix, like every other library.
    own_prefix = sys.base_prefix != "/usr" and library.is_relative_to(Path(sys.base_prefix).resolve())
    return own_prefix or "lib-dynload" in library.parts or library.name.startswith("libpython")


def _distribution(owner: Distribution) -> Notice:
    about = [Path(str(file.locate())) for file in owner.files or () if file.parts[0].endswith(".dist-info")]
    files = [file for file in about if _LICENCE_FILE.search(file.name) or "licenses" in file.parent.parts]
    remark, *supplied = _SUPPLEMENTS.get(owner.name.lower().replace("-", "_"), ("",))
    remark = remark.format(version=owner.version, series=".".join(owner.version.split(".")[:2]))
    notice = _notice(f"{owner.name} {owner.version}", remark, [*files, *(_HERE / "licenses" / n for n in supplied)])
    if crates := [crate for file in about if file.name.endswith(".cyclonedx.json") for crate in _crates(file)]:
        return Notice(notice.title, "\n".join([notice.terms, "", "It is built from these Rust crates:", *crates]))
    return notice


def _crates(bill: Path) -> list[str]:
    return [
        f"  {crate['name']} {crate['version']}: "
        + ", ".join(terms.get("expression") or terms["license"].get("name", "") for terms in crate.get("licenses", []))
        + (f"; by {crate['author']}" if "author" in crate else "")
        for crate in json.loads(bill.read_bytes())["components"]
    ]


def _system_library(library: Path) -> Notice:
    if re.match(r"(?i)(vcruntime|vcomp|msvcp|concrt)140|ucrtbase|api-ms-win-", library.name):
        return _notice("Microsoft Visual C++ runtime", "Copyright Microsoft, and redistributed under its terms.", [])
    if owners := _asked("dpkg-query", "--search", f"*/{library.name}"):
        package = owners.partition(": ")[0]
        copyright = Path("/usr/share/doc", package.partition(":")[0], "copyright")
        cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", copyright.read_text(encoding="utf-8"))
        title = _asked("dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}", package)
        return _notice(title, "", [copyright, *filter(Path.is_file, map(Path, sorted(set(cited))))])
    if title := _asked("rpm", "--query", "--file", str(library)):
        return _notice(title, "", map(Path, _asked("rpm", "--query", "--licensefiles", title).splitlines()))
    # Homebrew keeps a licence above the library's folder.
    beside = [file for file in library.parents[1].iterdir() if file.is_file() and _LICENCE_FILE.search(file.name)]
    return _notice(library.name, "", sorted(beside))


def _asked(program: str, *arguments: str) -> str:
    """What a package manager answers, if there is one and it knows."""
    if not shutil.which(program):
        return ""
    answer = subprocess.run([program, *arguments], capture_output=True, encoding="utf-8")
    return "" if answer.returncode else answer.stdout.strip()

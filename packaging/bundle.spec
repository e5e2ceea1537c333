"""PyInstaller's recipe for Linux, macOS and Windows. build.py runs it."""

import sys
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

here, work = Path(SPECPATH), Path(workpath)
sys.path.insert(0, SPECPATH)

import contents
from notices import write_notices

# PyInstaller converts it for macOS and Windows, with Pillow.
icon = work / "qera.png"
drawing = QImageReader(str(files("qera_desktop") / "ui" / "icons" / "app.svg"))
drawing.setScaledSize(QSize(512, 512))
assert drawing.read().save(str(icon))

datas = [each for package in contents.WITH_DATA for each in collect_data_files(package, excludes=contents.UNUSED_DATA)]
if sys.platform == "linux":
    datas += [(str(icon), "."), (str(here / "qera.desktop"), ".")]

found = Analysis(
    [str(here / "launch.py")],
    binaries=[(str(library), "llama_cpp/lib") for library in Path(files("llama_cpp"), "lib").iterdir()],
    datas=datas + [each for name in contents.WITH_METADATA for each in copy_metadata(name)],
    hiddenimports=[
        *(module for package in contents.WHOLE for module in collect_submodules(package)),
        *contents.compiled_together(),
    ],
    excludes=contents.UNUSED_MODULES,
    module_collection_mode=contents.AS_SOURCE,
)
binaries, datas = contents.trimmed(
    found.binaries, found.datas, lambda library: {Path(name).name for name, _ in get_imports(library)}
)
# Qt finds its plug-ins as it does in its wheel. The hook would load it into every command and the model's process.
scripts = [script for script in found.scripts if sys.platform != "linux" or script[0] != "pyi_rth_pyside6"]
notices = write_notices([*scripts, *found.pure, *binaries, *datas], work / "THIRD-PARTY-NOTICES.txt")
datas.append((notices.name, str(notices), "DATA"))
if sys.platform == "linux":
    binaries = contents.stripped(binaries, work / "stripped")

modules = PYZ(found.pure)


def program(name, console):
    shown = None if sys.platform == "linux" else str(icon)
    return EXE(modules, scripts, exclude_binaries=True, name=name, console=console, icon=shown, upx=False)


programs = [program("qera", console=sys.platform != "darwin")]
if sys.platform == "win32":
    # A Windows program has a console either always or never.
    programs.append(program("QERA Desktop", console=False))
folder = COLLECT(*programs, binaries, datas, name="qera-desktop", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="QERA Desktop.app",
        icon=str(icon),
        bundle_identifier="local.qera-desktop",
        version=version("qera-desktop"),
        info_plist={"LSMinimumSystemVersion": "14.0"},
    )

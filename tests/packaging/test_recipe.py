import re
import sys
import sysconfig
from pathlib import Path

import contents
import jinja2
import PySide6
import pytest
from notices import write_notices


def trimmed(needs, extensions):
    """What stays of the files in `needs`. One with no folder is the system's, and the rest come from wheels."""
    sources = {name: f"{sysconfig.get_path('platlib') if '/' in name else '/usr/lib'}/{name}" for name in needs}
    entries = [(name, source, "EXTENSION" if name in extensions else "BINARY") for name, source in sources.items()]
    names = {source: name for name, source in sources.items()}
    binaries, _ = contents.trimmed(entries, [], lambda source: set(needs[names[source]]))
    return {name for name, _, _ in binaries}


def test_on_linux_unused_plugins_go_with_their_libraries_and_the_desktops_own_are_left_out(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    kept = {
        "PySide6/Qt/plugins/platforms/libqxcb.so": ["libQt6Gui.so.6", "libxcb-cursor.so.0"],
        "PySide6/Qt/lib/libQt6Gui.so.6": ["libfontconfig.so.1"],
        "libxcb-cursor.so.0": ["libxcb.so.1"],
        "llama_cpp/lib/libggml-cpu-haswell.so": ["libgomp.so.1", "libstdc++.so.6"],
        "libgomp.so.1": [],
        "_sqlite3.so": ["libsqlite3.so.0"],
        "libsqlite3.so.0": [],
    }
    dropped = {
        "PySide6/Qt/plugins/platforms/libqvnc.so": ["libQt6Network.so.6"],
        **{name: [] for name in ("PySide6/Qt/lib/libQt6Network.so.6", "libfontconfig.so.1", "libxcb.so.1")},
        "libstdc++.so.6": [],
    }

    assert trimmed(kept | dropped, {"_sqlite3.so"}) == kept.keys()


@pytest.mark.parametrize(
    ("system", "plugin", "used", "unused"),
    [
        ("win32", "PySide6/plugins/platforms/qwindows.dll", "PySide6/Qt6Gui.dll", "PySide6/Qt6Pdf.dll"),
        (
            "darwin",
            "PySide6/Qt/plugins/platforms/libqcocoa.dylib",
            "PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui",
            "PySide6/Qt/lib/QtPdf.framework/Versions/A/QtPdf",
        ),
    ],
)
def test_elsewhere_the_systems_platform_plugin_stays_with_its_part_of_qt(system, plugin, used, unused, monkeypatch):
    monkeypatch.setattr(sys, "platform", system)

    assert trimmed({plugin: [Path(used).name], used: [], unused: []}, set()) == {plugin, used}


def test_the_product_imports_nothing_that_the_bundle_leaves_out():
    unused = re.compile(rf"(?m)^\s*(?:from|import) ({'|'.join(contents.UNUSED_MODULES)})\b")
    sources = (Path(__file__).parents[2] / "qera_desktop").rglob("*.py")

    assert [name for source in sources for name in unused.findall(source.read_text("utf-8"))] == []


def test_the_notices_give_the_terms_of_what_is_bundled_and_no_others(tmp_path):
    entries = [(module.__name__, module.__file__, "PYMODULE") for module in (jinja2, PySide6)]

    notices = write_notices(entries, tmp_path / "notices.txt").read_text("utf-8")

    assert "Pallets" in notices
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in notices
    assert "PYTHON SOFTWARE FOUNDATION LICENSE" in notices
    assert "pytest" not in notices


def test_a_library_with_unknown_terms_stops_the_build(tmp_path):
    with pytest.raises(SystemExit, match="No licence was found for libstray"):
        write_notices([("libstray.so", str(tmp_path / "lib" / "libstray.so"), "BINARY")], tmp_path / "notices.txt")

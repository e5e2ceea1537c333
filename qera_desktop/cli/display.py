"""Whether Qt can open a window on this Linux machine. Qt's own way of saying no is to abort."""

import ctypes
import os
import re
import shutil
import subprocess
from pathlib import Path

from qera_desktop.errors import QeraError

_IRREGULAR_PACKAGES = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libbrotlicommon.so.1": "libbrotli1",
    "libbrotlidec.so.1": "libbrotli1",
    "libz.so.1": "zlib1g",
}
_WITHOUT_A_WINDOW = "`qera --help` lists the commands that need no window."


def check_display(plugins: Path) -> None:
    """Raises QeraError unless one of the platforms that Qt would try can work."""
    if not plugins.is_dir():
        # A distribution's own Qt keeps its plugins elsewhere, and its package manager installs what they need.
        return
    problems = []
    for platform in _platforms():
        if (problem := _library_problem(platform, plugins) or _screen_problem(platform)) is None:
            return
        problems.append(problem)
    if not problems:
        raise QeraError(
            f"The window needs a desktop, but neither DISPLAY nor WAYLAND_DISPLAY is set. {_WITHOUT_A_WINDOW}"
        )
    raise QeraError(problems[0])


def debian_package(library: str) -> str:
    """Debian names a package for its library and that library's version, with a hyphen between two digits."""
    name, _, version = library.lower().replace("_", "-").partition(".so.")
    return _IRREGULAR_PACKAGES.get(library) or name + ("-" if name[-1].isdigit() else "") + version


def _platforms() -> list[str]:
    if named := os.environ.get("QT_QPA_PLATFORM"):
        return [re.split("[:-]", platform)[0].lower() for platform in named.split(";")]
    wayland = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland"
    return (["wayland"] if wayland else []) + (["xcb"] if os.environ.get("DISPLAY") else [])


def _library_problem(platform: str, plugins: Path) -> str | None:
    plugin = min(plugins.glob(f"libq{platform}*.so"), default=None)
    if plugin is None:
        return f'Qt has no platform called "{platform}". Unset QT_QPA_PLATFORM.'
    try:
        ctypes.CDLL(str(plugin))
    except OSError as error:
        # The loader stops at the first missing library, where ldd names them all.
        listing = subprocess.run(["ldd", plugin], capture_output=True, text=True).stdout if shutil.which("ldd") else ""
        if not (missing := sorted(set(re.findall(r"(\S+\.so\.\S+) => not found", listing)))):
            return f"The window cannot open, because Qt could not be loaded: {error}. {_WITHOUT_A_WINDOW}"
        packages = " ".join(dict.fromkeys(map(debian_package, missing)))
        return (
            f"The window needs system libraries that are missing ({', '.join(missing)}). "
            f"On Debian or Ubuntu, install them with: sudo apt install {packages}"
        )
    return None


def _screen_problem(platform: str) -> str | None:
    if platform == "xcb" and not _x_answers():
        variable = "DISPLAY"
    elif platform == "wayland" and not _wayland_answers():
        variable = "WAYLAND_DISPLAY"
    else:
        return None
    return (
        f'The window cannot open, because no desktop answers at {variable}="{os.environ.get(variable, "")}". '
        f"Run it from a desktop session. {_WITHOUT_A_WINDOW}"
    )


def _x_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    # A good connection stays open, because a bare X server resets when its last client leaves.
    return not xcb.xcb_connection_has_error(connection)


def _wayland_answers() -> bool:
    if "WAYLAND_SOCKET" in os.environ:
        # An inherited connection can be taken up only once.
        return True
    client = ctypes.CDLL("libwayland-client.so.0")
    client.wl_display_connect.restype = ctypes.c_void_p
    if connection := client.wl_display_connect(None):
        client.wl_display_disconnect(ctypes.c_void_p(connection))
    return bool(connection)

"""The bundle's program: the window, the `qera` command, and the processes for models and workbooks."""

import os
import sys

# PyInstaller points the loader at the bundle's libraries. A browser that opens a link must not get those.
if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
# So a child process has to point the loader there anew.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

if __name__ == "__main__":
    if sys.argv[1:2] == ["--workbook-process"]:
        from qera_desktop.importers.tables.workbook_reader import serve

        serve()

    from qera_desktop.engine.ipc.worker import serve_if_asked

    serve_if_asked()

    from qera_desktop.cli import main

    main()

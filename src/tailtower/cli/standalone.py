"""Where the standalone program starts. PyInstaller runs this file as a script."""

import multiprocessing
import os
import runpy
import sys

from tailtower.cli import main
from tailtower.model.itself import RUN_MODULE, RUN_SCRIPT


def start() -> None:
    _keep_bundle_from_children()
    multiprocessing.freeze_support()
    first = sys.argv[1] if len(sys.argv) > 1 else ""
    if first in (RUN_MODULE, RUN_SCRIPT) and len(sys.argv) > 2:
        del sys.argv[:2]
        (runpy.run_module if first == RUN_MODULE else runpy.run_path)(sys.argv[0], run_name="__main__")
        return
    if first == "hud":
        _show_qt_its_plugins()
    main()


def _keep_bundle_from_children() -> None:
    """An agent or tmux would load the bundle's libraries in place of its own. This process has its search path."""
    if sys.platform == "win32":
        import ctypes

        os.add_dll_directory(vars(sys)["_MEIPASS"])
        ctypes.windll.kernel32.SetDllDirectoryW(None)
    elif sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if (before := os.environ.pop("LD_LIBRARY_PATH_ORIG", None)) is not None:
            os.environ["LD_LIBRARY_PATH"] = before
    # With these, a child that is this program would count on inheriting the path.
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]


def _show_qt_its_plugins() -> None:
    """PyInstaller's own hook would load Qt for every command, and set variables that children inherit."""
    from PySide6.QtCore import QCoreApplication

    plugins = "plugins" if sys.platform == "win32" else "Qt/plugins"
    QCoreApplication.addLibraryPath(os.path.join(vars(sys)["_MEIPASS"], "PySide6", plugins))


if __name__ == "__main__":
    start()

# PyInstaller's recipe, which build_standalone.py runs. It makes a folder: a single file would unpack at every start.
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

# These import their parts by name.
LAZY = ("tailtower", "apprise", "cyclopts", "rich", "textual")
# tailtower runs, copies and reads some of its own files, and apprise lists its plugins' folder.
AS_SOURCE = {"tailtower": "pyz+py", "apprise": "py"}
# What libraries can use, and a developer's environment has.
UNUSED = ["_pytest", "hypothesis", "mypy", "pkg_resources", "pytest", "setuptools", "tkinter"]

found = Analysis(
    [str(Path(find_spec("tailtower").origin).parent / "cli" / "standalone.py")],
    hiddenimports=[module for package in LAZY for module in collect_submodules(package)],
    datas=[file for package in LAZY for file in collect_data_files(package)],
    excludes=UNUSED,
    module_collection_mode=AS_SOURCE,
)
# Each bundled package's metadata holds its licence, and the version that it may look up.
bundled = {name.partition(".")[0] for name, *_ in found.pure} | {Path(name).parts[0] for name, *_ in found.datas}
owners = {owner for package, names in packages_distributions().items() if package in bundled for owner in names}
metadata = [Tree(folder, prefix=name) for owner in sorted(owners) for folder, name in copy_metadata(owner)]

# standalone.py does the work of this hook, and only for the HUD.
scripts = [script for script in found.scripts if script[0] != "pyi_rth_pyside6"]
program = EXE(PYZ(found.pure), scripts, exclude_binaries=True, name="tailtower", upx=False)
COLLECT(program, found.binaries, found.datas, *metadata, name="tailtower", upx=False)

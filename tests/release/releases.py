"""Releases laid out as on GitHub, and a package index, served on loopback."""

import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from scripts.assemble_release import assemble


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Releases(ThreadingHTTPServer):
    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), partial(Quiet, directory=root))
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def folder(self, version):
        (folder := self.root / f"download/v{version}").mkdir(parents=True, exist_ok=True)
        return folder

    def publish(self, version):
        assemble(self.folder(version), f"v{version}", self.url)
        shutil.rmtree(self.root / "latest", ignore_errors=True)
        return shutil.copytree(self.folder(version), self.root / "latest/download")


def small_wheel(folder, name, version, *needs, code=""):
    """`code` is the body of a command of that name."""
    folder.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    head = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", "Provides-Extra: push"]
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"import sys\ndef main():\n    {code or 'pass'}\n")
        wheel.writestr(f"{info}/METADATA", "\n".join([*head, *(f"Requires-Dist: {one}" for one in needs)]))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/entry_points.txt", f"[console_scripts]\n{name} = {name}:main\n")
        wheel.writestr(f"{info}/RECORD", "")

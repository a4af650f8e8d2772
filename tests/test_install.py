"""Each way to install, on what a fresh clone holds, outside the checkout and with no Node on PATH."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import pytest
from filelock import FileLock
from uv import find_uv_bin

from tailtower import __version__
from tailtower.dsh_plugin.profile import BUNDLE
from tests.needs import ROOT, TOOLS, program
from tests.release.releases import Releases
from tests.support.page import assert_whole
from tests.support.server import Served
from tests.support.tower import append

pytestmark = [pytest.mark.install, pytest.mark.timeout(600)]

# How this machine reaches its registries, read before the `home` fixture empties the environment.
REGISTRY_SETTING = re.compile(
    r"(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|NPM_CONFIG_REGISTRY"
    r"|UV_(DEFAULT_INDEX|INDEX_URL|NATIVE_TLS|SYSTEM_CERTS)",
    re.IGNORECASE,
)
REGISTRY_SETTINGS = {name: value for name, value in os.environ.items() if REGISTRY_SETTING.fullmatch(name)}
NODE_PROGRAMS = {"node", "nodejs", "npm", "npx"}
UV = find_uv_bin()
COPY_PAGE = """
const fs = require("fs"), index = "../src/tailtower/server/page/index.html", title = /<title>[^<]*/;
fs.cpSync("built", "../src", { recursive: true });
const [wanted] = fs.readFileSync("index.html", "utf8").match(title);
fs.writeFileSync(index, fs.readFileSync(index, "utf8").replace(title, wanted));
"""


def without_node(folder, mirror):
    if not shutil.which("node", path=folder):
        return folder
    mirror.mkdir()
    for entry in Path(folder).iterdir():
        if entry.stem not in NODE_PROGRAMS | {"tailtower"}:
            (mirror / entry.name).symlink_to(entry)
    return str(mirror)


@pytest.fixture(autouse=True)
def installer_environment(home, tmp_path, monkeypatch):
    folders = [without_node(folder, tmp_path / f"bin{n}") for n, folder in enumerate(os.get_exec_path())]
    settings = {
        "PATH": os.pathsep.join(folders),
        "UV_PYTHON": str(Path(sys.executable).resolve()),
        "UV_CACHE_DIR": str(TOOLS / "cache" / "uv"),
        "NPM_CONFIG_CACHE": str(TOOLS / "cache" / "npm"),
    }
    for name, value in (REGISTRY_SETTINGS | settings).items():
        monkeypatch.setenv(name, value)
    assert shutil.which("node") is None


def git(*arguments, cwd):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", f"safe.directory={ROOT}"]
    return subprocess.check_output([program("git", package="git"), *identity, *arguments], cwd=cwd, text=True)


def clone(copy):
    for name in git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file() and not name.startswith("tests/"):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    assert not (copy / "src/tailtower/server/page").exists()
    return copy


@pytest.fixture
def wheel(tmp_path_factory, tmp_path, worker_id):
    """From the sdist. This is the one time that the page is built, by whichever worker comes first."""
    base = tmp_path_factory.getbasetemp()
    dist = (base if worker_id == "master" else base.parent) / "dist"
    with FileLock(dist.with_suffix(".lock")):
        if not any(dist.glob("*.whl")):
            subprocess.run([UV, "build", "--out-dir", dist], cwd=clone(tmp_path / "first clone"), check=True)
            shutil.rmtree(tmp_path / "first clone")
    return next(dist.glob("*.whl"))


@pytest.fixture
def checkout(tmp_path, wheel):
    """Its `npm run build` copies the wheel's page, and gives it the title of web/index.html."""
    copy = clone(tmp_path / "check out")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(copy / "web/built", [name for name in archive.namelist() if "/server/page/" in name])
    (copy / "web/package.json").write_text(json.dumps({"scripts": {"build": "node copy.cjs"}}))
    (copy / "web/package-lock.json").write_text(json.dumps({"lockfileVersion": 3, "packages": {"": {}}}))
    (copy / "web/copy.cjs").write_text(COPY_PAGE)
    return copy


@contextmanager
def serving(*uv_arguments, cwd):
    command = [UV, *uv_arguments, "tailtower", "serve", "--port", "0", "--no-open"]
    with psutil.Popen(command, cwd=cwd, stdout=subprocess.PIPE, text=True) as installer:
        try:
            address = urlsplit(installer.stdout.readline().strip())
            assert address.fragment.startswith("token=")
            headers = {"Authorization": f"Bearer {address.fragment.removeprefix('token=')}"}
            with httpx.Client(base_url=f"http://{address.netloc}", headers=headers, trust_env=False, timeout=60) as api:
                yield api
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in [*installer.children(recursive=True), installer]:
                    process.kill()


def test_a_checkout_runs_and_follows_changes_to_the_page(checkout):
    with serving("run", "--no-dev", cwd=checkout) as api:
        assert_whole(api)
    index = checkout / "web" / "index.html"
    index.write_text(index.read_text().replace("<title>tailtower", "<title>changed"))
    with serving("run", "--no-dev", cwd=checkout) as api:
        assert "<title>changed" in api.get("/").text


def test_a_wheel_made_from_the_sdist_installs_by_the_script_and_runs(wheel, tmp_path, home, monkeypatch):
    with zipfile.ZipFile(wheel) as archive:
        assert b"SIL Open Font License" in archive.read("tailtower/server/page/licences.txt")
        assert b"Permission is hereby granted" in archive.read("tailtower/pricing/licence.txt")
        assert {f"tailtower/dsh_plugin/bundle/{file.name}" for file in BUNDLE.iterdir()} < set(archive.namelist())
    monkeypatch.setenv("PATH", f"{Path(UV).parent}{os.pathsep}{os.environ['PATH']}")
    with Releases(tmp_path / "releases") as releases:
        shutil.copy(wheel, releases.folder(__version__))
        script = releases.publish(__version__) / "install.sh"
        subprocess.run([program("sh", package="dash")], input=script.read_bytes(), check=True)
    with Served(launcher=[home / ".local/bin/tailtower"]) as server:
        assert_whole(server.client)


def test_a_git_address_runs(checkout, home):
    git("init", "--quiet", cwd=checkout)
    git("add", "--all", cwd=checkout)
    git("commit", "--quiet", "--message", "Copy the checkout", cwd=checkout)
    with serving("tool", "run", "--from", f"git+{checkout.as_uri()}", cwd=home) as api:
        assert_whole(api)


def test_the_example_source_installs_through_its_entry_point(home, tmp_path, monkeypatch):
    subprocess.run([UV, "pip", "install", "--target", tmp_path / "site", ROOT / "examples/jotter-source"], check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    lines = [
        {"type": "prompt", "text": "Build it", "cwd": "/w"},
        {"type": "run", "id": "c", "text": "make"},
        {"type": "ran", "id": "c", "exit_code": 2},
        {"type": "answer", "id": "r", "text": "It fails.", "model": "claude-opus-5-6", "tokens": {"output": 1000}},
    ]
    append(home / ".jotter/logs/one.jsonl", *(line | {"time": time.time()} for line in lines))
    with Served() as server:
        server.wait_for(id="jotter:one", state="ready", title="Build it", turns=1, tool_failures=1, cost_usd=0.02)
        assert "It fails." in [event.get("text") for event in server.events("jotter:one")]

"""Each way to install, on what a fresh clone holds, outside the checkout and with no Node on PATH."""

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
from uv import find_uv_bin

from tailtower.dsh_plugin.profile import BUNDLE
from tests.needs import ROOT, TOOLS, program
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


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "check out"
    for name in git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file() and not name.startswith("tests/"):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    assert not (copy / "src/tailtower/server/page").exists()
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


def assert_whole(api):
    page = api.get("/").raise_for_status().text
    assets = re.findall(r'"(/assets/[^"]+)"', page)
    assert {Path(asset).suffix for asset in assets} == {".js", ".css", ".svg"}
    for asset in assets:
        assert api.get(asset).raise_for_status().content
    assert re.fullmatch(r"\d{4}-\d\d-\d\d", api.get("/api/info").json()["prices_date"])


def test_a_checkout_runs_and_follows_changes_to_the_page(checkout):
    with serving("run", "--no-dev", cwd=checkout) as api:
        assert_whole(api)
    index = checkout / "web" / "index.html"
    index.write_text(index.read_text().replace("<title>tailtower", "<title>changed"))
    with serving("run", "--no-dev", cwd=checkout) as api:
        assert "<title>changed" in api.get("/").text


def test_a_wheel_made_from_the_sdist_runs(checkout, tmp_path, home):
    subprocess.run([UV, "build", "--out-dir", tmp_path / "dist"], cwd=checkout, check=True)
    shutil.rmtree(checkout)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "tailtower/server/page/licences/inter.txt" in archive.namelist()
        assert {f"tailtower/dsh_plugin/bundle/{file.name}" for file in BUNDLE.iterdir()} < set(archive.namelist())
    with serving("tool", "run", "--from", wheel, cwd=home) as api:
        assert_whole(api)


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

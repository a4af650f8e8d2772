"""The install scripts with the real uv, on small wheels. install.ps1 takes part where pwsh is on PATH."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from scripts.assemble_release import assemble
from tests.needs import ROOT, program
from tests.release.releases import Releases, small_wheel
from tests.support.server import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs sh")]
PWSH = shutil.which("pwsh")
ANSWER = "print('{}' if sys.argv[1] == '--version' else 'init hears ' + input())"


@pytest.fixture
def releases(home, tmp_path, monkeypatch):
    (tools := tmp_path / "bin").mkdir()
    (tools / "uv").symlink_to(find_uv_bin())
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("UV_PYTHON", str(Path(sys.executable).resolve()))
    with Releases(tmp_path / "the releases") as served:
        monkeypatch.setenv("PIP_INDEX_URL", f"{served.url}/simple")
        for name in ("needed", "pusher"):
            small_wheel(served.root / "simple" / name, name, "1")
        for version in ("1.0", "2.0"):
            needs = "needed", "pusher; extra == 'push'"
            small_wheel(served.folder(version), "tailtower", version, *needs, code=ANSWER.format(version))
            served.latest = served.publish(version)
        yield served


@pytest.fixture(params=["sh", *["ps1"] * bool(PWSH)])
def install(request, releases, monkeypatch):
    for name in ("POWERSHELL_TELEMETRY_OPTOUT", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"):
        monkeypatch.setenv(name, "1")

    def install(*flags, fails=False):
        script = releases.latest / f"install.{request.param}"
        command, given = ["sh", "-s", "--", *flags], script.read_text()
        if request.param == "ps1":
            command, given = [PWSH, "-NoProfile", "-File", script, *(re.sub("^--", "-", one) for one in flags)], ""
        done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
        assert bool(done.returncode) == fails, done.stderr
        return done.stdout + done.stderr

    return install


def installed(home):
    folders = home.glob(".local/share/uv/tools/tailtower/lib/*/site-packages/*.dist-info")
    return sorted(folder.stem for folder in folders)


def test_it_pins_upgrades_and_keeps_the_extras(install, home):
    said = install("--version", "v1.0", "--extras", "Push")
    assert installed(home) == ["needed-1", "pusher-1", "tailtower-1.0"]
    assert f"tailtower 1.0 is in {home}/.local/bin" in said
    assert "not on your PATH" in said
    assert "Run it now" not in said
    install()
    assert installed(home) == ["needed-1", "pusher-1", "tailtower-2.0"]
    install("--extras", "none")
    assert installed(home) == ["needed-1", "tailtower-2.0"]


@pytest.mark.parametrize("name", ["tailtower-2.0-py3-none-any.whl", "constraints.txt"])
def test_a_changed_file_installs_nothing(install, releases, home, name):
    with (releases.latest / name).open("ab") as file:
        file.write(b"\n")
    assert f"{name} does not match its checksum" in install(fails=True)
    assert installed(home) == []


def test_bad_wishes_are_named(install, releases):
    assert "not hub" in install("--extras", "hub", fails=True)
    assert "not get SHA256SUMS" in install("--version", "9", fails=True)
    assert "not 1.0" in install("--version", "1.0", "--from", f"{releases.url}/latest/download", fails=True)
    releases.latest = ROOT
    assert "not from a release" in install(fails=True)


@pytest.mark.parametrize("where", ["pip.conf", "uv.toml", "variable"])
def test_a_mirror_is_honoured_and_that_of_uv_comes_first(install, releases, home, monkeypatch, where):
    good, bad = f"{releases.url}/simple", f"{releases.url}/nothing"
    monkeypatch.delenv("PIP_INDEX_URL")
    (folder := home / ".config/uv").mkdir(parents=True)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(home / "pip.conf"))
    pip = f"\ufeff[install]\nIndex_URL = {good if where == 'pip.conf' else bad}\n\n[global]\nindex-url: {bad}\n"
    (home / "pip.conf").write_text(pip, newline="\r\n")
    if where == "uv.toml":
        (folder / "uv.toml").write_text(f'[[index]]\nurl = "{good}"\ndefault = true\n')
    if where == "variable":
        monkeypatch.setenv("UV_INDEX_URL", good)
    install()
    assert installed(home) == ["needed-1", "tailtower-2.0"]


def test_offline_it_needs_only_the_folder(install, releases, home):
    shutil.move(releases.root / "simple/needed/needed-1-py3-none-any.whl", releases.latest)
    install("--from", str(releases.latest), "--offline")
    assert installed(home) == ["needed-1", "tailtower-2.0"]


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's archive")
def test_with_no_uv_and_no_pip_it_fetches_uv(releases, home, tmp_path, monkeypatch):
    (tmp_path / "bin/uv").unlink()
    (tmp_path / "bin/python3").symlink_to(shutil.which("false"))
    pinned = re.search(r"^uv==(\S+)", (ROOT / "constraints.txt").read_text(), re.M)[1]
    (folder := releases.root / "astral-sh/uv/releases/download" / pinned).mkdir(parents=True)
    name = f"uv-{platform.machine()}-unknown-linux-gnu"
    (link := tmp_path / "uv").symlink_to(find_uv_bin())
    with tarfile.open(path := folder / f"{name}.tar.gz", "w:gz") as archive:
        archive.add(link, f"{name}/uv")
    Path(f"{path}.sha256").write_text(f"{hashlib.sha256(path.read_bytes()).hexdigest()} *{path.name}\n")
    monkeypatch.setenv("UV_INSTALLER_GITHUB_BASE_URL", releases.url)
    subprocess.run(["sh", releases.latest / "install.sh"], check=True)
    assert installed(home) == ["needed-1", "tailtower-2.0"]


def test_a_script_cut_short_does_nothing(releases, home):
    whole = (releases.latest / "install.sh").read_bytes().rstrip()
    for size in (*range(0, len(whole), 97), *range(len(whole) - 20, len(whole))):
        assert subprocess.run(["sh"], input=whole[:size], capture_output=True, check=False).stdout == b""
    assert list(home.iterdir()) == []


def test_piped_on_a_terminal_it_offers_init(releases, tmp_path):
    def tmux(*words):
        command = [program("tmux", package="tmux"), "-S", "socket", "-f", os.devnull, *words]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    tmux("new-session", "-d", "sh", "-c", 'cat "$0" | sh; read end', releases.latest / "install.sh")
    try:
        wait_until(lambda: "Run it now?" in tmux("capture-pane", "-p"))
        tmux("send-keys", "Enter", "hello", "Enter")
        wait_until(lambda: "init hears hello" in tmux("capture-pane", "-p"))
    finally:
        tmux("kill-server")


def test_a_tag_must_match_the_wheel(releases):
    with pytest.raises(SystemExit, match=r"v2\.1 does not match"):
        assemble(releases.latest, "v2.1", releases.url)

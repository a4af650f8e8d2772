"""`hook install` and `remove` on settings files as people save them."""

import errno
import json
import os
import random
import shlex
import sys

import pytest

from tailtower.control.hook.place import PROGRAM, hook_dir
from tailtower.control.hook.settings import all_settings
from tailtower.doctor.hook import check_hooks
from tailtower.model.errors import TailtowerError
from tests.support.server import run

OTHER = {"hooks": [{"type": "command", "command": "notify 完成"}]}
SAVED = {
    "empty": "",
    "blank": "\ufeff \r\n",
    "empty object": "{ }",
    "one line": '{"model":"opus","n":1.50,"e":"\\u00e9 }, \\""}',
    "from Notepad": '\ufeff{\r\n\t"model": "opus"\r\n}\r\n',
    "empty hooks": '{\n    "hooks": {\n    }\n}\n',
    "empty list": '{"hooks": {"PermissionRequest": []}}',
    "other hooks": json.dumps({"hooks": {"PermissionRequest": [OTHER], "Stop": [OTHER]}, "z": 1}, indent=2),
    "hooks twice": '{"hooks": {"Stop": []}, "hooks": {"PermissionRequest": [7, {"hooks": null}]}}',
}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="links and modes")


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    return all_settings()[0]


def check_round_trip(settings, text):
    settings.path.write_bytes(text.encode())
    before = json.loads(text.removeprefix("\ufeff").strip() or "{}")
    assert settings.install()
    installed = settings.path.read_bytes()
    after = json.loads(installed)
    (ours,) = after["hooks"]["PermissionRequest"].pop()["hooks"]
    assert PROGRAM in ours["command"]
    before.setdefault("hooks", {}).setdefault("PermissionRequest", [])
    assert after == before
    assert (settings.install(), settings.path.read_bytes()) == (False, installed)
    assert (settings.remove(), settings.remove(), settings.path.read_bytes()) == (True, False, text.encode())
    assert not hook_dir().exists()
    return installed


@pytest.mark.parametrize("name", SAVED)
def test_it_adds_one_entry_and_leaves_no_trace(settings, name):
    installed = check_round_trip(settings, SAVED[name])
    assert installed.count(b"\r") == (installed.count(b"\n") if "\r" in SAVED[name] else 0)


def test_any_layout_comes_back_as_it_was(settings):
    rng = random.Random(4)

    def written(value):
        def space():
            return "".join(rng.choices([" ", "\t", "\n", "\r\n"], k=rng.randrange(3)))

        if isinstance(value, dict):
            inner = ",".join(f"{space()}{json.dumps(key)}{space()}:{written(one)}" for key, one in value.items())
            return f"{space()}{{{inner}{space()}}}{space()}"
        if isinstance(value, list):
            return f"{space()}[{','.join(map(written, value))}{space()}]{space()}"
        return f"{space()}{json.dumps(value, ensure_ascii=False)}{space()}"

    def some(members):
        return dict(rng.sample(list(members.items()), rng.randrange(len(members) + 1)))

    for _ in range(60):
        hooks = some({"PermissionRequest": [OTHER] * rng.randrange(3), "Stop": [OTHER]})
        check_round_trip(settings, written(some({"hooks": hooks, "env": {"hooks": "]}"}, "n": None})))


@pytest.mark.parametrize(
    "data",
    [b"{,}", b"[]", b'{"hooks": []}', b'{"hooks": {"PermissionRequest": {}}}', "{}".encode("utf-16"), b"[" * 9999],
)
def test_a_file_that_cannot_be_understood_is_left_alone(settings, data):
    settings.path.write_bytes(data)
    for change in (settings.install, settings.remove):
        with pytest.raises(TailtowerError, match=r"settings\.json .* left as it is"):
            change()
    assert (settings.path.read_bytes(), hook_dir().exists()) == (data, False)


def test_a_write_that_fails_half_way_leaves_the_file_as_it_was(settings, monkeypatch):
    def full_disk(_descriptor):
        if len(os.listdir(settings.path.parent)) > 1:  # The hook's own files are written elsewhere.
            raise OSError(errno.ENOSPC, "No space left on device")

    settings.path.write_text(SAVED["other hooks"])
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises((OSError, TailtowerError), match="No space"):
        settings.install()
    assert (settings.path.read_text(), os.listdir(settings.path.parent)) == (SAVED["other hooks"], ["settings.json"])


def test_what_moved_in_meanwhile_stays(settings):
    settings.install()
    table = json.loads(settings.path.read_bytes())
    table["hooks"]["PermissionRequest"][0]["hooks"] += OTHER["hooks"]
    settings.path.write_text(json.dumps({**table, "model": "opus"}))
    settings.remove()
    assert json.loads(settings.path.read_bytes()) == {"hooks": {"PermissionRequest": [OTHER]}, "model": "opus"}


@posix_only
def test_a_link_stays_a_link_and_a_mode_a_mode(settings, home):
    (kept := home / "dotfiles.json").write_text("{}\n")
    kept.chmod(0o640)
    settings.path.symlink_to(kept)
    settings.install()
    assert (settings.path.is_symlink(), PROGRAM in kept.read_text(), kept.stat().st_mode & 0o777) == (True, True, 0o640)
    kept.chmod(0o440)
    with pytest.raises(TailtowerError, match="read-only"):
        settings.remove()


def test_the_commands_with_two_config_folders(home, monkeypatch):
    assert "is now in" in run("hook", "install").stdout
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    assert str(home / "work" / "settings.json") in run("hook", "install").stdout
    assert "is out of" in run("hook", "remove").stdout
    assert (hook_dir() / PROGRAM).exists()
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    run("hook", "remove")
    assert [path for path in (home / "work", home / ".claude", hook_dir()) if path.exists()] == []


def test_doctor_finds_what_installing_again_mends(settings):
    def finding():
        (found,) = check_hooks().findings
        return f"{found.level}: {found.text}"

    def edit(old, new):
        settings.path.write_text(settings.path.read_text().replace(old, new))

    assert finding().startswith("ok: Claude Code: not installed")
    settings.install()
    python, _, program, *_ = shlex.split(settings.commands()[0])
    for damage, words in (
        (lambda: edit(python, "/gone/python"), "Python is gone"),
        (lambda: edit(program, f"/elsewhere/{PROGRAM}"), "another data folder"),
        ((hook_dir() / PROGRAM).unlink, "program is gone"),
    ):
        damage()
        assert finding().startswith("problem")
        assert words in finding()
        settings.install()
        assert finding().startswith("ok: Claude Code: installed")
    edit('{\n  "hooks"', '{"disableAllHooks": true, "hooks"')
    assert finding() == "warning: Claude Code: hooks are off"
    edit("true,", "true")
    assert "not valid JSON" in finding()

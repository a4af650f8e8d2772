import contextlib
import os
import sys

import pytest

from tailtower.chat.channels.bridge.projects import read_platforms
from tailtower.config import edit
from tailtower.config.folders import config_path, data_dir
from tailtower.config.keys import ConfigError
from tailtower.model.errors import NotFoundError
from tailtower.store.durable import open_durable
from tailtower.store.marks import Marks
from tests.importing.steps import bring, bring_file, files_in, said, write_own
from tests.support.server import run

CLAUDE = "claude:0b9d6c1e-52aa-4f0e-9a55-3c1d7e8f2a10"
DSH = "dsh:session-7f3e2d1c-0a9b-4c8d-8e7f-6a5b4c3d2e1f"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the samples hold POSIX paths")


@contextlib.contextmanager
def marks():
    with contextlib.closing(open_durable(data_dir())) as database:
        yield Marks(database)


@pytest.mark.slow
def test_all_comes_over_in_one_write_and_a_second_run_changes_nothing(old, home, monkeypatch):
    before, writes, write = files_in(old), [], edit.write_private
    monkeypatch.setattr(edit, "write_private", lambda path, data: (writes.append(path), write(path, data)))
    config, report = bring()

    assert config.files.roots == {"lib": "/srv/shared-lib", "notes": "/srv/notes", "notes-2": "/opt/notes"}
    assert config.files.ignore == ("build-*", "[[]draft]", "vendor")
    assert config.privacy.private_folders == ("/srv/clients", "D:\\客户")
    assert (config.control.workspaces, config.control.max_sessions) == (("/srv/shop", "/srv/lab"), 4)
    dsh, mine, ding, slack = *config.agents.values(), config.chat["dingtalk"], config.chat["slack"]
    assert (dsh.command, dsh.profile, dsh.home, dsh.preset) == ((), "local", "/srv/dsh", None)
    assert (mine.command, mine.pass_env, mine.preset) == (("my-agent", "acp"), ("MY_REGION",), "careful")
    assert (mine.env, mine.presets["free"].tier) == ({"MY_LICENCE": "made-up-licence"}, "bypass")
    assert (config.server.port, config.server.allow_control, config.board.hide_after) == (9100, False, "3d")
    assert (config.notify.finished, config.notify.desktop_apps, config.notify.cooldown_seconds) == (False, True, 45)
    assert (config.messenger.api_key, config.messenger.auth_style) == ("made-up-model-key", "bearer")
    assert (ding.client_secret, ding.allow, ding.prefix) == ("made-up-ding-secret", ("staff1", "staff2"), "/bot")
    assert (slack.token, slack.allow, slack.confirm_words) == ("made-up-bot-token", (), ("确认", "go"))
    qq = read_platforms()["qq"]
    assert (qq["token"], qq["allow_from"], qq["share_session_in_channel"]) == ("made-up-qq-token", "42", False)
    assert config.chat["cc_connect"].allow == ("qq:42",)
    with marks() as stored:
        assert stored.nicknames == {CLAUDE: "Checkout fix", DSH: "夜间构建"}
    for unsafe in ("patterns[3] NO LONGER", "dsh.defaultPreset", "mine.args", "web.host", "meant everyone"):
        assert said(report.unsafe, unsafe)
    assert (report.unreadable, report.unused) == ([], ["config.toml: messenger.max_steps"])
    assert config_path().stat().st_mode & 0o077 == 0

    first, again = files_in(home), bring()[1]
    assert (again.imported, again.kept, files_in(home)) == ([], [], first)
    assert (writes, files_in(old)) == ([config_path()], before)


@pytest.mark.slow
def test_the_command_prints_no_secret_and_its_rules_mask(old):
    (old / "control.json").unlink()
    printed = run("config", "import", input="")
    assert "messenger.api_key" in printed.stdout
    assert [word for word in ("made-up", "Falcon", "ACME", "badge") if word in printed.stdout + printed.stderr] == []
    masked = run("redact", input="plain ACME-123456 ORION\u3000nine 猎鹰").stdout
    assert masked.replace("▓", "").split() == ["plain"]


def test_a_dry_run_writes_nothing(old, home):
    before, report = files_in(home), bring(dry_run=True)[1]
    assert files_in(home) == before
    assert {"server.port = 9100", "nicknames: 2", "qq, through cc-connect"} <= set(report.imported)
    assert "Would import" in report.text()


def test_own_values_win_lists_merge_and_comments_stay(old):
    own = '# Mine\r\n[privacy]\r\nliterals = [\r\n  "猎鹰", # why\r\n  "Own",\r\n]\r\n'
    own += "[control]\r\nMax-Sessions = 2 # few\r\n"
    write_own(own)
    (old / "control.json").write_text('{"maxSessions": 4}')
    with marks() as stored:
        stored.name(CLAUDE, "Mine")
    config, report = bring("AgentTail")
    assert (config.privacy.literals, config.control.max_sessions) == (("猎鹰", "Own", "Project Falcon"), 2)
    assert report.kept == ["control.max_sessions = 2", "nicknames: 1"]
    assert set(own.split("\r\n")) <= set(config_path().read_bytes().decode().split("\r\n"))
    with marks() as stored:
        assert stored.nicknames == {CLAUDE: "Mine", DSH: "夜间构建"}


@pytest.mark.parametrize(("name", "value"), [("api_key", "own-key"), ("base_url", "https://own.example")])
@pytest.mark.parametrize("by_variable", [False, True])
def test_a_key_never_meets_another_address(name, value, by_variable, monkeypatch):
    write_own("" if by_variable else f'[messenger]\n{name} = "{value}"\n')
    if by_variable:
        monkeypatch.setenv(f"TAILTOWER_MESSENGER_{name.upper()}", value)
    config, report = bring_file("config.toml", '[messenger]\napi_key = "old"\nbase_url = "https://old.example"')
    assert {config.messenger.api_key, config.messenger.base_url} == {value, None}
    assert said(report.kept, f"messenger.{name}")


def test_an_own_bot_stays_whole_and_on(old):
    write_own('[chat.dingtalk]\nclient_id = "own"\nallow = [7]\n')
    text = (old / "config.toml").read_text("utf-8").replace('command_prefix = "/bot"', "enabled = false")
    ding = bring_file("config.toml", text)[0].chat["dingtalk"]
    assert (ding.client_id, ding.client_secret, ding.enabled) == ("own", None, True)
    assert ding.allow == ("7", "staff1", "staff2")


def test_a_broken_own_config_stops_it_before_any_write(old, home):
    write_own("[server]\nprot = 1\n")
    before = files_in(home)
    with pytest.raises(ConfigError, match="prot"):
        bring()
    assert files_in(home) == before


def test_where_set_ups_are_found(old, home, monkeypatch):
    for name in ("AGENTTAIL_CONFIG_DIR", "AGENT_CONNECT_CONFIG_DIR"):
        monkeypatch.delenv(name)
    with pytest.raises(NotFoundError, match=r"\.config/agenttail.*\.agent-connect"):
        bring()
    os.renames(old / "config.toml", home / ".cc-connect-router/config.toml")
    os.renames(old / "roots.json", home / ".config/agenttail/roots.json")
    monkeypatch.setenv("DSH_REDACT_FILE", str((old / "redact.json").rename(old / "rules")))
    monkeypatch.setenv("AGENTTAIL_NO_OPEN", "1")
    monkeypatch.setenv("AGENTTAIL_STREAM_MODE", "off")
    report = bring(dry_run=True)[1]
    assert {"server.port = 9100", "server.open = false", "files.ignore: 3", "privacy.literals: 2"} <= {*report.imported}
    assert said(report.unsafe, "STREAM_MODE")
    assert bring(old / "nicknames.json", dry_run=True)[1].imported == ["nicknames: 2"]
    with pytest.raises(NotFoundError, match="does not exist"):
        bring("agentail")

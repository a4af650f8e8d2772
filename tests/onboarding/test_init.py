"""`tailtower init`, answered on a real terminal."""

import contextlib
import json
import socket
import tomllib

import pytest

from tailtower.app.background import watching_server
from tailtower.autostart import service
from tailtower.config.edit import DEFAULT_FILE
from tailtower.config.file import load_config
from tailtower.config.folders import config_path, data_dir, write_private
from tailtower.store.browsers import BrowserStore
from tailtower.store.chat import ChatStore
from tailtower.store.durable import open_durable
from tests.chat.messenger.scripted import KEY, Scripted
from tests.chat.stand_ins.dingtalk import DingTalk
from tests.chat.stand_ins.discord import Discord
from tests.chat.stand_ins.feishu import Feishu
from tests.chat.stand_ins.slack import Slack
from tests.chat.stand_ins.telegram import TOKEN
from tests.onboarding.terminal import QUESTION
from tests.support import fakes
from tests.support.server import Served, run
from tests.support.service import managed
from tests.support.tower import append, claude_path, claude_prompt

pytestmark = pytest.mark.server
CODE = r"\n {6}(\w{10})\n[\s\S]*(Waiting|等待)"
OWN = """\
# Mine.
[server]
port = 0  # any

[control]
workspaces = [
  "~/old",  # stays
]
"""


def configure(text):
    write_private(config_path(), text.encode())


def worked_in(home, name):
    (folder := home / name).mkdir(parents=True)
    append(claude_path(home, "11111111-1111-4111-8111-111111111111"), claude_prompt("Hello") | {"cwd": str(folder)})


def old_setup(home):
    write_private(home / ".config/agenttail/redact.json", b'{"literals": ["Falcon"]}')


@pytest.fixture
def model():
    with contextlib.closing(Scripted()) as scripted:
        scripted.will(*["OK"] * 20)
        yield scripted


def test_from_nothing_to_a_message_and_again(init, home, phone, model):
    configure(f'{OWN}\n[chat.telegram]\napi_url = "{phone.url}"\n')
    worked_in(home, "work/my shop")
    old_setup(home)
    write_private(settings := home / ".claude/settings.json", b'{"theme": "dark"}')

    terminal = init(fresh=True)
    terminal.answer("Import", "y")
    terminal.answer("Allow control", "yse")
    terminal.answer("Allow control", " Y")
    terminal.answer("Add a folder", "7")
    terminal.answer("Add a folder", "1")
    terminal.answer("Add a folder", "~")
    terminal.answer("whole home folder")
    terminal.answer("Add a folder")
    terminal.answer("Mask what", "secrets")
    terminal.answer("hook", "y")
    terminal.answer("platform", "telegram")
    terminal.answer("Bot token", "1:wrong")
    terminal.expect("Nothing was saved")
    assert load_config().chat["telegram"].token is None
    terminal.answer("Try again")
    terminal.expect(QUESTION)
    terminal.press(f'  "{TOKEN}" \r\n')
    phone.say(terminal.expect(CODE)[1])
    phone.expect("Paired")
    terminal.answer("provider", "1")
    terminal.answer("Address", "example")
    terminal.answer("Address", f"{model.url}/v1\r")
    terminal.answer("Model", "'small'")
    terminal.answer("API key", KEY)
    terminal.answer("Start it now")
    terminal.answer("Pair this browser", "y")
    link = terminal.expect(r"(http://\S+)/#pair=(\S+)\n")
    shown = terminal.finish()

    phone.expect("test message")
    assert "Claude Code 1 session" in shown
    assert "checks pass" in shown
    assert "✗" not in shown.partition("Start at login")[2]
    assert TOKEN not in shown
    assert KEY not in shown
    assert max(len(line) for line in terminal.text.split("\n") if "#pair=" not in line) <= 80
    config, running = load_config(), watching_server()
    assert config.control.workspaces == ("~/old", "~/work/my shop")
    assert config.privacy.literals == ("Falcon",)
    assert (config.messenger.model, config.messenger.api_key) == ("small", KEY)
    assert all(line in config_path().read_text() for line in OWN.splitlines())
    assert json.loads(settings.read_text()).keys() == {"theme", "hooks"}
    assert (running.address, running.options["control"], running.options["privacy"]) == (link[1], "on", "secrets")
    with contextlib.closing(BrowserStore(data_dir())) as browsers:
        assert browsers.pair(link[2], "a-token", "Laptop", "page").control
    assert phone.ask("help", "approve"), "the server that is left running answers the paired chat"

    before = config_path().read_bytes(), settings.read_bytes()
    shown = init().finish()
    phone.expect("test message")
    assert (config_path().read_bytes(), settings.read_bytes()) == before
    assert watching_server() == running
    for fact in ("nothing new to import", "Control is on", "set up and paired", "model is small", "Laptop has control"):
        assert fact in shown

    terminal = init()  # Now the server holds the bot, and hears the code.
    terminal.enter_until("platform")
    terminal.answer("platform", "1")
    terminal.answer("Bot token")
    terminal.answer("Pair another", "y")
    phone.say(terminal.expect(CODE)[1], sender="43")
    terminal.expect("Paired with telegram:43")


def test_enter_grants_nothing_in_chinese_either(init, home, monkeypatch):
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    worked_in(home, "shop")
    old_setup(home)
    shown = init().finish(现在启动="否")
    assert "开启控制？" in shown
    assert "服务器未运行" in shown
    assert config_path().read_text() == DEFAULT_FILE.read_text()
    assert not (home / ".claude/settings.json").exists()
    assert watching_server() is None


def test_a_stop_at_each_prompt_leaves_a_working_config(init, home, phone, model):
    start = OWN + phone.config(token="", allow=[])
    worked_in(home, "shop")
    old_setup(home)
    early = [("Import", "y"), ("Allow control", "y"), ("folder", "1"), ("folder", ""), ("Mask", "2"), ("hook", "y")]
    chat = [("platform", "1"), ("token", "1:wrong"), ("again", ""), ("token", TOKEN), (None, "")]
    messenger = [("provider", "1"), ("Address", model.url), ("Model", "small"), ("API key", KEY)]
    for steps in (early, chat, messenger):
        for stop in range(len(steps)):
            for key in "\x03\x04" if steps is chat else "\x03":  # Chat has each kind of prompt.
                configure(start)
                terminal = init()
                terminal.enter_until(steps[0][0])
                for question, typed in steps[:stop]:
                    terminal.answer(question, typed)
                assert (steps[stop][0] or "") in terminal.expect(QUESTION if steps[stop][0] else CODE)[0]
                terminal.press(key)
                assert "Stopped" in terminal.ends(130)
                assert load_config().server.allow_control == (steps is early and stop > 1)
                assert load_config().messenger.model is None
                assert "# stays" in config_path().read_text()
    with contextlib.closing(open_durable(data_dir())) as database:
        assert ChatStore(database).get("pairing") is None, "a code that nobody waits for admits nobody"

    configure(f'[server]\nport = 0\nallow_control = true\nredact = "secrets"\n{phone.config()}')
    for question in ("Start it now", "Pair this browser", "test message"):
        (terminal := init()).enter_until(question)
        terminal.press("\x03")
        terminal.ends(130)


@pytest.mark.parametrize("platform", [Slack, Discord, Feishu, DingTalk])
def test_each_platform_is_checked_paired_and_tried(init, platform):
    with platform() as phone:
        settings = phone.settings()
        configure(f'[chat.{phone.platform}]\napi_url = "{settings["api_url"]}"\n[server]\nport = 0\n')
        (terminal := init()).enter_until("platform")
        terminal.answer("platform", phone.platform)
        for name, value in phone.credentials().items():
            if name != "api_url":
                terminal.answer("", value)
        code = terminal.expect(CODE)[1]
        phone.wait_connected()
        phone.say(code)
        terminal.finish(Start="n")
        phone.expect("Paired")
        phone.expect("test message")


def test_a_server_with_working_agents_is_restarted_only_by_a_yes(init, home):
    variables = fakes.configure(home, more="[server]\nport = 0\nallow_control = true\nstream_mode = false")
    (home / "more").mkdir()
    with Served(env=variables) as server:
        fakes.Fake(server, "hang").expect(state="working")
        (terminal := init()).enter_until("Add a folder")
        terminal.answer("Add a folder", "~/more")
        shown = terminal.finish()
        assert "at work (1)" in shown
        assert "It keeps its old settings" in shown
        assert watching_server().pid == server.process.pid

        (terminal := init()).enter_until("Restart")
        terminal.press("\x03")
        terminal.ends(130)
        assert watching_server().pid == server.process.pid

        init().finish(Restart="y")
        assert watching_server().pid != server.process.pid


def test_the_service_is_installed_and_takes_up_later_changes(init, tmp_path, monkeypatch):
    configure("[server]\nport = 0\n")
    with managed(tmp_path / "manager", monkeypatch):
        (terminal := init()).enter_until("Start at login")
        terminal.press("\x03")
        terminal.ends(130)
        assert not service.status().installed
        assert "It runs with these settings" in init().finish(login="y")
        assert (first := service.status()).state == "running"

        assert "It starts at each login" in init().finish(control="y")
        running = watching_server()
        assert running.options["control"] == "on"
        assert first.pid != running.pid == service.status().pid


def test_a_step_that_fails_says_why_and_the_rest_go_on(init, home, monkeypatch):
    monkeypatch.setenv("TAILTOWER_SERVER_ALLOW_CONTROL", "false")
    write_private(settings := home / ".claude/settings.json", b"{broken")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        configure(own := f"[server]\nport = {taken.getsockname()[1]}\n")
        shown = init().finish(control="y")
    for cause in ("ALLOW_CONTROL sets it", "is not valid JSON", "in use by another program", "No server is running"):
        assert cause in shown
    assert (config_path().read_text(), settings.read_text()) == (own, "{broken")


def test_a_stored_key_does_not_follow_a_new_address(init, model):
    configure(f'[messenger]\nmodel = "small"\nbase_url = "{model.url}/old"\napi_key = "{KEY}"\n')
    (terminal := init()).enter_until("provider")
    for question, typed in [("provider", "1"), ("Address", f"{model.url}/new"), ("Model", ""), ("API key", "")]:
        terminal.answer(question, typed)
    terminal.expect("api_key is removed")
    assert tomllib.loads(config_path().read_text()) == {"messenger": {"model": "small", "base_url": f"{model.url}/new"}}


def test_a_broken_config_stays_until_force_and_a_yes(init):
    configure(broken := "[server]\nport = eighty\n")
    assert "config.toml:2: this is not valid TOML" in init().ends(1)
    for key, status in (("\r", 1), ("\x03", 130)):
        (terminal := init("--force")).expect(QUESTION)
        terminal.press(key)
        terminal.ends(status)
    assert [path.read_text() for path in config_path().parent.iterdir()] == [broken]

    write_private(older := config_path().with_suffix(".toml.bak"), b"older")
    (terminal := init("--force")).answer("defaults", "y")
    terminal.expect("Allow control")
    assert config_path().read_text() == DEFAULT_FILE.read_text()
    assert (older.read_text(), older.with_suffix(".bak1").read_text()) == ("older", broken)


def test_with_no_terminal_it_asks_nothing():
    assert run("init", input="y\n" * 9).stdout == f"Wrote {config_path()}\n"
    assert config_path().read_text() == DEFAULT_FILE.read_text()

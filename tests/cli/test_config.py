import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from tailtower.cli.config import app, set_
from tailtower.cli.init import init
from tailtower.config.file import ConfigError, load_config
from tailtower.config.folders import config_path, write_private
from tailtower.config.schema import Chat, Config, Price, SourceSettings


@pytest.fixture
def config(capsys):
    def run(*words):
        capsys.readouterr()
        app(words, result_action="return_value", exit_on_error=False)
        return "".join(capsys.readouterr())

    return run


def save(text):
    write_private(config_path(), text.encode())


def saved():
    return config_path().read_bytes().decode()


def test_init_replaces_a_file_only_by_force():
    save("# mine")
    with pytest.raises(ConfigError, match="--force"):
        init()
    assert saved() == "# mine"
    init(force=True)
    assert "# port = 8787" in saved()
    assert load_config() == Config()


@pytest.mark.parametrize(
    ("key", "typed", "shown"),
    [
        ("server.port", "9000", "9000"),
        ("Server.Stream-Mode", "False", "false"),
        ("server.redact", "OFF", "off"),
        ("privacy.literals", '["猎鹰", "a, b"]', '["猎鹰", "a, b"]'),
        ("sources.claude.folders", r"C:\Logs", r'["C:\\Logs"]'),
        ("chat.telegram.allow", "-42", '["-42"]'),
        ("fleet.user", 'a"\n[server]', 'a"\n[server]'),
        ("fleet.name", "true", "true"),
    ],
)
def test_set_get_and_remove(config, key, typed, shown):
    config("set", key, typed)
    assert config("get", key) == shown + "\n"
    assert sys.platform == "win32" or config_path().stat().st_mode & 0o777 == 0o600
    config("remove", key)
    # A named table stays when its last setting goes.
    left = load_config()
    assert replace(left, sources={}, chat={}) == Config()
    assert {*left.sources.values(), *left.chat.values()} <= {SourceSettings(), Chat()}


def test_a_name_may_hold_dots_and_slashes(config):
    config("set", 'prices."gpt-5.1"', "{input = 1, output = 2}")
    config("set", "prices.'gpt-5.1'.cache_read", "0.1")
    config("set", "prices.local/qwen:7b", "{input = 0, output = 0}")
    assert load_config().prices == {
        "gpt-5.1": Price(input=1, output=2, cache_read=0.1),
        "local/qwen:7b": Price(input=0, output=0),
    }


def test_an_edit_keeps_comments_line_endings_and_spelling(config):
    before = "\ufeff# mine\r\n[Server]\r\nPort = 1  # why\r\n\r\n[privacy]\r\n# nothing yet\r\n"
    save(before)
    config("set", "server.port", "2")
    assert saved() == before.replace("= 1", "= 2")
    config("set", "watch.notifications", "false")
    assert saved().count("\n") == saved().count("\r\n")


@pytest.mark.parametrize(
    "layout",
    [
        "chat.slack.token = 'a'\nserver.port = 1\nchat.slack.allow = []\n",
        "server = { port = 1 }\nchat = { slack = { token = 'a' } }\n",
        "[chat.slack]\ntoken = 'a'\n[server]\nport = 1\n[chat.feishu]\nallow = []",
    ],
)
def test_any_layout_can_be_edited(config, layout):
    save(layout)
    config("set", "chat.discord.token", "b")
    config("set", "chat.slack.allow", "7")
    config("set", "server.open", "false")
    config("set", "agents.mine", "{command = ['x']}")
    config("remove", "server.port")
    loaded = load_config()
    assert (loaded.chat["slack"].token, loaded.chat["slack"].allow, loaded.chat["discord"].token) == ("a", ("7",), "b")
    assert (loaded.server.port, loaded.server.open, loaded.agents["mine"].command) == (8787, False, ("x",))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("set", "server.prot", "1"), "did you mean server.port"),
        (("set", "server.port", "many"), "must be a whole number"),
        (("set", "server.port.x", "1"), "not a table"),
        (("set", "server..port", "1"), "A key looks like"),
        (("set", "prices.new.input", "1"), "needs input and output"),
        (("set", "privacy.patterns", "(a"), "RE2"),
        (("remove", "prices.mine.output"), "needs input and output"),
        (("remove", "server.open"), "is not set"),
        (("get", "fleet.url"), "is not set"),
    ],
)
def test_a_bad_edit_changes_nothing(config, words, message):
    save(before := "[prices.mine]\ninput = 1\noutput = 2\n")
    with pytest.raises(ConfigError, match=message):
        config(*words)
    assert saved() == before


def test_a_file_with_two_faults_is_mended_in_two_steps(config):
    save("[server]\nport = 'x'\nopne = false\n")
    assert "Still to mend" in config("set", "server.port", "1")
    assert config("remove", "server.opne") == ""
    assert load_config().server.port == 1


def test_secrets_are_masked_everywhere(config):
    printed = config("set", "chat.slack.token", "hunter2") + config("set", "fleet.url", "nats://me:hunter2@localhost")
    for words in (["list"], ["list", "--json"], ["get", "chat"], ["get", "chat.slack.token"], ["get", "fleet.url"]):
        printed += config(*words)
    assert "hunter2" not in printed
    assert json.loads(config("list", "--json"))["fleet"]["url"] == "nats://me:********@localhost"
    assert load_config().chat["slack"].token == "hunter2"


def test_set_says_when_a_variable_wins(config, monkeypatch):
    monkeypatch.setenv("PORT", "1")
    assert "PORT overrides it" in config("set", "server.port", "2")
    assert config("path") == f"{config_path()}\n"


def test_edits_at_the_same_time_are_all_kept():
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: set_(f"sources.s{number}.folders", "/logs"), range(6)))
    assert len(load_config().sources) == 6

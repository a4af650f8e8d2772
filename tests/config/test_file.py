import random
import re
import subprocess
import sys

import pytest

from tailtower.config.edit import DEFAULT_FILE
from tailtower.config.file import ConfigError, load_config
from tailtower.config.folders import config_path
from tailtower.config.keys import settings
from tailtower.config.schema import Agent, Chat, Config, Price, SourceSettings
from tailtower.config.secrets import secret_values
from tests import needs

EXAMPLE = re.sub(r"(?m)^# ", "", DEFAULT_FILE.read_text("utf-8"))
SECRET = "hunter2-made-up"


def error_of(save, text):
    save(text)
    with pytest.raises(ConfigError) as caught:
        load_config()
    return str(caught.value).replace(str(config_path()), "FILE")


def test_no_file_gives_defaults_and_creates_nothing(home):
    assert load_config() == Config()
    assert list(home.iterdir()) == []


def test_the_default_file_sets_nothing(save):
    save(DEFAULT_FILE.read_bytes())
    assert load_config() == Config()


def test_every_setting_is_in_the_default_file(save):
    save(EXAMPLE)
    example = load_config()
    assert example.chat["telegram"].allow == ("42",)
    named = {"sources": SourceSettings(), "prices": Price(input=0, output=0), "agents": Agent(), "chat": Chat()}
    assert set(named) == {name for name in Config.__struct_fields__ if getattr(Config(), name) == {}}
    assert all(getattr(example, name) for name in named)
    for key, _, _ in settings(example):
        assert re.search(rf"\b{key[-1]} = ", EXAMPLE), key


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text.replace("\n", "  \n\n").rstrip(),
        lambda text: text.replace('"stream"', '"Stream"').replace("= true", '= "TRUE"').replace("8787", '"8787"'),
        lambda text: text.replace("[server]", "[Server]").replace("stream_mode =", "Stream-Mode ="),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(save, resave):
    save(EXAMPLE)
    clean = load_config()
    save(resave(EXAMPLE))
    assert load_config() == clean != Config()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# prot\n[server]\n\nprot = 1", "FILE:4: server.prot is not a setting; did you mean server.port?"),
        ("\ufeff[privcy]\r\nliterals = []", "FILE:1: privcy is not a setting; did you mean privacy?"),
        ("[server]\nliterals = []", "FILE:2: server.literals is not a setting; did you mean privacy.literals?"),
        ("port = 1", "FILE:1: port is not a setting; did you mean server.port?"),
        ("\n[chat.telgram]", "FILE:2: chat.telgram is not a setting; did you mean chat.telegram?"),
        ("[ask]\nseconds = 0", "FILE:2: ask.seconds must be a number above 0, up to 3600"),
        ("[server]\nport = 70000", "FILE:2: server.port must be a whole number from 0 to 65535"),
        ("[server]\nredact = 'of'", 'FILE:2: server.redact must be one of "off", "secrets", "stream"'),
        ("[server]\nport =\u00a01", "a no-break or full-width space"),
        ("[server]\nport = 1\nPort = 2", "FILE:3: server.Port is there twice"),
        ("[server]\nopen = False", "FILE:2: this is not valid TOML: Invalid value; text needs straight quotes"),
        ('[privacy]\npatterns = ["\\d"]', "put a Windows path or a pattern in 'single quotes'"),
        ("[privacy]\npatterns = ['a', '(?<=b)']", "FILE:2: privacy.patterns has a pattern, number 2, that RE2"),
        ("[privacy]\nliterals = 'a'", "FILE:2: privacy.literals must be a list"),
        ("[prices.a]\ninput = 1\noutput = 1\n[prices.b]\ninput = nan\noutput = 1", "FILE:5: prices.b.input must be"),
        ("[prices.'a.b']\ninput = 1", 'FILE:1: prices."a.b" needs input and output together'),
        ("[prices.gpt-5.1]\ninput = 1", "a name with a dot needs quotes"),
        ("[server]\nport = 1".encode("utf-16"), "FILE:1: this is not UTF-8"),
        pytest.param("a = " + "[" * 100_000, "FILE is nested too deeply", id="deep"),
        pytest.param("a." * 100_000 + "a = 1", "FILE is nested too deeply", id="long key"),
        pytest.param("#" * 1_000_001, "FILE is over the limit of 1 MB", id="big"),
    ],
)
def test_a_fault_is_named_with_its_line(save, text, message):
    assert message in error_of(save, text)


@pytest.mark.parametrize(
    "line",
    [
        f"chat.slack.token = {SECRET}",
        f"chat.slack.token = ['{SECRET}']",
        f"chat.slack.tokn = '{SECRET}'",
        f"server.redact = '{SECRET}'",
        f"privacy.patterns = ['({SECRET}']",
        SECRET,
    ],
)
def test_an_error_quotes_no_value(save, line):
    assert SECRET not in error_of(save, line)


@needs.unix
def test_a_file_that_cannot_be_read_is_not_defaults():
    config_path().mkdir(parents=True)
    with pytest.raises(ConfigError, match="cannot be read"):
        load_config()
    config_path().rmdir()
    config_path().symlink_to("elsewhere.toml")
    with pytest.raises(ConfigError, match="leads nowhere"):
        load_config()


def test_any_damage_gives_settings_or_one_clear_line(save):
    rng, refused = random.Random(1), []
    for _ in range(300):
        at = rng.randrange(len(EXAMPLE))
        save(EXAMPLE[:at] + rng.choice(["", '"', "[", "]", ".", "=", "\n", "1", "{", "\\"]) + EXAMPLE[at + 1 :])
        try:
            load_config()
        except ConfigError as error:
            refused.append(str(error))
    assert len(refused) > 50
    assert [line for line in refused if not re.fullmatch(r".*config\.toml:\d+: .+", line)] == []


def test_variables_beat_the_file(save, monkeypatch):
    save("[server]\nport = 1\nopen = false\n[prices.'gpt-5.1']\ninput = 1\noutput = 2")
    monkeypatch.setenv("PORT", "2")
    assert load_config().server.port == 2
    for name, value in {
        "SERVER_PORT": "3",
        "SERVER_STREAM_MODE": "False",
        "SERVER_REDACT": "",
        "PRIVACY_LITERALS": '["a,b", "C"]',
        "SOURCES_CLAUDE_FOLDERS": "/Logs",
        "CHAT_CC_CONNECT_API_URL": "http://localhost",
        "PRICES_GPT_5_1_CACHE_WRITE_1H": "0.5",
        "SOMETHING_ELSE": "1",
    }.items():
        monkeypatch.setenv(f"TAILTOWER_{name}", value)
    config = load_config()
    assert (config.server.port, config.server.open, config.server.level) == (3, False, "secrets")
    assert config.privacy.literals == ("a,b", "C")
    assert config.sources["claude"].folders == ("/Logs",)
    assert config.chat["cc_connect"].api_url == "http://localhost"
    assert config.prices == {"gpt-5.1": Price(input=1, output=2, cache_write_1h=0.5)}


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("PORT", "http", "server.port must be a whole number"),
        ("TAILTOWER_PRIVACY_LITERAL", "a", "did you mean privacy.literals"),
        ("TAILTOWER_PRIVACY_LITERALS", "a,b", "must be a list"),
        ("TAILTOWER_PRICES_MINE_INPUT", "1", "needs input and output"),
    ],
)
def test_a_bad_variable_is_named(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(ConfigError, match=f"The variable {name}: .*{message}"):
        load_config()


def test_secret_values(save):
    save("""
        chat.slack = { token = "one", api_url = "https://two@example.com" }
        chat.discord.api_url = "https://example.com"
        fleet.url = "nats://me:th/r@ee@127.0.0.1:4222"
    """)
    assert secret_values(load_config()) == ["one", "two", "th/r@ee"]


def test_reading_loads_no_editing_library(save):
    save("[server]\nport = 1")
    code = "import sys, tailtower.config.live as m; m.LiveConfig(); print({'tomlkit', 'difflib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

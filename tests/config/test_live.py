import pytest

from tailtower.config import live as module
from tailtower.config.file import ConfigError
from tailtower.config.live import SETTLE_SECONDS, LiveConfig

PRIVATE = """\
[server]
stream_mode = false
redact = "stream"
[privacy]
literals = ["Falcon"]
patterns = ['ACME-\\d+']
[chat.slack]
token = "made-up"
[prices.mine]
input = 1
output = 2
"""
RIGHTS = """\
control.workspaces = ["~/a", "~/b"]
agents.dsh = { command = ["dsh"], pass_env = ["KEY"] }
chat.slack = { token = "t", allow = ["1", "2"] }
messenger = { model = "m", base_url = "http://127.0.0.1:1", api_key = "k" }
fleet.url = "nats://127.0.0.1:4222"
"""


class Watched(LiveConfig):
    def __init__(self):
        self.time = 0
        super().__init__(lambda: self.time)

    def settle(self):
        changed = self.refresh()
        self.time += SETTLE_SECONDS
        return self.refresh() or changed


def test_a_broken_file_stops_the_start(save):
    save("[server")
    with pytest.raises(ConfigError):
        LiveConfig()


def test_more_privacy_applies_at_once_and_less_when_the_file_is_at_rest(save):
    live = Watched()
    save("privacy.literals = ['a', 'b']")
    assert live.refresh()
    assert live.current.privacy.literals == ("a", "b")
    save("privacy.literals = ['a']")
    assert not live.refresh()
    assert live.settle()
    assert (live.current.privacy.literals, live.problem) == (("a",), None)


def test_a_file_at_rest_is_not_read(save, monkeypatch):
    save(PRIVATE)
    live = Watched()
    assert not live.settle()
    monkeypatch.delattr(module, "read_text")
    assert not live.refresh()


def test_a_file_that_was_never_there_is_not_read_again(monkeypatch):
    live = Watched()
    monkeypatch.delattr(module, "read_text")
    assert not live.refresh()


def test_an_unchanged_text_is_not_parsed_again_while_it_settles(save, monkeypatch):
    save(PRIVATE)
    live = Watched()
    monkeypatch.delattr(module, "parse_config")
    assert not live.settle()


def test_no_moment_of_a_slow_save_drops_a_setting(save):
    path = save(PRIVATE)
    live = Watched()
    good = live.current
    path.unlink()
    live.refresh()
    for length in range(len(PRIVATE) + 1):
        live.time += SETTLE_SECONDS / 2
        save(PRIVATE[:length])
        live.refresh()
        assert live.current == good
    live.settle()
    assert (live.current, live.problem) == (good, None)


@pytest.mark.parametrize(("text", "problem"), [("[privcy]", "did you mean"), ("", "is empty"), (None, "is gone")])
def test_a_file_that_breaks_keeps_the_last_good_settings(save, text, problem):
    path = save(PRIVATE)
    live = Watched()
    good = live.current
    path.unlink() if text is None else save(text)
    assert live.settle()
    assert live.current == good
    assert problem in live.problem
    save(PRIVATE)
    assert live.refresh()
    assert live.problem is None


@pytest.mark.parametrize(
    ("old", "new", "waits"),
    [
        ('"~/b"', '"~/b", "/"', "control.workspaces"),
        ('"~/b"]', '"~/b"]\ncontrol.agent = "dsh"', "control.agent"),
        ('["dsh"]', '["sh"]', "agents.dsh"),
        ('"KEY"', '"KEY", "OTHER"', "agents.dsh"),
        ('"2"', '"2", "3"', "chat.slack"),
        ('token = "t"', 'token = "t", api_url = "http://localhost"', "chat.slack"),
        ('["1", "2"]', '["2", "1"]', "chat.slack"),
        ('token = "t"', 'token = "u"', "chat.slack"),
        ('token = "t"', 'token = "t", groups = ["g"]', "chat.slack"),
        ('token = "t"', 'token = "t", prefix = ""', "chat.slack"),
        ("127.0.0.1:1", "127.0.0.1:2", "messenger.base_url"),
        (', base_url = "http://127.0.0.1:1"', "", "messenger.base_url"),
        ('model = "m"', 'model = "m", provider = "openai"', "messenger.provider"),
        ("4222", "4223", "fleet.url"),
        ("fleet", "chat.discord.token = 'x'\nfleet", "chat.discord"),
        ("fleet", "agents.new.command = ['sh']\nfleet", "agents.new"),
        ("fleet", "server.allow_control = true\nfleet", "server.allow_control"),
    ],
)
def test_more_rights_wait_for_a_restart(save, old, new, waits):
    save(RIGHTS)
    live = Watched()
    held = live.current
    save(RIGHTS.replace(old, new))
    assert live.settle()
    assert live.current == held != LiveConfig().current
    assert live.problem.endswith(f"waits for a restart: {waits}")


def test_fewer_rights_apply_even_beside_more(save):
    save(RIGHTS)
    live = Watched()
    save('control.workspaces = ["~/a", "~/c"]\nchat.slack = { token = "t", allow = ["2"] }')
    live.settle()
    config = live.current
    assert (config.control.workspaces, config.chat["slack"].allow) == (("~/a",), ("2",))
    assert (config.agents, config.fleet.url) == ({}, None)
    assert live.problem.endswith("restart: control.workspaces")


def test_chat_is_narrowed_at_once_and_not_widened_again(save):
    save(RIGHTS)
    live = Watched()
    save(RIGHTS.replace('token = "t"', 'enabled = false, confirm_words = ["ok", "hm"]').replace('model = "m", ', ""))
    live.settle()
    narrowed = live.current
    slack = narrowed.chat["slack"]
    assert (slack.enabled, slack.token, slack.confirm_words, narrowed.messenger.model) == (False, None, ("ok",), None)
    save(RIGHTS)
    live.settle()
    assert live.current == narrowed

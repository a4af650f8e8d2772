import random

import msgspec
import pytest

from tailtower.config.changes import checked_changes, for_the_file
from tailtower.config.edit import set_values
from tailtower.config.file import load_config
from tailtower.config.forms import TABLES, forms, table_named, values_in, waiting_in
from tailtower.config.live import LiveConfig
from tailtower.config.schema import Chat
from tailtower.model.errors import BadRequestError, NotFoundError

MODEL, SLACK = ("messenger",), ("chat", "slack")
FILE = """\
# Mine
[messenger]
model = "small"  # cheap
base_url = "https://me:hunter2-a@one.example/v1"
api_key = "hunter2-b"
[chat.slack]
token = "hunter2-c"
app_token = "hunter2-d"
allow = ["1"]
"""


@pytest.fixture
def live(save):
    save(FILE)
    return LiveConfig()


def submit(live, table, **asked):
    changes = checked_changes(table, asked, live.current, load_config())
    set_values(for_the_file(changes))
    live.grant(changes)


def test_no_secret_is_in_a_form_even_while_it_waits(live, save):
    save(FILE.replace("hunter2", "hunter2x"))
    live.refresh()
    shown = forms(live.current, live.in_file)
    assert b"hunter2" not in msgspec.json.encode(shown)
    assert [(edit.field.name, edit.host) for edit in shown[0].waiting] == [
        ("base_url", "one.example"),
        ("api_key", None),
    ]
    assert {field.name for form in shown for field in form.fields if field.secret and field.is_set} == {
        "api_key",
        "token",
        "app_token",
    }


def test_every_setting_of_a_platform_is_in_some_form():
    assert {name for table in TABLES if table[0] == "chat" for name in TABLES[table]} == set(Chat.__struct_fields__)


def test_push_addresses_are_saved_and_never_shown(live):
    submit(live, ("notify",), push=["json://127.0.0.1/hunter2"], delay_seconds="2.5")
    assert (live.current.notify.push, live.current.notify.delay_seconds) == (("json://127.0.0.1/hunter2",), 2.5)
    assert b"hunter2" not in msgspec.json.encode(forms(live.current, live.in_file))


def test_a_waiting_address_cannot_pass_for_another_host(live, save):
    save(FILE.replace("me:hunter2-a@one.example", "other.example/@one.example"))
    live.refresh()
    assert forms(live.current, live.in_file)[0].waiting[0].host == "other.example"


def test_a_save_keeps_comments_and_applies_at_once(live, save):
    path = save("\ufeff" + FILE.replace("\n", "\r\n"))
    submit(live, MODEL, model=" large ", api_key=None)
    submit(live, SLACK, allow=["1", " 2", "", "2"])
    submit(live, ("chat", "telegram"), token="t")
    assert (live.current, live.problem) == (load_config(), None)
    assert (live.current.messenger.api_key, live.current.chat["slack"].allow) == (None, ("1", "2"))
    assert path.read_bytes().startswith('\ufeff# Mine\r\n[messenger]\r\nmodel = "large"  # cheap\r\n'.encode())


@pytest.mark.parametrize(
    ("table", "asked", "why"),
    [
        (MODEL, {"base_url": "https://two.example"}, "enter api_key again"),
        (MODEL, {"base_url": ""}, "enter api_key again"),
        (MODEL, {"provider": "anthropic"}, "enter api_key again"),
        (SLACK, {"api_url": "https://two.example", "token": "new"}, "enter app_token again"),
        (MODEL, {"base_url": "https://me:********@two.example", "api_key": "new"}, "masked part"),
        (MODEL, {"base_url": "two.example", "api_key": "new"}, "starts with https"),
        (MODEL, {"language": "xx"}, "must be one of"),
        (("notify",), {"quiet_hours": "late"}, "quiet_hours"),
        (SLACK, {"allow": "1"}, "must be a list"),
        (("chat", "cc_connect"), {"command": ["sh"]}, "cannot be set from here"),
    ],
)
def test_a_refused_save_changes_nothing(live, table, asked, why):
    before = live.current
    with pytest.raises(BadRequestError, match=why):
        submit(live, table, **asked)
    assert live.current == before == load_config()


@pytest.mark.parametrize("name", ["agents.dsh", "control", "server", "chat", "chat.other"])
def test_other_tables_have_no_form(name):
    with pytest.raises(NotFoundError):
        table_named(name)


def test_a_key_that_waits_in_the_file_follows_no_address_and_no_address_there_gets_a_key(live, save):
    save(FILE + '[chat.telegram]\ntoken = "filed"\n[chat.discord]\napi_url = "https://two.example"\n')
    with pytest.raises(BadRequestError, match="enter token again"):
        submit(live, ("chat", "telegram"), api_url="https://two.example")
    with pytest.raises(BadRequestError, match="the file has another api_url"):
        submit(live, ("chat", "discord"), token="new")


def test_a_key_from_a_variable_must_be_known_to_move_it(save, monkeypatch):
    monkeypatch.setenv("TAILTOWER_MESSENGER_API_KEY", "from-variable")
    path = save(FILE)
    live = LiveConfig()
    for key in ({}, {"api_key": None}, {"api_key": "guess"}):
        with pytest.raises(BadRequestError, match="api_key"):
            submit(live, MODEL, base_url="https://two.example", **key)
    submit(live, MODEL, base_url="https://two.example", api_key="from-variable")
    assert (live.current.messenger.base_url, live.current.messenger.api_key) == ("https://two.example", "from-variable")
    assert "api_key" not in path.read_text("utf-8")


def test_saves_never_confirm_another_edit_of_the_file(live, save):
    planted = FILE.replace('allow = ["1"]', 'allow = ["1"]\ngroups = ["g"]\napi_url = "https://two.example"')
    save(planted + '[chat.discord]\nallow = ["666"]\n[control]\nworkspaces = ["/"]\n')
    choices = {"enabled": [True, False], "allow": [["1"], ["2"], None], "prefix": ["/x", None], "quote_reply": [False]}
    chance = random.Random(1)
    for _ in range(30):
        name = chance.choice(list(choices))
        table = SLACK if name == "allow" else chance.choice([SLACK, ("chat", "discord")])
        submit(live, table, **{name: (value := chance.choice(choices[name]))})
        assert value is None or msgspec.json.encode(values_in(live.current, table)[name]) == msgspec.json.encode(value)
    waiting = {name for table in TABLES for name in waiting_in(table, live.current, live.in_file)}
    assert (waiting, live.current.control.workspaces) == ({"groups", "api_url", "allow"}, ())

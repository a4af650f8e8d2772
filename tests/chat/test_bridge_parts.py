import json
import random
import re
import tomllib

import pytest

from tailtower.chat.channel import ChannelError, Room
from tailtower.chat.channels.bridge.dialect import Anywhere
from tailtower.chat.channels.bridge.keys import SHAPES, opening_key, origin, read_prompt
from tailtower.chat.channels.bridge.projects import add_platform, config_to_run, projects_path, read_platforms
from tailtower.chat.markup.split import split
from tailtower.config.file import load_config
from tailtower.model.chat import Code, Message, Mono, Quote, line
from tests.support.server import run

LINE_USER = "U" + "0a" * 16
# A key, its sender, and its group if it may be one.
PER_USER = [
    ("dingtalk:d:cid+/A==:s1", "s1", None),
    ("dingtalk:g:cid+/A==:s1", "s1", "cid+/A=="),
    ("feishu:oc_1:ou_2", "ou_2", "oc_1"),
    ("lark:oc_1:ou_2", "ou_2", "oc_1"),
    ("telegram:42:42", "42", None),
    ("telegram:42:7:42", "42", None),
    ("telegram:-100:42", "42", "-100"),
    ("telegram:-100:7:42", "42", "-100"),
    ("slack:D1:U2", "U2", None),
    ("slack:C1:U2", "U2", "C1"),
    ("discord:1:2", "2", "1"),
    ("wecom:li", "li", None),
    ("wecom:li:li", "li", None),
    ("wecom:wr1:li", "li", "wr1"),
    ("qq:42", "42", None),
    ("qq:1001:42", "42", "1001"),
    ("matrix:!r:a.org:@u:b.org", "@u:b.org", "!r:a.org"),
    ("matrix:!r:a.org:8448:@u:b.org:8448", "@u:b.org:8448", "!r:a.org:8448"),
    ("weixin:dm:o9@im.wechat", "o9@im.wechat", None),
    (f"line:{LINE_USER}", LINE_USER, None),
]
SHARED = """dingtalk:g:cid dingtalk:d:cid dingtalk:d:cid: feishu:oc_1 feishu:oc_1:root:om_2 telegram:42 telegram:-100
telegram:42:7 slack:C1 slack:C1:t:17.1 slack:D1:t:17.1 discord:1 qq:g:42 qqbot:g:42 matrix:!r:a.org matrix:!r:a.org:8448
line:C0a0a line:42 qq:42#cron:1 qq: novel:1:42 42"""


@pytest.mark.parametrize(("key", "user", "group"), PER_USER)
def test_a_per_user_key_names_its_sender_within_its_platform(key, user, group):
    platform = key.partition(":")[0]
    assert origin(key)[:2] == (Room("cc_connect", f"{platform}:{group or user}", not group), f"{platform}:{user}")


@pytest.mark.parametrize("key", SHARED.split())
def test_no_other_key_has_a_sender_whatever_the_text_says(key):
    assert read_prompt(key, "[cc-connect sender_id=42 platform=qq chat_id=42]\nyes")[0].sender is None
    assert read_prompt(key, "yes")[0].sender is None


@pytest.mark.parametrize("other", ["cron", "timer", "heartbeat", "webhook", "42"])
def test_the_first_line_can_only_take_a_sender_away(other):
    first = '[cc-connect sender_id={} sender_name="a] b" platform=telegram chat_id=-100]\nlist'
    assert read_prompt("telegram:-100:7", first.format(other))[0].sender is None
    assert read_prompt("telegram:-100:7", first.format(7)) == (origin("telegram:-100:7"), "list")


def test_a_key_is_made_only_for_a_direct_chat_whose_id_is_enough():
    rooms = [("telegram:42", True), ("qq:42", True), ("qq:42", False), ("feishu:ou_2", True), ("42", True)]
    assert [opening_key(Room("cc_connect", *room)) for room in rooms] == ["telegram:42:42", "qq:42", None, None, None]


def test_add_list_and_remove():
    added = run("bridge", "add", "WeCom", "mode=websocket", "bot_secret", "--allow", "li, wu", input="hush-hush\r\n")
    projects_path().write_text(f"\ufeff# mine\n{projects_path().read_text('utf-8')}", "utf-8", newline="\r\n")
    run("bridge", "add", "qq", "--allow", "qq:42")
    wecom, _ = tomllib.loads(text := projects_path().read_text("utf-8"))["projects"]
    assert (wecom["disabled_commands"], wecom["agent"]["options"]["cmd"][-1]) == (["*"], "acp")
    assert wecom["platforms"][0]["options"].items() >= {"allow_from": "li,wu", "bot_secret": "hush-hush"}.items()
    assert text.startswith("# mine")
    settings = load_config().chat["cc_connect"]
    assert (settings.allow, settings.prefix) == (("wecom:li", "wecom:wu", "qq:42"), "ai")
    listed = run("bridge", "list", "--json").stdout
    assert json.loads(listed) == [{"platform": "wecom", "allow": ["li", "wu"]}, {"platform": "qq", "allow": ["42"]}]
    assert "hush" not in added.stdout + added.stderr
    assert "--force" in run("bridge", "add", "qq", "--allow", "1", check=False).stderr

    run("bridge", "remove", "wecom")
    assert ("hush" in projects_path().read_text("utf-8"), load_config().chat["cc_connect"].allow) == (False, ("qq:42",))
    run("bridge", "remove", "qq")
    assert not load_config().wants_chat
    assert "has no 'qq'" in run("bridge", "remove", "qq", check=False).stderr


@pytest.mark.parametrize(
    "options",
    [
        {},
        *({"allow_from": allowed} for allowed in ("", " , ", "*", "42,*", "${UNSET}")),
        *({"allow_from": "42", name: True} for name in ("share_session_in_channel", "thread_isolation")),
        {"allow_from": "42", "session_scope": "thread"},
    ],
)
def test_it_is_never_open_to_all_or_blind_to_senders(options):
    for write in (add_platform, lambda platform, options: config_to_run({platform: options})):
        with pytest.raises(ChannelError, match=r"everyone|who sent"):
            write("slack", options)
    assert not projects_path().exists()


def test_only_the_platforms_options_are_taken_from_the_file():
    add_platform("qq", {"allow_from": "42"})
    safe = config_to_run(read_platforms())
    edited = projects_path().read_text().replace('["*"]', '[]\nadmin_from = "*"').replace('"acp"]', '"other"]')
    projects_path().write_text(f"{edited}\n[webhook]\nenabled = true\n")
    assert config_to_run(read_platforms()) == safe
    projects_path().write_text('token = "hush" hush')
    with pytest.raises(ChannelError, match=r"not valid TOML, at line 1$"):
        read_platforms()


def test_every_platform_can_be_written():
    config = tomllib.loads(config_to_run({platform: {"allow_from": "1"} for platform in SHAPES}))
    assert [project["name"] for project in config["projects"]] == list(SHAPES)


def test_no_text_is_obeyed_on_any_platform():
    pieces = ["[CQ:at,qq=all]", "<!channel>", "<@U1>", '<at id="all">', "@everyone", "[a](dtmd://x)", "```", "`", "\n"]
    pieces += ["NO_REPLY", " ", "字" * 300, "[", "CQ:", "<", "@", "]", "("]
    chance = random.Random(8)
    for _ in range(100):
        text = "".join(chance.choices(pieces, k=12))
        for part in split(Message([line(text, Mono(text)), Code(text), Quote("It said", text)]), Anywhere()):
            assert not re.search(r"\[CQ:|<[!@a]|@\w|\]\(|dtmd:|NO_REPLY", part)
            assert len(part.encode()) <= 1900


def test_the_agent_answers_what_cc_connect_asks_and_survives_the_rest():
    methods = ["initialize", "session/new", "session/load", "session/prompt"]
    lines = [json.dumps({"id": at, "method": name, "params": {}}) for at, name in enumerate(methods)]
    given = "\n".join(["{oops", "", "[]", '{"method": "session/cancel"}', *lines])
    broken, started, new, load, prompt = map(json.loads, run("acp", input=given).stdout.splitlines())
    assert started["result"].items() >= {"protocolVersion": 1, "agentCapabilities": {"loadSession": False}}.items()
    assert new["result"]["sessionId"]
    assert [one["error"]["code"] for one in (broken, load, prompt)] == [-32700, -32601, -32602]

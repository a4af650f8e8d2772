"""Old files that are broken, odd or unsafe."""

import json
import random

import pytest

from tailtower.control.owned.agents import agents_of
from tailtower.importing.agent_connect import read_agent_connect
from tailtower.importing.agenttail import read_agenttail
from tailtower.importing.findings import Findings
from tailtower.importing.report import Report
from tailtower.importing.setups import chosen_setups
from tailtower.sources.registry import source_type
from tailtower.sources.source import Surroundings
from tests.importing.steps import bring, bring_file, said, write_own


@pytest.fixture(autouse=True)
def _short_config():
    write_own("")


def found_in(path):
    [setup], found = chosen_setups(str(path)), Findings(Report())
    (read_agenttail if setup.tool == "agenttail" else read_agent_connect)(setup, found)
    return found


def bot(kind, options, gate=""):
    platform = f'[[projects]]\n[[projects.platforms]]\ntype = "{kind}"\n[projects.platforms.options]\n'
    return f"[im.platforms.{kind}]\n{gate}\n{platform}{options}\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["redact.json", "control.json", "config.toml"])
def test_files_as_windows_saves_them(old, name, encoding):
    clean = found_in(path := old / name)
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    if (name, encoding) == ("config.toml", "utf-16"):
        assert said(found_in(path).report.unreadable, "save the file as UTF-8")
    else:
        assert found_in(path) == clean


def test_one_bad_file_and_one_bad_value(old):
    (old / "redact.json").write_text('{"literals": ["made-up",]}')
    (old / "control.json").write_text('{"maxSessions": "many"}')
    (old / "roots.json").write_text(r'{"ignore": ["a", {}, "\ud83d", "b"], "privateRoots": ["near"], "roots": ["x"]}')
    config, report = bring("agenttail")
    assert (config.files.ignore, config.files.roots, config.control.max_sessions) == (("a", "b"), {}, 8)
    for fault in ("redact.json:1", "maxSessions", "ignore, number 2", "ignore, number 3", "roots[1].path"):
        assert said(report.unreadable, fault)
    assert said(report.unsafe, "literals", "NOT masked")
    assert said(report.unsafe, "privateRoots", "NOT masked")


@pytest.mark.parametrize(
    ("sound", "broken", "lost", "named"),
    [
        ("port = 9100", "port = 91 00", {"port"}, "web.port is not valid TOML, at line 3"),
        ("port = 9100", "port = 70000", {"port"}, "from 0 to 65535"),
        ("port = 9100", "port = 9100\n<<<<<<<", set(), "what follows line 3"),
        ("[notify]", "[notify", set(), "line 5"),
        ("max_steps = 8", "made-up-pasted", set(), "messenger: line 20"),
        ("[filter]", "[web]", {"hide_after"}, "line 10 is there twice"),
        ('["staff1", "staff2"]', '["staff1", "staff2"', {"allow"}, "allowed_sender_ids"),
        (
            '"https://gateway.example/v1"',
            "https://x",
            {"provider", "base_url", "api_key", "model", "auth_style"},
            "url",
        ),
    ],
)
def test_one_broken_table_costs_only_what_is_broken(old, sound, broken, lost, named):
    clean = found_in(path := old / "config.toml")
    path.write_text(path.read_text("utf-8").replace(sound, broken), "utf-8")
    found = found_in(path)
    assert found.settings.items() <= clean.settings.items()
    assert {key[-1] for key in clean.settings.keys() - found.settings.keys()} == lost
    assert said(found.report.unreadable, named)
    assert "made-up" not in found.report.text()


@pytest.mark.slow
def test_no_damage_crashes_it_or_shows_a_secret(old):
    chance = random.Random(5)
    odd = ["null", "[]", "{}", "[[1]]", "true", "-1", "1e999", '""', '"\\u0000"', "", "[", "nan", "{a=1}"]
    for path in sorted(old.iterdir()):
        lines = path.read_text("utf-8").split("\n")
        for _ in range(40):
            at, damaged = chance.randrange(len(lines)), list(lines)
            key, sign, _ = lines[at].partition(" = " if path.suffix == ".toml" else ": ")
            damaged[at] = key + sign + chance.choice(odd) + "," * lines[at].endswith(",")
            path.write_text("\n".join(damaged), "utf-8")
            assert "made-up" not in bring(path, dry_run=True)[1].text()


@pytest.mark.parametrize(
    ("theirs", "gate", "allowed"),
    [
        ("", "", ()),
        ('allow_from = "*"', "allowed_sender_ids = []", ()),
        ('allow_from = "1, 2"', "", ("1", "2")),
        ('allow_from = "1,2"', 'allowed_sender_ids = [2, "3"]', ("2",)),
        ('allow_from = "1,2"', "allowed_sender_ids = [2", ()),
    ],
)
def test_only_senders_who_passed_both_lists(theirs, gate, allowed):
    config, report = bring_file("config.toml", bot("telegram", f'token = "t"\n{theirs}', gate))
    assert (config.chat["telegram"].allow, bool(report.unsafe)) == (allowed, not allowed)


def test_platforms_that_need_care():
    text = bot("lark", 'app_id = "a"\napp_secret = "s"') + bot("discord", 'token = "${T}"') + bot("wecom", 'a = "b"')
    config, report = bring_file("config.toml", text + bot("dingtalk", 'client_id = ""') + '[messenger]\nmodel = "m"')
    assert (list(config.chat), config.messenger.model) == (["feishu", "discord"], None)
    assert config.chat["feishu"].api_url == "https://open.larksuite.com"
    assert (config.chat["discord"].enabled, config.chat["discord"].token) == (False, None)
    assert said(report.unsafe, "bridge add wecom")


def test_a_project_that_led_straight_to_an_agent(home):
    agent = f'[projects.agent]\ntype = "qoder"\noptions = {{mode = "yolo", work_dir = {json.dumps(str(home))}}}'
    config, report = bring_file("config.toml", f"[[projects]]\n{agent}")
    assert (config.control.workspaces, config.agents) == ((str(home),), {})
    assert said(report.unsafe, "full access")


def test_the_old_form_of_dsh(home):
    control = {"workspaces": ["w"], "dshCommand": "node", "dshArgs": ["dsh.js"], "patch": "p.json", "maxSessions": 99}
    config = bring_file("control.json", control)[0]
    assert (config.control.workspaces, config.control.max_sessions) == ((str(home / "w"),), 32)
    assert config.agents["dsh"].command == ("node", "dsh.js", "--profile", "acp")
    assert config.agents["dsh"].patch == str(home / "p.json")


@pytest.mark.parametrize(
    ("name", "harness"),
    [
        ("dsh", {"presets": [{"id": "go", "env": {"DSH_PERMISSION_MODE": "danger-full-access"}}]}),
        ("dsh", {"presets": [{"id": "read-only", "env": {"DSH_PERMISSION_MODE": "danger-full-access"}}]}),
        ("claude", {"command": "x", "presets": [{"id": "default", "mode": "bypassPermissions"}, {"id": "b"}]}),
        ("other", {"command": "x", "presets": [{"id": "go", "danger": True}]}),
        ("other", {"command": "x", "presets": [{"id": "go", "config": {"configId": "mode", "value": "yolo"}}]}),
    ],
)
def test_no_agent_starts_with_full_access(name, harness):
    config = bring_file("control.json", {"harnesses": {name: harness}})[0]
    sources = {one: source_type(one)(Surroundings.real()) for one in ("dsh", "claude")}
    agent = agents_of(sources, config.agents)[name]
    assert "bypass" not in (agent.preset(None).tier, agent.presets[0].tier)


@pytest.mark.parametrize(("named", "wanted"), [("DSH", "dsh"), ("broken", None), ("other", None)])
def test_the_default_harness_comes_only_with_its_agent(named, wanted):
    old = {"defaultHarness": named, "harnesses": {"dsh": {}, "broken": {"kind": "acp"}}}
    assert bring_file("control.json", old)[0].control.agent == wanted

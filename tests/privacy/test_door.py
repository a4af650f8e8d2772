import copy
import json
import random
import threading
from typing import Annotated, Literal

import msgspec
import pytest

from tailtower.config.schema import Privacy
from tailtower.model.actions import Receipt
from tailtower.model.events import Call, Change, Event, Notice, Reply, Result, Usage
from tailtower.model.requests import Request
from tailtower.model.session import Attention, EventPage, JobOutput, Place, Session
from tailtower.model.status import RecentAction, Status
from tailtower.model.steering import Launchpad, Models, Screen
from tailtower.model.text import Clip, Id, NotOnStream, Verbatim
from tailtower.model.updates import NewEvent, Numbered, Update
from tailtower.privacy.copier import DROPPED, MAX_ITEMS, TOO_DEEP
from tailtower.privacy.door import Door, DoorShutError
from tailtower.privacy.redactor import Redactor
from tailtower.privacy.rule import compiled
from tests.privacy.fakes import fill

KEY = fill("ghp_<a36>")
BLOT = "▓" * len(KEY)

OF_CONTROL = (Launchpad, Models, Receipt, Request, Screen)


def door(level="stream", secrets=(), **settings):
    return Door(level, Privacy(**settings), secrets)


def result(target, output, action="command", **fields):
    return Result(call=None, tool="tool", action=action, target=target, output=output, **fields)


def planted(info, marks=(), within=()):
    """A value of the type, with a key in each string that is not a protocol value."""
    types = msgspec.inspect
    match info:
        case types.StrType():
            return "id" if Verbatim() in marks else f"see {KEY}"
        case types.LiteralType():
            return info.values[0]
        case types.UnionType():
            return planted(info.types[0], marks, within)
        case types.ListType() | types.VarTupleType():
            return [planted(info.item_type, marks)]
        case types.DictType(key_type=types.LiteralType()):
            return {planted(info.key_type): planted(info.value_type)}
        case types.DictType():
            return {KEY: [KEY, {"deep": KEY}]}
        case types.StructType() if within.count(info.cls) > 1:
            return None
        case types.StructType():
            hints = {field.name: repr(field.type) for field in msgspec.structs.fields(info.cls)}
            marked = {name: [Verbatim()] * ("Verbatim" in hint) for name, hint in hints.items()}
            return info.cls(
                **{field.name: planted(field.type, marked[field.name], (*within, info.cls)) for field in info.fields}
            )
    return 1


@pytest.mark.parametrize("kind", [*Event.__args__, *Update.__args__, Session, Place, JobOutput, *OF_CONTROL])
@pytest.mark.parametrize("level", ["stream", "secrets"])
def test_no_field_of_any_shared_type_lets_a_key_through(kind, level):
    value = planted(msgspec.inspect.type_info(kind))
    before = copy.deepcopy(value)
    shown = door(level).show(value)
    assert type(shown) is kind
    assert KEY[4:12] not in msgspec.json.encode(shown).decode()
    assert value == before


class Later(msgspec.Struct):
    ids: list[Id] | None
    by_id: dict[Id, str]
    either: Id | list[str]
    word: Literal["ghp"]
    notes: list[Annotated[str, Clip(10)]]
    private: Annotated[list[str], NotOnStream()] = []


def test_a_new_type_is_treated_by_its_marks():
    later = Later([KEY], {KEY: KEY}, [KEY], "ghp", ["a long, plain note"], ["x"])
    assert door().show(later) == Later([KEY], {KEY: BLOT}, [BLOT], "ghp", ["a long, p…"], [])
    assert door("secrets").show(later, whole=True).private == ["x"]


def test_a_named_tuple_keeps_its_type():
    shown = door().show(Numbered("1", NewEvent("s", Reply(KEY))))
    assert shown == Numbered("1", NewEvent("s", Reply(BLOT)))


def test_level_off_clips_and_drops_internal_fields_but_does_not_mask():
    reply, usage = door("off").show([Reply(KEY + " more" * 9000), Usage(reply="r1")])
    assert (reply.text[:40], len(reply.text), reply.clipped, usage.reply) == (KEY, 8000, True, "")


def test_an_event_says_when_anything_in_it_was_cut():
    long = Call("Edit", "edit", changes=(Change("a.py", diff="+x\n" * 9000),))
    page = door().show(EventPage([long, Reply("short")], more=False))
    assert [event.clipped for event in page.events] == [True, False]
    assert door().show(long, whole=True) == long


def test_a_value_is_seen_with_its_key():
    given = {
        "password": "sunshine",
        "db": {"passcode": 123456, "port": 5432, "credentials": ["a", {"b": "c"}]},
        "env": [{"name": "API_TOKEN", "value": "abc"}],
        "max_tokens": 4096,
        "key": "Enter",
    }
    assert door().show(Call("t", "other", input=given)).input == {
        "password": "▓" * 8,
        "db": {"passcode": "▓" * 6, "port": 5432, "credentials": ["▓", {"b": "▓"}]},
        "env": [{"name": "API_TOKEN", "value": "▓▓▓"}],
        "max_tokens": 4096,
        "key": "Enter",
    }


def test_keys_that_mask_alike_stay_apart():
    assert list(door().show({"/home/ann": 1, "/home/bob": 2}).values()) == [1, 2]


def test_depth_and_breadth_are_bounded():
    deep = KEY
    for _ in range(5000):
        deep = [deep]
    shown = door().show(Call("t", "other", input={"deep": deep, "wide": list(range(5000))}))
    assert TOO_DEEP in json.dumps(shown.input)
    assert (len(shown.input["wide"]), shown.clipped) == (MAX_ITEMS, True)


@pytest.mark.parametrize(
    ("action", "target"),
    [
        ("read", "/w/.env"),
        ("read", r"C:\w\.ENV.production"),
        ("read", "/w/.ssh/id_work"),
        ("read", "/w/tls/site.pem"),
        ("command", "cd api && cat .env | sort"),
        ("command", "grep -n REGION config/prod.env"),
        ("command", "tail -n 3 ~/.ssh/id_ed25519"),
        ("command", "cat .env*"),
        ("command", "grep -E 'A|B' 2>/dev/null .env"),
        ("command", "git show HEAD:.env"),
        ("command", "cat .env.example .env"),
        ("command", "python -c \"print(open('.env').read())\""),
        ("command", "gh auth token"),
        ("command", "echo $DB_PASSWORD"),
    ],
)
def test_the_contents_of_a_secret_file_go_whole(action, target):
    assert door("secrets").show(result(target, "REGION=north\n# hi", action)).output == "▓" * 12 + "\n" + "▓" * 4


@pytest.mark.parametrize(
    ("action", "target"),
    [
        ("read", "/w/.env.example"),
        ("read", "/w/id_generator.py"),
        ("read", "/w/.ssh/id_rsa.pub"),
        ("command", "source .env && npm test"),
        ("command", "ssh -i site.pem host uptime"),
        ("command", "env CI=1 make"),
        ("command", "set -e; python -m venv env"),
        ("command", "grep -rn process.env src"),
        ("command", "grep -n 'item.key' src/app.js"),
        ("command", "git commit -m 'export'"),
    ],
)
def test_other_output_stays(action, target):
    assert door().show(result(target, "REGION=north", action)).output == "REGION=north"


@pytest.mark.parametrize("command", ["env", "printenv | sort", "cd x && set", "bash -c 'export -p'", "gci Env:"])
def test_an_environment_dump_keeps_its_names(command):
    assert door().show(result(command, "REGION=north\nsecond line")).output == "REGION=▓▓▓▓▓\n" + "▓" * 11


def test_a_change_a_job_and_a_search_are_seen_with_their_file():
    call = door().show(Call("Write", "edit", "/w/.env", changes=(Change("/w/.env", diff="@@ -0,0 +1 @@\n+A=b"),)))
    assert (call.target, call.changes[0].diff) == ("/w/.env", "@@ -0,0 +1 @@\n+▓▓▓")
    assert door().show(JobOutput("/w/out.pem", "abc")).text == "▓▓▓"
    hits = door().show(result("A", "api/.env:2:A=b\napp.py:3:A = 1\n7:A=b", "search")).output
    assert hits == "api/.env:2:▓▓▓\napp.py:3:A = 1\n7:A=▓"


@pytest.mark.parametrize("level", ["stream", "secrets"])
def test_on_a_stream_a_wait_shows_kind_and_tool_only(level):
    recent = [RecentAction("1", "Bash", "command", "ls", 0, "ok"), RecentAction("2", "Bash", "command", "rm -r x", 1)]
    session = planted(msgspec.inspect.type_info(Session))
    session.attention = Attention(
        kind="permission", tool="Bash", certainty="sure", via="log", since=1, detail="rm -r x"
    )
    session.status = Status(mark="!", doing="needs_you", attention="permission", target="rm -r x", recent=recent)
    shown = door(level).show(session)
    assert (b"rm -r" in msgspec.json.encode(shown)) == (level == "secrets")
    assert shown.status.recent[0].target == "ls"
    assert level == "secrets" or shown.status.line == "! Needs permission: Bash"


def test_the_status_line_is_cut_from_the_masked_target():
    status = door().show(Status(mark="●", doing="call", action="command", target="x" * 45 + f" {KEY}"))
    assert status.line.endswith("x " + "▓" * 13 + "…")


def test_an_event_that_cannot_be_masked_gives_way_to_a_notice():
    page = EventPage([Call("t", "other", input={"x": object()}, id="c", seq=4), Reply("fine")], more=False)
    assert door().show(page).events == [Notice(DROPPED, id="c", seq=4), Reply("fine")]


def test_any_other_failure_shuts_the_door_without_quoting_the_text(monkeypatch):
    def fail(self, text, also=None):
        raise ValueError(text)

    monkeypatch.setattr(Redactor, "mask", fail)
    for attempt in (lambda: door().show([Place("s", "S", KEY, True)]), lambda: door().mask(KEY)):
        with pytest.raises(DoorShutError) as raised:
            attempt()
        assert KEY not in str(raised.value)


@pytest.mark.parametrize("pattern", ["(falcon", "falcon(?=x)", r"(falcon)\1"])
def test_a_bad_pattern_shuts_the_door(pattern):
    shut = door(patterns=("ok", "fine", pattern))
    assert "privacy.patterns has a pattern, number 3," in shut.problem
    assert "falcon" not in shut.problem
    for attempt in (shut.show, shut.mask):
        with pytest.raises(DoorShutError, match="number 3"):
            attempt("text")
    assert door("off", patterns=(pattern,)).show("text") == "text"


@pytest.mark.parametrize(
    ("settings", "text", "expected"),
    [
        ({"literals": ("Big Bird", "")}, "BIG bird, Big%20Bird", "▓▓▓▓▓▓▓▓, ▓▓▓▓▓▓▓▓▓▓"),
        ({"literals": ("猎鹰", "a.c")}, r"是猎鹰 \u730e\u9e70 abc", "是▓▓ " + "▓" * 12 + " abc"),
        ({"patterns": (r"AC-\d+", r"^\p{Han}+$", "q*")}, "AC-12\n猎鹰\n\ud83d", "▓▓▓▓▓\n▓▓\n\ud83d"),
        ({"patterns": (r"(?s)<x>.*?</x>",)}, "<x>" + "a" * 20000 + "</x>b", "▓" * 20007 + "b"),
        ({"secrets": ('p"w\\d',)}, r'p"w\d "p\"w\\d"', '▓▓▓▓▓ "▓▓▓▓▓▓▓"'),
        ({"private_folders": ("/mnt/acme",)}, r"/mnt/acme/a.txt \\mnt\\acme /mnt/acmes",
         "▓" * 15 + " " + "▓" * 11 + " /mnt/acmes"),
        ({"private_folders": ("~/acme",)}, "cd ~/acme", "cd ▓▓▓▓▓▓"),
        ({"private_folders": ("~/acme",)}, "acme", "▓▓▓▓"),
        ({}, "on devbox: npm run dev >/dev/null", "on ▓▓▓▓▓▓: npm run dev >/dev/null"),
        ({}, "-rw-r--r-- 1 dev dev 5 dev.txt", "-rw-r--r-- 1 ▓▓▓ ▓▓▓ 5 dev.txt"),
        ({}, "ssh dev@devbox ls /home/dev", "ssh ▓▓▓@▓▓▓▓▓▓ ls /home/▓▓▓"),
    ],
    ids=range(11),
)  # fmt: skip
def test_what_the_user_and_the_machine_name(settings, text, expected):
    assert door(**settings).mask(text) == expected


def test_an_uncommon_user_name_is_hidden_anywhere(monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: "kim.lee")
    assert door().mask("by Kim.Lee in -home-kim-lee-shop") == "by ▓▓▓▓▓▓▓ in -home-▓▓▓▓▓▓▓-shop"


def test_a_key_split_by_colour_codes_is_hidden_and_the_codes_stay():
    assert door().mask(f"\x1b[31m{KEY[:4]}\x1b[0m{KEY[4:]}") == f"\x1b[31m▓▓▓▓\x1b[0m{BLOT[4:]}"


def test_any_text_keeps_its_length_and_changes_only_into_masks():
    rng, stream = random.Random(3), door(patterns=(r"x\C",))
    bits = [
        KEY,
        "password",
        "=",
        ": ",
        '"',
        "\\",
        "\\n",
        "\n",
        "\r\n",
        "\x1b[0m",
        "密码",
        "é",
        "\ud83d",
        "\udc80",
        "x",
        " ",
    ]
    bits += ["/home/", "@", "1.2.3.4", "::", ".env", "$ cat ", "PATH=", "<", ">", "%2F", "\0", fill("<begin>"), "a1B2"]
    for _ in range(3000):
        text = "".join(rng.choices(bits, k=rng.randrange(1, 14)))
        assert all(new in (old, "▓") for old, new in zip(text, stream.mask(text), strict=True))


def test_warming_up_compiles_the_rules_and_changes_no_answer_beside_it():
    compiled.cache_clear()
    warming, text = door(secrets=("a-made-up-token",)), f"a-made-up-token {KEY} stays"
    warming.prime()
    thread = threading.Thread(target=warming.warm_up)
    thread.start()
    answers = {warming.mask(text)}
    while thread.is_alive():
        answers.add(warming.show(Reply(text * 9)).text[: len(text)])
        thread.join(0.005)
    assert answers == {f"{'▓' * 15} {BLOT} stays"}
    before = compiled.cache_info().currsize
    assert "▓" in warming.mask("password=x7Kq2mzp at 10.1.2.3 in /home/ann")
    assert compiled.cache_info().currsize == before


def test_a_shut_door_stays_shut_after_warming_up():
    shut = door(patterns=("(",))
    shut.prime()
    shut.warm_up()
    with pytest.raises(DoorShutError):
        shut.mask("text")

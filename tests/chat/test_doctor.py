import json

import pytest

from tests.support import fakes
from tests.support.server import run, wait_until

pytestmark = pytest.mark.server


def findings():
    done = run("doctor", "--json", check=False)
    found = next(section["findings"] for section in json.loads(done.stdout) if section["name"] == "Chat")
    assert all(bool(one["remedy"]) == (one["level"] != "ok") for one in found)
    return done.returncode, [f"{one['level']}: {one['text']}" for one in found]


@pytest.fixture(autouse=True)
def any_free_port(monkeypatch, home):
    monkeypatch.setenv("PORT", "0")


def test_with_no_server_it_tries_each_link_and_takes_no_message(home, phone):
    fakes.configure(home, more=f"{phone.config(allow=[])}[chat.slack]\nenabled = false")
    status, (link, *rest) = findings()
    assert (status, phone.connections, link.startswith("ok: telegram: answers as ")) == (0, 0, True)
    assert rest == [
        "warning: telegram: the allow list is empty, so it admits nobody",
        "ok: slack: switched off",
        "warning: Control is off: chat can read, but not approve, send or run",
    ]


def test_what_is_broken_is_a_problem_and_no_key_is_shown(home, phone):
    model = f'[messenger]\nmodel = "m"\nbase_url = "{phone.url}/none"\napi_key = "hush-hush-hush"'
    fakes.configure(home, more=f"{phone.config(token='1:hush-hush')}[chat.cc_connect]\n{model}")
    status, found = findings()
    problems = [one.split(": ")[1] for one in found if one.startswith("problem")]
    assert (status, problems, "hush" in str(found)) == (1, ["telegram", "cc_connect", "Messenger"], False)


def test_a_running_server_is_asked(serve):
    server = serve()
    wait_until(lambda: server.get("/api/chat")["links"][0]["state"] == "up")
    assert findings() == (
        0,
        [f"ok: telegram: up in the tailtower on port {server.port}", "ok: telegram: admits 1 sender"],
    )

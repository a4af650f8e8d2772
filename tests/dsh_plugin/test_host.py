"""The host half, in the current dsh."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from scripts.fetch import DSH
from tailtower.app.running import all_running
from tailtower.demo.claude_log import ClaudeLog
from tests.rig.dsh import DshWeb
from tests.rig.dsh.page import install_plugin
from tests.rig.processes import is_alive
from tests.support.desktop import Desktop
from tests.support.server import Served

pytestmark = pytest.mark.agents
KEY = "ghp_" + "k3Vq9ZtB7wLm2XcR8nYd4HsJ6fGa1PeU5oTi"


def ask(agent, session=None, after="", method="GET", **headers):
    parameters = {"session": agent.native_id if session is None else session, "after": after}
    url = f"{agent.address}/tailtower/status"
    return httpx.request(method, url, params=parameters, headers=headers, trust_env=False, timeout=40)


def wait_for_pill(agent, words):
    return agent.rig.until(lambda: words in (answer := ask(agent)).text and answer, lambda: ask(agent).text)


def feeds(agent):
    return [child for child in agent.process.children() if is_alive(child) and "dsh-plugin" in child.cmdline()]


def test_the_route_gives_one_sessions_masked_status_to_its_own_page(rig):
    rig.stop_server()
    install_plugin(rig, DSH)
    agent, deploy = DshWeb(rig), rig.slow_command("deploy")
    wait_for_pill(agent, "tailtower is offline")
    assert all_running() == []

    rig.server = Served("--redact", "off")
    agent.prompt("Deploy it")
    thinking = wait_for_pill(agent, "Thinking").json()
    with ThreadPoolExecutor() as pool:
        held = pool.submit(ask, agent, after=thinking["version"])
        claude = ClaudeLog(rig.home, "/work/other", seed=1)
        claude.prompt("Another agent's work")
        rig.server.wait_for(id=claude.id, state="working")
        assert not held.done()
        # The key straddles the place where a target is clipped.
        agent.reply(agent.tools.run(f"{deploy.command} {KEY} {rig.server.token} {'x ' * 22}{KEY}"))
        assert held.result().json()["version"] != thinking["version"]
    answer = wait_for_pill(agent, "Run: bin/deploy")
    assert KEY in json.dumps(agent.session()["status"])
    assert KEY[4:10] not in answer.text
    assert rig.server.token[3:12] not in answer.text

    port = agent.address.rpartition(":")[2]
    assert ask(agent, Origin=agent.address).status_code == 200
    assert ask(agent, Host=f"localhost:{port}").status_code == 200
    for headers in (
        {"Host": f"rebound.example:{port}"},
        {"Host": "localhost.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert ask(agent, **headers).status_code == 403, headers
    assert ask(agent, method="POST").status_code == 405
    rig.server.client.post(f"/api/sessions/{agent.id}/nickname", json={"nickname": "mine"}).raise_for_status()
    for name in ("", agent.native_id[:-1], "mine", claude.id, "__proto__", [agent.native_id] * 2):
        assert ask(agent, name).status_code == 400, name
    for stranger in (claude.native_id, str(uuid.uuid4())):
        assert ask(agent, stranger).json()["pills"] is None

    (feed,) = feeds(agent)
    feed.kill()
    rig.until(lambda: ask(agent).json()["broken"], "the host half to miss its feed")
    wait_for_pill(agent, "Run: bin/deploy")
    (feed,) = feeds(agent)
    agent.kill()
    rig.until(lambda: not is_alive(feed), "the feed to end with dsh")


@pytest.mark.parametrize("setting", ["start_server", "start_hud"])
def test_a_setting_starts_tailtower_and_a_projects_variables_do_not_reach_it(rig, setting):
    rig.stop_server()
    rig.write_config(f"[server]\nport = 0\n[pill]\n{setting} = true\n")
    (rig.workspace / ".env").write_text("TAILTOWER_SERVER_REDACT=off\n")
    install_plugin(rig, DSH)
    with Desktop(rig.folder) as desktop:
        agent = DshWeb(rig, **desktop.env)
        agent.prompt("Say hello")
        wait_for_pill(agent, "Thinking")
        (running,) = all_running()
        server = psutil.Process(running.pid)
        assert "TAILTOWER_SERVER_REDACT" not in server.environ()
        huds = [child for child in agent.process.children(recursive=True) if "hud" in child.cmdline()]
        assert len(huds) == (setting == "start_hud")
        if huds:
            desktop.card("1 working")

        agent.quit()
        rig.until(lambda: not any(map(is_alive, huds)), "the HUD to end with dsh")
        assert is_alive(server)

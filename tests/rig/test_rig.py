"""The rig's own promises, which no scenario would notice being broken."""

import sys
from unittest.mock import Mock

import httpx
import pytest

from tests.rig.matching import Has, Line, differences
from tests.rig.processes import is_alive
from tests.rig.script import Reply
from tests.rig.stage import Rig

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the rig needs a Unix system")


def test_the_orphan_of_a_killed_process_is_ended_too():
    rig = Rig()
    forever = rig.slow_command("forever")
    shell = rig.family.start(["sh", "-c", f"{forever.command} & wait"], cwd=rig.workspace, env=rig.environment)
    forever.wait_until_running()
    rig.family.count_in_descendants()
    shell.kill()
    shell.wait()
    orphans = [member for member in rig.family.members if is_alive(member)]

    rig.family.close()

    assert orphans
    rig.until(lambda: not any(map(is_alive, orphans)), "the orphans to end")
    rig.close()


def test_a_server_that_will_not_stop_leaves_no_agent_running():
    rig = Rig()
    agent = rig.family.start(["sleep", "60"], env=rig.environment)
    rig.server = Mock(**{"stop.side_effect": TimeoutError})
    with pytest.raises(TimeoutError):
        rig.close()
    assert agent.poll() is not None


def test_a_request_for_another_host_is_not_forwarded_and_fails_the_scenario():
    rig = Rig()
    assert httpx.get("http://example.invalid/", proxy=rig.environment["HTTP_PROXY"]).status_code == 404
    with pytest.raises(AssertionError, match=r"example\.invalid"):
        rig.close()


def test_a_request_goes_to_the_script_whose_cue_stands_last():
    rig = Rig()
    for cue in ("origin", "fork"):
        script = rig.model.new_script()
        script.cues.append(cue)
        script.add(Reply(f"for the {cue}"))

    def ask(*prompts):
        body = {"model": "any", "messages": [{"role": "user", "content": prompt} for prompt in prompts]}
        return httpx.post(f"{rig.model.url}/v1/messages", json=body).text

    assert "for the fork" in ask("origin", "fork")
    assert "for the origin" in ask("fork", "origin")
    rig.close()


def test_differences_name_each_field_that_is_wrong_or_missing():
    actual = {"status": {"line": "● Run: sleep 1:00 · 0:07"}, "jobs": [1, 2], "title": "A shop", "more": 1}
    assert not list(differences(actual, {"status": {"line": Line("● Run: sleep 1:00 · m:ss")}, "title": Has("shop")}))
    assert list(differences(actual, {"jobs": [1], "title": Has("cart"), "pid": None})) == [
        ".jobs is [1, 2], not [1]",
        ".title is 'A shop', not Has('cart')",
        ".pid is '(no such field)', not None",
    ]

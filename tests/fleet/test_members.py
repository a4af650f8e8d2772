import pytest

from tailtower.demo.claude_log import ClaudeLog
from tests.support.fleet import Nats, configure_member, member, wait_for_members

pytestmark = pytest.mark.server


def test_a_session_is_followed_from_another_member_across_a_restart_of_nats(tmp_path):
    with Nats(tmp_path / "nats") as nats:
        laptop, cloud = (configure_member(tmp_path / name, name, nats.url) for name in ("laptop", "cloud"))
        log = ClaudeLog(cloud, "/work/shop")
        log.prompt("Build it")
        there = f"{log.id}@cloud"
        with member(laptop) as here, member(cloud):
            wait_for_members(here, "cloud")
            here.wait_for(id=there, host="cloud", state="working")
            with here.stream(there) as stream:
                stream.next()
                log.prompt("And test it")
                assert stream.until(lambda one: one["type"] == "event")[-1]["session"] == there

            nats.kill()
            here.wait_for(id=there, state="finished", reason="unreachable")
            log.end("Built.")
            nats.start()
            here.wait_for(id=there, state="ready")
            assert [one["text"] for one in here.events(there) if one["kind"] == "reply"] == ["Built."]

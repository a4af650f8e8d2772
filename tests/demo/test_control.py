import pytest

from tests.support.server import Served

pytestmark = pytest.mark.server


def test_the_demos_request_can_be_approved_and_its_process_cannot_be_touched():
    with Served("--allow-control", "--no-stream-mode", command="demo") as server:
        waiting = server.wait_for(title="Speed up overdue invoices")
        assert waiting["steering"]["can"] == []
        for kind, fields in (("end", {}), ("takeover", {"force": True}), ("send", {"text": "Hello"})):
            assert server.act(kind, 409, session=waiting["id"], **fields)["obstacle"] == "demo"
        assert server.act("run", 409, workspace="/")["obstacle"] == "demo"

        request = server.request_of(waiting["id"])
        assert request["command"] == "alembic -x db=staging upgrade head"
        server.act("approve", session=waiting["id"], request=request["id"])
        server.wait_for(id=waiting["id"], state="working")
        assert server.act("approve", 409, session=waiting["id"], request=request["id"])["obstacle"] == "request_gone"

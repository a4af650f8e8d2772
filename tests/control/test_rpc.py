import asyncio

import pytest

from tailtower.control.owned.rpc import NO_SUCH_METHOD, Peer, RpcError


class Agent:
    """The other end of a peer's pipe."""

    def __init__(self):
        self.said, self.got, self.events = asyncio.Queue(), asyncio.Queue(), []
        self.receive, self.send = self.said.get, self.got.put
        self.peer = Peer(self, lambda method, _: self.events.append(method), self.answer)

    def say(self, **message):
        self.said.put_nowait(message)

    async def answer(self, method, parameters):
        self.events.append(method)
        if method == "unknown":
            raise RpcError(NO_SUCH_METHOD, "Method not found")
        if method == "wait":
            try:
                await asyncio.Event().wait()
            finally:
                self.events.append("let go")
        return {"echo": parameters["text"]}

    async def ask(self):
        task = asyncio.create_task(self.peer.request("ask", {}))
        return task, (await self.got.get())["id"]

    async def close(self):
        self.said.put_nowait(None)


def play(scenario):
    async def run():
        agent = Agent()
        await asyncio.wait_for(scenario(agent), 20)
        await agent.peer.close()
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(run())


def test_each_response_finds_its_request_after_the_notices_before_it():
    async def scenario(agent):
        (first, one), (second, two) = await agent.ask(), await agent.ask()
        for stray in (True, "1", 1.0, [1], {}, None, 99):
            agent.say(id=stray, result={"n": "stray"})
        agent.say(method="update")
        agent.say(id=two, result={"n": 2})
        assert (await second, agent.events) == ({"n": 2}, ["update"])
        agent.say(id=one, result=None)
        assert await first == {}

    play(scenario)


@pytest.mark.parametrize(
    ("error", "text"),
    [
        ({"code": 1, "message": "Short", "data": {"details": "Long"}}, "Long"),
        ({"code": 1, "message": "Short", "data": [1]}, "Short"),
        ("odd", "no reason given"),
    ],
)
def test_an_error_says_the_most_that_is_known(error, text):
    async def scenario(agent):
        task, number = await agent.ask()
        agent.say(id=number, error=error)
        with pytest.raises(RpcError, match=text):
            await task

    play(scenario)


def test_every_request_is_answered_even_if_it_fails_or_is_withdrawn():
    async def scenario(agent):
        agent.say(id="a", method="wait")
        agent.say(id=0, method="echo", params={"text": "hi"})
        assert await agent.got.get() == {"jsonrpc": "2.0", "id": 0, "result": {"echo": "hi"}}
        agent.say(id=1, method="unknown")
        agent.say(id=2, method="echo", params="no object")
        agent.say(method="$/cancel_request", params={"requestId": "a"})
        answers = [await agent.got.get() for _ in range(3)]
        assert {one["id"]: one["error"]["code"] for one in answers} == {1: -32601, 2: -32603, "a": -32800}
        assert "let go" in agent.events

    play(scenario)


def test_a_request_that_is_given_up_is_withdrawn():
    async def scenario(agent):
        task, number = await agent.ask()
        task.cancel()
        withdrawal = await agent.got.get()
        assert (withdrawal["method"], withdrawal["params"]) == ("$/cancel_request", {"requestId": number})

    play(scenario)


def test_the_end_fails_what_waits_and_closing_lets_handlers_go():
    async def scenario(agent):
        task, _ = await agent.ask()
        agent.say(id=1, method="wait")
        await agent.close()
        for late in (task, agent.peer.request("ask", {}), agent.peer.notify("tell", {})):
            with pytest.raises(ConnectionError):
                await late
        await agent.peer.close()
        assert (agent.events, agent.got.empty()) == (["wait", "let go"], True)

    play(scenario)

"""One session: what the model says in it, and what tailtower must say about it."""

import json
import time

from tests.rig.matching import Line, differences, matches
from tests.rig.script import TOKEN_KINDS, Reply


class Conversation:
    """`tokens` is what the agent's log must add up to once every reply scripted so far has been given."""

    def __init__(self, rig, agent):
        self.rig = rig
        self.agent = agent
        self.script = rig.model.new_script()
        self.tokens = dict.fromkeys(TOKEN_KINDS, 0)
        self.last_seen = None
        rig.conversations.append(self)

    @property
    def id(self):
        return f"{self.agent.source}:{self.native_id}"

    def reply(self, *parts, logged=True, **options):
        """Scripts the next reply from text and calls. `logged` is false for one that the agent keeps no usage of."""
        text = " ".join(part for part in parts if isinstance(part, str))
        reply = Reply(text, tuple(part for part in parts if not isinstance(part, str)), **options)
        reply.tokens.update(dict.fromkeys(self.agent.unreported_tokens, 0))
        if logged:
            self.count(reply.tokens)
        self.script.add(reply)
        return reply

    def count(self, tokens):
        self.tokens = {kind: self.tokens[kind] + tokens[kind] for kind in TOKEN_KINDS}

    def stall(self, text):
        """Starts a reply that never ends, and returns once the agent has been sent `text`."""
        self.script.stalled.clear()
        reply = self.reply(text, ending="stalled", logged=False)
        self.rig.until(self.script.stalled.is_set, "the agent to ask the model")
        return reply

    def refuse(self, refusal, times=1):
        for _ in range(times):
            self.script.add(refusal)

    def wait_for_request(self):
        """Returns the request with which the agent now waits for the model, once every answer so far is given."""

        def waiting():
            return not self.script.answers and [r for r in self.rig.model.waiting if r in self.script.requests]

        return self.rig.until(waiting, "the agent to ask the model")[-1]

    def subagent(self, task):
        """A subagent, yet to be started by a call that gives it `task`."""
        return Subagent(self, task)

    def expect(self, line=None, **fields):
        """Waits until the session's JSON has these fields and status line, and the script's exact tokens."""
        __tracebackhide__ = True
        wanted = self._wanted(line, fields)
        self.rig.until(lambda: matches(self.session(), wanted), lambda: self._mismatch(wanted))
        return self.last_seen

    def expect_to_stay(self, line=None, seconds=1.5, **fields):
        """As `expect`, and then it must hold at every look for `seconds`: to show that something does not happen."""
        __tracebackhide__ = True
        self.expect(line, **fields)
        wanted, end = self._wanted(line, fields), time.monotonic() + seconds
        while time.monotonic() < end:
            assert matches(self.session(), wanted), f"It did not last: {self._mismatch(wanted)}"
            time.sleep(0.05)

    def expect_events(self, kind, *wanted):
        """Waits until the session's own events of one kind are as many as `wanted`, and have those fields."""
        __tracebackhide__ = True
        self.rig.until(
            lambda: matches(self.events(kind), list(wanted)),
            lambda: "; ".join(differences(self.events(kind), list(wanted), kind)),
        )
        return self.events(kind)

    def expect_job_output(self, job, text):
        __tracebackhide__ = True
        path = f"/jobs/{job['id']}/output"
        self.rig.until(lambda: matches(self.get(path), {"text": text}), lambda: f"{text} in {self.get(path)}")

    def session(self):
        self.last_seen = self.get("")
        return self.last_seen

    def events(self, kind):
        page = self.get("/events?limit=500") or {"events": []}
        own_from = (self.session() or {}).get("inherited_before", 0)
        return [event for event in page["events"] if event["kind"] == kind and event["seq"] >= own_from]

    def get(self, path):
        """The JSON of one of the session's routes, or None while the server does not know it."""
        response = self.rig.server.client.get(f"/api/sessions/{self.id}{path}")
        return None if response.status_code == 404 else response.raise_for_status().json()

    def report(self):
        return [(f"last JSON of {self.id}", json.dumps(self.last_seen, ensure_ascii=False))]

    def _wanted(self, line, fields):
        if line:
            fields["status"] = {**fields.get("status", {}), "line": Line(line)}
        return {"tokens": self.tokens, "unreadable": 0, "unknown": 0, **fields}

    def _mismatch(self, wanted):
        if self.last_seen is None:
            return f"{self.id} to be known"
        return "a session that differs: " + "; ".join(differences(self.last_seen, wanted))


class Subagent(Conversation):
    def __init__(self, parent, task):
        super().__init__(parent.rig, parent.agent)
        self.task = task
        self.script.cues.append(task)

    @property
    def native_id(self):
        """From the agent's request to the model, so that it owes nothing to tailtower."""
        return self.script.requests[0].headers[self.agent.subagent_header] if self.script.requests else None

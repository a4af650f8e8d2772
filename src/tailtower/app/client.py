"""Asking one of this user's running servers."""

import contextlib
import http.client
from typing import TypeVar
from urllib.parse import quote

import msgspec

from tailtower.app.running import Running
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.session import UNFINISHED, Session, SessionList
from tailtower.server.access import COMMAND_AGENT, read_token
from tailtower.server.messages import Failure, SignInCode

T = TypeVar("T")


class Client:
    """With no `token` it has the read token."""

    def __init__(self, running: Running, token: str | None = None) -> None:
        self.running, self._token = running, token or read_token()

    def get(self, path: str, kind: type[T]) -> T:
        return self._call("GET", path, None, kind, 10)

    def post(self, path: str, body: object, kind: type[T], timeout: float | None = 10) -> T:
        return self._call("POST", path, msgspec.json.encode(body), kind, timeout)

    def session(self, session_id: str) -> Session:
        return self.get(f"/api/sessions/{quote(session_id, safe='')}", Session)

    def working_children(self) -> int:
        """How many of its owned sessions are in the middle of a turn."""
        listed = self.get(f"/api/sessions?active_since={UNFINISHED}", SessionList).sessions
        return sum(is_owned_there(one) and one.state in ("working", "needs_you") for one in listed)

    def sign_in_address(self, path: str = "") -> str:
        """With a single-use code, since a browser's command line is visible to other accounts."""
        return f"{self.running.address}/{path}#code={self.post('/api/sign-in-codes', {}, SignInCode).code}"

    def _call(self, method: str, path: str, body: bytes | None, kind: type[T], timeout: float | None) -> T:
        port = self.running.port
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/json",
            "User-Agent": COMMAND_AGENT,
        }
        try:
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)) as connection:
                connection.request(method, path, body, headers)
                answer = connection.getresponse()
                received = answer.read()
            if answer.status == 200:
                return msgspec.json.decode(received, type=kind)
            failure = msgspec.json.decode(received, type=Failure)
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise TailtowerError(f"the tailtower on port {port} does not answer: {error}") from error
        if failure.obstacle:
            raise ObstacleError(failure.obstacle, failure.error)
        raise TailtowerError(f"the tailtower on port {port} refused: {failure.error}")


def is_owned_there(session: Session) -> bool:
    """Whether the server that gave this session is its owner."""
    return session.owned and session.steering is not None and "end" in session.steering.can

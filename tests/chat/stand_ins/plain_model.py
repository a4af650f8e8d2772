"""An OpenAI-compatible model that always says the same, and notes the keys that reach it."""

from aiohttp import web

from tests.chat.stand_ins.base import StandIn


class PlainModel(StandIn):
    def __init__(self, words="OK"):
        super().__init__()
        self.words, self.keys = words, []

    def routes(self):
        return [web.post("/chat/completions", self._complete)]

    async def _complete(self, request):
        self.keys.append(request.headers.get("Authorization", "").removeprefix("Bearer "))
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": self.words}}
        return web.json_response(
            {"id": "1", "object": "chat.completion", "created": 1, "model": "small", "choices": [choice]}
        )

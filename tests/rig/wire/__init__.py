"""Wire formats of the scripted model.

Each is a module with `PATH` (how its requests' paths end), `heard(body)`, `error(refusal)` and `stream(reply, body)`.
"""

from tests.rig.wire import anthropic, gemini, openai_chat, openai_responses

FORMATS = (anthropic, gemini, gemini.WHOLE, openai_chat, openai_responses)

"""What each platform sends for a stranger. The owner's id stands wherever it does not name the sender."""

import json
from typing import Any

STRANGER, OWNER = "555", "4242"
NOW = 1_798_000_000
Json = dict[str, Any]


def _telegram(text: str, **more: object) -> Json:
    author, answered = {"id": int(STRANGER), "is_bot": False}, {"message_id": 3, "from": {"id": int(OWNER)}}
    said = {"from": author, "chat": {"id": int(OWNER), "type": "private"}, "date": NOW, "reply_to_message": answered}
    return {"update_id": 9, "message": {"text": text, **said, **more}}


def _slack(text: str, **more: object) -> Json:
    event = {"type": "message", "channel": "D1", "channel_type": "im", "user": STRANGER, "ts": f"{NOW}.1"}
    event |= {"text": text, "thread_ts": "1.2", "parent_user_id": OWNER, **more}
    return {"type": "events_api", "envelope_id": "e", "payload": {"event": event}}


def _discord(text: str, **more: object) -> Json:
    said = {"id": "1", "type": 19, "channel_id": "2", "author": {"id": STRANGER}, "mentions": [{"id": OWNER}]}
    said |= {"content": text, "timestamp": "2027-01-02T06:00:00+00:00", "message_reference": {"message_id": "3"}}
    return {"op": 0, "s": 5, "t": "MESSAGE_CREATE", "d": said | more}


def _dingtalk(text: str, **more: object) -> Json:
    said = {"msgId": "m", "conversationId": OWNER, "conversationType": "1", "senderStaffId": STRANGER}
    said |= {"createAt": NOW * 1000, "text": {"content": text}, "senderCorpId": "c", "chatbotCorpId": "c"}
    said |= {"sessionWebhook": "http://127.0.0.1/hook", "sessionWebhookExpiredTime": NOW * 1000, **more}
    return {"headers": {"topic": "/v1.0/im/bot/messages/get", "messageId": "f"}, "data": json.dumps(said)}


def _feishu(text: str, **more: object) -> Json:
    said = {"message_id": "m", "chat_id": OWNER, "chat_type": "p2p", "create_time": f"{NOW}000", "parent_id": "p"}
    said |= {"content": json.dumps({"text": text}), "mentions": [{"key": "@_user_1", "id": {"open_id": OWNER}}]}
    event = {"message": said | more, "sender": {"sender_type": "user", "sender_id": {"open_id": STRANGER}}}
    return {"header": {"event_type": "im.message.receive_v1", "event_id": "e"}, "event": event}


def message(platform: str, text: str) -> Json:
    writers = {"telegram": _telegram, "slack": _slack, "discord": _discord, "dingtalk": _dingtalk, "feishu": _feishu}
    return writers[platform](text)


SAMPLES: dict[str, list[Json]] = {
    "telegram": [
        _telegram("/status@bot"),
        _telegram("yes", forward_from={"id": int(OWNER)}, is_topic_message=True, message_thread_id=4),
        {"update_id": 8, "callback_query": {"id": "q", "data": "no", "from": {"id": int(STRANGER)}, **_telegram("")}},
    ],
    "slack": [
        _slack("<@U1> send <http://a.test|a.test>"),
        _slack("yes", attachments=[{"is_share": True, "author_id": OWNER}]),
        {"type": "hello"},
        {"type": "slash_commands", "envelope_id": "e", "payload": {
            "channel_id": "C1", "user_id": STRANGER, "command": "/ai", "text": "list", "trigger_id": "t"}},
        {"type": "interactive", "envelope_id": "e", "payload": {
            "type": "block_actions", "user": {"id": STRANGER}, "channel": {"id": "D1"}, "message": {"user": OWNER},
            "actions": [{"value": "yes", "action_ts": f"{NOW}.5"}]}},
    ],
    "discord": [
        _discord("<@7> status"),
        _discord("yes", guild_id="9", message_reference={"type": 1}),
        {"op": 10, "d": {"heartbeat_interval": 10**9}},
        {"op": 0, "s": 1, "t": "READY", "d": {"session_id": "s", "user": {"id": "7"}}},
        {"op": 0, "s": 6, "t": "INTERACTION_CREATE", "d": {
            "id": "99", "type": 3, "token": "t", "channel_id": "2", "member": {"user": {"id": STRANGER}},
            "data": {"custom_id": "yes"}, "message": {"author": {"id": OWNER}}}},
    ],
    "dingtalk": [
        _dingtalk("status"),
        _dingtalk("", content={"richText": [{"text": "yes"}]}, atUsers=[{"staffId": OWNER}]),
        {"headers": {"topic": "ping", "messageId": "f"}, "data": '{"opaque": "1"}'},
    ],
    "feishu": [
        _feishu("@_user_1 status"),
        _feishu("", content=json.dumps({"content": [[{"tag": "text", "text": "yes"}, {"user_id": OWNER}]]})),
        {"PingInterval": 120},
        {"header": {"event_type": "card.action.trigger", "event_id": "e"}, "event": {
            "action": {"value": {"says": "yes", "direct": True}}, "operator": {"open_id": STRANGER},
            "context": {"open_chat_id": OWNER}}},
    ],
}  # fmt: skip

"""The stand-ins that the shared suite runs against."""

from tests.chat.stand_ins.dingtalk import DingTalk
from tests.chat.stand_ins.discord import Discord
from tests.chat.stand_ins.feishu import Feishu
from tests.chat.stand_ins.slack import Slack
from tests.chat.stand_ins.telegram import Telegram

STAND_INS = [DingTalk, Feishu, Telegram, Slack, Discord]

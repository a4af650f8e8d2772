"""The stand-ins that the shared suite runs against."""

from tests.chat.stand_ins.discord import Discord
from tests.chat.stand_ins.slack import Slack
from tests.chat.stand_ins.telegram import Telegram

STAND_INS = [Telegram, Slack, Discord]

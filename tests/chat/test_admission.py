import contextlib

import pytest

from tailtower.chat.admission import Admission
from tailtower.chat.channel import Room
from tailtower.config.file import parse_config
from tailtower.store.chat import ChatStore
from tailtower.store.durable import scratch_durable


@pytest.mark.parametrize(
    ("allow", "admitted"), [("", []), ("allow = []", []), ('allow = [""]', []), ('allow = ["7"]', ["7", "7"])]
)
def test_an_empty_list_of_senders_admits_nobody(tmp_path, allow, admitted):
    config = parse_config(f'[chat.telegram]\ngroups = ["-1"]\n{allow}', tmp_path)
    rooms = (Room("telegram", "7", True), Room("telegram", "-1", False))
    with contextlib.closing(scratch_durable()) as database:
        admission = Admission(lambda: config, ChatStore(database))
        asked = [(sender, room) for sender in ("7", "8", "", None) for room in rooms]
        assert [sender for sender, room in asked if admission.standing(sender, room) == "admitted"] == admitted
        assert [target.sender for target in admission.targets()] == admitted[:1]

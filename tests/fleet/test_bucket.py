import asyncio

import pytest

from tailtower.fleet.bucket import Bucket, Watch
from tests.support.secured_fleet import connected, secured_fleet, settings_of

pytestmark = pytest.mark.server


def test_a_large_bucket_is_read_whole_with_a_members_own_rights(tmp_path):
    """It is several times what the server sends before it wants an answer to its flow control."""
    values = {f"desk.session.{slot}": bytes([slot]) * 200_000 for slot in range(100)}

    async def fill_and_look(desk, laptop):
        async with connected(desk) as writer, connected(laptop) as reader:
            bucket = await Bucket.open(writer)
            for key, value in values.items():
                await bucket.put(key, value)
            entries, _ = await Watch(reader, 1).look()
            return {key: entry.value for key, entry in entries.items()}

    with secured_fleet(tmp_path, "desk", "laptop"):
        found = asyncio.run(fill_and_look(settings_of(tmp_path / "desk"), settings_of(tmp_path / "laptop")))
    assert found.keys() == values.keys()
    assert all(found[key] == value for key, value in values.items())

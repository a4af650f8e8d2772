import asyncio
import contextlib
import errno
import shutil
import sys

import pytest

from tailtower.tower.watcher import Watcher
from tests import needs
from tests.support.server import wait_until


@needs.unix
def test_a_folder_that_is_made_again_is_watched_again(tmp_path):
    folder, heard = tmp_path / "logs", set()

    async def scenario():
        with contextlib.closing(Watcher(asyncio.get_running_loop(), heard.add)) as watcher:
            for name in ("first", "second"):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                async with asyncio.timeout(20):
                    while str(folder / name) not in heard:
                        watcher.watch({folder: True})
                        (folder / name).write_text("x")
                        await asyncio.sleep(0.01)
            return watcher.watches(folder)

    assert asyncio.run(scenario())


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is inotify's")
@pytest.mark.parametrize("refused", ["", "new"], ids=["from the start", "for a new folder"])
def test_watches_come_back_once_the_limit_allows(tmp_path, monkeypatch, caplog, refused):
    from watchdog.observers.inotify_c import InotifyFD

    folder, heard, add = tmp_path / "logs", set(), InotifyFD.add_callback
    folder.mkdir()

    def limited(self, path, *rest):
        if path == bytes(folder / refused):
            raise OSError(errno.ENOSPC, "inotify watch limit reached")
        return add(self, path, *rest)

    async def scenario():
        with contextlib.closing(Watcher(asyncio.get_running_loop(), heard.add)) as watcher:
            async with asyncio.timeout(20):
                with monkeypatch.context() as patch:
                    patch.setattr(InotifyFD, "add_callback", limited)
                    watcher.watch({folder: True})
                    (folder / "new").mkdir()
                    await asyncio.to_thread(wait_until, lambda: watcher.has_gaps)
                    watcher.watch({folder: True})
                while str(folder / "new/log") not in heard:
                    watcher.watch({folder: True})
                    (folder / "new/log").write_text("x")
                    await asyncio.sleep(0.01)
            return watcher.has_gaps

    monkeypatch.setattr("tailtower.tower.watcher.RETRY_SECONDS", 0)
    assert not asyncio.run(scenario())
    assert caplog.messages == [f"no file notifications for {folder}, so it is polled: inotify watch limit reached"]

import asyncio
import contextlib
import shutil

from tailtower.tower.watcher import Watcher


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

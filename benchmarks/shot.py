"""How long a full screen takes to mask, and to draw with the start of the renderer's process. Best of five."""

import asyncio
import timeit

from tailtower.chat.shot import drawn
from tailtower.config.schema import Privacy
from tailtower.model.steering import Screen
from tailtower.privacy.door import Door

ROW = "{:3} The quick \x1b[33mbrown\x1b[0m fox jumps over the lazy dog, \x1b[1m中文测试\x1b[0m "


def main() -> None:
    rows = [ROW.format(number) * 2 for number in range(100)]
    screen, door = Screen("\n".join(rows[60:]), 120, 40, "\n".join([*rows[:60], ""])), Door("secrets", Privacy())
    assert asyncio.run(drawn(screen)), "no picture: is a font missing?"
    for name, step in (("mask", lambda: door.show(screen)), ("draw", lambda: asyncio.run(drawn(screen)))):
        print(f"{name}: {min(timeit.repeat(step, number=1, repeat=5)) * 1000:.0f} ms")


if __name__ == "__main__":
    main()

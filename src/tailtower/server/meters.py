"""How busy this machine is. Nothing is sampled unless someone asks."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from typing import Any

from tailtower.server.messages import Gpu, Meters

FRESH_SECONDS = 1
# A CPU share is an average since the last sample, and says little about now if that was long ago.
STALE_SECONDS = 10
FIRST_SAMPLE_SECONDS = 0.2


class Sampler:
    def __init__(self) -> None:
        self._latest: Meters | None = None
        self._taken = float("-inf")
        self._cpu_times: Any = None
        self._has_gpu: bool | None = None
        self._sampling = asyncio.Lock()

    async def latest(self) -> Meters:
        async with self._sampling:
            if self._latest is None or time.monotonic() - self._taken > FRESH_SECONDS:
                self._latest = await asyncio.to_thread(self._sample)
                self._taken = time.monotonic()
            return self._latest

    def _sample(self) -> Meters:
        import psutil

        # Not cpu_percent(): it keeps its last sample for each thread, and this runs on any.
        if time.monotonic() - self._taken > STALE_SECONDS:
            self._cpu_times = psutil.cpu_times()
            time.sleep(FIRST_SAMPLE_SECONDS)
        before, self._cpu_times = self._cpu_times, psutil.cpu_times()
        spent = {name: getattr(self._cpu_times, name) - value for name, value in before._asdict().items()}
        # Guests' time is already part of user time.
        total = sum(seconds for name, seconds in spent.items() if not name.startswith("guest"))
        idle = spent["idle"] + spent.get("iowait", 0)
        memory = psutil.virtual_memory()
        cpu = min(1.0, max(0.0, 1 - idle / total)) if total > 0 else 0.0
        return Meters(round(cpu, 3), memory.total - memory.available, memory.total, list(self._gpus()))

    def _gpus(self) -> Iterator[Gpu]:
        if self._has_gpu is False:
            return
        import pynvml

        with contextlib.suppress(pynvml.NVMLError):
            if self._has_gpu is None:
                self._has_gpu = False
                pynvml.nvmlInit()
                self._has_gpu = True
            for device in map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount())):
                load = None
                with contextlib.suppress(pynvml.NVMLError):  # A partitioned GPU reports no load.
                    load = pynvml.nvmlDeviceGetUtilizationRates(device).gpu / 100
                memory = pynvml.nvmlDeviceGetMemoryInfo(device, version=pynvml.nvmlMemory_v2)
                yield Gpu(pynvml.nvmlDeviceGetName(device), load, memory.used, memory.total)

"""Worker processes, each on a pipe of its own.

The standard pool's workers share one pipe, and it waits for ever if one of them is killed amid an answer.
"""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from functools import partial
from multiprocessing.process import BaseProcess
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Pool(ThreadPoolExecutor):
    """A thread hands each call to an idle worker. A call whose worker dies, or cannot start, is `BrokenExecutor`."""

    def __init__(self, size: int, polite: bool) -> None:
        super().__init__(size)
        self._polite, self._ended = polite, False
        self._workers: list[BaseProcess] = []
        self._starting = threading.Lock()
        # A fork has nothing to import. It is safe only on Linux, and only from a command that runs no loop or thread.
        forks = not polite and sys.platform == "linux" and threading.active_count() == 1
        self._idle = [self._start_worker("fork") for _ in range(size if forks else 0)]

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return super().submit(self._hand_over, partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Calls that are under way are cut off."""
        with self._starting:
            self._ended = True
        for worker in self._workers:
            worker.kill()
        super().shutdown(wait, cancel_futures=cancel_futures)
        threading.Thread(target=self._reap).start()

    def _reap(self) -> None:
        for worker in self._workers:
            worker.join()

    def _hand_over(self, call: Callable[[], T]) -> T:
        try:
            pipe = self._take_worker()
            pipe.send(call)
            answer: T | Exception = pipe.recv()
        except (EOFError, OSError) as error:
            raise BrokenExecutor from error
        self._idle.append(pipe)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _take_worker(self) -> Any:
        try:
            return self._idle.pop()
        except IndexError:
            return self._start_worker("spawn")

    def _start_worker(self, method: str) -> Any:
        context: Any = multiprocessing.get_context(method)
        ours, theirs = context.Pipe()
        with self._starting, theirs:
            if self._ended:
                raise BrokenExecutor
            worker = context.Process(target=_work, args=(theirs, self._polite), daemon=True)
            worker.start()
            self._workers.append(worker)
        return ours


def _work(pipe: Any, polite: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # Reading makes no cycles.
    if polite and hasattr(os, "nice"):
        os.nice(10)  # Live sessions come before history.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, OSError):
        while True:
            pipe.send(_answer(pipe.recv()))


def _answer(call: Callable[[], object]) -> object:
    try:
        return call()
    except Exception as error:
        return error


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

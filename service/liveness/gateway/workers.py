"""Blocking work, off the event loop and behind a bounded queue."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from liveness.errors import Overloaded

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _give_way() -> None:
    """On a busy core, guidance and probes go before this thread. Only Linux sets priority by thread."""
    if sys.platform == "linux":
        os.nice(10)


class Workers:
    def __init__(self, threads: int, queue_size: int, *, urgent: bool = False) -> None:
        self._pool = ThreadPoolExecutor(threads, "check", None if urgent else _give_way)
        self._places = threading.Semaphore(threads + queue_size)

    async def run(self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        """A full queue is refused at once. Cancelled work keeps its place until its thread is done with it."""
        if not self._places.acquire(blocking=False):
            raise Overloaded("The server is at capacity. Try again in a moment.")
        future = self._pool.submit(work, *args, **kwargs)
        future.add_done_callback(lambda _: self._places.release())
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        self._pool.shutdown()

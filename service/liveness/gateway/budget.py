"""One memory budget for all the uploads that a worker holds."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

from liveness.errors import Overloaded, UploadTimeout
from liveness.settings import MEGABYTE, ServerSettings


class UploadBudget:
    def __init__(self, settings: ServerSettings) -> None:
        self._timeout_s = settings.upload_timeout_s
        self._free_bytes = max(settings.upload_memory_mb, 2 * settings.max_clip_mb) * MEGABYTE

    @contextmanager
    def account(self) -> Iterator[Callable[[int], int]]:
        """Gives a function that charges bytes and returns the total. They are freed on leaving."""
        held = 0

        def charge(size: int) -> int:
            nonlocal held
            held += size
            self._free_bytes -= size
            if self._free_bytes < 0:
                raise Overloaded("The server holds too many uploads. Try again in a moment.")
            return held

        try:
            yield charge
        finally:
            self._free_bytes += held

    @asynccontextmanager
    async def deadline(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._timeout_s):
                yield
        except TimeoutError:
            raise UploadTimeout(f"The upload took more than {self._timeout_s:g} s. Send a smaller file.") from None

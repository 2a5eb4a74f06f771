"""One memory budget for all the uploads that a worker holds."""

from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager

from liveness.errors import Overloaded, UploadTimeout
from liveness.gateway.deadline import within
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

    def deadline(self) -> AbstractAsyncContextManager[None]:
        seconds = self._timeout_s
        return within(seconds, UploadTimeout(f"The upload took more than {seconds:g} s. Send a smaller file."))

"""Request bodies, read into memory within limits and never spooled to disk."""

import asyncio
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import asynccontextmanager

from fastapi import Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from liveness.errors import BadRequest, Overloaded, UploadTimeout
from liveness.media.frame import check_size
from liveness.settings import MEGABYTE, ServerSettings

ENVELOPE_BYTES = 4096
"""Room for multipart headers. The decoder holds the file itself to the exact limit."""


class _InMemoryParser(MultiPartParser):
    spool_max_size = sys.maxsize


class Uploads:
    """All the bodies that one worker holds share one memory budget."""

    def __init__(self, settings: ServerSettings) -> None:
        self._timeout_s = settings.upload_timeout_s
        self._free_bytes = max(settings.upload_memory_mb, 2 * settings.max_clip_mb) * MEGABYTE

    @asynccontextmanager
    async def read(self, request: Request, part: str, limit_mb: float) -> AsyncIterator[bytes]:
        """The multipart file named `part`, or else the whole body."""
        held = 0

        def check(size: int) -> None:
            check_size(size - ENVELOPE_BYTES, limit_mb, part)

        async def chunks() -> AsyncGenerator[bytes, None]:
            nonlocal held
            async for chunk in request.stream():
                held += len(chunk)
                self._free_bytes -= len(chunk)
                check(held)
                if self._free_bytes < 0:
                    raise Overloaded("The server holds too many uploads. Try again in a moment.")
                yield chunk

        check(int(request.headers.get("content-length", 0)))
        try:
            yield await self._receive(request, part, chunks)
        finally:
            self._free_bytes += held

    async def _receive(self, request: Request, part: str, chunks: Callable[[], AsyncGenerator[bytes, None]]) -> bytes:
        try:
            async with asyncio.timeout(self._timeout_s):
                if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
                    return await _read_part(
                        _InMemoryParser(request.headers, chunks(), max_files=4, max_fields=16), part
                    )
                return b"".join([chunk async for chunk in chunks()])
        except TimeoutError:
            raise UploadTimeout(f"The upload took more than {self._timeout_s:g} s. Send a smaller file.") from None
        except ClientDisconnect:
            raise BadRequest("The connection closed before the upload ended.") from None


async def _read_part(parser: MultiPartParser, part: str) -> bytes:
    advice = f"Send one file in a part named `{part}`, or the file's bytes as the whole body."
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError):
        raise BadRequest(f"The multipart body cannot be read. {advice}") from None
    try:
        # A second file is refused, not ignored: its sender would take it for judged.
        files = [(name, value) for name, value in form.multi_items() if isinstance(value, UploadFile)]
        if [name for name, _ in files] != [part]:
            raise BadRequest(f"The multipart body has the wrong parts. {advice}")
        return await files[0][1].read()
    finally:
        await form.close()

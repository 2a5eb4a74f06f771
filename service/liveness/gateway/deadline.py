"""A time limit that ends in a refusal."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from liveness.errors import LivenessError


@asynccontextmanager
async def within(seconds: float, refusal: LivenessError) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise refusal from None

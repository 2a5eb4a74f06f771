"""One process that serves HTTP and gRPC."""

import asyncio
import logging
import sys
from collections.abc import Callable
from contextlib import ExitStack, aclosing
from importlib import import_module
from typing import Any

import cv2
import uvloop

from liveness.gateway.core import Gateway
from liveness.gateway.memory import return_freed_memory
from liveness.rest.connections import HEADERS_TIMEOUT_S, Connections
from liveness.rpc.server import address, serving_grpc
from liveness.settings import ServerSettings
from liveness.starting import lasting

log = logging.getLogger(__name__)

SWITCH_S = 0.0005
"""A check asks for Python's lock dozens of times. Behind a busy event loop, it waits up to this long for each."""


def run_worker(settings: ServerSettings, started: Callable[[], None] = lambda: None) -> None:
    cv2.setNumThreads(1)
    sys.setswitchinterval(SWITCH_S)
    connections = Connections()

    class Loop(uvloop.Loop):
        """Uvicorn has no options for these, so they are given where it asks asyncio to listen."""

        async def create_server(self, protocol_factory: Any, *args: Any, **options: Any) -> Any:
            # With a socket each, Linux deals connections evenly. On a shared one, a worker takes a whole burst.
            options["reuse_port"] = settings.workers > 1
            options["ssl_handshake_timeout"] = HEADERS_TIMEOUT_S if options.get("ssl") else None
            return await super().create_server(lambda: connections.guard(protocol_factory()), *args, **options)

    asyncio.run(_serve(settings, connections, started), loop_factory=Loop)


async def _serve(settings: ServerSettings, connections: Connections, started: Callable[[], None]) -> None:
    def serving() -> None:
        starting.close()
        return_freed_memory()
        _announce(settings)
        started()

    starting = ExitStack()
    starting.enter_context(lasting())
    async with aclosing(Gateway(settings)) as gateway:
        # Models load without Python's lock, so FastAPI is imported meanwhile. A fault in either shows again below.
        importing = asyncio.to_thread(import_module, "liveness.server.http")
        await asyncio.gather(gateway.check_ready(), importing, return_exceptions=True)
        from liveness.server.http import serve_http

        async with serving_grpc(gateway):
            await serve_http(gateway, connections, serving)


def _announce(settings: ServerSettings) -> None:
    url = f"http{'s' if settings.tls_cert else ''}://{address(settings.host, settings.port)}"
    log.info(f"Serving {url}, and gRPC on port {settings.grpc_port}")
    if settings.workers > 1 and not settings.redis_url:
        log.warning("Sessions are off: several workers need LIVENESS_REDIS_URL to share them")

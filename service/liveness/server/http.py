"""HTTP on uvicorn, and a stop that drains first."""

import asyncio
import multiprocessing
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI

from liveness.gateway.core import Gateway
from liveness.rest.app import create_app
from liveness.rest.connections import Connections
from liveness.settings import MEGABYTE


async def serve_http(gateway: Gateway, connections: Connections, started: Callable[[], None]) -> None:
    """Until it is asked to stop."""
    settings, stop = gateway.settings, asyncio.Event()

    async def drain_when_asked() -> None:
        """Uvicorn cuts WebSockets off as it stops, so it is told only once they have their verdicts."""
        await stop.wait()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        await gateway.drain()
        server.should_exit = True

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        _on_stop_request(stop.set)
        draining = asyncio.create_task(drain_when_asked())
        yield
        draining.cancel()

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            """The lifespan begins before the port is open."""
            await super().startup(sockets)
            started()

    config = uvicorn.Config(
        connections.attend(create_app(gateway, lifespan)),
        host=settings.host,
        port=settings.port,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=round(settings.drain_s),
        # Twice the limit, so that a frame a little over it gets a problem that says so.
        ws_max_size=int(2 * settings.max_stream_frame_mb * MEGABYTE),
        ws_per_message_deflate=False,
    )
    server = Server(config)
    await server.serve()


def _on_stop_request(stop: Callable[[], None]) -> None:
    """A signal is one, and so is the death of the supervisor."""
    loop = asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop)
    if parent := multiprocessing.parent_process():

        def orphaned() -> None:
            loop.remove_reader(parent.sentinel)
            stop()

        loop.add_reader(parent.sentinel, orphaned)

"""Memory over many mixed requests."""

import asyncio
from collections import Counter
from typing import Any

from benchmarks import inputs
from benchmarks.load import rest_caller
from benchmarks.timing import memory_mb, print_table
from helpers.servers import running_server
from liveness.client import AsyncKioskClient

REPORTS = 5


def run(requests: int) -> None:
    with running_server(profile="fast", log_level="warning") as server:
        rows = asyncio.run(_soak(server, requests))
    print_table("Memory over mixed requests", ["Requests", "MB", "Statuses"], rows)


async def _soak(server: Any, requests: int) -> list[list[object]]:
    jpeg, clip, frames = inputs.still("480p").read_bytes(), inputs.clip("480p, 2 s").read_bytes(), inputs.camera()
    mix = [
        (110, jpeg, "POST /v1/liveness/frame"),
        (5, inputs.still("1080p").read_bytes(), "POST /v1/liveness/frame"),
        (30, jpeg[:9000], "POST /v1/liveness/frame"),
        (30, clip[:9000], "POST /v1/liveness/cooperative"),
        (1, clip, "POST /v1/liveness/cooperative"),
        (23, b"", "GET /metrics"),
    ]
    statuses: Counter[object] = Counter()

    async def repeat(count: int, body: bytes, line: str) -> None:
        call = await rest_caller(server, body, line)
        statuses.update([await call() for _ in range(count)])

    async def camera() -> Any:
        for frame in frames:
            yield frame

    rows: list[list[object]] = []
    while len(rows) < REPORTS:
        await asyncio.gather(
            AsyncKioskClient(server.target).stream(camera(), "cooperative"), *(repeat(*kind) for kind in mix)
        )
        statuses["stream"] += 1
        if statuses.total() >= requests * (len(rows) + 1) / REPORTS:
            rows.append([statuses.total(), f"{memory_mb(server.process.pid, 'VmRSS'):.0f}", dict(statuses)])
    return rows

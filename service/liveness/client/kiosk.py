"""The gRPC stream client, for kiosks.

Frames are pulled from the caller one at a time, each after the last one's guidance. So a file loses no frame,
and a camera that yields its newest frame never lags.
"""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from liveness.client.answers import Answer, read_answer
from liveness.errors import Unavailable
from liveness.guidance import Guidance
from liveness.manifest import OperatingPoint
from liveness.rpc.wire import error_of
from liveness.v1 import liveness_pb2 as pb
from liveness.verdict import Mode

DEFAULT_TARGET = "127.0.0.1:50051"
STREAM = "/liveness.v1.LivenessService/Stream"

OnGuidance = Callable[[Guidance], object]


class AsyncKioskClient:
    """`credential` is a session's token or an API key. `ca_file` implies `tls`."""

    def __init__(
        self,
        target: str = DEFAULT_TARGET,
        credential: str | None = None,
        *,
        tls: bool = False,
        ca_file: str | Path | None = None,
        timeout_s: float = 90,
    ) -> None:
        self._target, self._timeout_s = target, timeout_s
        self._metadata = [("authorization", f"Bearer {credential}")] if credential else []
        roots = Path(ca_file).read_bytes() if ca_file else None
        self._tls = grpc.ssl_channel_credentials(roots) if tls or roots else None

    async def stream(
        self,
        frames: AsyncIterable[bytes],
        mode: Mode | None = None,
        point: OperatingPoint | None = None,
        on_guidance: OnGuidance | None = None,
    ) -> Answer:
        """Send JPEG frames until the verdict. Each stream has its own connection, so replicas share them evenly."""
        target, source = self._target, aiter(frames)
        async with grpc.aio.secure_channel(target, self._tls) if self._tls else grpc.aio.insecure_channel(target) as to:
            method = to.stream_stream(STREAM, pb.StreamRequest.SerializeToString, pb.StreamResponse.FromString)
            call = method(metadata=self._metadata, timeout=self._timeout_s)
            try:
                await _write(call, pb.StreamRequest(config=pb.StreamConfig(mode=mode, operating_point=point)))
                await _write_next(call, source)
                while isinstance(response := await call.read(), pb.StreamResponse):
                    if response.HasField("verdict"):
                        return read_answer(_fields(response.verdict))
                    if on_guidance:
                        on_guidance(Guidance.model_validate({"face": None, **_fields(response.guidance)}))
                    await _write_next(call, source)
            except grpc.aio.AioRpcError as error:
                raise error_of(error) from None
        raise Unavailable("The stream ended without a verdict.")


class KioskClient:
    """`AsyncKioskClient`, for code without an event loop."""

    def __init__(
        self,
        target: str = DEFAULT_TARGET,
        credential: str | None = None,
        *,
        tls: bool = False,
        ca_file: str | Path | None = None,
        timeout_s: float = 90,
    ) -> None:
        self._client = AsyncKioskClient(target, credential, tls=tls, ca_file=ca_file, timeout_s=timeout_s)

    def stream(
        self,
        frames: Iterable[bytes],
        mode: Mode | None = None,
        point: OperatingPoint | None = None,
        on_guidance: OnGuidance | None = None,
    ) -> Answer:
        async def pulled() -> AsyncIterator[bytes]:
            for frame in frames:
                yield frame

        return asyncio.run(self._client.stream(pulled(), mode, point, on_guidance))


async def _write_next(call: "grpc.aio.StreamStreamCall[Any, Any]", source: AsyncIterator[bytes]) -> None:
    frame = await anext(source, None)
    await _write(call, None if frame is None else pb.StreamRequest(frame=frame))


async def _write(call: "grpc.aio.StreamStreamCall[Any, Any]", request: pb.StreamRequest | None) -> None:
    """A write fails once the server has answered. The next read tells how."""
    with suppress(asyncio.InvalidStateError, grpc.aio.AioRpcError):
        await (call.write(request) if request else call.done_writing())


def _fields(message: Message) -> dict[str, Any]:
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)

"""Settings. Each is also an environment variable: `max_clip_s` is `LIVENESS_MAX_CLIP_S`."""

import difflib
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FilePath,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticUseDefault

from liveness.errors import ConfigurationError

MEGABYTE = 2**20
PREFIX = "LIVENESS_"
NOT_SETTINGS = re.compile(
    r"API_KEY|TOKEN|URL|TARGET|BIND|TRAIN_\w+"
    r"|(\w+_)?(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT_\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)"
)
"""What our clients, Compose and training read, and what Kubernetes sets for a Service named `liveness...`."""
SERVICE_LINK = re.compile(r"(tcp|udp|sctp)://\S+")
"""Kubernetes gives this form to `LIVENESS_PORT`, and to the like for `liveness-grpc` or `liveness-redis`."""

Profile = Literal["fast", "accurate"]
FlowName = Literal["dis", "raft"]
OperatingPoint = Literal["convenient", "balanced", "strict"]


def _split(value: object) -> object:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _origin(value: str) -> str:
    if not (found := re.fullmatch(r"(https?://[^/*\s]+)/?", value.lower())):
        raise ValueError("give each origin as a scheme and a host, such as https://kiosk.example.com")
    return found[1]


def _unless_service_link(value: object) -> object:
    if isinstance(value, str) and SERVICE_LINK.fullmatch(value):
        raise PydanticUseDefault
    return value


Port = Annotated[int, Field(ge=1, le=65535), BeforeValidator(_unless_service_link)]
Listed = BeforeValidator(_split)
Origin = Annotated[str, AfterValidator(_origin)]


class Settings(BaseModel):
    """What the checks need, with or without a server."""

    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True, defer_build=True)

    models: Path | None = None
    profile: Profile | None = None
    flow: FlowName | None = None
    operating_point: OperatingPoint = "balanced"
    device: Literal["auto", "cpu", "cuda", "tensorrt"] = "auto"

    triton_url: str | None = None
    triton_timeout_s: PositiveFloat = 2

    max_image_mb: PositiveFloat = 25
    max_image_megapixels: PositiveFloat = 64
    max_clip_mb: PositiveFloat = 100
    max_clip_s: PositiveFloat = 30
    max_clip_frames: PositiveInt = 1800
    max_clip_megapixels: PositiveFloat = 8.85
    max_clip_gigapixels: PositiveFloat = 2.5

    checkpoints: Annotated[tuple[float, float] | None, Listed] = None

    @model_validator(mode="before")
    @classmethod
    def _with_environment(cls, given: dict[str, object]) -> dict[str, object]:
        found = {name.upper(): value for name, value in os.environ.items() if value}
        return {name: found[key] for name in cls.model_fields if (key := PREFIX + name.upper()) in found} | given

    @field_validator("checkpoints")
    @classmethod
    def _far_enough_apart(cls, value: tuple[float, float] | None) -> tuple[float, float] | None:
        if value and not (value[0] > 0 and 1.3 * value[0] <= value[1] <= 0.9):
            raise ValueError("give two shares of the frame's height such as 0.5,0.75: 1.3 times apart, at most 0.9")
        return value


class ServerSettings(Settings):
    host: str = "127.0.0.1"
    port: Port = 8000
    grpc_port: Port = 50051
    workers: PositiveInt = 1
    threads: PositiveInt | None = None
    queue_size: PositiveInt = 32
    upload_memory_mb: PositiveFloat = 400
    upload_timeout_s: PositiveFloat = 60
    drain_s: PositiveFloat = 35
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_references: bool = False

    api_keys: Annotated[tuple[SecretStr, ...], Listed] = ()
    keys_file: Path | None = None
    signing_keys: Annotated[tuple[Path, ...], Listed] = ()
    allowed_origins: Annotated[tuple[Origin, ...], Listed] = ()
    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None
    key_requests_per_minute: PositiveInt = 60_000
    session_requests_per_minute: PositiveInt = 120

    max_streams: PositiveInt = 64
    max_watches: PositiveInt = 128
    max_stream_frame_mb: PositiveFloat = 4
    max_stream_s: PositiveFloat = 30
    stream_idle_s: PositiveFloat = 10

    redis_url: SecretStr | None = None
    session_ttl_s: PositiveFloat = 180
    session_attempts: PositiveInt = 3
    session_cancels: NonNegativeInt = 3
    result_ttl_s: PositiveFloat = 300
    lockout_spoofs: PositiveInt = 3
    lockout_s: PositiveFloat = 900
    media_ttl_s: PositiveFloat = 86_400
    match_replays: bool = True

    @property
    def keyless(self) -> bool:
        return not (self.api_keys or self.keys_file)

    @property
    def threads_per_worker(self) -> int:
        """Threads that wait on Triton use no core, and more of them make fuller batches."""
        return self.threads or max(1, usable_cores() // self.workers) * (4 if self.triton_url else 1)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def load_settings[Kind: Settings](kind: type[Kind], **given: Any) -> Kind:
    """Settings from the environment, overridden by each given value that is not None."""
    # A program that embeds the library may have variables of its own, so there only a near miss is refused.
    _refuse_misspelt(likeness=0 if issubclass(kind, ServerSettings) else 0.75)
    try:
        return kind(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        faults = [f"{PREFIX}{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors()]
        raise ConfigurationError("; ".join(faults)) from None


def _refuse_misspelt(likeness: float) -> None:
    known = [name.upper() for name in ServerSettings.model_fields]
    for variable, value in os.environ.items():
        name = variable.upper().removeprefix(PREFIX)
        if not variable.upper().startswith(PREFIX) or name in known or NOT_SETTINGS.fullmatch(name):
            continue
        if name.endswith("_PORT") and SERVICE_LINK.fullmatch(value):
            continue
        for nearest in difflib.get_close_matches(name, known, 1, likeness):
            raise ConfigurationError(f"{variable} is not a setting. The nearest is {PREFIX}{nearest}.")

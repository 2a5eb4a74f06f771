"""Settings. Each is also an environment variable: `max_clip_s` is `LIVENESS_MAX_CLIP_S`."""

import os
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from liveness.errors import ConfigurationError
from liveness.manifest import FlowName, OperatingPoint, Profile

MEGABYTE = 2**20


class Settings(BaseSettings):
    """What the checks need, with or without a server."""

    model_config = SettingsConfigDict(env_prefix="LIVENESS_", env_ignore_empty=True, frozen=True)

    models: Path | None = None
    profile: Profile | None = None
    flow: FlowName | None = None
    operating_point: OperatingPoint = "balanced"
    device: Literal["auto", "cpu", "cuda", "tensorrt"] = "auto"

    max_image_mb: PositiveFloat = 25
    max_image_megapixels: PositiveFloat = 64
    max_clip_mb: PositiveFloat = 100
    max_clip_s: PositiveFloat = 30
    max_clip_frames: PositiveInt = 1800
    max_clip_megapixels: PositiveFloat = 8.85


class ServerSettings(Settings):
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: PositiveInt = 1
    threads: PositiveInt | None = None
    queue_size: PositiveInt = 32
    upload_memory_mb: PositiveFloat = 400
    upload_timeout_s: PositiveFloat = 60

    @property
    def threads_per_worker(self) -> int:
        return self.threads or max(1, (os.cpu_count() or 1) // self.workers)


SettingsType = TypeVar("SettingsType", bound=Settings)


def load_settings(kind: type[SettingsType], **given: Any) -> SettingsType:
    """Settings from the environment, overridden by each given value that is not None."""
    try:
        return kind(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        faults = [f"LIVENESS_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors()]
        raise ConfigurationError("; ".join(faults)) from None

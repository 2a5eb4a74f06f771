"""Running the server."""

import os

import cv2
import uvicorn
from fastapi import FastAPI

from liveness.api.app import create_app
from liveness.checker import Checker
from liveness.settings import ServerSettings, load_settings


def worker_app() -> FastAPI:
    cv2.setNumThreads(1)
    return create_app(load_settings(ServerSettings))


def serve(options: dict[str, object]) -> None:
    """`options` override the environment, which is how settings reach worker processes."""
    os.environ.update({f"LIVENESS_{name.upper()}": str(value) for name, value in options.items() if value is not None})
    settings = load_settings(ServerSettings)
    # A bad model folder is reported here, once, rather than by each worker as it starts.
    Checker(settings)
    uvicorn.run(
        f"{__name__}:worker_app",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
    )

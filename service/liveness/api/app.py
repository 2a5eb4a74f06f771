"""The app factory."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from liveness.api.checks import check_routes
from liveness.api.problems import install_problem_handlers
from liveness.api.status import status_routes
from liveness.checker import Checker
from liveness.settings import ServerSettings
from liveness.version import __version__
from liveness.workers import Workers


def create_app(settings: ServerSettings) -> FastAPI:
    checker = Checker(settings)
    workers = Workers(settings.threads_per_worker, settings.queue_size)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        workers.close()

    app: FastAPI = FastAPIOffline(
        title="liveness",
        summary="Tells a live person at a camera from a photo or a screen.",
        version=__version__,
        redoc_url=None,
        lifespan=lifespan,
    )
    install_problem_handlers(app)
    app.include_router(check_routes(checker, workers, settings))
    app.include_router(status_routes(checker))
    return app

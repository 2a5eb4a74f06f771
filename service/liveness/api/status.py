"""Probes, and what is loaded."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from liveness.checker import Checker, LoadedModel
from liveness.manifest import FlowName, Profile


class Status(BaseModel):
    status: Literal["ok"] = "ok"


class Models(BaseModel):
    profile: Profile
    flow: FlowName
    models: list[LoadedModel]


def status_routes(checker: Checker) -> APIRouter:
    router = APIRouter(tags=["Status"])

    @router.get("/healthz")
    async def health() -> Status:
        """The process answers."""
        return Status()

    @router.get("/readyz")
    async def readiness() -> Status:
        """The models are loaded, and checks can be served."""
        return Status()

    @router.get("/v1/models")
    async def models() -> Models:
        """Each model in use, with its version and what executes it."""
        return Models(profile=checker.profile, flow=checker.flow, models=checker.models)

    return router

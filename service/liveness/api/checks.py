"""The two upload routes."""

from fastapi import APIRouter, Request

from liveness import errors
from liveness.api import openapi
from liveness.api.uploads import Uploads
from liveness.checker import Checker
from liveness.settings import ServerSettings
from liveness.verdict import CooperativeVerdict, Verdict
from liveness.workers import Workers

REFUSALS = openapi.problem_responses(
    errors.EmptyInput("The body is empty or has the wrong parts."),
    errors.UploadTimeout("The upload took too long."),
    errors.LimitExceeded("The file is past a limit."),
    errors.UnsupportedMedia("The file is not in a supported format."),
    errors.UnreadableMedia("The file is damaged or cut short."),
    errors.Overloaded("The server is at capacity."),
)


def check_routes(checker: Checker, workers: Workers, settings: ServerSettings) -> APIRouter:
    router = APIRouter(prefix="/v1/liveness", tags=["Checks"], responses=REFUSALS)
    uploads = Uploads(settings)

    @router.post(
        "/frame",
        responses=openapi.verdict_response(openapi.FRAME_EXAMPLES),
        openapi_extra=openapi.upload_body("image"),
    )
    async def check_frame(request: Request) -> Verdict:
        """Judge the largest face in one still."""
        async with uploads.read(request, "image", settings.max_image_mb) as data:
            return await workers.run(checker.check_frame, data)

    @router.post(
        "/cooperative",
        responses=openapi.verdict_response(openapi.CLIP_EXAMPLES),
        openapi_extra=openapi.upload_body("video"),
    )
    async def check_approach(request: Request) -> CooperativeVerdict:
        """Judge a clip in which a face comes toward the camera and grows about 1.3 times or more."""
        async with uploads.read(request, "video", settings.max_clip_mb) as data:
            return await workers.run(checker.check_clip, data)

    return router

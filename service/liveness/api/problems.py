"""Every failure as a problem response."""

from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from liveness.errors import BadRequest, LivenessError
from liveness.problem import Problem

MEDIA_TYPE = "application/problem+json"
HEADERS = {503: {"Retry-After": "1"}}


async def _respond(_: Request, error: Exception) -> Response:
    headers = {}
    match error:
        case LivenessError():
            problem = Problem.of(error)
        case RequestValidationError():
            faults = [f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()]
            problem = Problem.of(BadRequest("; ".join(faults)))
        case HTTPException():
            status, headers = HTTPStatus(error.status_code), dict(error.headers or {})
            problem = Problem(title=status.phrase, status=status, code=status.name.lower(), detail=error.detail)
        case _:
            problem = Problem.of(LivenessError("The server failed, and nothing was judged. Its log has the cause."))
    headers |= HEADERS.get(problem.status, {})
    return Response(problem.model_dump_json(), problem.status, headers, MEDIA_TYPE)


def install_problem_handlers(app: FastAPI) -> None:
    for kind in (LivenessError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _respond)

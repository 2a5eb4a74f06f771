"""An error as RFC 9457 problem details."""

from http import HTTPStatus

from pydantic import BaseModel, Field

from liveness.errors import LivenessError


class Problem(BaseModel):
    title: str
    status: int
    code: str = Field(description="Stable, for programs")
    detail: str = Field(description="The cause and the fix, for people")

    @classmethod
    def of(cls, error: LivenessError) -> "Problem":
        return cls(title=HTTPStatus(error.status).phrase, status=error.status, code=error.code, detail=error.detail)

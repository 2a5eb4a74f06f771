"""Every refusal, with its stable code and its HTTP status."""

from typing import ClassVar


class LivenessError(Exception):
    """`detail` names the cause and the fix."""

    status: ClassVar[int] = 500
    code: ClassVar[str] = "internal_error"

    def __init__(self, detail: str, retry_after_s: int | None = None) -> None:
        super().__init__(detail)
        self.detail, self.retry_after_s = detail, retry_after_s


class ConfigurationError(LivenessError):
    code = "bad_configuration"


class BadRequest(LivenessError):
    status, code = 400, "bad_request"


class EmptyInput(LivenessError):
    status, code = 400, "empty_input"


class Unauthorised(LivenessError):
    status, code = 401, "unauthorized"


class SessionExpired(LivenessError):
    status, code = 401, "session_expired"


class Forbidden(LivenessError):
    status, code = 403, "forbidden"


class NotFound(LivenessError):
    status, code = 404, "not_found"


class UploadTimeout(LivenessError):
    status, code = 408, "upload_timeout"


class StreamIdle(LivenessError):
    status, code = 408, "stream_idle"


class SessionUsed(LivenessError):
    status, code = 409, "session_used"


class MediaReused(LivenessError):
    status, code = 409, "media_reused"


class LimitExceeded(LivenessError):
    status, code = 413, "limit_exceeded"


class UnsupportedMedia(LivenessError):
    status, code = 415, "unsupported_media"


class UnreadableMedia(LivenessError):
    status, code = 422, "unreadable_media"


class RateLimited(LivenessError):
    status, code = 429, "rate_limited"


class LockedOut(LivenessError):
    status, code = 429, "locked_out"


class Overloaded(LivenessError):
    status, code = 503, "overloaded"


class Unavailable(LivenessError):
    status, code = 503, "unavailable"


def error_for(code: str, detail: str, retry_after: str | None = None) -> LivenessError:
    """The error that a server reported."""
    kind = next((kind for kind in LivenessError.__subclasses__() if kind.code == code), LivenessError)
    return kind(detail, int(retry_after) if retry_after and retry_after.isdecimal() else None)

"""Every refusal, with its stable code and its HTTP status."""

from typing import ClassVar


class LivenessError(Exception):
    """`detail` names the cause and the fix."""

    status: ClassVar[int] = 500
    code: ClassVar[str] = "internal_error"

    def __init__(self, detail: str) -> None:
        super().__init__(detail)
        self.detail = detail


class ConfigurationError(LivenessError):
    code = "bad_configuration"


class BadRequest(LivenessError):
    status, code = 400, "bad_request"


class EmptyInput(LivenessError):
    status, code = 400, "empty_input"


class UploadTimeout(LivenessError):
    status, code = 408, "upload_timeout"


class LimitExceeded(LivenessError):
    status, code = 413, "limit_exceeded"


class UnsupportedMedia(LivenessError):
    status, code = 415, "unsupported_media"


class UnreadableMedia(LivenessError):
    status, code = 422, "unreadable_media"


class Overloaded(LivenessError):
    status, code = 503, "overloaded"


class Unavailable(LivenessError):
    status, code = 503, "unavailable"

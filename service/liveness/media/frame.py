"""One upright picture, whatever it came from."""

import re
from typing import Protocol

from liveness.errors import EmptyInput, LimitExceeded, UnsupportedMedia
from liveness.imaging import Image
from liveness.settings import MEGABYTE

STILL_FORMATS = "JPEG, PNG, WebP, HEIC, AVIF or BMP"
CLIP_FORMATS = "MP4, MOV, WebM, MKV or AVI"

WORKING_SIDE = 540
"""Large pictures are decoded smaller, but their shorter side keeps at least this many pixels."""

MAX_SIDE = 16_384
"""Decoders work row by row, so a very thin picture is slow far below the limit on pixels."""

_TEXT = re.compile(rb"[\t\r\n -~]*")
_BASE64 = re.compile(rb";base64,|[\w+/%-]{60}")


class TextEncoded(UnsupportedMedia):
    """A file that was sent as text, which no other decoder need be tried on."""


class Frame(Protocol):
    """`width` and `height` are the full upright size, in which faces are given. The arrays may be smaller."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    @property
    def preview(self) -> Image:
        """The cheapest pixels that are good enough to find and follow a face."""
        ...

    @property
    def image(self) -> Image:
        """The pixels that models judge."""
        ...

    def full_size(self) -> Image: ...


class ArrayFrame:
    def __init__(self, image: Image) -> None:
        self.image = self.preview = image
        self.height, self.width = image.shape[:2]

    def full_size(self) -> Image:
        return self.image


def check_size(byte_count: int, limit_mb: float, what: str) -> None:
    if byte_count > limit_mb * MEGABYTE:
        raise LimitExceeded(f"The {what} is larger than the limit of {limit_mb:g} MB. Send a smaller one.")


def check_not_empty(data: bytes, what: str) -> None:
    if not data:
        raise EmptyInput(f"The {what} is empty. Send the file's bytes.")


def check_not_text(data: bytes, what: str) -> None:
    """Base64, alone or in a data URL, JSON or a form, in UTF-8 or as PowerShell writes it."""
    head = data[:1024].lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    if _TEXT.fullmatch(head) and _BASE64.search(head):
        raise TextEncoded(f"The {what} was sent as base64 text or a data URL. Decode it, and send the file's bytes.")


def check_pixels(width: int, height: int, limit_megapixels: float, what: str) -> None:
    if width * height > limit_megapixels * 1e6:
        raise LimitExceeded(
            f"The {what} is {width}x{height}, over the limit of {limit_megapixels:g} megapixels. Scale it down."
        )
    if max(width, height) > MAX_SIDE:
        raise LimitExceeded(f"The {what} is {width}x{height}, over the limit of {MAX_SIDE:,} a side. Scale it down.")

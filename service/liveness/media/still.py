"""Stills."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np
import PIL.Image
from PIL import ImageCms, ImageOps
from PIL.JpegImagePlugin import JpegImageFile
from pillow_heif import register_heif_opener

from liveness.errors import LimitExceeded, UnreadableMedia, UnsupportedMedia
from liveness.imaging import Array, Image
from liveness.media.frame import STILL_FORMATS, WORKING_SIDE, check_not_empty, check_not_text, check_pixels, check_size
from liveness.media.pieces import MeteredFile, check_jpeg, check_metadata, check_png
from liveness.settings import Settings

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "BMP")
BMP_RUN_LENGTH = (1, 2)
SKETCH_SHORT_SIDE = 45
LOWEST_FREQUENCIES = (0, 1, 2, 8, 9, 16)

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


class Still:
    """An image file as an upright sRGB frame. A file that cannot be judged is refused here.

    `coarseness` is the mean step to which a JPEG rounds its lowest frequencies of brightness, and 0 for other formats.
    """

    def __init__(self, data: bytes, limits: Settings) -> None:
        self._data, self._limits = data, limits
        image, self.width, self.height, self.coarseness = _decode(data, limits)
        self._image: Image | None = image

    @property
    def image(self) -> Image:
        if self._image is None:
            self._image = _decode(self._data, self._limits)[0]
        return self._image

    @property
    def preview(self) -> Image:
        return self.image

    def full_size(self) -> Image:
        reduced = self.image.shape[1] < self.width
        return _decode(self._data, self._limits, full_size=True)[0] if reduced else self.image

    def release(self) -> None:
        """Keep only the file's bytes until the pixels are next needed."""
        self._image = None


def sketch_of(data: bytes, limits: Settings) -> Array:
    """(height, width) upright grey, far smaller and cheaper than a `Still`, with the same refusals."""
    with _refusing(data):
        picture = _open(data, limits)
        picture.draft("L", (SKETCH_SHORT_SIDE, SKETCH_SHORT_SIDE))
        _load_upright(picture)
        grey = _in_eight_bits(picture).convert("L")
        return np.asarray(grey.reduce(max(1, min(grey.size) // SKETCH_SHORT_SIDE)))


class _Decoded(NamedTuple):
    image: Image
    width: int
    height: int
    coarseness: float


def _decode(data: bytes, limits: Settings, *, full_size: bool = False) -> _Decoded:
    """The pixels, and the full upright size. A large JPEG is decoded at a fraction of it unless `full_size`."""
    with _refusing(data):
        picture = _open(data, limits)
        width, height = picture.size
        if not full_size:
            picture.draft(None, (WORKING_SIDE, WORKING_SIDE))
        stored = picture.size
        _load_upright(picture)
        if picture.size != stored:
            width, height = height, width
        return _Decoded(np.asarray(_in_srgb(picture)), width, height, _coarseness(picture))


@contextmanager
def _refusing(data: bytes) -> Iterator[None]:
    try:
        yield
    except PIL.UnidentifiedImageError:
        check_not_text(data, "image")
        raise UnsupportedMedia(f"This is not an image, or its header is damaged. Send {STILL_FORMATS}.") from None
    except PIL.Image.DecompressionBombError:
        raise LimitExceeded("The image has far too many pixels. Scale it down.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise UnreadableMedia("The image is damaged or cut short. Send the whole file again.") from error


def _open(data: bytes, limits: Settings) -> PIL.Image.Image:
    """The picture, not yet decoded."""
    check_not_empty(data, "image")
    if data.startswith(b"\xff\xd8"):
        check_jpeg(data)
    elif data.startswith(b"\x89PNG"):
        check_png(data)
    picture = PIL.Image.open(MeteredFile(data), formats=FORMATS)
    check_size(len(data), limits.max_image_mb, "image")
    check_pixels(*picture.size, limits.max_image_megapixels, "image")
    if picture.format == "BMP" and picture.info["compression"] in BMP_RUN_LENGTH:
        raise UnreadableMedia("The BMP is run-length encoded, which is too slow to read. Send it as JPEG or PNG.")
    return picture


def _load_upright(picture: PIL.Image.Image) -> None:
    picture.load()
    check_metadata(sum(len(picture.info.get(name) or "") for name in ("exif", "Raw profile type exif")))
    ImageOps.exif_transpose(picture, in_place=True)


def _coarseness(picture: PIL.Image.Image) -> float:
    steps = picture.quantization.get(0) if isinstance(picture, JpegImageFile) else None
    return sum(steps[place] for place in LOWEST_FREQUENCIES) / len(LOWEST_FREQUENCIES) if steps else 0.0


def _in_eight_bits(picture: PIL.Image.Image) -> PIL.Image.Image:
    return picture.point(lambda value: value / 257) if picture.mode == "I;16" else picture


def _in_srgb(picture: PIL.Image.Image) -> PIL.Image.Image:
    picture = _in_eight_bits(picture)
    profile = picture.info.get("icc_profile")
    if picture.mode not in ("RGB", "CMYK"):
        picture = picture.convert("RGB")
    if profile:
        # Viewers show a picture whose profile is broken as if it had none.
        with suppress(ImageCms.PyCMSError, OSError):
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "sRGB" not in ImageCms.getProfileDescription(source):
                return (
                    ImageCms.profileToProfile(picture, source, ImageCms.createProfile("sRGB"), outputMode="RGB")
                    or picture
                )
    return picture if picture.mode == "RGB" else picture.convert("RGB")

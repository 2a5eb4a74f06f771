"""What one frame shows, before any model judges it."""

from dataclasses import dataclass
from functools import cached_property

import cv2

from liveness.face.continuity import look_of
from liveness.face.detect import FaceDetector
from liveness.face.face import Face
from liveness.face.mark import patch_of
from liveness.face.quality import Light, is_crowded, measure_light, quality_reasons
from liveness.imaging import Array, Image
from liveness.media.frame import Frame
from liveness.verdict import Box, Reason


@dataclass(frozen=True, eq=False)
class Sighting:
    """A face in frame `index`. Each measure is taken when first asked for."""

    frame: Frame
    face: Face
    index: int = 0
    crowded: bool = False

    def within(self, pixels: Image) -> tuple[Image, Face]:
        """One of the frame's arrays, and the face in that array's pixels."""
        return pixels, self.face.scaled(pixels.shape[1] / self.frame.width)

    def region(self, pixels: Array) -> Array:
        """The face's box in any picture of the frame's shape."""
        face = self.within(pixels)[1]
        rows = slice(max(0, int(face.y)), max(0, int(face.y + face.height) + 1))
        return pixels[rows, max(0, int(face.x)) : max(0, int(face.x + face.width) + 1)]

    def brightness_in(self, pixels: Array) -> float:
        """The mean of the strongest channel there, so that a change of colour is not darkness."""
        region = self.region(pixels)
        return max(cv2.mean(region)) if region.size else 0.0

    def working(self) -> tuple[Image, Face]:
        return self.within(self.frame.image)

    @property
    def box(self) -> Box:
        return self.face.box_within(self.frame.width, self.frame.height)

    @property
    def share(self) -> float:
        return self.face.height / usable_height(self.frame)

    @cached_property
    def look(self) -> Array:
        return look_of(*self.within(self.frame.preview))

    @cached_property
    def brightness(self) -> float:
        return self.brightness_in(self.frame.preview)

    @cached_property
    def patch(self) -> Array:
        return patch_of(*self.within(self.frame.preview))

    @cached_property
    def light(self) -> Light:
        return measure_light(*self.working())

    @cached_property
    def reasons(self) -> list[Reason]:
        return [Reason.MULTIPLE_FACES] * self.crowded + quality_reasons(self.face, self.frame, self.light)

    def measure(self) -> None:
        """Take every measure now, so that the frame's pixels can be let go."""
        _ = self.look, self.brightness, self.patch, self.reasons


def usable_height(frame: Frame) -> float:
    """The frame's height. In a narrow one, a face meets the sides first, so only a 3:4 part of it counts."""
    return min(frame.height, frame.width * 4 / 3)


def observe(detector: FaceDetector, frame: Frame, index: int = 0) -> Sighting | None:
    """The largest face, or None where there is none."""
    faces = detector.detect(frame.preview)
    if not faces:
        return None
    return Sighting(frame, faces[0].scaled(frame.width / frame.preview.shape[1]), index, is_crowded(faces))

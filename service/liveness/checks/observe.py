"""What one frame shows, before any model judges it."""

from dataclasses import dataclass
from functools import cached_property

from liveness.arrays import Array
from liveness.face.continuity import look_of
from liveness.face.detect import FaceDetector
from liveness.face.quality import Light, is_crowded, measure_light, quality_reasons
from liveness.media.frame import Frame, Sighting
from liveness.verdict import Box, Reason


@dataclass(frozen=True, eq=False)
class Observation(Sighting):
    """The largest face of frame `index`. Each measure is taken when first asked for."""

    index: int = 0
    crowded: bool = False

    @property
    def box(self) -> Box:
        return Box.around(self.face, self.frame.width, self.frame.height)

    @property
    def share(self) -> float:
        return self.face.height / usable_height(self.frame)

    @cached_property
    def look(self) -> Array:
        return look_of(*self.within(self.frame.preview))

    @cached_property
    def light(self) -> Light:
        return measure_light(*self.working())

    @cached_property
    def reasons(self) -> list[Reason]:
        return [Reason.MULTIPLE_FACES] * self.crowded + quality_reasons(self, self.light)

    def measure(self) -> None:
        """Take every measure now, so that the frame's pixels can be let go."""
        _ = self.look, self.reasons


def usable_height(frame: Frame) -> float:
    """The frame's height. In a narrow one, a face meets the sides first, so only a 3:4 part of it counts."""
    return min(frame.height, frame.width * 4 / 3)


def observe(detector: FaceDetector, frame: Frame, index: int = 0) -> Observation | None:
    """None where there is no face."""
    faces = detector.detect(frame.preview)
    if not faces:
        return None
    return Observation(frame, faces[0].scaled(frame.width / frame.preview.shape[1]), index, is_crowded(faces))

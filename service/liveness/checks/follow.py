"""Following a face through a clip, without detecting it again in frames where it has hardly changed."""

from collections.abc import Iterable, Iterator

import cv2

from liveness.arrays import Array
from liveness.checks.observe import Observation, observe
from liveness.face.detect import FaceDetector
from liveness.media.clip import ClipFrame
from liveness.stopwatch import Stopwatch

UNCHANGED = 0.96
"""The correlation with the last observed face. It is always that one, so small changes add up and are seen."""

MAX_SKIPPED = 7


def follow(detector: FaceDetector, frames: Iterable[ClipFrame], watch: Stopwatch) -> Iterator[Observation | None]:
    """An observation of every frame that has no face or a changed one, and of the last."""
    seen: Observation | None = None
    sketch: Array | None = None
    skipped: tuple[ClipFrame, int] | None = None
    for index, frame in enumerate(frames):
        if seen and sketch is not None and index - seen.index <= MAX_SKIPPED and _same(seen, sketch, frame.sketch):
            skipped = frame, index
            continue
        with watch("detect"):
            seen, sketch, skipped = observe(detector, frame, index), frame.sketch, None
        yield seen
    if skipped:
        yield observe(detector, *skipped)


def _same(seen: Observation, before: Array, after: Array) -> bool:
    face = seen.within(before)[1]
    window = (
        slice(max(0, int(face.y)), int(face.y + face.height) + 1),
        slice(max(0, int(face.x)), int(face.x + face.width) + 1),
    )
    if before.shape != after.shape or before[window].size < 100:
        return False
    return bool(cv2.matchTemplate(before[window], after[window], cv2.TM_CCOEFF_NORMED).item() > UNCHANGED)

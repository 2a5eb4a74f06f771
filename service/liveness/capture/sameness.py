"""Whether two sightings are of one face, and whether a frame is a new picture."""

import math
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from liveness.face.continuity import alike
from liveness.face.sighting import Sighting
from liveness.imaging import Array
from liveness.media.still import Still

BLOCK = 8
SENSOR_NOISE, RECODED, RECODED_PER_STEP = 0.2, 0.5, 0.05
"""Spreads of the change in a face's block means, in grey levels. Encoding again moves them with its coarseness."""

UNKNOWN_COARSENESS = 8
REMEMBERED = 8


def same_face(before: Sighting, after: Sighting) -> bool:
    return alike(before.look, after.look)


class _Picture(NamedTuple):
    blocks: Array
    coarseness: float


class Repeats:
    """Tells a copy of a recent frame, encoded again or not, from a camera's next picture."""

    def __init__(self) -> None:
        self._recent: deque[_Picture] = deque(maxlen=REMEMBERED)
        self._noiseless = False
        self.in_a_row = 0

    def is_new(self, seen: Sighting) -> bool:
        grey = cv2.cvtColor(seen.frame.preview, cv2.COLOR_RGB2GRAY)
        rows, columns = (max(1, side // BLOCK) for side in grey.shape)
        whole_blocks = grey[: rows * BLOCK, : columns * BLOCK].astype(np.float32)
        blocks = cv2.resize(whole_blocks, (columns, rows), interpolation=cv2.INTER_AREA)
        picture = _Picture(blocks, seen.frame.coarseness if isinstance(seen.frame, Still) else 0)
        if any(self._is_copy(seen, picture, earlier) for earlier in self._recent):
            self._noiseless = True
            self.in_a_row += 1
            return False
        self._recent.append(picture)
        self.in_a_row = 0
        return True

    def _is_copy(self, seen: Sighting, now: _Picture, earlier: _Picture) -> bool:
        """A sensor's noise is a change too, but only from one encoder whose source has never repeated itself."""
        before = cv2.resize(earlier.blocks, now.blocks.shape[::-1], interpolation=cv2.INTER_AREA)
        change = seen.region(now.blocks - before)
        tolerance = SENSOR_NOISE
        if self._noiseless or not now.coarseness or now.coarseness != earlier.coarseness:
            steps = (picture.coarseness or UNKNOWN_COARSENESS for picture in (now, earlier))
            tolerance = RECODED + RECODED_PER_STEP * math.hypot(*steps)
        return not change.size or float(change.std()) < tolerance

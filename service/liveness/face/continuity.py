"""Whether the face in one frame is the face of the frame before. This follows a face; it recognises nobody."""

from contextlib import suppress

import cv2
import numpy as np

from liveness.face.crop import upright_transform, warp_crop
from liveness.face.face import Face
from liveness.imaging import Array, Image, untinted

SIDE = 48
SLACK = 5
MIN_LIKENESS = 0.72


def look_of(image: Image, face: Face) -> Array:
    """A small, level, band-passed picture of the face: (48, 48) float32."""
    patch = untinted(warp_crop(image, upright_transform(face, 1.15, SIDE), SIDE))
    grey = np.log(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY).astype(np.float32) + 16)
    return np.asarray(cv2.subtract(cv2.GaussianBlur(grey, (0, 0), 0.9), cv2.GaussianBlur(grey, (0, 0), 2.5)))


def alike(before: Array, after: Array) -> bool:
    return likeness(before, after) >= MIN_LIKENESS


def likeness(before: Array, after: Array) -> float:
    """The correlation of two looks, from -1 to 1, at the best shift. A low one is tried again with an affine fit."""
    inner = np.ascontiguousarray(after[SLACK:-SLACK, SLACK:-SLACK])
    _, best, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(before, inner, cv2.TM_CCOEFF_NORMED))
    if best >= MIN_LIKENESS:
        return best
    start, effort = np.array([[1, 0, x], [0, 1, y]], np.float32), (cv2.TERM_CRITERIA_COUNT, 8, 0.0)
    with suppress(cv2.error):
        best = max(
            best,
            cv2.findTransformECC(inner, before, start, cv2.MOTION_AFFINE, effort, np.ones_like(before, np.uint8), 1)[0],
        )
    return best

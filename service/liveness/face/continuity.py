"""Whether the face in one frame is the face of the frame before. This follows a face; it recognises nobody."""

import cv2
import numpy as np

from liveness.arrays import Array, Image
from liveness.face.crop import upright_transform, warp_crop
from liveness.face.face import Face

SIDE = 48
SLACK = 5
MIN_LIKENESS = 0.6


def look_of(image: Image, face: Face) -> Array:
    """A small, level, band-passed picture of the face: (48, 48) float32."""
    patch = warp_crop(image, upright_transform(face, 1.15, SIDE), SIDE)
    grey = np.log(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY).astype(np.float32) + 16)
    return cv2.subtract(cv2.GaussianBlur(grey, (0, 0), 0.9), cv2.GaussianBlur(grey, (0, 0), 2.5))


def likeness(before: Array, after: Array) -> float:
    """The correlation of two looks, from -1 to 1, at the shift that suits them best."""
    return float(cv2.matchTemplate(before, after[SLACK:-SLACK, SLACK:-SLACK], cv2.TM_CCOEFF_NORMED).max())

"""Doorways, windows and cupboards behind a person. They frame a face as a bezel does, but the body lies across them."""

import cv2
import numpy as np
from numpy.random import Generator

from liveness.face.face import Face
from liveness.imaging import Array, Image
from liveness_training.simulate.camera import log_uniform, smooth_field, to_pixels
from liveness_training.simulate.person import person_mask
from liveness_training.simulate.scenery import Scenery, blend


def framed_from_behind(image: Image, face: Face, rng: Generator, scenery: Scenery) -> Image:
    height, width = image.shape[:2]
    left, right = rng.normal(0, 0.35) + np.array([-1, 1]) * log_uniform(rng, 0.55, 1.7)
    top = -log_uniform(rng, 0.7, 3)
    bottom = 9.0 if rng.random() < 0.6 else rng.uniform(0.2, 1.3)
    lean = np.eye(2) + rng.normal(0, 0.04, (2, 2))
    depth = rng.normal(0, 0.035, 2)

    def mask(x0: float, x1: float, y0: float, y1: float) -> Array:
        """A box in face sides from the face's centre, seen a little askew."""
        corners = np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])
        corners = corners @ lean / np.maximum(1 + corners @ depth, 0.5)[:, None]
        points = np.round(face.centre + face.side * corners).astype(np.int32)
        return cv2.fillConvexPoly(np.zeros((height, width), np.uint8), points, (255,), cv2.LINE_AA)

    def paint(low: float, high: float) -> Image:
        hue = np.exp(np.array([1, 0, -1]) * rng.choice([0.1, 0.5]) * rng.normal(0.4, 0.6))
        shade = 1 + 0.15 * smooth_field(rng, image.shape, 3)
        return to_pixels(shade * (log_uniform(rng, low, high) * hue).astype(np.float32))

    view, choice = scenery.view(rng, width, height), rng.random()
    if choice < 0.45:
        inside = cv2.convertScaleAbs(view, alpha=rng.uniform(0.2, 1), beta=rng.uniform(90, 200))
    else:
        inside = view if choice < 0.6 else image if choice < 0.75 else paint(12, 160)
    opening = mask(left, right, top, bottom)
    room = blend(image, inside, opening)
    bar = log_uniform(rng, 0.04, 0.35)
    posts: Array = cv2.subtract(mask(left - bar, right + bar, top - bar, bottom + bar), opening)
    if choice < 0.45:
        for x in rng.uniform(left, right, rng.integers(3)):
            posts |= mask(x, x + bar * rng.uniform(0.3, 1), top, bottom)
        for y in rng.uniform(top, min(bottom, 1), rng.integers(2)):
            posts |= mask(left, right, y, y + bar * rng.uniform(0.3, 1))
    room = blend(room, paint(8, 90) if rng.random() < 0.75 else paint(120, 230), posts)
    return blend(cv2.blur(room, (int(rng.integers(1, 4)),) * 2), image, person_mask(image, face))

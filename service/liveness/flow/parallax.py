"""What moves in a face that a flat picture's motion cannot explain.

A flat thing moves by a homography, whatever its tilt. Removing the best homography from the flow leaves
the face's relief, and removes the error of the landmark alignment too.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from liveness.face.crop import similarity, upright_transform, warp_crop
from liveness.face.face import project
from liveness.face.sighting import Sighting
from liveness.flow.engines import FlowEngine, local_contrast, rough_flow
from liveness.imaging import Array, Image

CROP_SIZE = 256
CROP_SCALE = 1.2
"""A margin of 10% on each side."""

FIELD_SIZE = 64
MIN_MATCH = 0.42
FAINT = 200

_AXIS = np.arange(CROP_SIZE, dtype=np.float32)
_PIXELS = np.dstack(np.meshgrid(_AXIS, _AXIS))
_CELLS = cv2.resize(_PIXELS, (FIELD_SIZE, FIELD_SIZE), interpolation=cv2.INTER_AREA)
_IN_FACE = ((_AXIS - 128) / 68) ** 2 + ((_AXIS[:, None] - 134) / 88) ** 2 < 1
FACE_CELLS = _IN_FACE[2::4, 2::4]


@dataclass(frozen=True)
class Parallax:
    """`residual` is (64, 64, 4) float32: x and y in crop pixels, then how well the flow and how well the plane
    map each spot. Those two tell relief from noise, since noise in the flow maps no better than the plane does.

    `match` is how well the flow maps one face onto the other, as a correlation. Below `MIN_MATCH`
    the flow has failed, and its residual means nothing. `plane_match` is the same for the plane alone.
    """

    residual: Array
    match: float
    plane_match: float

    @property
    def followed(self) -> bool:
        return self.match >= MIN_MATCH


def aligned_crops(first: Sighting, last: Sighting) -> tuple[Image, Image]:
    """Both faces at 256 px, level, with the first one's landmarks laid on the last one's."""
    return _by_landmarks(first, last)[:2]


def registered_crops(first: Sighting, last: Sighting) -> tuple[Image, Image]:
    """The same, then brought together by their pixels. Flow's error grows with the distance that it must cover."""
    far, near, far_matrix = _by_landmarks(first, last)
    cells = np.ascontiguousarray(_CELLS[FACE_CELLS][::3])
    moved = cells + rough_flow(far, near, FIELD_SIZE)[FACE_CELLS][::3]
    correction, _ = cv2.estimateAffine2D(cells, moved, method=cv2.LMEDS)
    if correction is None:
        return far, near
    return warp_crop(first.frame.image, correction @ np.vstack([far_matrix, (0, 0, 1)]), CROP_SIZE), near


def _by_landmarks(first: Sighting, last: Sighting) -> tuple[Image, Image, Array]:
    """Both crops, and the map that cut the first."""
    (far_image, far), (near_image, near) = first.working(), last.working()
    near_matrix = upright_transform(near, CROP_SCALE, CROP_SIZE)
    far_matrix = similarity(far.landmarks, project(near_matrix, near.landmarks))
    return warp_crop(far_image, far_matrix, CROP_SIZE), warp_crop(near_image, near_matrix, CROP_SIZE), far_matrix


def measure_parallax(far: Image, near: Image, engine: FlowEngine) -> Parallax:
    flow = engine(far, near)
    moved = _CELLS + _in_cells(flow)
    plane, _ = cv2.findHomography(_CELLS[FACE_CELLS][::3], moved[FACE_CELLS][::3], cv2.LMEDS)
    if plane is None or not np.isfinite(flow).all():
        return Parallax(np.zeros((FIELD_SIZE, FIELD_SIZE, 4), np.float32), 0.0, 0.0)
    residual = np.clip(np.nan_to_num(moved - project(plane, _CELLS)), -0.2 * CROP_SIZE, 0.2 * CROP_SIZE)
    before, after = (local_contrast(crop) - np.float32(128) for crop in (far, near))
    by_flow = cv2.remap(after, *cv2.split(_PIXELS + flow), cv2.INTER_LINEAR)  # type: ignore[call-overload]
    by_plane = cv2.warpPerspective(after, plane, after.shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    field = np.dstack([residual, _agreement(before, by_flow), _agreement(before, by_plane)]).astype(np.float32)
    return Parallax(field, _match(before, by_flow), _match(before, by_plane))


def _match(before: Array, after: Array) -> float:
    a, b = before[_IN_FACE], after[_IN_FACE]
    return float(a @ b / np.sqrt((a @ a) * (b @ b) + 1))


def _in_cells(values: Array) -> Array:
    return cv2.resize(values, (FIELD_SIZE, FIELD_SIZE), interpolation=cv2.INTER_AREA)


def _agreement(a: Array, b: Array) -> Array:
    """The correlation around each cell. It is near 0 where there is too little detail to follow."""
    shared, first, second = (cv2.blur(_in_cells(product), (3, 3)) for product in (a * b, a * a, b * b))
    return np.asarray(shared / (np.sqrt(np.abs(first * second)) + FAINT))

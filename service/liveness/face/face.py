"""One face in one image."""

import math
from dataclasses import dataclass

import numpy as np

from liveness.imaging import Array
from liveness.verdict import Box

MAX_ROLL = math.radians(60)


@dataclass(frozen=True, eq=False)
class Face:
    """A box and five landmarks, in pixels. The box may reach outside the image.

    `landmarks` is (5, 2) of x, y: the eyes, the nose tip, the mouth's corners; the image's left first.
    """

    x: float
    y: float
    width: float
    height: float
    landmarks: Array
    confidence: float = 1.0

    @property
    def centre(self) -> Array:
        return np.array([self.x + self.width / 2, self.y + self.height / 2])

    @property
    def side(self) -> float:
        """The side of the smallest square around the box."""
        return max(self.width, self.height)

    @property
    def size(self) -> float:
        """The geometric mean of width and height, which is steadier than either."""
        return math.sqrt(self.width * self.height)

    @property
    def turn(self) -> float:
        """How far the nose lies from the face's midline, in eye-to-mouth distances. Frontal is 0."""
        eyes, mouth = self.landmarks[:2].mean(axis=0), self.landmarks[3:].mean(axis=0)
        (dx, dy), (nx, ny) = mouth - eyes, self.landmarks[2] - eyes
        return float(abs(dx * ny - dy * nx) / max(dx * dx + dy * dy, 1e-6))

    @property
    def lies_sideways(self) -> bool:
        """Whether the face is rolled by more than `MAX_ROLL`, as under a camera on its side or upside down."""
        left_eye, right_eye, _, left_corner, right_corner = self.landmarks
        across, down = left_corner + right_corner - left_eye - right_eye
        return abs(math.atan2(across, down)) > MAX_ROLL

    def box_within(self, width: int, height: int) -> Box:
        """The part of the box that lies inside an image of this size."""
        x0, x1 = (min(max(round(x), 0), width) for x in (self.x, self.x + self.width))
        y0, y1 = (min(max(round(y), 0), height) for y in (self.y, self.y + self.height))
        return Box(x=x0, y=y0, width=x1 - x0, height=y1 - y0)

    def scaled(self, factor: float) -> Face:
        x, y, width, height = (value * factor for value in (self.x, self.y, self.width, self.height))
        return Face(x, y, width, height, self.landmarks * factor, self.confidence)

    def transformed(self, matrix: Array) -> Face:
        """The same face after a 2x3 or 3x3 warp of its image. The box stays upright."""
        cx, cy = self.centre
        edges = [[self.x, cy], [self.x + self.width, cy], [cx, self.y], [cx, self.y + self.height]]
        points = project(matrix, np.vstack([edges, self.landmarks]))
        width, height = math.dist(points[0], points[1]), math.dist(points[2], points[3])
        x, y = points[:4].mean(axis=0) - (width / 2, height / 2)
        return Face(float(x), float(y), width, height, points[4:], self.confidence)


def project(matrix: Array, points: Array) -> Array:
    """Points of shape (..., 2) under a 2x3 affine map or a 3x3 homography."""
    moved: Array = points @ matrix[:, :2].T + matrix[:, 2]
    return moved if len(matrix) == 2 else moved[..., :2] / moved[..., 2:]

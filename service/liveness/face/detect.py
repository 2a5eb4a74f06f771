"""Face detection with any graph that has YuNet's input and outputs."""

from functools import lru_cache

import numpy as np

from liveness.face.face import Face
from liveness.imaging import Array, Image, fit_within, resize, untinted
from liveness.inference.backend import Backend

STRIDES = (8, 16, 32)
SAME_FACE_OVERLAP = 0.5
MAX_FACES = 6
DOUBTFUL, SURE = 0.5, 0.9
ROUGH_PX = 42
"""A face under this many input pixels gets an imprecise box."""

CLOSE_SIZE, CLOSE_REACH = 96, 0.95

_POINTS, _AXES = np.r_[1:3, 5:15], np.arange(12) % 2


class FaceDetector:
    def __init__(self, backend: Backend, input_size: int, threshold: float) -> None:
        self._backend = backend
        self.input_size = input_size
        self._threshold = threshold

    def detect(self, image: Image) -> list[Face]:
        """Every face, the largest first, in the image's pixels.

        One small pass finds a face at a usual distance. A small or doubtful one gets a closer look, and a frame
        that seems empty gets a finer pass.
        """
        image = untinted(image)
        rough = ROUGH_PX * max(image.shape[:2]) / self.input_size
        for size in (self.input_size, 2 * self.input_size):
            faces = [
                face if face.side >= rough and face.confidence >= SURE else self._look_closer(image, face)
                for face in self.find(image, size, DOUBTFUL)[:MAX_FACES]
            ]
            if any(faces) or size >= max(image.shape[:2]):
                break
        return sorted(filter(None, faces), key=lambda face: -face.size)

    def _look_closer(self, image: Image, face: Face) -> Face | None:
        corner = np.maximum(face.centre - CLOSE_REACH * face.side, 0).astype(int)
        (left, top), (right, bottom) = corner, np.maximum(face.centre + CLOSE_REACH * face.side, 0).astype(int)
        window = image[top:bottom, left:right]
        found = self.find(window, CLOSE_SIZE) if window.size else []
        moved = (near.transformed(np.column_stack([np.eye(2), corner])) for near in found)
        return next((near for near in moved if abs(near.centre - face.centre).max() < face.side / 2), None)

    def find(self, image: Image, long_side: int, threshold: float | None = None) -> list[Face]:
        """The faces of one pass at this size."""
        width, height = fit_within(image.shape[1], image.shape[0], long_side)
        canvas = np.zeros((1, 3, height + -height % 32, width + -width % 32), np.float32)
        canvas[0, ::-1, :height, :width] = resize(image, width, height).transpose(2, 0, 1)
        outputs = self._backend.run("detector", {"input": canvas})
        factor = max(image.shape[:2]) / long_side
        faces = _merge(_candidates(outputs, _cells(*canvas.shape[2:]), threshold or self._threshold))
        return sorted((face.scaled(factor) for face in faces), key=lambda face: -face.size)


@lru_cache(64)
def _cells(height: int, width: int) -> Array:
    """(cells, 3) for all strides: each cell's column, row and stride."""
    return np.array([(x, y, s) for s in STRIDES for y in range(height // s) for x in range(width // s)], np.float64)


def _candidates(outputs: dict[str, Array], cells: Array, threshold: float) -> Array:
    """(n, 15) rows of score, centre, width, height and ten landmark coordinates."""
    kind, presence, box, marks = (
        np.concatenate([outputs[f"{name}_{stride}"][0] for stride in STRIDES]) for name in ("cls", "obj", "bbox", "kps")
    )
    scores = np.sqrt(kind * presence)
    chosen = (scores[:, 0] >= threshold).nonzero()[0]
    rows, cells = np.concatenate([scores[chosen], box[chosen], marks[chosen]], axis=1, dtype=np.float64), cells[chosen]
    rows[:, 3:5] = np.exp(rows[:, 3:5])
    rows[:, _POINTS] += cells[:, _AXES]
    rows[:, 1:] *= cells[:, 2:]
    return rows


def _merge(rows: Array) -> list[Face]:
    """Average the candidates of each face: a steadier box than the best one alone gives."""
    faces = []
    while len(rows):
        best = rows[rows[:, 0].argmax()]
        low = np.maximum(rows[:, 1:3] - rows[:, 3:5] / 2, best[1:3] - best[3:5] / 2)
        high = np.minimum(rows[:, 1:3] + rows[:, 3:5] / 2, best[1:3] + best[3:5] / 2)
        shared, areas = np.maximum(high - low, 0).prod(axis=1), rows[:, 3] * rows[:, 4]
        same = shared >= SAME_FACE_OVERLAP * np.minimum(areas, best[3] * best[4])
        weights = (rows[same, 0] * shared[same] / np.maximum(areas[same], best[3] * best[4])) ** 2
        mean = weights @ rows[same] / weights.sum()
        cx, cy, width, height = mean[1:5].tolist()
        faces.append(Face(cx - width / 2, cy - height / 2, width, height, mean[5:].reshape(5, 2), float(best[0])))
        rows = rows[~same]
    return faces

"""The crops that models see. Training cuts its crops here too."""

import math

import cv2
import numpy as np

from liveness.face.face import Face
from liveness.imaging import Array, Image, resize

PADDING = 114
"""The grey that stands for whatever lies outside the frame."""


def context_crop(image: Image, face: Face, scale: float, size: int) -> Image:
    """An upright square of `scale` times the face, centred on it, at `size` pixels."""
    side = face.side * scale
    corner = face.centre - side / 2
    bounds = (image.shape[1], image.shape[0])
    x0, y0 = np.clip(np.round(corner), 0, bounds).astype(int)
    x1, y1 = np.clip(np.round(corner + side), 0, bounds).astype(int)
    left, top = np.clip(np.round(((x0, y0) - corner) * size / side), 0, size).astype(int)
    right, bottom = np.clip(np.round(((x1, y1) - corner) * size / side), 0, size).astype(int)
    crop = np.full((size, size, 3), PADDING, np.uint8)
    if right > left and bottom > top and x1 > x0 and y1 > y0:
        crop[top:bottom, left:right] = resize(image[y0:y1, x0:x1], right - left, bottom - top)
    return crop


def upright_transform(face: Face, scale: float, size: int) -> Array:
    """The 2x3 map from the image to a square crop in which the face is centred and level."""
    eye_a, eye_b, _, mouth_a, mouth_b = face.landmarks
    down = mouth_a + mouth_b - eye_a - eye_b
    dx, dy = eye_b - eye_a + mouth_b - mouth_a + (down[1], -down[0])
    angle, zoom = math.atan2(dy, dx), size / (face.side * scale)
    linear = zoom * np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    return np.column_stack([linear, size / 2 - linear @ face.centre])


def similarity(source: Array, target: Array) -> Array:
    """The 2x3 shift, rotation and scale that best maps (n, 2) points onto others."""
    a, b = source @ (1, 1j), target @ (1, 1j)
    a0, b0 = a - a.mean(), b - b.mean()
    turn = np.vdot(a0, b0) / np.vdot(a0, a0)
    shift = b.mean() - turn * a.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def warp_crop(image: Image, matrix: Array, size: int) -> Image:
    """Apply a 2x3 similarity without aliasing. The frame's edge is repeated where it runs out."""
    image, matrix = _part_read(image, matrix, size)
    while math.hypot(*matrix[0, :2]) < 0.6 and min(image.shape[:2]) > 1:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        image = resize(image[: 2 * height, : 2 * width], width, height)
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2
        matrix[:, :2] *= 2
    return cv2.warpAffine(image, matrix, (size, size), borderMode=cv2.BORDER_REPLICATE)


def _part_read(image: Image, matrix: Array, size: int) -> tuple[Image, Array]:
    """The part of the image that a crop comes from, and the map from there. Halving it meets the same pixels."""
    (a, b, dx), (c, d, dy) = cv2.invertAffineTransform(matrix).tolist()
    step = 2 ** max(1, math.ceil(math.log2(math.hypot(a, c) + 1)))
    spans = []
    for across, down, shift, length in ((a, b, dx, image.shape[1]), (c, d, dy, image.shape[0])):
        centre, reach = shift + (across + down) * size / 2, (abs(across) + abs(down)) * size / 2 + 2 * step
        start = max(0, int(min(centre - reach, length - 2 * step)) // step * step)
        spans.append(slice(start, max(int(centre + reach), start + 2 * step)))
    moved = matrix.copy()
    moved[:, 2] += matrix[:, :2] @ (spans[0].start, spans[1].start)
    return image[spans[1], spans[0]], moved

"""What a good screen or a good printer leaves. Models that learn only from poor ones let these through."""

import cv2
import numpy as np
from numpy.random import Generator

from liveness.imaging import Array, Image
from liveness_training.simulate.camera import (
    LEVELS,
    apply_curves,
    compress,
    log_uniform,
    saturate,
    smooth_field,
    to_pixels,
)
from liveness_training.simulate.scenery import Scenery
from liveness_training.simulate.surfaces import contrast, on_paper, on_screen, reflect


def faint_screen(image: Image, rng: Generator, side: float, scenery: Scenery) -> Image:
    return _partly(on_screen(image, rng, side, scenery), image, rng)


def faint_print(image: Image, rng: Generator, side: float, scenery: Scenery) -> Image:
    """With the speckle of ink, which is strongest in the middle tones."""
    printed = _partly(on_paper(image, rng, side, scenery), image, rng)
    drops = rng.standard_normal(image.shape, np.float32) / 2 + rng.standard_normal((*image.shape[:2], 1), np.float32)
    speckle = cv2.GaussianBlur(drops, (0, 0), max(0.4, side * rng.uniform(0.002, 0.005)))
    room = np.sqrt(printed * (np.float32(255) - printed))
    return to_pixels(printed + speckle / speckle.std() * rng.uniform(0.02, 0.07) * room)


def retaken(image: Image, rng: Generator, side: float, scenery: Scenery) -> Image:
    """A screen too fine to show its pixels. The second camera adds its contrast and sharpening to the first one's."""
    curves = contrast(LEVELS ** log_uniform(rng, 0.8, 1.35), rng.uniform(0.3, 1)) * np.exp(rng.normal(0.025, 0.03, 3))
    image = saturate(apply_curves(image, curves), log_uniform(rng, 0.8, 1.35))
    if rng.random() < 0.5:
        image = compress(image, int(rng.integers(30, 80)))
    image = cv2.GaussianBlur(image, (0, 0), side * log_uniform(rng, 0.002, 0.007))
    for reach, most in ((rng.uniform(0.24, 0.8), 0.5), (rng.uniform(0.024, 0.06), 1.0)):
        amount, width = rng.uniform(0, most), max(3, int(side * reach) | 1)
        image = cv2.addWeighted(image, 1 + amount, cv2.stackBlur(image, (width, width)), -amount, 0)
    light = image * (1 + rng.uniform(0, 0.08) * smooth_field(rng, image.shape, 2))
    if rng.random() < 0.2:
        light += _glints(image.shape, rng, side)
    return reflect(light, rng, scenery, 0.1)


def _partly(changed: Image, image: Image, rng: Generator) -> Image:
    share = rng.uniform(0.3, 0.7)
    return cv2.addWeighted(changed, share, image, 1 - share, 0)


def _glints(shape: tuple[int, ...], rng: Generator, side: float) -> Array:
    """Bulbs and tubes mirrored in the glass."""
    lamps = np.zeros(shape[:2], np.uint8)
    for start in rng.uniform(0.15, 0.85, (rng.integers(1, 5), 2)) * shape[1::-1]:
        end = start + rng.integers(2) * rng.normal(0, (0.4 * side, 0.1 * side))
        width = max(1, round(side * log_uniform(rng, 0.02, 0.12)))
        cv2.line(lamps, start.astype(int).tolist(), end.astype(int).tolist(), (255,), width, cv2.LINE_AA)
    halo = cv2.stackBlur(lamps, (int(side * rng.uniform(0.04, 0.25)) | 3,) * 2)[..., None]
    return np.asarray(halo * rng.uniform(0.3, 1.2) * np.exp(rng.normal(0.15, 0.25) * np.array([1, 0, -1])), np.float32)


SUBTLE = {f"borderless_{surface.__name__}": surface for surface in (faint_screen, faint_print, retaken)}

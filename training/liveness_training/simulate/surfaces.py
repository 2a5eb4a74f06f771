"""What a screen or a printer does to a picture. `side` is the face's size in pixels."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from liveness.imaging import Array, Image
from liveness_training.simulate.camera import (
    LEVELS,
    apply_curves,
    log_uniform,
    saturate,
    smooth_field,
    to_pixels,
)
from liveness_training.simulate.scenery import Scenery


def on_screen(image: Image, rng: Generator, side: float, scenery: Scenery) -> Image:
    cast = np.array([-1, -0.2, 1]) * rng.normal(0.08, 0.07) + np.array([0.5, -1, 0.5]) * rng.normal(0.01, 0.03)
    curves = contrast(LEVELS ** log_uniform(rng, 0.65, 1.4), rng.uniform(0, 0.7))
    curves = curves * log_uniform(rng, 0.85, 1.55) * np.exp(cast)
    curves += rng.uniform(0, 0.16) * np.exp(4 * cast) * (1 - curves)
    image = soften(saturate(apply_curves(image, curves), log_uniform(rng, 0.7, 1.5)), rng, side)
    if rng.random() < 0.4:
        glow = cv2.blur(image, (int(side * 0.08) | 1,) * 2)
        amount = rng.uniform(0.1, 0.35)
        image = cv2.addWeighted(image, 1 - 0.7 * amount, glow, amount, 0)
    light = image.astype(np.float32)
    if rng.random() < 0.45:
        light *= 1 + _moire(rng, image.shape, side)
    return reflect(light, rng, scenery, 0.55)


def on_paper(image: Image, rng: Generator, side: float, scenery: Scenery) -> Image:
    black, white = rng.uniform(0.04, 0.25), rng.uniform(0.68, 1.0)
    ink = contrast(LEVELS ** (log_uniform(rng, 0.65, 1.5) * rng.normal(1, 0.07, 3)), rng.uniform(0, 0.8))
    curves = (black + (white - black) * ink) * rng.normal((1.02, 1, 0.97), 0.035)
    colour = 0.0 if rng.random() < 0.08 else rng.uniform(0.45, 1.15)
    image = soften(apply_curves(saturate(image, colour), curves), rng, side)
    height, width = image.shape[:2]
    texture = np.zeros((height, width, 1), np.float32)
    if rng.random() < 0.6:
        grain = cv2.GaussianBlur(rng.standard_normal((height, width), np.float32), (0, 0), max(0.5, side / 250))
        texture += rng.uniform(0.01, 0.05) * grain[..., None] / grain.std()
    if rng.random() < 0.25:
        period, angle = max(2.5, side * rng.uniform(0.012, 0.035)), rng.uniform(0, math.pi)
        dots = _waves(image.shape, period, angle) * _waves(image.shape, period, angle + math.pi / 2)
        texture += rng.uniform(0.04, 0.14) * dots
    if rng.random() < 0.35:
        stripes = _waves(image.shape, side * rng.uniform(0.03, 0.2), rng.integers(2) * math.pi / 2)
        texture += rng.uniform(0.03, 0.14) * (np.maximum(stripes, 0) ** int(rng.integers(1, 10)) - 0.2)
    shade = rng.uniform(0, 0.07) * smooth_field(rng, image.shape, int(rng.integers(2, 6)))
    if rng.random() < 0.2:
        shade += rng.uniform(0.02, 0.06) * np.sign(_waves(image.shape, 3 * side, rng.uniform(0, math.pi)))
    return reflect(image * (1 + texture + shade), rng, scenery, 0.25)


def contrast(levels: Array, amount: float) -> Array:
    return np.asarray(levels + amount * (levels * levels * (3 - 2 * levels) - levels))


def soften(image: Image, rng: Generator, side: float) -> Image:
    return cv2.GaussianBlur(image, (0, 0), side * log_uniform(rng, 0.002, 0.012))


def _waves(shape: tuple[int, ...], period: float, angle: float, phase: Array | float = 0.0) -> Array:
    y, x = (
        np.arange(shape[0], dtype=np.float32)[:, None, None],
        np.arange(shape[1], dtype=np.float32)[:, None],
    )
    waves: Array = np.sin((x * math.cos(angle) + y * math.sin(angle)) * (math.tau / period) + phase)
    return waves


def _moire(rng: Generator, shape: tuple[int, ...], side: float) -> Array:
    """Curved beats between a screen's pixels and a sensor's, each colour at its own phase."""
    bend = smooth_field(rng, shape, 3) * rng.uniform(1, 14)
    phase = bend + (np.array([0, 2.1, 4.2], np.float32) * rng.uniform(0, 1))
    period, angle = max(2.5, side * log_uniform(rng, 0.015, 0.15)), rng.uniform(0, math.pi)
    pattern = _waves(shape, period, angle, phase)
    if rng.random() < 0.5:
        pattern += _waves(shape, period * rng.uniform(0.8, 1.2), angle + math.pi / 2, bend)
    return pattern * log_uniform(rng, 0.015, 0.09)


def reflect(light: Array, rng: Generator, scenery: Scenery, chance: float) -> Image:
    """Add the room's mirror image and a patch of glare."""
    height, width = light.shape[:2]
    if rng.random() < chance:
        room = cv2.blur(scenery.view(rng, width, height), (int(rng.integers(1, 14)),) * 2).astype(np.float32) / 255
        light += room * room * rng.uniform(20, 110)
    if rng.random() < chance:
        glare = np.clip(smooth_field(rng, light.shape, int(rng.integers(2, 5))) - 0.3, 0, 1.5)
        light += glare * rng.uniform(0.1, 0.4) * (255 - light)
    return to_pixels(light)

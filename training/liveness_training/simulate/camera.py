"""What any camera does to whatever stands before it. Live and attack samples share all of it."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from liveness.imaging import Array, Image, fit_within

LEVELS = np.linspace(0, 1, 256, dtype=np.float32)[:, None]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def to_pixels(values: Array) -> Image:
    """Floats on the 0..255 scale, rounded and clipped."""
    return cv2.convertScaleAbs(np.maximum(values, 0))


def apply_curves(image: Image, curves: Array) -> Image:
    """Map each channel through its own curve: (256, 3) values in 0..1."""
    return cv2.LUT(image, to_pixels(curves * 255)[None])


def saturate(image: Image, amount: float) -> Image:
    grey = np.tile([0.299, 0.587, 0.114], (3, 1))
    return cv2.transform(image, amount * np.eye(3) + (1 - amount) * grey)


def smooth_field(rng: Generator, shape: tuple[int, ...], cells: int) -> Array:
    """(height, width, 1) float32 noise of unit scale, with about `cells` hills across."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)[..., None]


def expose(image: Image, rng: Generator, strength: float = 1.0) -> Image:
    """Exposure, white balance, tone curve and saturation."""
    gain = np.exp(strength * (rng.normal(-0.05, 0.17) + rng.normal(0, 0.045, 3)))
    curves = gain * LEVELS ** math.exp(strength * rng.normal(0, 0.15))
    curves += strength * rng.normal(0.005, 0.02) * (1 - curves)
    return saturate(apply_curves(image, curves), math.exp(strength * rng.normal(0, 0.17)))


def haze(image: Image, rng: Generator) -> Image:
    """The veil of a smeared lens, or of a window or lamp near the edge of the view."""
    veil = np.clip(rng.uniform(0.1, 0.35) * (1 + rng.uniform(0, 0.5) * smooth_field(rng, image.shape, 2)), 0, 0.7)
    colour = rng.uniform(130, 240) * np.exp(np.array([-1, -0.2, 1]) * rng.normal(0.03, 0.08))
    return to_pixels(image * (1 - veil) + veil * colour.astype(np.float32))


def motion_blur(image: Image, length: float, angle: float) -> Image:
    reach = math.ceil(length / 2)
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    for t in np.linspace(-length / 2, length / 2, 4 * reach + 1):
        kernel[reach + round(t * math.sin(angle)), reach + round(t * math.cos(angle))] += 1
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def add_noise(image: Image, rng: Generator, sigma: float) -> Image:
    grain = rng.integers(-128, 128, image.shape, np.int8) // 2 + rng.integers(-64, 64, (*image.shape[:2], 1), np.int8)
    return cv2.addWeighted(image, 1, grain, sigma / 52, 0, dtype=cv2.CV_8U)


def compress(image: Image, quality: int) -> Image:
    _, encoded = cv2.imencode(".jpg", image[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))


def enlarged(image: Image, rng: Generator) -> Image:
    """As sent small and compressed, and blown up again by whatever received it."""
    factor = rng.uniform(0.45, 0.85)
    small = compress(
        cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA), int(rng.integers(55, 92))
    )
    return cv2.resize(small, image.shape[1::-1], interpolation=int(rng.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC])))


def before_one_camera(portrait: Image) -> Image:
    """A portrait with a fixed size, noise and compression, so that only the person differs."""
    picture = cv2.resize(portrait, fit_within(portrait.shape[1], portrait.shape[0], 320), interpolation=cv2.INTER_CUBIC)
    return compress(add_noise(picture, np.random.default_rng(0), 3), 85)


def capture(image: Image, rng: Generator, face_side: float) -> Image:
    """One frame from a random camera, now and then a hazy, dark, blurred or enlarged one."""
    if rng.random() < 0.12:
        image = haze(image, rng)
    image = expose(image, rng)
    if rng.random() < 0.06:
        image = apply_curves(image, LEVELS * np.full(3, rng.uniform(0.15, 0.5)))
    blur = rng.random()
    if blur < 0.2:
        image = cv2.GaussianBlur(image, (0, 0), face_side * log_uniform(rng, 0.003, 0.025))
    elif blur < 0.3:
        image = motion_blur(image, face_side * log_uniform(rng, 0.02, 0.09), rng.uniform(0, math.pi))
    elif blur < 0.45:
        amount = rng.uniform(0.3, 1.2)
        soft = cv2.GaussianBlur(image, (0, 0), max(0.6, face_side * rng.uniform(0.005, 0.015)))
        image = cv2.addWeighted(image, 1 + amount, soft, -amount, 0)
    elif blur < 0.57:
        image = enlarged(image, rng)
    if rng.random() < 0.5:
        image = add_noise(image, rng, log_uniform(rng, 1, 8))
    return compress(image, int(rng.integers(35, 96))) if rng.random() < 0.7 else image

"""Training scenes for the detector: faces at every size, among things that are not faces."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from liveness.arrays import Image
from liveness.face.detect import fit_within, resize
from liveness.face.face import Face
from liveness_training.data.annotate import Annotated
from liveness_training.data.corpus import balanced_weights, read_image
from liveness_training.simulate.camera import capture, expose, log_uniform
from liveness_training.simulate.scenery import Scenery, blend, oval, placement, skin_tone

MIRRORED_LANDMARKS = [1, 0, 2, 4, 3]


class Scenes:
    def __init__(self, pictures: Sequence[Annotated], scenery: Scenery) -> None:
        self._scenery = scenery
        self._pictures = [_shrunk(picture) for picture in pictures]
        weights = balanced_weights(picture.source for picture in pictures)
        # Portraits hold nearly all the variety of people, so they get more than half of the draws.
        portrait = np.array([picture.capture is None for picture in pictures])
        weights[portrait] *= 1.3 * weights[~portrait].sum() / weights[portrait].sum()
        self._cumulative = np.cumsum(weights / weights.sum())

    def draw(self, rng: Generator, width: int, height: int) -> tuple[Image, list[Face]]:
        scene = self._scenery.view(rng, width, height)
        for _ in range(rng.integers(3)):
            scene = self._add_decoy(scene, rng)
        faces: list[Face] = []
        for index in range(rng.choice(4, p=[0.12, 0.58, 0.2, 0.1])):
            large = index == 0 and rng.random() < 0.7
            side = log_uniform(rng, 36, 1.1 * min(width, height)) if large else log_uniform(rng, 10, 44)
            scene, faces = self._add_picture(scene, faces, side, rng)
        scene = capture(expose(scene, rng), rng, max([face.side for face in faces], default=40))
        if rng.random() < 0.25:
            scene[height - rng.integers(1, 32) :] = 0
            faces = [f if scene[min(height - 1, max(0, int(f.centre[1])))].any() else _unsure(f) for f in faces]
        return scene, faces

    def _pick(self, rng: Generator) -> tuple[Image, list[Face]]:
        return self._pictures[min(int(np.searchsorted(self._cumulative, rng.random())), len(self._pictures) - 1)]

    def _add_picture(self, scene: Image, faces: list[Face], side: float, rng: Generator) -> tuple[Image, list[Face]]:
        image, found = self._pick(rng)
        size = np.array(scene.shape[1::-1])
        margin = np.minimum(0.3 * side, size / 2)
        target = rng.uniform(margin, size - margin)
        factor = side / found[0].side
        if factor < 0.7:
            image = resize(image, *fit_within(image.shape[1], image.shape[0], round(max(image.shape) * factor)))
            found, factor = [face.scaled(factor) for face in found], 1.0
        mirror = rng.random() < 0.5
        angle = rng.normal(0, 0.12 if rng.random() < 0.85 else 0.35)
        matrix = placement(found[0].centre, target, factor, angle, mirror)
        alpha = cv2.warpAffine(np.full(image.shape[:2], 255, np.uint8), matrix, size.tolist())
        if faces or rng.random() < 0.35:
            axes = side * rng.uniform(0.5, 0.9), side * rng.uniform(0.65, 1.1)
            alpha = np.minimum(alpha, oval(scene.shape, target, axes, side * rng.uniform(0, 0.1)))

        def cover(face: Face) -> float:
            x, y = np.round(face.landmarks).astype(int).T
            inside = (x >= 0) & (y >= 0) & (x < size[0]) & (y < size[1])
            return float(alpha[y[inside], x[inside]].sum()) / (5 * 255)

        if any(cover(face) > 0.1 for face in faces):
            return scene, faces
        placed = [face.transformed(matrix) for face in found]
        if mirror:
            placed = [replace(face, landmarks=face.landmarks[MIRRORED_LANDMARKS]) for face in placed]
        seen = [face if cover(face) > 0.55 else _unsure(face) for face in placed if cover(face) > 0]
        above = cv2.warpAffine(image, matrix, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
        return blend(scene, above, alpha), faces + seen

    def _add_decoy(self, scene: Image, rng: Generator) -> Image:
        """Paste a patch as faces are pasted, so that a pasted edge predicts nothing."""
        height, width = scene.shape[:2]
        patch = self._scenery.view(rng, width, height)
        kind = rng.random()
        if kind < 0.3:
            patch = cv2.addWeighted(patch, 0.35, np.full_like(patch, np.minimum(skin_tone(rng), 255)), 0.75, 0)
        elif kind < 0.6:
            image, faces = self._pick(rng)
            image = image.copy()
            for face in faces:
                cv2.circle(image, face.centre.astype(int).tolist(), int(0.55 * face.side), skin_tone(rng).tolist(), -1)
            anchor = rng.uniform(0, 1, 2) * image.shape[1::-1]
            matrix = placement(anchor, (width / 2, height / 2), log_uniform(rng, 0.6, 2), rng.uniform(0, math.tau))
            return cv2.warpAffine(image, matrix, (width, height), dst=scene, borderMode=cv2.BORDER_TRANSPARENT)
        side = log_uniform(rng, 8, 70)
        centre = rng.uniform(0, 1, 2) * (width, height)
        return blend(scene, patch, oval(scene.shape, centre, (0.8 * side, side), side * rng.uniform(0, 0.15)))


def _unsure(face: Face) -> Face:
    return replace(face, confidence=0.0)


def _shrunk(picture: Annotated) -> tuple[Image, list[Face]]:
    image = read_image(picture.path)
    factor = min(1.0, 110 / picture.faces[0].side, 400 / max(image.shape))
    size = round(image.shape[1] * factor), round(image.shape[0] * factor)
    return resize(image, *size), [face.scaled(factor) for face in picture.faces]

"""Training scenes for the detector: faces at every size, among things that are not faces."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from liveness.face.face import Face
from liveness.imaging import Image, fit_within, resize
from liveness_training.data.annotate import Annotated
from liveness_training.data.corpus import balanced_weights, read_image
from liveness_training.simulate.camera import capture, expose, log_uniform
from liveness_training.simulate.covers import cover
from liveness_training.simulate.scenery import Scenery, blend, oval, placement, skin_tone
from liveness_training.simulate.surfaces import on_paper, on_screen

MIRRORED_LANDMARKS = [1, 0, 2, 4, 3]
ROOM_SIDES = (100, 150, 220, 400)
BROW = 0.58
"""How far a box reaches above the eyes, as a share of how far it reaches below them."""

QUARTER_TURNS = (0.85, 0.05, 0.05, 0.05)
"""The shares of faces that are upright, and turned once, twice and three times, as under a sideways camera."""


class Scenes:
    def __init__(self, pictures: Sequence[Annotated], backgrounds: Sequence[Path]) -> None:
        self._scenery = Scenery(backgrounds, ROOM_SIDES)
        self._pictures = [_shrunk(picture) for picture in pictures]
        weights = balanced_weights(picture.source for picture in pictures)
        # Portraits hold nearly all the variety of people, so they get more than half of the draws.
        portrait = np.array([picture.capture is None for picture in pictures])
        weights[portrait] *= 1.3 * weights[~portrait].sum() / weights[portrait].sum()
        self._cumulative = np.cumsum(weights / weights.sum())

    def draw(self, rng: Generator, width: int, height: int) -> tuple[Image, list[Face]]:
        scene = self._scenery.view(rng, width, height)
        for _ in range(rng.integers(5)):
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

    def _varied(self, image: Image, faces: list[Face], rng: Generator) -> tuple[Image, list[Face]]:
        """Now and then covered, reproduced or stretched."""
        if rng.random() < 0.1:
            image = cover(image, faces[0], rng, self._scenery)
        if rng.random() < 0.1:
            image = (on_screen, on_paper)[rng.integers(2)](image, rng, faces[0].side, self._scenery)
        if rng.random() < 0.08:
            factor = log_uniform(rng, 0.6, 1.65)
            image = cv2.resize(image, None, fx=factor, fy=1)
            faces = [face.transformed(np.array([[factor, 0, 0], [0, 1, 0]])) for face in faces]
        return image, faces

    def _add_picture(self, scene: Image, faces: list[Face], side: float, rng: Generator) -> tuple[Image, list[Face]]:
        image, found = self._varied(*self._pick(rng), rng)
        size = np.array(scene.shape[1::-1])
        margin = np.minimum(0.3 * side, size / 2)
        target = rng.uniform(margin, size - margin)
        factor = side / found[0].side
        if factor < 0.7:
            image = resize(image, *fit_within(image.shape[1], image.shape[0], round(max(image.shape) * factor)))
            found, factor = [face.scaled(factor) for face in found], 1.0
        mirror = rng.random() < 0.5
        angle = rng.normal(0, 0.12 if rng.random() < 0.85 else 0.35)
        turns = rng.choice(4, p=QUARTER_TURNS)
        matrix = placement(found[0].centre, target, factor, angle + turns * np.pi / 2, mirror)
        alpha = cv2.warpAffine(np.full(image.shape[:2], 255, np.uint8), matrix, size.tolist())
        if faces or rng.random() < 0.35:
            axes = side * rng.uniform(0.5, 0.9), side * rng.uniform(0.65, 1.1)
            alpha = cv2.min(alpha, oval(scene.shape, target, axes, side * rng.uniform(0, 0.1)))

        def shown(face: Face) -> float:
            x, y = np.round(face.landmarks).astype(int).T
            inside = (x >= 0) & (y >= 0) & (x < size[0]) & (y < size[1])
            return float(alpha[y[inside], x[inside]].sum()) / (5 * 255)

        if any(shown(face) > 0.1 for face in faces):
            return scene, faces
        placed = [face.transformed(matrix) for face in found]
        if turns % 2:
            placed = [_on_its_side(face) for face in placed]
        if mirror:
            placed = [replace(face, landmarks=face.landmarks[MIRRORED_LANDMARKS]) for face in placed]
        seen = [face if shown(face) > 0.55 else _unsure(face) for face in placed if shown(face) > 0]
        above = cv2.warpAffine(image, matrix, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
        return blend(scene, above, alpha), faces + seen

    def _add_decoy(self, scene: Image, rng: Generator) -> Image:
        """Paste a patch as faces are pasted, so that a pasted edge predicts nothing."""
        side = int(log_uniform(rng, 10, min(scene.shape[:2])))
        width = int(side * rng.uniform(0.6, 1))
        kind = rng.random()
        if kind < 0.35:
            patch = self._scenery.view(rng, 2 * width, 2 * side)
            if kind < 0.12:
                patch = cv2.addWeighted(patch, 0.5, np.full_like(patch, np.minimum(skin_tone(rng), 255)), 0.6, 0)
        elif kind < 0.5:
            patch = _doodle(rng)
        else:
            patch = self._faceless(rng)
        y, x = rng.integers(scene.shape[0] - side + 1), rng.integers(scene.shape[1] - width + 1)
        patch, below = resize(patch, width, side), scene[y : y + side, x : x + width]
        if rng.random() < 0.4:
            centre = np.array([width, side]) / 2
            patch = blend(below, patch, oval(patch.shape, centre, (0.9 * centre).tolist(), side * rng.uniform(0, 0.06)))
        below[:] = patch
        return scene

    def _faceless(self, rng: Generator) -> Image:
        """Hair, hands, skin and clothes: part of a picture whose faces are cut into pieces and shuffled."""
        image, faces = self._pick(rng)
        image = image.copy()
        for face in faces:
            x, y = max(0, int(face.x)), max(0, int(face.y))
            region = image[y : max(y, int(face.y + face.height)), x : max(x, int(face.x + face.width))]
            rows, columns = region.shape[0] // 4, region.shape[1] // 4
            tiles = region[: 4 * rows, : 4 * columns].reshape(4, rows, 4, columns, 3)
            tiles = tiles.swapaxes(1, 2).reshape(16, rows, columns, 3)[rng.permutation(16), ::-1]
            shuffled = tiles.reshape(4, 4, rows, columns, 3).swapaxes(1, 2).reshape(4 * rows, 4 * columns, 3)
            region[: 4 * rows, : 4 * columns] = shuffled
        height, width = (np.array(image.shape[:2]) * rng.uniform(0.25, 1)).astype(int) + 1
        top, left = rng.integers(max(1, image.shape[0] - height)), rng.integers(max(1, image.shape[1] - width))
        return image[top : top + height, left : left + width]


def _doodle(rng: Generator) -> Image:
    """Blots and strokes, as on a poster or a shirt."""
    patch = np.full((48, 48, 3), rng.integers(0, 256, 3), np.uint8)
    for _ in range(rng.integers(2, 12)):
        colour = (skin_tone(rng) if rng.random() < 0.3 else rng.uniform(0, 255) * rng.uniform(0.5, 1, 3)).tolist()
        box = (rng.uniform(6, 42, 2).tolist(), rng.uniform(2, 30, 2).tolist(), rng.uniform(0, 180))
        cv2.ellipse(patch, box, colour, int(rng.choice([-1, -1, 2])), cv2.LINE_AA)
    return patch


def _on_its_side(face: Face) -> Face:
    x, y = face.centre - (face.height / 2, face.width / 2)
    return replace(face, x=x, y=y, width=face.height, height=face.width)


def _unsure(face: Face) -> Face:
    return replace(face, confidence=0.0)


def _shrunk(picture: Annotated) -> tuple[Image, list[Face]]:
    image = read_image(picture.path)
    factor = min(1.0, 110 / picture.faces[0].side, 400 / max(image.shape))
    size = round(image.shape[1] * factor), round(image.shape[0] * factor)
    return resize(image, *size), [_with_one_brow(face).scaled(factor) for face in picture.faces]


def _with_one_brow(face: Face) -> Face:
    """YuNet ends a forehead higher in studio portraits than in captures. Learning that makes a face's size jump."""
    eyes, chin = face.landmarks[:2, 1].mean(), face.y + face.height
    height = float((1 + BROW) * (chin - eyes))
    return replace(face, y=chin - height, height=height)

"""Labelled frames for the passive models: real captures seen anew, and simulated pairs."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from liveness.face.face import Face
from liveness.imaging import Array, Image
from liveness_training.simulate.camera import capture, smooth_field, to_pixels
from liveness_training.simulate.covers import rigid_mask
from liveness_training.simulate.fittings import framed_from_behind
from liveness_training.simulate.person import darken_skin, person_mask
from liveness_training.simulate.recapture import held_beside, recapture
from liveness_training.simulate.scenery import Scenery, blend, oval, placement
from liveness_training.simulate.situations import HIDE_THE_SCENE, SITUATIONS, cut_around
from liveness_training.simulate.subjects import Subject, Subjects, with_face_of
from liveness_training.simulate.subtle import SUBTLE
from liveness_training.simulate.surfaces import soften

REAL, CROP, SWAPPED = "real", "crop", "swapped"
SIMULATED = {
    "screen": 0.27,
    "borderless_screen": 0.15,
    "print": 0.21,
    "borderless_print": 0.17,
    "cut_out": 0.11,
    "rigid_mask": 0.09,
    "flawless_screen": 0.17,
    "flawless_print": 0.08,
    "borderless_faint_screen": 0.15,
    "borderless_faint_print": 0.2,
    "borderless_retaken": 0.32,
}
CONTEXT = 6.4
"""How much of a frame is kept, in face sides."""

FITTINGS_SHARE = 0.2

COVERED = "covered"
SITUATION_SHARE = 0.4
HARD = ("coloured_light", "fisheye", "overexposed", "flicker_bands", COVERED)
ODDS = dict.fromkeys(SITUATIONS, 1.0) | dict.fromkeys(HARD, 2.2)


@dataclass(frozen=True)
class Filmed:
    """`kind` is the pair's, so a live sample has one too. `situation` is empty where there is none."""

    image: Image
    face: Face
    live: bool
    kind: str
    source: str
    situation: str


def shows_scene(kind: str, situation: str) -> bool:
    """Whether what is around the face can tell this pair apart."""
    return kind != CROP and not kind.startswith("borderless") and situation not in HIDE_THE_SCENE


def draw_pair(subjects: Subjects, scenery: Scenery, rng: Generator) -> list[Filmed]:
    """One live sample and one attack, in the same situation."""
    choice, situation = rng.random(), ""
    if choice < 0.52:
        kind = _pick(SIMULATED, rng)
        live, attack = _simulated(subjects, kind, scenery, rng)
    elif choice < 0.61:
        live, attack, kind = subjects.live_crops.draw(rng), subjects.attack_crops.draw(rng), CROP
    else:
        live, attack, kind = subjects.live.draw(rng, CONTEXT), subjects.attacks.draw(rng, CONTEXT), REAL
        if choice > 0.93:
            donor, kind = subjects.portraits.draw(rng), SWAPPED
            live, attack = with_face_of(live, donor, rng), with_face_of(attack, donor, rng)
        if rng.random() < 0.3:
            live, attack = (_in_another_room(subject, scenery, rng, close=False) for subject in (live, attack))
        if (behind := rng.random()) < 0.12:
            live = replace(live, image=held_beside(live.image, live.face, rng, scenery))
        elif behind > 1 - FITTINGS_SHARE:
            live = replace(live, image=framed_from_behind(live.image, live.face, rng, scenery))
    if rng.random() < SITUATION_SHARE:
        situation = _pick(ODDS, rng)
    if kind == CROP and situation in (*HIDE_THE_SCENE, "fisheye", "bars", "backlit"):
        situation = ""
    return [_film(subject, subject is live, kind, situation, scenery, rng) for subject in (live, attack)]


def _pick(odds: dict[str, float], rng: Generator) -> str:
    weights = np.array(list(odds.values()))
    return str(rng.choice(list(odds), p=weights / weights.sum()))


def _person(subjects: Subjects, kind: str, scenery: Scenery, rng: Generator) -> Subject:
    """Crops come from many more cameras than full frames do, and serve where no edge is drawn."""
    if kind.startswith("borderless") and rng.random() < 0.2:
        return subjects.live_crops.draw(rng, CONTEXT)
    choice = rng.random()
    live = (subjects.portraits if choice < 0.4 else subjects.live).draw(rng, CONTEXT)
    if choice > 0.75:
        live = with_face_of(live, subjects.portraits.draw(rng), rng)
    if rng.random() < 0.08:
        live = replace(live, image=darken_skin(live.image, live.face, rng))
    if choice > 0.4 and rng.random() < 0.5:
        live = _in_another_room(live, scenery, rng, close=rng.random() < 0.7)
    if choice > 0.4 and rng.random() < FITTINGS_SHARE:
        live = replace(live, image=framed_from_behind(live.image, live.face, rng, scenery))
    if rng.random() < 0.5:
        light = np.exp(rng.uniform(0.05, 0.25) * smooth_field(rng, live.image.shape, 3) - 0.1)
        live = replace(live, image=to_pixels(live.image * light))
    return live


def _simulated(subjects: Subjects, kind: str, scenery: Scenery, rng: Generator) -> tuple[Subject, Subject]:
    """One person, live and as an attack, so that neither identity nor polish predicts anything."""
    live = _person(subjects, kind, scenery, rng)
    image, face = live.image, live.face
    if kind in SUBTLE:
        attack = replace(live, image=SUBTLE[kind](image, rng, face.side, scenery))
        return replace(live, image=soften(image, rng, 0.65 * face.side)), attack
    if kind == "rigid_mask":
        return live, replace(live, image=rigid_mask(image, face, rng))
    extent = None
    if kind.endswith(("screen", "print")) and shows_scene(kind, "") and image.shape[1] < 2.6 * face.side:
        (x, y), (height, width) = face.centre, image.shape[:2]
        extent = np.array([x, width - x, y, height - y])
        image, face = _widened(image, face, rng.uniform(0.25, 1.0, 4))
    attack = Subject(recapture(image, face, kind, rng, scenery, extent), face, live.source)
    if kind.startswith("flawless"):
        return live, attack
    # A screen or a print is softened on its way, and sharpness alone must not give it away.
    return replace(live, image=soften(live.image, rng, live.face.side)), attack


def _widened(image: Image, face: Face, margins: Array) -> tuple[Image, Face]:
    """With more frame to the left, right, top and bottom, in face sides."""
    left, right, top, bottom = (margins * face.side).astype(int).tolist()
    wider = cv2.copyMakeBorder(image, top, bottom, left, right, cv2.BORDER_REPLICATE)
    return wider, face.transformed(np.array([[1, 0, left], [0, 1, top]]))


def _in_another_room(subject: Subject, scenery: Scenery, rng: Generator, *, close: bool) -> Subject:
    """The seam follows the person if `close`, and otherwise lies far enough out to keep a device and its hand."""
    image, face = subject.image, subject.face
    if close:
        mask = person_mask(image, face)
    else:
        axes = face.side * rng.uniform(1.25, 2.0), face.side * rng.uniform(2.2, 3.0)
        mask = oval(image.shape, np.add(face.centre, (0, face.side)), axes, face.side * rng.uniform(0.05, 0.4))
    room = scenery.view(rng, image.shape[1], image.shape[0])
    gain = (cv2.mean(image)[1] + 10) / (cv2.mean(room)[1] + 10)
    room = cv2.blur(cv2.convertScaleAbs(room, alpha=gain**0.5), (int(rng.integers(1, 4)),) * 2)
    return replace(subject, image=blend(room, image, mask))


def _film(subject: Subject, live: bool, kind: str, situation: str, scenery: Scenery, rng: Generator) -> Filmed:
    """Turn the camera, bring its frame's edges closer, shoot, and misplace the box as a detector would."""
    image, face = subject.image, subject.face
    if rng.random() < 0.5:
        image, face = cv2.flip(image, 1), face.transformed(np.array([[-1, 0, image.shape[1]], [0, 1, 0]]))
    if kind != CROP and (angle := rng.normal(0, 0.08) * rng.integers(2)):
        matrix = placement(face.centre, face.centre, 1.0, angle)
        image = cv2.warpAffine(image, matrix, image.shape[1::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    if rng.random() < 0.25:
        image, face = cut_around(image, face, rng.uniform((1.1, 0.7), 2.6, (2, 2)))
    if situation:
        image, face = SITUATIONS[situation](image, face, rng, scenery)
    if rng.random() < (0.35 if situation else 0.7 if kind in (REAL, CROP) or kind.startswith("flawless") else 1):
        image = capture(image, rng, face.side)
    target = face.centre + rng.normal(0, 0.025, 2) * face.side
    face = face.transformed(placement(face.centre, target, rng.normal(1, 0.05), 0))
    return Filmed(image, face, live, kind, subject.source, situation)

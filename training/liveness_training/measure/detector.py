"""Misses and false faces of the detector."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from liveness.face.crop import context_crop
from liveness.face.detect import FaceDetector
from liveness.face.face import Face
from liveness_training.data.annotate import yunet
from liveness_training.data.corpus import Corpus, read_image


def _finds(faces: Sequence[Face], wanted: Face) -> bool:
    """Whether a box overlaps the wanted one by at least half of their union."""
    for face in faces:
        across = min(face.x + face.width, wanted.x + wanted.width) - max(face.x, wanted.x)
        down = min(face.y + face.height, wanted.y + wanted.height) - max(face.y, wanted.y)
        if 3 * max(across, 0) * max(down, 0) >= face.size**2 + wanted.size**2:
            return True
    return False


def measure_detector(detector: FaceDetector, corpus: Corpus, weights: Path, split: str) -> Iterator[tuple[str, str]]:
    found, filling = [], []
    for still in corpus.stills:
        if still.split == split and still.full_frame and still.box:
            x, y, width, height = still.box
            image, face = read_image(still.path), Face(x, y, width, height, np.zeros((5, 2)))
            found.append(_finds(detector.detect(image), face))
            zoom = 0.9 * 480 / face.side
            enlarged = face.transformed(np.column_stack([zoom * np.eye(2), 240 - zoom * face.centre]))
            filling.append(_finds(detector.detect(context_crop(image, face, 1 / 0.9, 480)), enlarged))
    yield "Labelled faces found", share(found)
    yield "The same, filling 90% of the frame", share(filling)

    peer, by_group = yunet(weights, 224, 0.6), defaultdict(list)
    for portrait in corpus.portraits:
        if portrait.split == split and portrait.source == "fairface":
            image = read_image(portrait.path)
            if faces := peer.find(image, peer.input_size):
                by_group[portrait.group].append(_finds(detector.detect(image), faces[0]))
    for group, hits in sorted(by_group.items()):
        yield f"Of YuNet's faces, {group}", share(hits)
    rooms = corpus.backgrounds(held_out=True)
    yield (
        "Held-out backgrounds with a false face",
        share([bool(detector.detect(read_image(p))) for p in rooms]),
    )


def share(hits: Sequence[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / max(len(hits), 1):.1%})"

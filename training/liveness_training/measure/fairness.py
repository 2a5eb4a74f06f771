"""Pass rates by group, on simulated captures: FairFace's portraits before one camera."""

from collections import defaultdict
from collections.abc import Iterator

import cv2
import numpy as np

from liveness import Checker, Decision, Reason
from liveness_training.data.corpus import Corpus, read_image
from liveness_training.measure.detector import share
from liveness_training.simulate.camera import add_noise, compress

SIDE = 320
POSED = {Reason.NOT_FRONTAL, Reason.BLURRY, Reason.MULTIPLE_FACES, Reason.FACE_CUT_OFF}
"""Faults of the photo rather than of the service. Many of the portraits are in profile or blurred."""


def measure_fairness(checker: Checker, corpus: Corpus, split: str) -> Iterator[tuple[str, str]]:
    passed, usable = defaultdict(list), defaultdict(list)
    for portrait in corpus.portraits:
        if portrait.split == split and portrait.source == "fairface":
            picture = cv2.resize(read_image(portrait.path), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
            verdict = checker.check_frame(compress(add_noise(picture, np.random.default_rng(0), 3), 85))
            passed[portrait.group].append(verdict.decision == Decision.LIVE)
            if not POSED & set(verdict.reasons):
                usable[portrait.group].append(passed[portrait.group][-1])
    for group in sorted(passed):
        yield group, f"{share(passed[group])}; of sharp, frontal portraits {share(usable[group])}"

"""Pass rates by group, on simulated captures: FairFace's portraits before one camera."""

from collections import defaultdict
from collections.abc import Iterator

from liveness import Checker, Decision, Reason
from liveness_training.data.corpus import Corpus, read_image
from liveness_training.measure.detector import share
from liveness_training.simulate.camera import before_one_camera

POSED = {Reason.NOT_FRONTAL, Reason.BLURRY, Reason.MULTIPLE_FACES, Reason.FACE_CUT_OFF}
"""Faults of the photo rather than of the service. Many of the portraits are in profile or blurred."""


def measure_fairness(checker: Checker, corpus: Corpus, split: str) -> Iterator[tuple[str, str]]:
    passed, usable = defaultdict(list), defaultdict(list)
    for portrait in corpus.portraits:
        if portrait.split == split and portrait.source == "fairface":
            verdict = checker.check_frame(before_one_camera(read_image(portrait.path)))
            passed[portrait.group].append(verdict.decision == Decision.LIVE)
            if not POSED & set(verdict.reasons):
                usable[portrait.group].append(passed[portrait.group][-1])
    for group in sorted(passed):
        yield group, f"{share(passed[group])}; of sharp, frontal portraits {share(usable[group])}"
